//! Wind and thunder, synthesised from filtered noise.

use std::f32::consts::{PI, TAU};
use std::sync::Arc;

use kira::Frame;

use super::voice::{AtomicF32, Signal};

/// The sample rate of these signals, in hertz.
pub(super) const RATE: f32 = 24_000.0;

/// Marsaglia's xorshift.
struct Noise(u32);

impl Noise {
    fn new(seed: u32) -> Self {
        Self(seed.wrapping_mul(0x9e37_79b1) | 1)
    }

    /// The next sample, from -1 to 1.
    fn next(&mut self) -> f32 {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 17;
        self.0 ^= self.0 << 5;
        self.0.cast_signed() as f32 / i32::MAX as f32
    }

    fn between(&mut self, min: f32, max: f32) -> f32 {
        min + (max - min) * self.next().abs()
    }
}

/// Chamberlin's state-variable filter.
#[derive(Clone, Copy, Default)]
struct Filter {
    low: f32,
    band: f32,
}

impl Filter {
    fn run(&mut self, input: f32, frequency: f32, resonance: f32) -> Self {
        let step = 2.0 * (PI * frequency / RATE).sin();
        self.low += step * self.band;
        self.band += step * (input - self.low - self.band / resonance);
        *self
    }
}

/// A rush that follows the wind's `speed` and its gusts, and now and then a whistle that falls.
pub(super) fn wind(speed: Arc<AtomicF32>) -> Signal {
    let mut noise = Noise::new(1);
    let mut rush = [Filter::default(); 2];
    let mut whistle_filter = Filter::default();
    let mut time = 0.0f64;
    let mut force = 0.0f32;
    // A whistle's age in seconds is negative until it starts. Its pan runs from 0 on the left to 1 on the right.
    let mut age = -1.5f32;
    let mut duration = 2.5;
    let mut start_pitch = 1400.0;
    let mut pan = 0.3;
    Box::new(move || {
        time += f64::from(RATE.recip());
        age += RATE.recip();
        // The force eases towards a value from 0 to 1 that saturates with the speed.
        force += (speed.get() / (speed.get() + 8.0) - force) / RATE;
        let variation =
            0.3 * (0.53 * time).sin() + 0.2 * (1.31 * time).sin() + 0.08 * (3.7 * time).sin();
        let gust = force * (1.0 + variation as f32);
        let [left, right] = rush
            .each_mut()
            .map(|filter| filter.run(noise.next(), 140.0 + 700.0 * gust, 0.9).low * 1.3 * gust);
        if age > duration {
            age = -noise.between(2.0, 7.0);
            duration = noise.between(1.8, 3.5);
            start_pitch = noise.between(900.0, 1900.0);
            pan = noise.between(0.15, 0.85);
        }
        let progress = (age / duration).max(0.0);
        let pitch = start_pitch * (1.0 - 0.45 * progress);
        let envelope = 1.0 - (TAU * progress).cos();
        let whistle = whistle_filter.run(noise.next(), pitch, 90.0).band * 0.06 * gust * envelope;
        Some(Frame::new(
            left + whistle * (1.0 - pan),
            right + whistle * pan,
        ))
    })
}

/// A crack and a long roll, both duller and softer from further away.
pub(super) fn thunder(seed: u32, metres: f32) -> Signal {
    let mut noise = Noise::new(seed);
    let mut filters = [Filter::default(); 2];
    let mut swell = Filter::default();
    let mut time = 0.0f32;
    let near = (1200.0 / metres).min(1.0);
    let seconds = noise.between(5.0, 8.0);
    Box::new(move || {
        time += RATE.recip();
        let crack = near * (-time / 0.25).exp();
        let roll =
            (1.0 - (-time / (0.02 + 0.4 * (1.0 - near))).exp()) * (1.0 - time / seconds).powi(2);
        let level = roll
            * (0.55 + 45.0 * swell.run(noise.next(), 4.0, 0.8).low.abs())
            * (0.35 + 0.65 * near);
        let dull = filters[0]
            .run(noise.next(), 130.0 + 1800.0 * crack, 0.8)
            .low;
        if time >= seconds {
            return None;
        }
        let rumble = filters[1].run(dull, 110.0 + 2200.0 * crack, 1.0).low;
        Some(Frame::from_mono((4.0 * level * rumble).tanh() * 0.8))
    })
}
