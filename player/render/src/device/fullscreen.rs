//! Passes that run a fragment shader over the whole of their targets.

use std::ops::Range;

use bytemuck::Pod;
use cookhouse_shaders::Shader;
use wgpu::BindingResource;

use crate::device::gpu::{Bindable, RasterState, begin_render, formats_of};
use crate::device::graph::{FrameGraph, Handle, PassContext, handles_of};

/// A builder for one full-screen draw. It always binds `clamped_sampler`.
pub(crate) struct FullscreenPass<'a> {
    shader: Shader,
    switches: Vec<&'static str>,
    textures: Vec<(&'static str, Handle)>,
    bindings: Vec<Bindable<'a>>,
    parameters: Option<Vec<u8>>,
    blend: Option<wgpu::BlendState>,
    buffer_dependency: Option<Handle>,
    /// Whether the targets keep their content instead of being cleared.
    keeps_targets: bool,
    /// The columns and rows of pixels that the draw is confined to.
    scissor: Option<[Range<u32>; 2]>,
}

impl<'a> FullscreenPass<'a> {
    pub(crate) fn new(shader: Shader, switches: Vec<&'static str>) -> Self {
        Self {
            shader,
            switches,
            textures: Vec::new(),
            bindings: Vec::new(),
            parameters: None,
            blend: None,
            buffer_dependency: None,
            keeps_targets: false,
            scissor: None,
        }
    }

    /// Binds textures of the graph under their names in WGSL.
    pub(crate) fn textures(
        mut self,
        textures: impl IntoIterator<Item = (&'static str, Handle)>,
    ) -> Self {
        self.textures.extend(textures);
        self
    }

    pub(crate) fn bindings(mut self, bindings: impl IntoIterator<Item = Bindable<'a>>) -> Self {
        self.bindings.extend(bindings);
        self
    }

    pub(crate) fn view(self, view: &'a wgpu::Buffer) -> Self {
        self.bindings([("view", view.as_entire_binding())])
    }

    /// Sets the value of the shader's `parameters` uniform.
    pub(crate) fn parameters(self, value: impl Pod) -> Self {
        Self {
            parameters: Some(bytemuck::bytes_of(&value).into()),
            ..self
        }
    }

    pub(crate) fn blending(self, blend: wgpu::BlendState) -> Self {
        Self {
            blend: Some(blend),
            ..self.keeping_targets()
        }
    }

    /// Does not clear the targets, so their content stays wherever the shader discards.
    pub(crate) fn keeping_targets(self) -> Self {
        Self {
            keeps_targets: true,
            ..self
        }
    }

    /// Draws only a part of its targets, and keeps the rest.
    pub(crate) fn scissor(self, columns: Range<u32>, rows: Range<u32>) -> Self {
        Self {
            scissor: Some([columns, rows]),
            ..self.keeping_targets()
        }
    }

    /// Orders the pass after those that write the buffers that `buffers` stands for.
    pub(crate) fn after(self, buffers: Handle) -> Self {
        Self {
            buffer_dependency: Some(buffers),
            ..self
        }
    }

    /// Binds one texture of the graph under its name in WGSL.
    pub(crate) fn texture(self, name: &'static str, texture: Handle) -> Self {
        self.textures([(name, texture)])
    }

    /// Returns what the pass depends on, apart from its targets.
    pub(crate) fn reads(&self) -> Vec<Handle> {
        let mut reads = handles_of(&self.textures);
        reads.extend(self.buffer_dependency);
        reads
    }

    /// Adds the draw to the graph as a whole pass.
    pub(crate) fn add(self, graph: &mut FrameGraph<'a>, name: &'static str, targets: &[Handle]) {
        let mut reads = self.reads();
        if self.keeps_targets {
            reads.extend(targets);
        }
        let target_handles = targets.to_vec();
        graph.pass(name, &reads, targets, move |context, encoder| {
            self.draw(context, encoder, &context.views(&target_handles));
        });
    }

    /// Records the draw at once, as one step of a larger pass.
    pub(crate) fn draw(
        self,
        context: &PassContext,
        encoder: &mut wgpu::CommandEncoder,
        targets: &[&wgpu::TextureView],
    ) {
        let parameters = self.parameters.map(|bytes| context.parameters(&bytes));
        let mut resources = context.bind_textures(&self.textures);
        resources.extend(self.bindings.iter().cloned());
        if let Some(buffer) = &parameters {
            resources.push(("parameters", buffer.as_entire_binding()));
        }
        let sampler = BindingResource::Sampler(&context.gpu.clamped_sampler);
        resources.push(("clamped_sampler", sampler));

        let state = RasterState {
            targets: formats_of(targets),
            blend: self.blend,
            ..Default::default()
        };
        let mut pass = begin_render(encoder, targets, None, !self.keeps_targets);
        context.set_pipeline(&mut pass, self.shader, &self.switches, &state, &resources);
        if let Some([columns, rows]) = self.scissor {
            pass.set_scissor_rect(
                columns.start,
                rows.start,
                columns.len() as u32,
                rows.len() as u32,
            );
        }
        context.draw_fullscreen_triangle(&mut pass);
    }
}
