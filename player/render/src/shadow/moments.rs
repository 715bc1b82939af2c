//! Moment shadow maps. See `shadow/moments.wgsl`.

use cookhouse_shaders::SHADOW_MOMENTS;
use glam::Vec2;
use wgpu::BindingResource::TextureView;

use crate::gpu::{TargetShape, slice};
use crate::graph::PassContext;
use crate::screen::FullscreenPass;
use crate::{Gpu, RenderError};

shared_struct! {
    struct Warp in SHADOW_MOMENTS as warp_matches_its_shader {
        window: Vec2,
        is_sun: u32,
        _end: u32,
    }
}

/// The moments of an array of maps.
pub(super) struct Moments {
    pub(super) view: wgpu::TextureView,
    across: wgpu::TextureView,
}

impl Moments {
    pub(super) fn new(gpu: &Gpu, maps: TargetShape) -> Result<Self, RenderError> {
        let one = TargetShape::new(
            wgpu::TextureFormat::Rgba32Float,
            maps.size.map(|side| side.div_ceil(2)),
        );
        let view = |shape| {
            gpu.create_target("moments", shape)
                .map(|own| own.create_view(&Default::default()))
        };
        Ok(Self {
            view: view(TargetShape {
                layers: maps.layers,
                ..one
            })?,
            across: view(one)?,
        })
    }

    /// Derives a layer from the map that has just been drawn.
    pub(super) fn derive(
        &self,
        (context, encoder): (&PassContext, &mut wgpu::CommandEncoder),
        (map, layer): (&wgpu::TextureView, u32),
        (window, is_sun): (Vec2, bool),
    ) {
        let step = |on, source| {
            FullscreenPass::new(SHADOW_MOMENTS, on).bindings([("source", TextureView(source))])
        };
        let warp = Warp {
            window,
            is_sun: is_sun.into(),
            _end: 0,
        };
        step(Vec::new(), map)
            .parameters(warp)
            .draw(context, encoder, &[&self.across]);
        step(vec!["DOWN"], &self.across).draw(context, encoder, &[&slice(&self.view, 0, layer)]);
    }
}
