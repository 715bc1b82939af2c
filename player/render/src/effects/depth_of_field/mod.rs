//! Depth of field.

use cookhouse_formats::scene::Projection;
use cookhouse_shaders::{Key, lens_tiles};
use glam::{UVec2, Vec2};

use crate::device::fullscreen::FullscreenPass;
use crate::device::gpu::Gpu;
use crate::device::graph::{FrameGraph, TextureHandle};
use crate::effects::tile_max::TileMaxPass;
use crate::effects::{Effect, ImageInputs, Registration, scaled_texture};
use crate::error::RenderError;

/// The greatest radius of a circle of confusion, in pixels. The tiles of `TileMaxPass` grow with
/// the radius, and one thread reads a whole tile.
const MAX_BLUR_RADIUS: f32 = 200.0;

cookhouse_shaders::shaders! {
    /// Halves the image for depth of field, and finds its circles of confusion.
    downsample = "halve.wgsl" {
        local_modules: ["circle.wgsl"],
        buffers: [Parameters],
        textures: [Radiance],
    }

    /// Spreads each texel over its circle of confusion.
    bokeh = "bokeh.wgsl" {
        local_modules: ["circle.wgsl"],
        buffers: [Parameters],
        textures: [Source, Tiles],
    }

    /// Composites the depth of field's blurred layers with the sharp image.
    focus = "focus.wgsl" {
        local_modules: ["circle.wgsl"],
        buffers: [Parameters],
        textures: [Radiance, NearLayer, FarLayer],
        samplers: [ClampedSampler],
    }
}

shared_struct! {
    struct Lens in bokeh as lens_matches_its_shader {
        size: Vec2,
        coc_scale: f32,
        focal_length: f32,
        focus: f32,
        max_coc: f32,
        blades: f32,
        tile_size: u32,
    }
}

/// Returns a pass with the inputs that every depth of field shader shares. In `Lens`, "coc" is the
/// radius of the circle of confusion in pixels, and "blades" are those of the aperture.
fn lens_pass<S: 'static>(
    key: Key<S>,
    inputs: ImageInputs<'_>,
    lens: Lens,
) -> FullscreenPass<'_, S> {
    FullscreenPass::new(key)
        .view(inputs.view)
        .parameters(lens)
        .textures(inputs.gbuffer.textures())
}

struct DepthOfField;

inventory::submit! { Registration::new::<DepthOfField>(30) }

impl Effect for DepthOfField {
    fn new(_gpu: &Gpu) -> Result<Self, RenderError> {
        Ok(Self)
    }

    /// Returns `radiance` as a thin lens shows it. An orthographic camera has no depth of field.
    fn filter_image<'a>(
        &'a self,
        graph: &mut FrameGraph<'a>,
        inputs: ImageInputs<'a>,
        radiance: TextureHandle,
    ) -> TextureHandle {
        let settings = &inputs.settings.lens;
        let size = inputs.size;
        let fov_y = match inputs.projection {
            Projection::Perspective { fov_y } if settings.aperture > 0.0 => fov_y,
            _ => return radiance,
        };
        // The setting is in millimetres.
        let sensor_metres = settings.sensor / 1000.0;
        let height = size[1] as f32;
        let focal_length = sensor_metres / 2.0 / (fov_y / 2.0).tan();
        let max_coc = (settings.max_blur * height / 2.0).min(MAX_BLUR_RADIUS);
        let lens = Lens {
            size: UVec2::from(size).as_vec2(),
            coc_scale: focal_length / settings.aperture / 2.0 * focal_length / sensor_metres
                * height,
            focal_length,
            focus: settings.focus.unwrap_or(0.0),
            max_coc,
            blades: settings.blades as f32,
            // A tile must span the largest blur radius, in half-size texels. That is half of
            // `max_coc` for a round aperture, and more for a polygon, whose corners lie beyond its
            // circle.
            tile_size: (max_coc * if settings.blades < 3 { 0.5 } else { 0.8 }) as u32 + 2,
        };

        let [half, near_layer, far_layer] = ["half picture", "blur in front", "blur under"]
            .map(|name| scaled_texture(graph, name, size, 2));
        lens_pass(downsample::key(), inputs, lens)
            .texture(downsample::Texture::Radiance, radiance)
            .add(graph, "blur circles", &[half]);
        let tile_pass = TileMaxPass {
            name: "bokeh tiles",
            scratch_name: "widest circles",
            key: lens_tiles::key().with(lens_tiles::Switch::Coc, true),
            tile_side: lens.tile_size,
        };
        let tiles = tile_pass.add(graph, half, size.map(|side| side.div_ceil(2)));
        lens_pass(bokeh::key(), inputs, lens)
            .texture(bokeh::Texture::Source, half)
            .texture(bokeh::Texture::Tiles, tiles)
            .add(graph, "bokeh", &[near_layer, far_layer]);
        let focused = scaled_texture(graph, "focused", size, 1);
        lens_pass(focus::key(), inputs, lens)
            .texture(focus::Texture::Radiance, radiance)
            .texture(focus::Texture::NearLayer, near_layer)
            .texture(focus::Texture::FarLayer, far_layer)
            .add(graph, "focus", &[focused]);
        focused
    }
}
