//! Collects one frame's resources and passes, and records the passes that must run.

use std::cell::{Cell, OnceCell, RefCell};

use super::context::PassContext;
use super::declarations::Declarations;
use super::pool::{Allocation, TextureRequest, TransientPool};
use super::resources::{
    BufferHandle, Import, PassResources, Resource, ResourceList, ResourceTable, TextureHandle,
};
use super::schedule::{Accesses, assign_allocations, lifetimes, live_passes};
use crate::device::gpu::{Gpu, MissingBinding, TargetShape};
use crate::device::profile::Profiler;
use crate::error::RenderError;

type RecordCommands<'a> = Box<dyn FnOnce(&PassContext, &mut wgpu::CommandEncoder) + 'a>;

struct Pass<'a> {
    name: &'static str,
    accesses: Accesses,
    record: RecordCommands<'a>,
}

/// A pass that is declaring its resources.
#[must_use = "`record` adds the pass to the graph"]
pub(crate) struct PassDeclaration<'g, 'a> {
    graph: &'g mut FrameGraph<'a>,
    name: &'static str,
    accesses: Accesses,
}

impl<'a> PassDeclaration<'_, 'a> {
    pub(crate) fn reads(mut self, resources: impl PassResources) -> Self {
        resources.add_to(&mut ResourceList {
            table: &mut self.graph.table,
            indices: &mut self.accesses.reads,
        });
        self
    }

    /// Declares resources whose content the pass replaces. It must clear or fill the whole of a
    /// transient texture, which may hold another texture's pixels.
    pub(crate) fn writes(mut self, resources: impl PassResources) -> Self {
        resources.add_to(&mut ResourceList {
            table: &mut self.graph.table,
            indices: &mut self.accesses.writes,
        });
        self
    }

    /// Declares resources that the pass draws over or updates in part.
    pub(crate) fn modifies(self, resources: impl PassResources) -> Self {
        self.reads(&resources).writes(&resources)
    }

    /// Adds the pass. `record` is called later, and only if the pass runs.
    pub(crate) fn record(self, record: impl FnOnce(&PassContext, &mut wgpu::CommandEncoder) + 'a) {
        self.graph.passes.push(Pass {
            name: self.name,
            accesses: self.accesses,
            record: Box::new(record),
        });
    }
}

#[derive(Default)]
pub(crate) struct FrameGraph<'a> {
    /// The size that the scene is drawn at.
    pub(crate) size: [u32; 2],
    table: ResourceTable,
    passes: Vec<Pass<'a>>,
}

impl<'a> FrameGraph<'a> {
    pub(crate) fn new(size: [u32; 2]) -> Self {
        Self {
            size,
            ..Self::default()
        }
    }

    /// Returns the columns and rows of a froxel grid with at most `max_rows` rows. A froxel is a
    /// cell of a grid that is aligned with the view frustum, and is at least two pixels wide.
    pub(crate) fn froxel_grid_size(&self, max_rows: u32) -> [u32; 2] {
        let [width, height] = self.size;
        // A very wide picture gets fewer rows, which bounds the number of columns.
        let reference_height = height.max(width / 4);
        self.size.map(|side| {
            (side * max_rows)
                .div_ceil(reference_height)
                .min(side.div_ceil(2))
        })
    }

    /// Declares a texture of the scene's size, whose content lasts until the last pass that uses
    /// it. If it is retained, its name must be unique in the frame.
    pub(crate) fn texture(
        &mut self,
        name: &'static str,
        format: wgpu::TextureFormat,
    ) -> TextureHandle {
        self.texture_with_shape(name, TargetShape::new(format, self.size))
    }

    pub(crate) fn texture_with_shape(
        &mut self,
        name: &'static str,
        shape: TargetShape,
    ) -> TextureHandle {
        // A storage texture never shares its memory. It cannot be cleared first, so any texel that
        // a kernel does not write would show another texture's content.
        let is_retained = shape.storage;
        TextureHandle(self.table.add(Resource::Transient {
            name,
            shape,
            is_retained,
        }))
    }

    /// Declares a texture that the next frame finds under the same name and shape. It starts
    /// zeroed.
    pub(crate) fn history_texture(
        &mut self,
        name: &'static str,
        shape: TargetShape,
    ) -> TextureHandle {
        let texture = self.texture_with_shape(name, shape);
        self.retain(texture);
        texture
    }

    /// Keeps a texture's content after the frame, for [`TransientPool::get`]. This does not stop
    /// the passes that write the texture from being culled.
    pub(crate) fn retain(&mut self, texture: TextureHandle) {
        if let Resource::Transient { is_retained, .. } = &mut self.table.resources[texture.0] {
            *is_retained = true;
        }
    }

    /// Returns the name of a texture that the graph owns, or an empty string for an imported one.
    pub(crate) fn name(&self, texture: TextureHandle) -> &'static str {
        match self.table.resources[texture.0] {
            Resource::Transient { name, .. } => name,
            Resource::Imported { .. } => "",
        }
    }

    /// Declares a texture that a feature keeps between frames. A pass that writes it always runs.
    pub(crate) fn import_texture(&mut self, view: &wgpu::TextureView) -> TextureHandle {
        TextureHandle(self.table.import(Import::Texture(view.clone()), true))
    }

    /// Declares a buffer that a feature keeps between frames. A pass that writes it always runs.
    pub(crate) fn import_buffer(&mut self, buffer: &wgpu::Buffer) -> BufferHandle {
        BufferHandle(self.table.import(Import::Buffer(buffer.clone()), true))
    }

    /// Declares the caller's picture. A pass that writes it is dropped if a later one replaces it.
    pub(crate) fn import_target(&mut self, view: &wgpu::TextureView) -> TextureHandle {
        TextureHandle(self.table.import(Import::Texture(view.clone()), false))
    }

    /// Declares a feature's buffer whose content matters only within this frame. A pass that
    /// writes it runs only if a later pass reads it.
    pub(crate) fn import_scratch_buffer(&mut self, buffer: &wgpu::Buffer) -> BufferHandle {
        BufferHandle(self.table.import(Import::Buffer(buffer.clone()), false))
    }

    /// Starts to declare a pass. Passes run in the order in which they are added.
    pub(crate) fn pass(&mut self, name: &'static str) -> PassDeclaration<'_, 'a> {
        PassDeclaration {
            graph: self,
            name,
            accesses: Accesses::default(),
        }
    }

    fn accesses(&self) -> Vec<&Accesses> {
        self.passes.iter().map(|pass| &pass.accesses).collect()
    }

    /// Retains `outputs`, and drops the passes that neither they nor later frames depend on.
    fn cull(&mut self, outputs: &[TextureHandle]) {
        let mut output_indices = Vec::new();
        for &output in outputs {
            self.retain(output);
            output_indices.push(output.0);
        }
        let mut is_persistent = Vec::new();
        for resource in &self.table.resources {
            is_persistent.push(matches!(
                resource,
                Resource::Imported {
                    is_persistent: true,
                    ..
                }
            ));
        }
        let mut is_live =
            live_passes(&self.accesses(), &output_indices, &is_persistent).into_iter();
        self.passes.retain(|_| is_live.next() == Some(true));
    }

    /// Decides where each transient texture that the passes use gets its memory.
    fn plan_textures(&self) -> Vec<TextureRequest> {
        let resources = &self.table.resources;
        let mut dedicated = Vec::new();
        let mut shared = Vec::new();
        let mut shared_lifetimes = Vec::new();
        for (resource, lifetime) in lifetimes(&self.accesses(), resources.len())
            .into_iter()
            .enumerate()
        {
            if let Some(lifetime) = lifetime
                && let Resource::Transient {
                    name,
                    shape,
                    is_retained,
                } = resources[resource]
            {
                let request = TextureRequest {
                    resource,
                    name,
                    shape,
                    allocation: Allocation::Dedicated(name),
                };
                if is_retained || lifetime.starts_with_read {
                    dedicated.push(request);
                } else {
                    shared.push(request);
                    shared_lifetimes.push((shape, lifetime));
                }
            }
        }
        for (request, number) in shared.iter_mut().zip(assign_allocations(&shared_lifetimes)) {
            request.allocation = Allocation::Shared(number);
        }
        dedicated.extend(shared);
        dedicated
    }

    /// Returns the wgpu object behind each resource, or `None` for a texture that no pass uses.
    fn resolve_resources(
        &self,
        gpu: &Gpu,
        transients: &mut TransientPool,
    ) -> Result<Vec<Option<Import>>, RenderError> {
        let mut objects = Vec::new();
        for resource in &self.table.resources {
            objects.push(match resource {
                Resource::Imported { import, .. } => Some(import.clone()),
                Resource::Transient { .. } => None,
            });
        }
        let requests = self.plan_textures();
        for (request, view) in requests.iter().zip(transients.allocate(gpu, &requests)?) {
            objects[request.resource] = Some(Import::Texture(view));
        }
        Ok(objects)
    }

    /// Records the passes that `outputs` or later frames depend on.
    pub(crate) fn record(
        mut self,
        gpu: &Gpu,
        profiler: &mut Profiler,
        transients: &mut TransientPool,
        outputs: &[TextureHandle],
    ) -> Result<wgpu::CommandEncoder, RenderError> {
        self.cull(outputs);
        let objects = self.resolve_resources(gpu, transients)?;
        let caches = RefCell::new(std::mem::take(&mut transients.caches));
        let mut encoder = gpu.device().create_command_encoder(&Default::default());
        for pass in self.passes {
            let context = PassContext {
                gpu,
                declarations: Declarations {
                    pass_name: pass.name,
                    accesses: &pass.accesses,
                    resources: &self.table.resources,
                    objects: &objects,
                },
                missing_binding: OnceCell::new(),
                caches: &caches,
                draws: Cell::new(0),
                dispatches: Cell::new(0),
            };
            profiler.time_pass(pass.name, &mut encoder, |encoder| {
                encoder.push_debug_group(pass.name);
                (pass.record)(&context, encoder);
                encoder.pop_debug_group();
                (context.draws.get(), context.dispatches.get())
            });
            if let Some(MissingBinding(binding)) = context.missing_binding.into_inner() {
                profiler.discard_passes();
                return Err(RenderError::MissingBinding {
                    pass: pass.name,
                    binding,
                });
            }
        }
        transients.caches = caches.into_inner();
        transients.caches.end_frame();
        Ok(encoder)
    }
}

#[cfg(test)]
mod tests {
    use cookhouse_shaders::resample;
    use glam::Vec2;

    use super::*;
    use crate::device::mips::resample_pass;

    const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba16Float;

    fn add_pass(
        graph: &mut FrameGraph,
        name: &'static str,
        reads: &[TextureHandle],
        written: TextureHandle,
    ) {
        graph
            .pass(name)
            .reads(reads)
            .writes(written)
            .record(|_, _| {});
    }

    fn record(gpu: &Gpu, graph: FrameGraph, output: TextureHandle) -> Result<(), RenderError> {
        let mut transients = TransientPool::default();
        graph.record(gpu, &mut Profiler::new(gpu), &mut transients, &[output])?;
        Ok(())
    }

    #[test]
    fn a_missing_binding_is_an_error_that_names_it_and_its_pass() {
        let gpu = Gpu::headless().unwrap();
        let mut graph = FrameGraph::new([8, 8]);
        let picture = graph.texture("picture", FORMAT);
        resample_pass(Vec2::splat(8.0)).add(&mut graph, "copy", &[picture]);
        assert_eq!(
            record(&gpu, graph, picture).unwrap_err().to_string(),
            "the pass `copy` does not offer the binding `source`, which its shader uses"
        );
        // The incomplete draw never reaches the device.
        gpu.wait().unwrap();
    }

    #[test]
    #[cfg(debug_assertions)]
    #[should_panic = "the pass `copy` uses the texture `light`, which it has not declared"]
    fn a_pass_cannot_resolve_a_handle_that_only_other_passes_declared() {
        let mut graph = FrameGraph::new([8, 8]);
        let [light, glow, picture] =
            ["light", "glow", "picture"].map(|name| graph.texture(name, FORMAT));
        add_pass(&mut graph, "light", &[], light);
        add_pass(&mut graph, "glow", &[light], glow);
        graph
            .pass("copy")
            .reads(glow)
            .writes(picture)
            .record(move |context, _| {
                context.view(light);
            });
        record(&Gpu::headless().unwrap(), graph, picture).unwrap();
    }

    #[test]
    #[cfg(debug_assertions)]
    #[should_panic = "the pass `copy` binds `source`, which it has not declared"]
    fn a_pass_cannot_bind_a_mip_of_an_imported_texture_that_it_has_not_declared() {
        let gpu = Gpu::headless().unwrap();
        let shape = TargetShape::new(FORMAT, [8, 8]).with_mips(2);
        let map = gpu.create_target_view("map", shape).unwrap();
        let mut graph = FrameGraph::new([8, 8]);
        let imported = graph.import_texture(&map);
        let picture = graph.texture("picture", FORMAT);
        add_pass(&mut graph, "map", &[], imported);
        graph
            .pass("copy")
            .writes(picture)
            .record(|context, encoder| {
                let mip = context.subresource_view(&map, 1, 0);
                resample_pass(Vec2::splat(8.0))
                    .texture_view(resample::Texture::Source, &mip)
                    .draw(context, encoder, &[context.view(picture)]);
            });
        record(&gpu, graph, picture).unwrap();
    }

    #[test]
    fn only_passes_that_an_output_depends_on_survive() {
        let mut graph = FrameGraph::default();
        let [depth, light, unused, picture] =
            ["depth", "light", "unused", "picture"].map(|name| graph.texture(name, FORMAT));
        add_pass(&mut graph, "depth", &[], depth);
        add_pass(&mut graph, "light", &[depth], light);
        add_pass(&mut graph, "unread", &[depth], unused);
        add_pass(&mut graph, "overwritten", &[light], picture);
        add_pass(&mut graph, "replaces", &[depth], picture);
        add_pass(&mut graph, "draws over", &[picture], picture);
        graph.cull(&[picture]);
        let names: Vec<_> = graph.passes.iter().map(|pass| pass.name).collect();
        assert_eq!(names, ["depth", "replaces", "draws over"]);
    }

    #[test]
    fn transient_textures_are_aliased_but_retained_textures_are_not() {
        let mut graph = FrameGraph::new([8, 8]);
        let [
            first,
            second,
            third,
            read_back,
            never_written,
            culled,
            output,
        ] = [
            "first",
            "second",
            "third",
            "read back",
            "never written",
            "culled",
            "output",
        ]
        .map(|name| graph.texture(name, FORMAT));
        let history = graph.history_texture("history", TargetShape::new(FORMAT, graph.size));
        graph.retain(read_back);
        add_pass(&mut graph, "a", &[], first);
        add_pass(&mut graph, "b", &[first], second);
        add_pass(&mut graph, "c", &[second], third);
        add_pass(&mut graph, "d", &[third], read_back);
        add_pass(&mut graph, "e", &[read_back, never_written], history);
        add_pass(&mut graph, "f", &[first], culled);
        add_pass(&mut graph, "g", &[history], output);
        graph.cull(&[output]);
        let plan: Vec<_> = graph
            .plan_textures()
            .iter()
            .map(|request| (request.name, request.allocation))
            .collect();
        let dedicated = |name| (name, Allocation::Dedicated(name));
        assert_eq!(
            plan,
            [
                dedicated("read back"),
                dedicated("never written"),
                dedicated("output"),
                dedicated("history"),
                ("first", Allocation::Shared(0)),
                ("second", Allocation::Shared(1)),
                ("third", Allocation::Shared(0)),
            ]
        );
    }
}
