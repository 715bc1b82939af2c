//! Motion blur.

use cookhouse_shaders::lens_tiles;
use cookhouse_world::Viewpoint;

use crate::device::fullscreen::FullscreenPass;
use crate::device::gpu::{Gpu, RADIANCE_FORMAT, TargetShape};
use crate::device::graph::{FrameGraph, TextureHandle};
use crate::effects::tile_max::TileMaxPass;
use crate::effects::{Effect, EffectContext, ImageInputs, Registration, scaled_texture};
use crate::error::RenderError;
use crate::lighting::clustered::Lighting;

/// A streak reaches at most this fraction of the picture's height to either side.
const MAX_STREAK_FRACTION: f32 = 0.1;
const MAX_STREAK_PIXELS: u32 = 128;

cookhouse_shaders::shaders! {
    /// Finds how far each pixel moves while the shutter is open.
    velocity = "velocity.wgsl" {
        buffers: [Parameters],
    }

    /// Applies motion blur.
    streaks = "motion_blur.wgsl" {
        buffers: [Parameters],
        textures: [Radiance, Velocities, Tiles],
    }
}

/// The time, camera and shutter of one picture. Equal shots can share their motion vectors.
#[derive(Clone, Copy, PartialEq)]
struct Shot {
    time: f64,
    viewpoint: Viewpoint,
    size: [u32; 2],
    shutter_seconds: f32,
}

/// Nothing moves between the samples of a still picture, such as a screenshot. A still picture
/// therefore reuses the velocities of the last real-time frame, if that showed the same shot.
#[derive(Default)]
struct MotionBlur {
    last_time: Option<f64>,
    /// The shot that the velocity texture holds, if any.
    shot: Option<Shot>,
    /// For how many frames the shutter is open, if this frame computes the velocities.
    shutter_frames: Option<f32>,
}

impl MotionBlur {
    fn begin_frame(&mut self, shot: Shot, is_still: bool) {
        let last_time = self.last_time.replace(shot.time);
        let elapsed = last_time.map_or(0.0, |last_time| (shot.time - last_time) as f32);
        self.shutter_frames = None;
        if shot.shutter_seconds == 0.0 {
            self.shot = None;
        } else if elapsed > 0.0 && !is_still {
            self.shot = Some(shot);
            self.shutter_frames = Some(shot.shutter_seconds / elapsed);
        } else if self.shot != Some(shot) {
            self.shot = None;
        }
    }
}

inventory::submit! { Registration::new::<MotionBlur>(40) }

impl Effect for MotionBlur {
    fn new(_gpu: &Gpu) -> Result<Self, RenderError> {
        Ok(Self::default())
    }

    fn update(&mut self, context: &EffectContext, _lighting: &Lighting) -> Result<(), RenderError> {
        if let Some(size) = context.picture_size {
            let shot = Shot {
                time: context.conditions.world.time(),
                viewpoint: context.render_view.viewpoint,
                size,
                shutter_seconds: context.settings.lens.shutter,
            };
            self.begin_frame(shot, context.conditions.is_still);
        }
        Ok(())
    }

    /// Returns `radiance` blurred along each pixel's motion.
    fn filter_image<'a>(
        &'a self,
        graph: &mut FrameGraph<'a>,
        inputs: ImageInputs<'a>,
        radiance: TextureHandle,
    ) -> TextureHandle {
        if self.shot.is_none() {
            return radiance;
        }
        let ImageInputs {
            view,
            gbuffer,
            size,
            ..
        } = inputs;
        let max_streak =
            ((MAX_STREAK_FRACTION * size[1] as f32) as u32).clamp(1, MAX_STREAK_PIXELS);
        let velocities =
            graph.history_texture("velocities", TargetShape::new(RADIANCE_FORMAT, size));
        let blurred = scaled_texture(graph, "streaked", size, 1);
        // The four parameters are the fields of `Shutter` in `velocity.wgsl`.
        if let Some(frames) = self.shutter_frames {
            FullscreenPass::new(velocity::key())
                .parameters([size[0] as f32, size[1] as f32, frames, max_streak as f32])
                .view(view)
                .textures(gbuffer.textures())
                .add(graph, "velocities", &[velocities]);
        }
        let tile_pass = TileMaxPass {
            name: "motion tiles",
            scratch_name: "fastest",
            key: lens_tiles::key(),
            tile_side: max_streak,
        };
        let tiles = tile_pass.add(graph, velocities, size);
        FullscreenPass::new(streaks::key())
            .view(view)
            .parameters(max_streak)
            .texture(streaks::Texture::Radiance, radiance)
            .texture(streaks::Texture::Velocities, velocities)
            .texture(streaks::Texture::Tiles, tiles)
            .add(graph, "motion blur", &[blurred]);
        blurred
    }
}
