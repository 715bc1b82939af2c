//! The bloom pyramid. See `bloom/bloom.wgsl`.

use cookhouse_formats::settings::BloomSettings;
use cookhouse_shaders::BLOOM;
use glam::Vec2;
use wgpu::BindingResource::TextureView;

use crate::gpu::{TargetShape, slice};
use crate::graph::{FrameGraph, Handle};
use crate::lighting::RADIANCE_FORMAT;
use crate::screen::{ADDITIVE_BLEND, FullscreenPass, switches};

/// The last level is about this many texels high, so that bloom covers the same share of any picture.
const LAST_HEIGHT: u32 = 8;

shared_struct! {
    struct Bloom in BLOOM as bloom_matches_its_shader {
        size: Vec2,
        threshold: f32,
        glow: f32,
    }
}

/// Returns the spread light, and the factor with which it is added to a picture of `size`.
pub(crate) fn spread<'a>(
    graph: &mut FrameGraph<'a>,
    (radiance, size): (Handle, [u32; 2]),
    glow: Handle,

    settings: &BloomSettings,
) -> Option<(Handle, f32)> {
    if settings.intensity == 0.0 {
        return None;
    }
    let size = size.map(|side| side.div_ceil(2));
    let threshold = settings.threshold;
    let gain = settings.glow;
    let mips = (size[1] / LAST_HEIGHT).max(1).ilog2() + 1;
    let shape = TargetShape {
        mips,
        ..TargetShape::new(RADIANCE_FORMAT, size)
    };
    let pyramid = graph.texture_with_shape("bloom", shape);
    let glow = (gain > 0.0).then_some(glow);
    let reads: Vec<_> = [radiance].into_iter().chain(glow).collect();
    graph.pass("bloom", &reads, &[pyramid], move |context, encoder| {
        let levels: Vec<_> = (0..mips)
            .map(|level| slice(context.view(pyramid), level, 0))
            .collect();
        let step = |on, source, to: usize| {
            let pass = FullscreenPass::new(BLOOM, on).bindings([("source", TextureView(source))]);
            pass.parameters(Bloom {
                size: shape.mip_size(to as u32),
                threshold,
                glow: gain,
            })
        };
        let first = step(
            switches([("FIRST", true), ("GLOW", glow.is_some())]),
            context.view(radiance),
            0,
        );
        first
            .textures(glow.map(|glow| ("half_glow", glow)))
            .draw(context, encoder, &[&levels[0]]);
        for to in 1..levels.len() {
            step(Vec::new(), &levels[to - 1], to).draw(context, encoder, &[&levels[to]]);
        }
        for to in (0..levels.len() - 1).rev() {
            step(vec!["UP"], &levels[to + 1], to)
                .blending(ADDITIVE_BLEND)
                .draw(context, encoder, &[&levels[to]]);
        }
    });
    Some((pyramid, settings.intensity / mips as f32))
}
