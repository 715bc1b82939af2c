//! Lightning, and the thunder that follows it.

use std::f32::consts::TAU;
use std::ops::Range;

use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::random::Draws;

/// In each slot of this many seconds there is one strike or none.
const SLOT: f64 = 0.25;

/// In metres a second.
const SPEED_OF_SOUND: f64 = 343.0;

/// The least and the most metres from the viewer.
const DISTANCES: [f32; 2] = [1200.0, 6000.0];

/// A strike is dark again after this many seconds.
const FLASH_SECONDS: f32 = 0.6;

/// A bolt from the clouds to the ground.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Strike {
    /// When, on the world's clock.
    pub time: f64,
    /// Where, along X and Z from the viewer, in metres.
    pub offset: Vec2,
    /// Picks its shape and its flicker.
    pub seed: u32,
}

/// Something that the weather has done.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum WeatherEvent {
    /// It strikes.
    Lightning(Strike),
    /// Its sound reaches the viewer.
    Thunder(Strike),
}

impl Strike {
    /// The first stroke, and two weaker ones down the same channel.
    fn brightness(&self, time: f64) -> f32 {
        let age = (time - self.time) as f32;
        let mut draws = Draws::new(self.seed, 0);
        let strokes = [
            (0.0, 1.0),
            (draws.between([0.08, 0.16]), 0.6),
            (draws.between([0.2, 0.35]), 0.8),
        ];
        let fading = |(start, peak): (f32, f32)| {
            if age < start {
                0.0
            } else {
                peak * ((start - age) / 0.05).exp()
            }
        };
        strokes.map(fading).into_iter().fold(0.0, f32::max)
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Storm {
    /// Those whose thunder is still on its way, oldest first.
    unheard: Vec<Strike>,
    #[serde(skip)]
    pub(super) events: Vec<WeatherEvent>,
}

impl Storm {
    /// `rate` is in strikes a minute.
    pub(super) fn advance(&mut self, time: Range<f64>, rate: f32, seed: u32) {
        self.events.clear();
        // After a leap in time, what was long ago is neither seen nor heard.
        for slot in
            (time.start.max(time.end - 60.0) / SLOT).ceil() as u64..(time.end / SLOT).ceil() as u64
        {
            let mut draws = Draws::new(seed, slot as u32);
            if draws.next() < rate * SLOT as f32 / 60.0 {
                let offset = Vec2::from_angle(TAU * draws.next()) * draws.between(DISTANCES);
                let strike = Strike {
                    time: slot as f64 * SLOT,
                    offset,
                    seed: (draws.next() * 65_536.0) as u32,
                };
                self.events.push(WeatherEvent::Lightning(strike));
                self.unheard.push(strike);
            }
        }
        let has_arrived = |own: &mut Strike| {
            own.time + f64::from(own.offset.length()) / SPEED_OF_SOUND <= time.end
        };
        self.events.extend(
            self.unheard
                .extract_if(.., has_arrived)
                .map(WeatherEvent::Thunder),
        );
    }

    pub(super) fn flash(&self, time: f64) -> Option<(Strike, f32)> {
        let last = self
            .unheard
            .last()
            .filter(|strike| ((time - strike.time) as f32) < FLASH_SECONDS)?;
        Some((*last, last.brightness(time)))
    }
}
