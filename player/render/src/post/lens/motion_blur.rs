//! Motion blur.

use cookhouse_shaders::{lens_tiles, motion_blur, velocity};
use cookhouse_world::Viewpoint;

use super::common::{LensInputs, TileMaxPass, scaled_texture};
use crate::device::fullscreen::FullscreenPass;
use crate::device::gpu::{RADIANCE_FORMAT, TargetShape};
use crate::device::graph::{FrameGraph, TextureHandle};

/// A streak reaches at most this fraction of the picture's height to either side.
const MAX_STREAK_FRACTION: f32 = 0.1;
const MAX_STREAK_PIXELS: u32 = 128;

/// The time, camera and shutter of one picture. Equal shots can share their motion vectors.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Shot {
    pub(crate) time: f64,
    pub(crate) viewpoint: Viewpoint,
    pub(crate) size: [u32; 2],
    pub(crate) shutter_seconds: f32,
}

/// Nothing moves between the samples of a still picture, so a still picture reuses the velocities
/// of the last frame of play that showed the same shot.
#[derive(Default)]
pub(crate) struct MotionBlur {
    last_time: Option<f64>,
    /// The shot that the velocity texture holds, if any.
    shot: Option<Shot>,
    /// For how many frames the shutter is open, if this frame computes the velocities.
    shutter_frames: Option<f32>,
}

impl MotionBlur {
    pub(crate) fn begin_frame(&mut self, shot: Shot, is_still: bool) {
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

    /// Returns `radiance` blurred along each pixel's motion.
    pub(crate) fn add_passes<'a>(
        &self,
        graph: &mut FrameGraph<'a>,
        inputs: LensInputs<'a>,
        radiance: TextureHandle,
    ) -> TextureHandle {
        if self.shot.is_none() {
            return radiance;
        }
        let LensInputs {
            view,
            gbuffer,
            size,
        } = inputs;
        let max_streak =
            ((MAX_STREAK_FRACTION * size[1] as f32) as u32).clamp(1, MAX_STREAK_PIXELS);
        let velocities =
            graph.history_texture("velocities", TargetShape::new(RADIANCE_FORMAT, size));
        let blurred = scaled_texture(graph, "streaked", size, 1);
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
        FullscreenPass::new(motion_blur::key())
            .view(view)
            .parameters(max_streak)
            .texture(motion_blur::Texture::Radiance, radiance)
            .texture(motion_blur::Texture::Velocities, velocities)
            .texture(motion_blur::Texture::Tiles, tiles)
            .add(graph, "motion blur", &[blurred]);
        blurred
    }
}
