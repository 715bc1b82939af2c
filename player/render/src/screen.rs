//! Passes that run a fragment shader over the whole of their targets.

use std::ops::Range;

use bytemuck::Pod;
use cookhouse_shaders::Shader;
use wgpu::BindingResource;

use crate::gpu::{Bindable, RasterState, begin_render};
use crate::graph::{FrameGraph, Handle, PassContext};

/// The switches that are on.
pub(crate) fn switches<const N: usize>(all: [(&'static str, bool); N]) -> Vec<&'static str> {
    all.into_iter()
        .filter_map(|(switch, on)| on.then_some(switch))
        .collect()
}

/// Adds to what the target holds.
pub(crate) const ADDITIVE_BLEND: wgpu::BlendState = {
    let add = wgpu::BlendComponent {
        dst_factor: wgpu::BlendFactor::One,
        ..wgpu::BlendComponent::REPLACE
    };
    wgpu::BlendState {
        color: add,
        alpha: add,
    }
};

/// Lays light over what the target holds, by its opacity, and keeps the target's coverage.
pub(crate) const OVER_KEEPING_ALPHA: wgpu::BlendState = wgpu::BlendState {
    color: wgpu::BlendComponent::OVER,
    alpha: wgpu::BlendComponent {
        src_factor: wgpu::BlendFactor::Zero,
        ..ADDITIVE_BLEND.alpha
    },
};

/// A shader and what it reads. It is also offered `clamped_sampler`.
pub(crate) struct FullscreenPass<'a> {
    shader: Shader,
    switches: Vec<&'static str>,
    textures: Vec<(&'static str, Handle)>,
    bindings: Vec<Bindable<'a>>,
    parameters: Option<Vec<u8>>,
    blend: Option<wgpu::BlendState>,
    after: Vec<Handle>,
    /// Whether it draws over what its targets hold.
    keeps: bool,
    /// The columns and rows that it is confined to.
    scissor: Option<[Range<u32>; 2]>,
}

impl<'a> FullscreenPass<'a> {
    pub(crate) fn new(shader: Shader, switches: Vec<&'static str>) -> Self {
        let (textures, bindings, after) = Default::default();
        Self {
            shader,
            switches,
            textures,
            bindings,
            parameters: None,
            blend: None,
            after,
            keeps: false,
            scissor: None,
        }
    }

    /// The graph's textures, by their names in WGSL.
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

    /// The value of the shader's `parameters`.
    pub(crate) fn parameters(self, value: impl Pod) -> Self {
        Self {
            parameters: Some(bytemuck::bytes_of(&value).into()),
            ..self
        }
    }

    pub(crate) fn blending(self, blend: wgpu::BlendState) -> Self {
        Self {
            blend: Some(blend),
            ..self.over()
        }
    }

    /// Keeps what its targets hold, where it discards.
    pub(crate) fn over(self) -> Self {
        Self {
            keeps: true,
            ..self
        }
    }

    /// Draws only a part of its targets, and keeps the rest.
    pub(crate) fn within(self, columns: Range<u32>, rows: Range<u32>) -> Self {
        Self {
            scissor: Some([columns, rows]),
            ..self.over()
        }
    }

    /// Makes it depend on buffers that other passes write.
    pub(crate) fn after(self, buffers: Handle) -> Self {
        Self {
            after: vec![buffers],
            ..self
        }
    }

    /// What it depends on, apart from its targets.
    pub(crate) fn reads(&self) -> Vec<Handle> {
        self.textures
            .iter()
            .map(|own| own.1)
            .chain(self.after.iter().copied())
            .collect()
    }

    /// Adds it as a pass of its own.
    pub(crate) fn add(self, graph: &mut FrameGraph<'a>, name: &'static str, targets: &[Handle]) {
        let reads = [&self.reads()[..], if self.keeps { targets } else { &[] }].concat();
        let own = targets.to_vec();
        graph.pass(name, &reads, targets, move |context, encoder| {
            self.draw(
                context,
                encoder,
                &own.iter()
                    .map(|&target| context.view(target))
                    .collect::<Vec<_>>(),
            );
        });
    }

    /// Draws it within another pass.
    pub(crate) fn draw(
        self,
        context: &PassContext,
        encoder: &mut wgpu::CommandEncoder,
        targets: &[&wgpu::TextureView],
    ) {
        let gpu = context.gpu;
        let parameters = self.parameters.map(|value| context.parameters(&value));
        let formats = targets
            .iter()
            .map(|target| target.texture().format())
            .collect();
        let state = RasterState {
            targets: formats,
            blend: self.blend,
            ..Default::default()
        };
        let mut resources: Vec<_> = self
            .textures
            .into_iter()
            .map(|texture| context.bindable(texture))
            .collect();
        resources.extend(self.bindings.iter().cloned());
        resources.extend(
            parameters
                .iter()
                .map(|buffer| ("parameters", buffer.as_entire_binding())),
        );
        resources.push((
            "clamped_sampler",
            BindingResource::Sampler(&gpu.clamped_sampler),
        ));
        let mut pass = begin_render(encoder, targets, None, !self.keeps);
        gpu.render_pipeline(self.shader, &self.switches, &state)
            .set(gpu, &mut pass, &resources);
        if let Some([columns, rows]) = self.scissor {
            pass.set_scissor_rect(
                columns.start,
                rows.start,
                columns.len() as u32,
                rows.len() as u32,
            );
        }
        pass.draw(0..3, 0..1);
        context.count_draw();
    }
}
