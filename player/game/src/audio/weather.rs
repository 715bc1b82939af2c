//! Wind and thunder, synthesised from filtered noise.

use std::f32::consts::{PI, TAU};
use std::sync::Arc;

use kira::Frame;

use super::voice::{Dial, Signal};

/// The signals' frames a second.
pub(super) const RATE: f32 = 24_000.0;

/// Marsaglia's xorshift.
struct Noise(u32);

impl Noise {
    fn new(seed: u32) -> Self {
        Self(seed.wrapping_mul(0x9e37_79b1) | 1)
    }

    /// From -1 to 1.
    fn next(&mut self) -> f32 {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 17;
        self.0 ^= self.0 << 5;
        self.0.cast_signed() as f32 / i32::MAX as f32
    }

    fn between(&mut self, least: f32, most: f32) -> f32 {
        least + (most - least) * self.next().abs()
    }
}

/// Chamberlin's state-variable filter.
#[derive(Clone, Copy, Default)]
struct Filter {
    low: f32,
    band: f32,
}

impl Filter {
    fn run(&mut self, input: f32, hertz: f32, sharpness: f32) -> Self {
        let step = 2.0 * (PI * hertz / RATE).sin();
        self.low += step * self.band;
        self.band += step * (input - self.low - self.band / sharpness);
        *self
    }
}

/// A rush that follows the wind's `speed` and its gusts, and now and then a whistle that falls.
pub(super) fn wind(speed: Arc<Dial>) -> Signal {
    let mut noise = Noise::new(1);
    let mut rush = [Filter::default(); 2];
    let mut pipe = Filter::default();
    let mut time = 0.0f64;
    let mut force = 0.0f32;
    // The whistle's age, which is negative until it starts, its seconds, its first pitch and its side.
    let mut age = -1.5f32;
    let mut seconds = 2.5;
    let mut pitch = 1400.0;
    let mut side = 0.3;
    Box::new(move || {
        time = time + f64::from(RATE.recip());
        age = age + RATE.recip();
        force += (speed.get() / (speed.get() + 8.0) - force) / RATE;
        let gust = force
            * (1.0
                + (0.3 * (0.53 * time).sin()
                    + 0.2 * (1.31 * time).sin()
                    + 0.08 * (3.7 * time).sin()) as f32);
        let [left, right] = rush
            .each_mut()
            .map(|own| own.run(noise.next(), 140.0 + 700.0 * gust, 0.9).low * 1.3 * gust);
        if age > seconds {
            age = -noise.between(2.0, 7.0);
            seconds = noise.between(1.8, 3.5);
            pitch = noise.between(900.0, 1900.0);
            side = noise.between(0.15, 0.85);
        }
        let through = (age / seconds).max(0.0);
        let whistle = pipe
            .run(noise.next(), pitch * (1.0 - 0.45 * through), 90.0)
            .band
            * 0.06
            * gust
            * (1.0 - (TAU * through).cos());
        Some(Frame::new(
            left + whistle * (1.0 - side),
            right + whistle * side,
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
        (time < seconds).then(|| {
            Frame::from_mono(
                (4.0 * level * filters[1].run(dull, 110.0 + 2200.0 * crack, 1.0).low).tanh() * 0.8,
            )
        })
    })
}
