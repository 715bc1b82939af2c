//! The bloom pyramid. See `bloom/bloom.wgsl`.

use cookhouse_settings::BloomSettings;
use cookhouse_shaders::bloom;
use glam::Vec2;

use crate::device::fullscreen::FullscreenPass;
use crate::device::gpu::{ADDITIVE_BLEND, RADIANCE_FORMAT, TargetShape};
use crate::device::graph::{FrameGraph, TextureHandle};
use crate::post::added_light::AddedLight;

/// The last level is about this many texels high, so that bloom covers the same fraction of any
/// picture.
const LAST_HEIGHT: u32 = 8;

shared_struct! {
    struct Bloom in bloom as bloom_matches_its_shader {
        size: Vec2,
        threshold: f32,
        glow: f32,
    }
}

/// Adds the pass that downsamples `radiance` into a pyramid, and then sums its levels on the way
/// back up. `glow` is the emitted light at half size.
pub(crate) fn add_pass<'a>(
    graph: &mut FrameGraph<'a>,
    radiance: TextureHandle,
    size: [u32; 2],
    glow: TextureHandle,

    settings: &BloomSettings,
) -> Option<AddedLight> {
    if settings.intensity == 0.0 {
        return None;
    }
    let size = size.map(|side| side.div_ceil(2));
    let threshold = settings.threshold;
    let glow_gain = settings.glow;
    let mips = (size[1] / LAST_HEIGHT).max(1).ilog2() + 1;
    let shape = TargetShape {
        mips,
        ..TargetShape::new(RADIANCE_FORMAT, size)
    };
    let pyramid = graph.texture_with_shape("bloom", shape);
    let glow = (glow_gain > 0.0).then_some(glow);

    graph
        .pass("bloom")
        .reads(radiance)
        .reads(glow)
        .writes(pyramid)
        .record(move |context, encoder| {
            let levels: Vec<_> = (0..mips)
                .map(|level| context.subresource_view(context.view(pyramid), level, 0))
                .collect();
            let filter_pass = |key, source, target_level: usize| {
                let pass = FullscreenPass::new(key).texture_view(bloom::Texture::Source, source);
                pass.parameters(Bloom {
                    size: shape.mip_size(target_level as u32),
                    threshold,
                    glow: glow_gain,
                })
            };
            // The first downsample reads the picture itself, and adds the emission.
            let mut first = filter_pass(
                bloom::key()
                    .with(bloom::Switch::First, true)
                    .with(bloom::Switch::Glow, glow.is_some()),
                context.view(radiance),
                0,
            );
            if let Some(glow) = glow {
                first = first.texture(bloom::Texture::HalfEmission, glow);
            }
            first.draw(context, encoder, &[&levels[0]]);
            for target_level in 1..levels.len() {
                filter_pass(bloom::key(), &levels[target_level - 1], target_level).draw(
                    context,
                    encoder,
                    &[&levels[target_level]],
                );
            }
            // Each level is upsampled and added onto the next finer one.
            for target_level in (0..levels.len() - 1).rev() {
                filter_pass(
                    bloom::key().with(bloom::Switch::Up, true),
                    &levels[target_level + 1],
                    target_level,
                )
                .blending(ADDITIVE_BLEND)
                .draw(context, encoder, &[&levels[target_level]]);
            }
        });
    Some(AddedLight {
        texture: pyramid,
        // The finest level now holds the sum of all levels, so this averages them.
        intensity: settings.intensity / mips as f32,
    })
}
