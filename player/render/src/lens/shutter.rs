//! Motion blur.

use cookhouse_shaders::{STREAKS, VELOCITY};
use cookhouse_world::Viewpoint;

use super::{Image, texture, tiles};
use crate::graph::{FrameGraph, Handle};
use crate::screen::FullscreenPass;

/// A streak is at most this share of the picture's height, and this many pixels, to either side.
const LONGEST: (f32, u32) = (0.1, 128);

/// The time, the camera, the picture's size and the shutter's seconds.
type Exposure = (f64, Viewpoint, [u32; 2], f32);

/// Nothing moves between the samples of a still picture, so it takes the velocities of the frame that it shows.
#[derive(Default)]
pub(crate) struct MotionBlur {
    last_time: Option<f64>,
    /// What the velocities are of, and in the frame that finds them, for how many frames the shutter is open.
    measured: Option<(Exposure, Option<f32>)>,
}

impl MotionBlur {
    pub(crate) fn open(&mut self, now @ (time, .., seconds): Exposure, is_still: bool) {
        let passed = self
            .last_time
            .replace(time)
            .map_or(0.0, |before| (time - before) as f32);
        self.measured = match self.measured {
            _ if seconds == 0.0 => None,
            _ if passed > 0.0 && !is_still => Some((now, Some(seconds / passed))),
            held => held.filter(|held| held.0 == now).map(|_| (now, None)),
        };
    }

    /// Returns `radiance` with what moves drawn out.
    pub(crate) fn blur<'a>(
        &self,
        graph: &mut FrameGraph<'a>,
        (
            Image {
                view,
                gbuffer,
                size,
            },
            radiance,
        ): (Image<'a>, Handle),
    ) -> Handle {
        let Some((_, frames)) = self.measured else {
            return radiance;
        };
        let side = ((LONGEST.0 * size[1] as f32) as u32).clamp(1, LONGEST.1);
        let [velocities, blurred] =
            ["velocities", "streaked"].map(|name| texture(graph, name, size, 1));
        if let Some(frames) = frames {
            let pass = FullscreenPass::new(VELOCITY, Vec::new()).parameters([
                size[0] as f32,
                size[1] as f32,
                frames,
                side as f32,
            ]);
            pass.view(view)
                .textures(gbuffer.textures())
                .add(graph, "velocities", &[velocities]);
        }
        let tiles = tiles(
            graph,
            ["motion tiles", "fastest"],
            (velocities, size),
            side,
            Vec::new(),
        );
        let pass = FullscreenPass::new(STREAKS, Vec::new())
            .view(view)
            .parameters(side);
        pass.textures([
            ("radiance", radiance),
            ("velocities", velocities),
            ("tiles", tiles),
        ])
        .add(graph, "motion blur", &[blurred]);
        blurred
    }
}
