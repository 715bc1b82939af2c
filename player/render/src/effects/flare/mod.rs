//! Lens flare: "ghosts", which are scaled and blurred copies of the highlights, and a halo. See
//! `flare.wgsl`.

use crate::device::fullscreen::FullscreenPass;
use crate::device::gpu::{Gpu, RADIANCE_FORMAT, TargetShape};
use crate::device::graph::{FrameGraph, TextureHandle};
use crate::device::mips::draw_with_mips;
use crate::effects::{Effect, Glare, ImageInputs, Registration, scaled_texture};
use crate::error::RenderError;

/// The flare is blurry, so it is drawn at the picture's width and height divided by this.
const SIZE_DIVISOR: u32 = 4;

/// The number of mips of the highlights. The shader reads a coarser mip for a blurrier ghost.
const HIGHLIGHT_MIPS: u32 = 5;

cookhouse_shaders::shaders! {
    /// Makes the ghosts and the halo of lens flare.
    shader = "flare.wgsl" {
        local_switches: [BrightPass],
        buffers: [Parameters],
        textures: [Source],
        samplers: [ClampedSampler],
    }
}

struct Flare;

inventory::submit! { Registration::new::<Flare>(60) }

impl Effect for Flare {
    fn new(_gpu: &Gpu) -> Result<Self, RenderError> {
        Ok(Self)
    }

    fn add_glare<'a>(
        &'a self,
        graph: &mut FrameGraph<'a>,
        inputs: ImageInputs<'a>,
        radiance: TextureHandle,
    ) -> Option<Glare> {
        let size = inputs.size;
        let intensity = inputs.settings.lens.flare;
        if intensity == 0.0 {
            return None;
        }
        let flare_size = size.map(|side| side.div_ceil(SIZE_DIVISOR));
        let shape = TargetShape::new(RADIANCE_FORMAT, flare_size).with_mips(HIGHLIGHT_MIPS);
        let highlights = graph.texture_with_shape("bright", shape);
        let ghosts = scaled_texture(graph, "ghosts", size, SIZE_DIVISOR);
        // The shader's only parameter is the size of its target in texels.
        let target_size = shape.mip_size(0);

        // The bright pass keeps the light above white.
        let bright_pass = FullscreenPass::new(shader::key().with(shader::Switch::BrightPass, true))
            .parameters(target_size)
            .texture(shader::Texture::Source, radiance);
        draw_with_mips(graph, "flare source", bright_pass, highlights);

        // Without the switch, the shader draws the ghosts and the halo from those highlights.
        FullscreenPass::new(shader::key())
            .parameters(target_size)
            .texture(shader::Texture::Source, highlights)
            .add(graph, "flare", &[ghosts]);
        Some(Glare {
            texture: ghosts,
            intensity,
        })
    }
}

#[test]
fn flare_is_proportional_to_the_light_above_white() {
    use crate::effects::test_image::light_added_to_spot;

    let mut settings = cookhouse_settings::PlayerSettings::default();
    settings.lens.flare = 1.0;
    let flare_of = |brightness| light_added_to_spot(Flare, &settings, brightness);
    assert_eq!(flare_of(1.0), 0.0);
    assert!((flare_of(5.0) / flare_of(3.0) - 2.0).abs() < 0.02);
}
