//! The state of the world and the exposure that a frame's features read.

use cookhouse_world::{Daylight, Outdoors, World};
use glam::{DVec3, Vec2};

use super::waterline::Waterline;

/// A flash of lightning gives this many times the light that is already there.
const FLASH_GAIN: f32 = 5.0;
const MAX_FLASH_LUX: f32 = 2500.0;

/// Shaders get the time modulo this, which keeps it precise as a float.
const SHADER_TIME_PERIOD: f64 = 3600.0;

/// The state of the world in one frame.
pub(crate) struct FrameConditions<'a> {
    pub(crate) world: &'a World,
    pub(crate) eye: DVec3,
    pub(crate) outdoors: Outdoors,
    /// The light of the sky at the eye, if there is a sky.
    pub(crate) daylight: Option<Daylight>,
    pub(crate) sea: Option<cookhouse_world::Sea>,
    pub(crate) waterline: Waterline,
    /// The light on the scene, as an incident meter reads it.
    pub(crate) metered_lux: f32,
    /// The factor from nits to the values that are stored in textures.
    pub(crate) exposure: f32,
    /// The size that the scene is drawn at, divided by the size of the output picture.
    pub(crate) render_scale: Vec2,
    /// Whether the frame is a sample of a still picture.
    pub(crate) is_still: bool,
}

impl FrameConditions<'_> {
    /// Returns the time in seconds for animations in shaders.
    pub(crate) fn seconds(&self) -> f32 {
        self.world.time().rem_euclid(SHADER_TIME_PERIOD) as f32
    }

    /// Returns the light that lightning adds in this frame.
    pub(crate) fn flash_lux(&self) -> f32 {
        match self.outdoors.flash {
            Some((_, brightness)) => {
                brightness * (FLASH_GAIN * self.metered_lux).min(MAX_FLASH_LUX)
            }
            None => 0.0,
        }
    }

    pub(crate) fn has_lightning(&self) -> bool {
        self.outdoors.weather.lightning > 0.0 || self.outdoors.flash.is_some()
    }
}
