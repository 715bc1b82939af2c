//! Moment shadow maps. See `shadow/moments.wgsl`.

use cookhouse_shaders::shadow_moments;
use glam::Vec2;

use crate::device::fullscreen::FullscreenPass;
use crate::device::gpu::{Gpu, TargetShape};
use crate::device::graph::PassContext;
use crate::error::RenderError;

shared_struct! {
    struct Warp in shadow_moments as warp_matches_its_shader {
        depth_warp: Vec2,
        is_sun: u32,
        _end: u32,
    }
}

/// The moments of an array of maps.
pub(super) struct Moments {
    pub(super) view: wgpu::TextureView,
    horizontally_blurred: wgpu::TextureView,
}

impl Moments {
    pub(super) fn new(gpu: &Gpu, maps: TargetShape) -> Result<Self, RenderError> {
        let one_layer = TargetShape::new(
            wgpu::TextureFormat::Rgba32Float,
            maps.size.map(|side| side.div_ceil(2)),
        );
        let view = |shape| gpu.create_target_view("moments", shape);
        Ok(Self {
            view: view(TargetShape {
                layers: maps.layers,
                ..one_layer
            })?,
            horizontally_blurred: view(one_layer)?,
        })
    }

    /// Computes one layer's moments from its depth map, and blurs them horizontally and then
    /// vertically.
    pub(super) fn derive(
        &self,
        context: &PassContext,
        encoder: &mut wgpu::CommandEncoder,
        map: &wgpu::TextureView,
        layer: u32,
        depth_scale_and_offset: Vec2,
        is_sun: bool,
    ) {
        let blur = |is_vertical, source| {
            FullscreenPass::new(
                shadow_moments::key().with(shadow_moments::Switch::Vertical, is_vertical),
            )
            .texture_view(shadow_moments::Texture::Source, source)
        };
        let warp = Warp {
            depth_warp: depth_scale_and_offset,
            is_sun: is_sun.into(),
            _end: 0,
        };
        blur(false, map)
            .parameters(warp)
            .draw(context, encoder, &[&self.horizontally_blurred]);
        blur(true, &self.horizontally_blurred).draw(
            context,
            encoder,
            &[&context.subresource_view(&self.view, 0, layer)],
        );
    }
}
