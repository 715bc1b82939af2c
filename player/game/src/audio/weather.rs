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
        // The multiplication spreads nearby seeds apart. The lowest bit is set because xorshift
        // never leaves a state of 0.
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
        let coefficient = 2.0 * (PI * frequency / RATE).sin();
        self.low += coefficient * self.band;
        self.band += coefficient * (input - self.low - self.band / resonance);
        *self
    }
}

/// The wind speed, in metres a second, at which the wind's sound reaches half of its maximum
/// intensity.
const HALF_FORCE_SPEED: f32 = 8.0;

/// Gusts are a sum of sines. Each has an amplitude, and a rate in radians a second.
const GUST_SINES: [(f64, f64); 3] = [(0.3, 0.53), (0.2, 1.31), (0.08, 3.7)];

/// The rush, which is the wind's steady sound, is noise through a low-pass filter, whose cutoff
/// rises with the gust.
const RUSH_CALM_HERTZ: f32 = 140.0;
const RUSH_HERTZ_PER_GUST: f32 = 700.0;
const RUSH_RESONANCE: f32 = 0.9;
const RUSH_GAIN: f32 = 1.3;

/// A whistle is noise through a narrow band-pass filter, whose pitch falls by this fraction from
/// the whistle's start to its end.
const WHISTLE_PITCH_FALL: f32 = 0.45;
const WHISTLE_RESONANCE: f32 = 90.0;
const WHISTLE_GAIN: f32 = 0.06;

/// One whistle of the wind.
struct Whistle {
    /// The seconds since it started, which are negative until then.
    age: f32,
    duration: f32,
    /// The pitch at its start, in hertz.
    start_pitch: f32,
    /// Its position, from 0 on the left to 1 on the right.
    pan: f32,
}

impl Whistle {
    const FIRST: Self = Self {
        age: -1.5,
        duration: 2.5,
        start_pitch: 1400.0,
        pan: 0.3,
    };

    fn random(noise: &mut Noise) -> Self {
        Self {
            age: -noise.between(2.0, 7.0),
            duration: noise.between(1.8, 3.5),
            start_pitch: noise.between(900.0, 1900.0),
            pan: noise.between(0.15, 0.85),
        }
    }
}

/// Synthesises a rush that follows the wind's `speed` and its gusts, with an occasional whistle.
pub(super) fn wind(speed: Arc<AtomicF32>) -> Signal {
    let mut noise = Noise::new(1);
    let mut rush_filters = [Filter::default(); 2];
    let mut whistle_filter = Filter::default();
    let mut whistle = Whistle::FIRST;
    let mut time = 0.0f64;
    let mut force = 0.0f32;
    Box::new(move || {
        time += f64::from(RATE.recip());
        whistle.age += RATE.recip();

        // The force eases towards a value from 0 to 1 that saturates with the speed.
        let target_force = speed.get() / (speed.get() + HALF_FORCE_SPEED);
        // Dividing by the sample rate gives the easing a time constant of one second.
        force += (target_force - force) / RATE;
        let mut variation = 0.0;
        for (amplitude, rate) in GUST_SINES {
            variation += amplitude * (rate * time).sin();
        }
        let gust = force * (1.0 + variation as f32);

        let cutoff = RUSH_CALM_HERTZ + RUSH_HERTZ_PER_GUST * gust;
        let [left, right] = rush_filters
            .each_mut()
            .map(|filter| filter.run(noise.next(), cutoff, RUSH_RESONANCE).low * RUSH_GAIN * gust);

        if whistle.age > whistle.duration {
            whistle = Whistle::random(&mut noise);
        }
        let progress = (whistle.age / whistle.duration).max(0.0);
        let pitch = whistle.start_pitch * (1.0 - WHISTLE_PITCH_FALL * progress);
        let envelope = 1.0 - (TAU * progress).cos();
        let tone = whistle_filter
            .run(noise.next(), pitch, WHISTLE_RESONANCE)
            .band;
        let sample = tone * WHISTLE_GAIN * gust * envelope;
        Some(Frame::new(
            left + sample * (1.0 - whistle.pan),
            right + sample * whistle.pan,
        ))
    })
}

/// Thunder from within this distance is at its loudest and sharpest.
const NEAR_THUNDER_METRES: f32 = 1200.0;

/// The time constant with which the opening crack dies away.
const CRACK_SECONDS: f32 = 0.25;

/// The time constant with which nearby thunder builds up, and the most that distance adds to that
/// constant.
const NEAR_ATTACK_SECONDS: f32 = 0.02;
const FAR_EXTRA_ATTACK_SECONDS: f32 = 0.4;

/// The roll swells and ebbs with noise below this frequency.
const SWELL_HERTZ: f32 = 4.0;

/// The gains before and after the soft clipping of the thunder.
const THUNDER_DRIVE: f32 = 4.0;
const THUNDER_GAIN: f32 = 0.8;

/// Synthesises a crack and a long roll, both duller and softer from further away.
pub(super) fn thunder(seed: u32, metres: f32) -> Signal {
    let mut noise = Noise::new(seed);
    let mut low_passes = [Filter::default(); 2];
    let mut swell_filter = Filter::default();
    let mut time = 0.0f32;
    let nearness = (NEAR_THUNDER_METRES / metres).min(1.0);
    let attack_seconds = NEAR_ATTACK_SECONDS + FAR_EXTRA_ATTACK_SECONDS * (1.0 - nearness);
    let distance_gain = 0.35 + 0.65 * nearness;
    let duration = noise.between(5.0, 8.0);
    Box::new(move || {
        time += RATE.recip();
        let attack = 1.0 - (-time / attack_seconds).exp();
        let decay = (1.0 - time / duration).powi(2);
        let slow_noise = swell_filter.run(noise.next(), SWELL_HERTZ, 0.8).low;
        let swell = 0.55 + 45.0 * slow_noise.abs();
        let level = attack * decay * swell * distance_gain;

        // The crack briefly opens two low-pass filters in series.
        let crack = nearness * (-time / CRACK_SECONDS).exp();
        let first_cutoff = 130.0 + 1800.0 * crack;
        let second_cutoff = 110.0 + 2200.0 * crack;
        let muffled = low_passes[0].run(noise.next(), first_cutoff, 0.8).low;
        if time >= duration {
            return None;
        }
        let rumble = low_passes[1].run(muffled, second_cutoff, 1.0).low;
        let clipped = (THUNDER_DRIVE * level * rumble).tanh();
        Some(Frame::from_mono(clipped * THUNDER_GAIN))
    })
}
