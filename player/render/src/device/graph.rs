//! The frame graph. Passes declare what they read and write; those that no output depends on do not
//! run, and the textures that only they use do not exist.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;

use cookhouse_shaders::{BindingName, EntryPoint, ShaderVariant, TextureName};

use crate::device::gpu::{Bindable, Gpu, RasterState, TargetShape, bind_view};
use crate::device::profile::Profiler;
use crate::error::RenderError;

/// Identifies a resource of the frame graph, which passes read and write.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Handle(usize);

enum Resource {
    /// A texture that the graph owns.
    Transient(&'static str, TargetShape),
    Imported(wgpu::TextureView),
    /// Buffers that a feature owns. The graph tracks only who depends on them.
    Buffers,
}

/// The size of a `parameters` uniform buffer. Every shader's parameters must fit in it.
const PARAMETER_BYTES: u64 = 64;

/// Small uniform buffers that are reused from frame to frame.
#[derive(Default)]
struct ParameterPool {
    free: Vec<wgpu::Buffer>,
    in_use: Vec<wgpu::Buffer>,
}

/// What a pass can use while it records its commands.
pub(crate) struct PassContext<'a> {
    pub(crate) gpu: &'a Gpu,
    views: &'a HashMap<Handle, wgpu::TextureView>,
    parameter_pool: &'a RefCell<ParameterPool>,
    draws: Cell<u32>,
    dispatches: Cell<u32>,
}

/// A texture of the graph under its name in WGSL.
pub(crate) type NamedTexture = (BindingName, Handle);

pub(crate) fn named_texture(name: impl TextureName, texture: Handle) -> NamedTexture {
    (name.into(), texture)
}

/// Drops the names from a list of named textures.
pub(crate) fn handles_of(textures: &[NamedTexture]) -> Vec<Handle> {
    textures.iter().map(|&(_, handle)| handle).collect()
}

/// How many workgroups a kernel runs.
#[derive(Clone, Copy)]
pub(crate) enum Workgroups<'a> {
    Grid(u32, u32),
    /// The counts are read from a buffer, at this offset in bytes.
    Indirect(&'a wgpu::Buffer, u64),
}

impl PassContext<'_> {
    /// Tells the profiler of a draw call.
    pub(crate) fn count_draw(&self) {
        self.draws.update(|draws| draws + 1);
    }

    /// Returns a uniform buffer that holds `bytes` for this frame.
    pub(crate) fn parameters(&self, bytes: &[u8]) -> wgpu::Buffer {
        let mut pool = self.parameter_pool.borrow_mut();
        let buffer = pool.free.pop().unwrap_or_else(|| {
            self.gpu
                .buffer("parameters", PARAMETER_BYTES, wgpu::BufferUsages::UNIFORM)
        });
        self.gpu.write(&buffer, 0, bytes);
        pool.in_use.push(buffer.clone());
        buffer
    }

    /// Sets a shader's render pipeline, and binds those of `resources` that it uses.
    pub(crate) fn set_pipeline(
        &self,
        pass: &mut wgpu::RenderPass,
        variant: impl Into<ShaderVariant>,
        state: &RasterState,
        resources: &[Bindable],
    ) {
        let pipeline = self.gpu.render_pipeline(variant.into(), state);
        pipeline.set(self.gpu, pass, resources);
    }

    pub(crate) fn draw_fullscreen_triangle(&self, pass: &mut wgpu::RenderPass) {
        pass.draw(0..3, 0..1);
        self.count_draw();
    }

    /// Runs one entry point of a shader.
    pub(crate) fn dispatch(
        &self,
        pass: &mut wgpu::ComputePass,
        kernel: impl Into<EntryPoint>,
        resources: &[Bindable],
        workgroups: Workgroups,
    ) {
        self.dispatches.update(|dispatches| dispatches + 1);
        self.gpu
            .compute_pipeline(kernel.into())
            .set(self.gpu, pass, resources);
        match workgroups {
            Workgroups::Grid(columns, rows) => pass.dispatch_workgroups(columns, rows, 1),
            Workgroups::Indirect(buffer, offset) => {
                pass.dispatch_workgroups_indirect(buffer, offset)
            }
        }
    }

    /// Returns the view of a texture that the pass declared.
    pub(crate) fn view(&self, texture: Handle) -> &wgpu::TextureView {
        &self.views[&texture]
    }

    pub(crate) fn views(&self, textures: &[Handle]) -> Vec<&wgpu::TextureView> {
        textures.iter().map(|&texture| self.view(texture)).collect()
    }

    /// Binds a texture that the pass declared under its name in WGSL.
    pub(crate) fn bind_texture(&self, name: impl TextureName, texture: Handle) -> Bindable<'_> {
        bind_view(name, self.view(texture))
    }

    pub(crate) fn bind_textures(&self, textures: &[NamedTexture]) -> Vec<Bindable<'_>> {
        textures
            .iter()
            .map(|&(name, texture)| (name, wgpu::BindingResource::TextureView(self.view(texture))))
            .collect()
    }
}

type RecordCommands<'a> = Box<dyn FnOnce(&PassContext, &mut wgpu::CommandEncoder) + 'a>;

struct Pass<'a> {
    name: &'static str,
    reads: Vec<Handle>,
    writes: Vec<Handle>,
    record: RecordCommands<'a>,
}

/// The resources that the graph keeps between frames. Textures are matched by name and shape, and
/// one that consecutive frames use keeps its content.
#[derive(Default)]
pub(crate) struct TransientPool {
    textures: HashMap<&'static str, (TargetShape, wgpu::TextureView)>,
    parameter_buffers: Vec<wgpu::Buffer>,
}

impl TransientPool {
    pub(crate) fn get(&self, name: &str) -> Option<&wgpu::Texture> {
        self.textures.get(name).map(|(_, view)| view.texture())
    }
}

#[derive(Default)]
pub(crate) struct FrameGraph<'a> {
    /// The size that the scene is drawn at.
    pub(crate) size: [u32; 2],
    resources: Vec<Resource>,
    passes: Vec<Pass<'a>>,
}

impl<'a> FrameGraph<'a> {
    pub(crate) fn new(size: [u32; 2]) -> Self {
        Self {
            size,
            ..Self::default()
        }
    }

    /// Returns the columns and rows of a froxel grid with at most `max_rows` rows. A froxel is at
    /// least two pixels wide.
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

    fn add(&mut self, resource: Resource) -> Handle {
        self.resources.push(resource);
        Handle(self.resources.len() - 1)
    }

    /// Declares a texture of the scene's size. Its name must be unique in the frame.
    pub(crate) fn texture(&mut self, name: &'static str, format: wgpu::TextureFormat) -> Handle {
        self.texture_with_shape(name, TargetShape::new(format, self.size))
    }

    pub(crate) fn texture_with_shape(&mut self, name: &'static str, shape: TargetShape) -> Handle {
        self.add(Resource::Transient(name, shape))
    }

    /// Returns the name of a texture that the graph owns, or an empty string for any other
    /// resource.
    pub(crate) fn name(&self, texture: Handle) -> &'static str {
        if let Resource::Transient(name, _) = self.resources[texture.0] {
            name
        } else {
            ""
        }
    }

    /// Declares a texture that the caller owns.
    pub(crate) fn import(&mut self, view: &wgpu::TextureView) -> Handle {
        self.add(Resource::Imported(view.clone()))
    }

    /// Declares a token for buffers that live outside the graph. It only orders and keeps passes.
    pub(crate) fn external_buffers(&mut self) -> Handle {
        self.add(Resource::Buffers)
    }

    /// Adds a pass. One that draws over a texture lists it in both `reads` and `writes`.
    pub(crate) fn pass(
        &mut self,
        name: &'static str,
        reads: &[Handle],
        writes: &[Handle],
        record: impl FnOnce(&PassContext, &mut wgpu::CommandEncoder) + 'a,
    ) {
        self.passes.push(Pass {
            name,
            reads: reads.to_vec(),
            writes: writes.to_vec(),
            record: Box::new(record),
        });
    }

    /// Drops the passes that `outputs` do not depend on.
    fn cull(&mut self, outputs: &[Handle]) {
        let mut needed = outputs.to_vec();
        self.passes.reverse();
        self.passes.retain(|pass| {
            let is_needed = pass.writes.iter().any(|written| needed.contains(written));
            if is_needed {
                // No earlier pass needs to produce what this pass overwrites without reading.
                needed.retain(|handle| !pass.writes.contains(handle));
                needed.extend(&pass.reads);
            }
            is_needed
        });
        self.passes.reverse();
    }

    /// Finds or creates a view for each texture that the passes use, and frees all other
    /// transients.
    fn allocate_textures(
        &self,
        gpu: &Gpu,
        transients: &mut TransientPool,
    ) -> Result<HashMap<Handle, wgpu::TextureView>, RenderError> {
        let mut last_frame = std::mem::take(&mut transients.textures);
        let mut views = HashMap::new();
        for pass in &self.passes {
            for &handle in pass.reads.iter().chain(&pass.writes) {
                if views.contains_key(&handle) {
                    continue;
                }
                let view = match self.resources[handle.0] {
                    Resource::Buffers => continue,
                    Resource::Imported(ref view) => view.clone(),
                    Resource::Transient(name, shape) => {
                        let view = match last_frame
                            .remove(name)
                            .filter(|(last_shape, _)| *last_shape == shape)
                        {
                            Some((_, view)) => view,
                            None => gpu.create_target_view(name, shape)?,
                        };
                        transients.textures.insert(name, (shape, view.clone()));
                        view
                    }
                };
                views.insert(handle, view);
            }
        }
        Ok(views)
    }

    /// Records the passes that `outputs` depend on, in the order in which they were added.
    pub(crate) fn record(
        mut self,
        gpu: &Gpu,
        profiler: &mut Profiler,
        transients: &mut TransientPool,
        outputs: &[Handle],
    ) -> Result<wgpu::CommandEncoder, RenderError> {
        self.cull(outputs);
        let views = self.allocate_textures(gpu, transients)?;
        let parameter_pool = RefCell::new(ParameterPool {
            free: std::mem::take(&mut transients.parameter_buffers),
            in_use: Vec::new(),
        });
        let mut encoder = gpu.device().create_command_encoder(&Default::default());
        for pass in self.passes {
            profiler.time_pass(pass.name, &mut encoder, |encoder| {
                let context = PassContext {
                    gpu,
                    views: &views,
                    parameter_pool: &parameter_pool,
                    draws: Cell::new(0),
                    dispatches: Cell::new(0),
                };
                encoder.push_debug_group(pass.name);
                (pass.record)(&context, encoder);
                encoder.pop_debug_group();
                (context.draws.get(), context.dispatches.get())
            });
        }
        let pool = parameter_pool.into_inner();
        transients.parameter_buffers = [pool.free, pool.in_use].concat();
        Ok(encoder)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_passes_that_an_output_depends_on_survive() {
        let mut graph = FrameGraph::default();
        let [depth, light, unused, picture] = [(); 4].map(|()| graph.external_buffers());
        graph.pass("depth", &[], &[depth], |_, _| {});
        graph.pass("light", &[depth], &[light], |_, _| {});
        graph.pass("unread", &[depth], &[unused], |_, _| {});
        graph.pass("overwritten", &[light], &[picture], |_, _| {});
        graph.pass("replaces", &[depth], &[picture], |_, _| {});
        graph.pass("draws over", &[picture], &[picture], |_, _| {});
        graph.cull(&[picture]);
        assert_eq!(
            graph
                .passes
                .iter()
                .map(|pass| pass.name)
                .collect::<Vec<_>>(),
            ["depth", "replaces", "draws over"]
        );
    }
}
