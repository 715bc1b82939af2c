//! The frame graph. Passes declare what they read and write; those that no output depends on do not
//! run, and the textures that only they use do not exist.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;

use cookhouse_shaders::Shader;

use crate::gpu::{Bindable, TargetShape};
use crate::profile::Profiler;
use crate::{Gpu, RenderError};

/// Something that passes hand to each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Handle(usize);

enum Resource {
    /// A texture that the graph owns.
    Transient(&'static str, TargetShape),
    Imported(wgpu::TextureView),
    /// Buffers that a feature owns. The graph tracks only who depends on them.
    External,
}

/// What a running pass is given.
pub(crate) struct PassContext<'a> {
    pub(crate) gpu: &'a Gpu,
    views: &'a HashMap<Handle, wgpu::TextureView>,
    /// The buffers that the last frame used for parameters, and those that this one has.
    uniforms: &'a RefCell<[Vec<wgpu::Buffer>; 2]>,
    draws: Cell<u32>,
    dispatches: Cell<u32>,
}

/// How many workgroups a kernel runs.
#[derive(Clone, Copy)]
pub(crate) enum Workgroups<'a> {
    Grid(u32, u32),
    /// As many as an earlier kernel wrote at this offset.
    Indirect(&'a wgpu::Buffer, u64),
}

impl PassContext<'_> {
    /// Tells the profiler of a draw call.
    pub(crate) fn count_draw(&self) {
        self.draws.update(|draws| draws + 1);
    }

    /// A uniform buffer that holds `value` for this frame.
    pub(crate) fn parameters(&self, value: &[u8]) -> wgpu::Buffer {
        let [spare, used] = &mut *self.uniforms.borrow_mut();
        let buffer = spare.pop().unwrap_or_else(|| {
            self.gpu
                .buffer("parameters", 64, wgpu::BufferUsages::UNIFORM)
        });
        self.gpu.write(&buffer, 0, value);
        used.push(buffer.clone());
        buffer
    }

    /// Runs one entry point of a shader.
    pub(crate) fn dispatch(
        &self,
        pass: &mut wgpu::ComputePass,
        (shader, entry_point): (Shader, &'static str),
        resources: &[Bindable],
        workgroups: Workgroups,
    ) {
        self.dispatch_variant(pass, (shader, &[], entry_point), resources, workgroups);
    }

    /// The same, with some switches on.
    pub(crate) fn dispatch_variant(
        &self,
        pass: &mut wgpu::ComputePass,
        (shader, switches, entry_point): (Shader, &[&'static str], &'static str),
        resources: &[Bindable],
        workgroups: Workgroups,
    ) {
        self.dispatches.update(|dispatches| dispatches + 1);
        self.gpu
            .compute_pipeline(shader, switches, entry_point)
            .set(self.gpu, pass, resources);
        match workgroups {
            Workgroups::Grid(columns, rows) => pass.dispatch_workgroups(columns, rows, 1),
            Workgroups::Indirect(buffer, offset) => {
                pass.dispatch_workgroups_indirect(buffer, offset)
            }
        }
    }

    /// A texture that the pass declared.
    pub(crate) fn view(&self, texture: Handle) -> &wgpu::TextureView {
        &self.views[&texture]
    }

    pub(crate) fn bindable(&self, (name, texture): (&'static str, Handle)) -> Bindable<'_> {
        (name, wgpu::BindingResource::TextureView(self.view(texture)))
    }
}

type Record<'a> = Box<dyn FnOnce(&PassContext, &mut wgpu::CommandEncoder) + 'a>;

struct Pass<'a> {
    name: &'static str,
    reads: Vec<Handle>,
    writes: Vec<Handle>,
    record: Record<'a>,
}

/// What the graph keeps from one frame to the next. A texture that both frames use keeps its content.
#[derive(Default)]
pub(crate) struct TransientPool {
    textures: HashMap<&'static str, (TargetShape, wgpu::TextureView)>,
    uniforms: Vec<wgpu::Buffer>,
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

    /// The columns and rows of a table of froxels with at most so many rows, and no finer than two pixels.
    pub(crate) fn froxels(&self, rows: u32) -> [u32; 2] {
        let [width, height] = self.size;
        self.size.map(|side| {
            (side * rows)
                .div_ceil(height.max(width / 4))
                .min(side.div_ceil(2))
        })
    }

    fn add(&mut self, resource: Resource) -> Handle {
        self.resources.push(resource);
        Handle(self.resources.len() - 1)
    }

    /// A texture of the scene's size. Its name is unique in the frame.
    pub(crate) fn texture(&mut self, name: &'static str, format: wgpu::TextureFormat) -> Handle {
        self.texture_with_shape(name, TargetShape::new(format, self.size))
    }

    pub(crate) fn texture_with_shape(&mut self, name: &'static str, shape: TargetShape) -> Handle {
        self.add(Resource::Transient(name, shape))
    }

    /// The name of a texture that the graph owns.
    pub(crate) fn name(&self, texture: Handle) -> &'static str {
        if let Resource::Transient(name, _) = self.resources[texture.0] {
            name
        } else {
            ""
        }
    }

    pub(crate) fn import(&mut self, view: &wgpu::TextureView) -> Handle {
        self.add(Resource::Imported(view.clone()))
    }

    pub(crate) fn external(&mut self) -> Handle {
        self.add(Resource::External)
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
                // What it overwrites without reading, no earlier pass needs to produce.
                needed.retain(|shared_buffers| !pass.writes.contains(shared_buffers));
                needed.extend(&pass.reads);
            }
            is_needed
        });
        self.passes.reverse();
    }

    /// Records the passes that `outputs` depend on.
    pub(crate) fn record(
        mut self,
        gpu: &Gpu,
        profiler: &mut Profiler,
        transients: &mut TransientPool,
        outputs: &[Handle],
    ) -> Result<wgpu::CommandEncoder, RenderError> {
        self.cull(outputs);
        let mut previous = std::mem::take(&mut transients.textures);
        let mut views = HashMap::new();
        for &shared_buffers in self
            .passes
            .iter()
            .flat_map(|pass| pass.reads.iter().chain(&pass.writes))
        {
            let view = match self.resources[shared_buffers.0] {
                _ if views.contains_key(&shared_buffers) => continue,
                Resource::External => continue,
                Resource::Imported(ref view) => view.clone(),
                Resource::Transient(name, shape) => {
                    let view = match previous.remove(name).filter(|kept| kept.0 == shape) {
                        Some((_, view)) => view,
                        None => gpu
                            .create_target(name, shape)?
                            .create_view(&Default::default()),
                    };
                    transients.textures.insert(name, (shape, view.clone()));
                    view
                }
            };
            views.insert(shared_buffers, view);
        }
        let mut encoder = gpu.device().create_command_encoder(&Default::default());
        let uniforms = &RefCell::new([std::mem::take(&mut transients.uniforms), Vec::new()]);
        for pass in self.passes {
            profiler.pass(pass.name, &mut encoder, |encoder| {
                let context = PassContext {
                    gpu,
                    views: &views,
                    uniforms,
                    draws: Cell::new(0),
                    dispatches: Cell::new(0),
                };
                encoder.push_debug_group(pass.name);
                (pass.record)(&context, encoder);
                encoder.pop_debug_group();
                (context.draws.get(), context.dispatches.get())
            });
        }
        transients.uniforms = uniforms.take().concat();
        Ok(encoder)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_passes_that_an_output_depends_on_survive() {
        let mut graph = FrameGraph::default();
        let [depth, light, unused, picture] = [(); 4].map(|()| graph.external());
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
