//! Bloom, which spreads the light of bright pixels through a pyramid of blurs. See `bloom.wgsl`.

use cookhouse_settings::BloomSettings;
use glam::Vec2;

use crate::device::fullscreen::FullscreenPass;
use crate::device::gpu::{ADDITIVE_BLEND, Gpu, RADIANCE_FORMAT, TargetShape};
use crate::device::graph::{FrameGraph, TextureHandle};
use crate::effects::{Effect, Glare, ImageInputs, Registration};
use crate::error::RenderError;

/// The last level is about this many texels high, so that bloom covers the same fraction of any
/// picture.
const LAST_HEIGHT: u32 = 8;

cookhouse_shaders::shaders! {
    /// Takes one step down or up the bloom pyramid.
    shader = "bloom.wgsl" {
        local_switches: [First, Glow, Up],
        buffers: [Parameters],
        textures: [Source, HalfEmission],
        samplers: [ClampedSampler],
    }
}

shared_struct! {
    struct FilterStep in shader as filter_step_matches_its_shader {
        size: Vec2,
        threshold: f32,
        glow: f32,
    }
}

struct Bloom;

inventory::submit! { Registration::new::<Bloom>(50) }

impl Effect for Bloom {
    fn new(_gpu: &Gpu) -> Result<Self, RenderError> {
        Ok(Self)
    }

    fn add_glare<'a>(
        &'a self,
        graph: &mut FrameGraph<'a>,
        inputs: ImageInputs<'a>,
        radiance: TextureHandle,
    ) -> Option<Glare> {
        let settings = &inputs.settings.bloom;
        add_pass(graph, radiance, inputs.size, inputs.half_emission, settings)
    }
}

/// Adds the pass that downsamples `radiance` into a pyramid, and then sums its levels on the way
/// back up. `glow` is the emitted light at half size.
fn add_pass<'a>(
    graph: &mut FrameGraph<'a>,
    radiance: TextureHandle,
    size: [u32; 2],
    glow: TextureHandle,
    settings: &BloomSettings,
) -> Option<Glare> {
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
                let pass = FullscreenPass::new(key).texture_view(shader::Texture::Source, source);
                pass.parameters(FilterStep {
                    size: shape.mip_size(target_level as u32),
                    threshold,
                    glow: glow_gain,
                })
            };
            // The first downsample reads the picture itself, and adds the emission.
            let mut first = filter_pass(
                shader::key()
                    .with(shader::Switch::First, true)
                    .with(shader::Switch::Glow, glow.is_some()),
                context.view(radiance),
                0,
            );
            if let Some(glow) = glow {
                first = first.texture(shader::Texture::HalfEmission, glow);
            }
            first.draw(context, encoder, &[&levels[0]]);
            for target_level in 1..levels.len() {
                filter_pass(shader::key(), &levels[target_level - 1], target_level).draw(
                    context,
                    encoder,
                    &[&levels[target_level]],
                );
            }
            // Each level is upsampled and added onto the next finer one.
            for target_level in (0..levels.len() - 1).rev() {
                filter_pass(
                    shader::key().with(shader::Switch::Up, true),
                    &levels[target_level + 1],
                    target_level,
                )
                .blending(ADDITIVE_BLEND)
                .draw(context, encoder, &[&levels[target_level]]);
            }
        });
    Some(Glare {
        texture: pyramid,
        // The finest level now holds the sum of all levels, so this averages them.
        intensity: settings.intensity / mips as f32,
    })
}

#[test]
fn bloom_adds_its_share_of_the_light_above_the_threshold() {
    use crate::effects::test_image::{SPOT_SIDE, light_added_to_spot};

    let mut settings = cookhouse_settings::PlayerSettings::default();
    settings.bloom.intensity = 0.5;
    settings.bloom.threshold = 2.0;
    let expected = 0.5 * (9.0 - 2.0) * SPOT_SIDE.pow(2) as f32;
    let added = light_added_to_spot(Bloom, &settings, 9.0);
    assert!((added / expected - 1.0).abs() < 0.02, "{added}");
}
