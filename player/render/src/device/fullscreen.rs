//! Passes that run a fragment shader over the whole of their targets.

use std::marker::PhantomData;
use std::ops::Range;

use bytemuck::Pod;
use cookhouse_shaders::{
    BufferName, DeclaredBy, Key, SamplerName, ShaderVariant, TextureName, shared,
};

use crate::device::gpu::{
    Bindable, DEPTH_FORMAT, DepthMode, RasterState, begin_render, bind_buffer, bind_sampler,
    bind_view, formats_of,
};
use crate::device::graph::{
    FrameGraph, NamedTexture, PassContext, PassResources, ResourceList, TextureHandle,
    named_texture,
};

/// A builder for one full-screen draw with the shader `S`. It always binds `clamped_sampler`.
pub(crate) struct FullscreenPass<'a, S> {
    variant: ShaderVariant,
    shader: PhantomData<S>,
    textures: Vec<NamedTexture>,
    bindings: Vec<Bindable<'a>>,
    parameters: Option<Vec<u8>>,
    blend: Option<wgpu::BlendState>,
    /// Whether the targets keep their content instead of being cleared.
    keeps_targets: bool,
    /// The columns and rows of pixels that the draw is confined to.
    scissor: Option<[Range<u32>; 2]>,
}

impl<'a, S: 'static> FullscreenPass<'a, S> {
    pub(crate) fn new(key: Key<S>) -> Self {
        Self {
            variant: key.into(),
            shader: PhantomData,
            textures: Vec::new(),
            bindings: Vec::new(),
            parameters: None,
            blend: None,
            keeps_targets: false,
            scissor: None,
        }
    }

    /// Offers a set of textures that many shaders share. The shader binds those that it uses.
    pub(crate) fn textures(mut self, textures: impl IntoIterator<Item = NamedTexture>) -> Self {
        self.textures.extend(textures);
        self
    }

    /// Offers a set of resources that many shaders share. The shader binds those that it uses.
    pub(crate) fn bindings(mut self, bindings: impl IntoIterator<Item = Bindable<'a>>) -> Self {
        self.bindings.extend(bindings);
        self
    }

    pub(crate) fn buffer(
        self,
        name: impl BufferName + DeclaredBy<S>,
        buffer: &'a wgpu::Buffer,
    ) -> Self {
        self.bindings([bind_buffer(name, buffer)])
    }

    /// Binds a texture that the frame graph does not own, or one mip of a texture.
    pub(crate) fn texture_view(
        self,
        name: impl TextureName + DeclaredBy<S>,
        view: &'a wgpu::TextureView,
    ) -> Self {
        self.bindings([bind_view(name, view)])
    }

    pub(crate) fn sampler(
        self,
        name: impl SamplerName + DeclaredBy<S>,
        sampler: &'a wgpu::Sampler,
    ) -> Self {
        self.bindings([bind_sampler(name, sampler)])
    }

    /// Binds the `view` uniform, which describes the camera or the light that the pass draws from.
    pub(crate) fn view(self, view: &'a wgpu::Buffer) -> Self {
        self.buffer(shared::Buffer::View, view)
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

    /// Binds one texture of the graph under its name in WGSL.
    pub(crate) fn texture(
        self,
        name: impl TextureName + DeclaredBy<S>,
        texture: TextureHandle,
    ) -> Self {
        self.textures([named_texture(name, texture)])
    }

    /// Adds the draw to the graph as a whole pass.
    pub(crate) fn add(
        self,
        graph: &mut FrameGraph<'a>,
        name: &'static str,
        targets: &[TextureHandle],
    ) {
        let kept_targets = if self.keeps_targets { targets } else { &[] };
        let target_handles = targets.to_vec();
        graph
            .pass(name)
            .reads(&self)
            .reads(kept_targets)
            .writes(targets)
            .record(move |context, encoder| {
                self.draw(context, encoder, &context.views(&target_handles));
            });
    }

    /// Records the draw at once, as one step of a larger pass. The last target may be a depth
    /// buffer, for a shader that writes `frag_depth`.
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
            resources.push(bind_buffer(shared::Buffer::Parameters, buffer));
        }
        resources.push(bind_sampler(
            shared::Sampler::ClampedSampler,
            &context.gpu.clamped_sampler,
        ));

        let (colors, depth) = match targets.split_last() {
            Some((&last, others)) if last.texture().format() == DEPTH_FORMAT => {
                (others, Some(last))
            }
            _ => (targets, None),
        };
        let state = RasterState {
            targets: formats_of(colors),
            depth: depth.map_or(DepthMode::Off, |_| DepthMode::Overwrite),
            blend: self.blend,
            ..Default::default()
        };
        let mut pass = begin_render(encoder, colors, depth, !self.keeps_targets);
        context.set_pipeline(&mut pass, self.variant, &state, &resources);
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

/// A full-screen pass reads the textures and the buffers that it has been given.
impl<S> PassResources for FullscreenPass<'_, S> {
    fn add_to(&self, list: &mut ResourceList) {
        self.textures.add_to(list);
        self.bindings.add_to(list);
    }
}
