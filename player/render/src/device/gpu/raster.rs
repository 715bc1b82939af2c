//! Fixed-function state and the attachments of render passes. Depth is reversed: 0 is far.

use wgpu::{CompareFunction, TextureFormat};

pub(crate) const DEPTH_FORMAT: TextureFormat = TextureFormat::Depth32Float;
/// Holds pre-exposed radiance, with coverage in alpha.
pub(crate) const RADIANCE_FORMAT: TextureFormat = TextureFormat::Rgba16Float;
/// Every adapter supports this sample count.
pub(crate) const MSAA_SAMPLES: u32 = 4;
/// How a pipeline uses the depth attachment.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) enum DepthMode {
    /// There is no depth attachment.
    #[default]
    Off,
    /// Nearer and equal depths pass, and none is written.
    Test,
    /// Nearer depths pass and are written.
    Write,
    /// Every depth passes and is written.
    Overwrite,
    /// Only equal depths pass.
    Equal,
    /// Only farther depths pass, and none is written.
    Behind,
}

impl DepthMode {
    pub(crate) fn write_if(writes: bool) -> Self {
        if writes { Self::Write } else { Self::Test }
    }

    pub(super) fn depth_stencil_state(self) -> Option<wgpu::DepthStencilState> {
        let compare = match self {
            Self::Off => return None,
            Self::Test => CompareFunction::GreaterEqual,
            Self::Write => CompareFunction::Greater,
            Self::Overwrite => CompareFunction::Always,
            Self::Equal => CompareFunction::Equal,
            Self::Behind => CompareFunction::Less,
        };
        Some(wgpu::DepthStencilState {
            format: DEPTH_FORMAT,
            depth_write_enabled: Some(matches!(self, Self::Write | Self::Overwrite)),
            depth_compare: Some(compare),
            stencil: Default::default(),
            bias: Default::default(),
        })
    }
}

/// Everything in a render pipeline except its shader. The default draws triangles without depth.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct RasterState {
    pub(crate) targets: Vec<TextureFormat>,
    pub(crate) blend: Option<wgpu::BlendState>,
    pub(crate) primitive: wgpu::PrimitiveState,
    pub(crate) depth: DepthMode,
    pub(crate) multisample: wgpu::MultisampleState,
}

impl RasterState {
    pub(super) fn color_targets(&self) -> Vec<Option<wgpu::ColorTargetState>> {
        let color_target = |&format| {
            Some(wgpu::ColorTargetState {
                format,
                blend: self.blend,
                write_mask: wgpu::ColorWrites::ALL,
            })
        };
        self.targets.iter().map(color_target).collect()
    }
}

pub(crate) fn formats_of(views: &[&wgpu::TextureView]) -> Vec<TextureFormat> {
    views.iter().map(|view| view.texture().format()).collect()
}

pub(crate) fn multisample_state(uses_msaa: bool) -> wgpu::MultisampleState {
    wgpu::MultisampleState {
        count: if uses_msaa { MSAA_SAMPLES } else { 1 },
        ..Default::default()
    }
}

/// The targets of a render pass. A cleared target starts at zero, and any other keeps its content.
#[derive(Default)]
pub(crate) struct Attachments<'a> {
    pub(crate) colors: &'a [&'a wgpu::TextureView],
    pub(crate) clear_colors: bool,
    pub(crate) depth: Option<&'a wgpu::TextureView>,
    pub(crate) clear_depth: bool,
    /// Receives the resolved samples of a multisampled colour target.
    pub(crate) resolve_target: Option<&'a wgpu::TextureView>,
}

impl Attachments<'_> {
    pub(crate) fn begin<'e>(&self, encoder: &'e mut wgpu::CommandEncoder) -> wgpu::RenderPass<'e> {
        let mut color_attachments = Vec::new();
        for &view in self.colors {
            color_attachments.push(Some(wgpu::RenderPassColorAttachment {
                view,
                depth_slice: None,
                resolve_target: self.resolve_target,
                ops: load_and_store(self.clear_colors),
            }));
        }
        let depth_stencil_attachment =
            self.depth
                .map(|view| wgpu::RenderPassDepthStencilAttachment {
                    view,
                    depth_ops: Some(load_and_store(self.clear_depth)),
                    stencil_ops: None,
                });
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &color_attachments,
            depth_stencil_attachment,
            ..Default::default()
        })
    }
}

fn load_and_store<V: Default>(clear: bool) -> wgpu::Operations<V> {
    let load = if clear {
        wgpu::LoadOp::Clear(V::default())
    } else {
        wgpu::LoadOp::Load
    };
    wgpu::Operations {
        load,
        store: wgpu::StoreOp::Store,
    }
}

/// Starts a render pass. With `clear` its targets start at zero, which is the far plane for depth.
pub fn begin_render<'e>(
    encoder: &'e mut wgpu::CommandEncoder,
    colors: &[&wgpu::TextureView],
    depth: Option<&wgpu::TextureView>,
    clear: bool,
) -> wgpu::RenderPass<'e> {
    let attachments = Attachments {
        colors,
        clear_colors: clear,
        depth,
        clear_depth: clear,
        resolve_target: None,
    };
    attachments.begin(encoder)
}

/// Adds the source to the target.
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

/// Blends premultiplied colour over the target, and keeps the target's alpha.
pub(crate) const OVER_KEEPING_ALPHA: wgpu::BlendState = wgpu::BlendState {
    color: wgpu::BlendComponent::OVER,
    alpha: wgpu::BlendComponent {
        src_factor: wgpu::BlendFactor::Zero,
        ..ADDITIVE_BLEND.alpha
    },
};
