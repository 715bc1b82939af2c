//! Lightning, and the thunder that follows it.

use std::f32::consts::TAU;
use std::ops::Range;

use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::random::Rng;

/// Time is divided into slots of this many seconds, each of which has one strike or none.
const SLOT_SECONDS: f64 = 0.25;

/// After a jump in time, strikes from longer ago than this are neither seen nor heard.
const MAX_CATCH_UP_SECONDS: f64 = 60.0;

/// The speed of sound in air, in metres per second.
const SPEED_OF_SOUND: f64 = 343.0;

/// The minimum and maximum distance of a strike from the viewer, in metres.
const DISTANCE_RANGE: [f32; 2] = [1200.0, 6000.0];

/// A strike is dark again after this long.
const FLASH_SECONDS: f32 = 0.6;

/// The time constant with which each stroke of a strike fades.
const STROKE_DECAY_SECONDS: f32 = 0.05;

/// A bolt of lightning from the clouds to the ground.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Strike {
    /// When it strikes, on the world's clock.
    pub time: f64,
    /// Where it strikes, along X and Z from the viewer, in metres.
    pub offset: Vec2,
    /// The seed of its shape and its flicker.
    pub seed: u32,
}

/// Something that the weather has done.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum WeatherEvent {
    /// Lightning has struck.
    Lightning(Strike),
    /// The sound of a strike has reached the viewer.
    Thunder(Strike),
}

impl Strike {
    /// The brightness from 0 to 1. Two weaker strokes follow the first down the same channel.
    fn brightness(&self, time: f64) -> f32 {
        let age = (time - self.time) as f32;
        let mut rng = Rng::new(self.seed, 0);
        let second_start = rng.between([0.08, 0.16]);
        let third_start = rng.between([0.2, 0.35]);
        let mut brightness = 0.0f32;
        for (start, peak) in [(0.0, 1.0), (second_start, 0.6), (third_start, 0.8)] {
            if age >= start {
                brightness = brightness.max(peak * ((start - age) / STROKE_DECAY_SECONDS).exp());
            }
        }
        brightness
    }

    fn thunder_time(&self) -> f64 {
        self.time + f64::from(self.offset.length()) / SPEED_OF_SOUND
    }
}

/// Schedules strikes and their thunder.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Thunderstorm {
    /// The strikes whose thunder is still on its way, oldest first.
    unheard: Vec<Strike>,
    /// The events of the last update.
    #[serde(skip)]
    pub(super) events: Vec<WeatherEvent>,
}

impl Thunderstorm {
    pub(super) fn advance(&mut self, time: Range<f64>, strikes_per_minute: f32, seed: u32) {
        self.events.clear();
        let start = time.start.max(time.end - MAX_CATCH_UP_SECONDS);
        let first_slot = (start / SLOT_SECONDS).ceil() as u64;
        let end_slot = (time.end / SLOT_SECONDS).ceil() as u64;
        let chance_per_slot = strikes_per_minute * SLOT_SECONDS as f32 / 60.0;
        for slot in first_slot..end_slot {
            let mut rng = Rng::new(seed, slot as u32);
            if rng.next() < chance_per_slot {
                let direction = Vec2::from_angle(TAU * rng.next());
                let distance = rng.between(DISTANCE_RANGE);
                let strike = Strike {
                    time: slot as f64 * SLOT_SECONDS,
                    offset: direction * distance,
                    seed: (rng.next() * 65_536.0) as u32,
                };
                self.events.push(WeatherEvent::Lightning(strike));
                self.unheard.push(strike);
            }
        }
        for strike in self
            .unheard
            .extract_if(.., |strike| strike.thunder_time() <= time.end)
        {
            self.events.push(WeatherEvent::Thunder(strike));
        }
    }

    /// The strike that lights the sky at `time`, and its brightness.
    pub(super) fn flash(&self, time: f64) -> Option<(Strike, f32)> {
        // Even the nearest strike's thunder arrives after its flash has ended, so a strike that
        // still lights the sky is in `unheard`.
        let latest = *self.unheard.last()?;
        let age = (time - latest.time) as f32;
        (age < FLASH_SECONDS).then(|| (latest, latest.brightness(time)))
    }
}
