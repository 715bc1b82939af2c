//! The open sea: its spectrum in three cascades, its statistics, and the waves that the CPU sums.

use std::f32::consts::TAU;
use std::sync::OnceLock;

use cookhouse_formats::settings::{OceanSurface, PlayerSettings};
use cookhouse_formats::terrain::each_of;
use glam::{IVec2, Vec2, Vec4};

use super::spectrum::{Train, frequency, spread_scale};
use crate::random::hash;

/// The wavelengths at which the cascades part. Each but the last has over five texels in its shortest wave.
const BANDS: [f32; 4] = [2000.0, 24.4, 3.2, 0.24];

/// The waves of the wind sea and of the swell in each cascade of the Gerstner surface, and the longest of all.
const TROCHOIDS: [u32; 2] = [16, 8];
const LONGEST_TROCHOID: f32 = 400.0;

/// The CPU sums this many of the spectral surface's waves.
const STRONGEST: usize = 4096;

/// All that shapes the waves.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Conditions {
    pub(super) trains: [Train; 2],
    depth: f32,
    choppiness: f32,
    seed: u32,
    is_spectral: bool,
}

impl Conditions {
    pub(super) fn new(
        PlayerSettings {
            ocean,
            wind_sea,
            swell,
            wind,
            ..
        }: &PlayerSettings,
        wind_speed: f32,
    ) -> Self {
        let train = |wind: f32, degrees: f32, fetch: f32, spread: f32, arrives| Train {
            wind: wind.min(40.0),
            fetch: fetch * 1000.0,
            heading: Vec2::from_angle(degrees.to_radians()),
            spread: spread.to_radians(),
            arrives,
        };
        let speed = wind_sea.speed.unwrap_or(wind_speed);
        let direction = wind_sea.direction.unwrap_or(wind.direction);
        Self {
            trains: [
                train(speed, direction, wind_sea.fetch, wind_sea.spread, None),
                train(
                    swell.speed,
                    swell.direction,
                    swell.fetch,
                    swell.spread,
                    Some(swell.strength),
                ),
            ],
            depth: ocean.depth,
            choppiness: ocean.choppiness,
            seed: ocean.seed,
            is_spectral: ocean.surface == OceanSurface::Spectral,
        }
    }
}

/// One trochoid. Its height is `amplitude × cos 2π(turns · place + phase - harmonic × time / LOOP)`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Wave {
    /// For each metre along X and Z. It is whole over its cascade's tile.
    pub turns: Vec2,
    /// In metres.
    pub amplitude: f32,
    /// With 2³² to a turn.
    pub phase: u32,
    /// Its periods in [`Waves::LOOP`].
    pub harmonic: u32,
    /// From 0, which has the longest waves.
    pub cascade: u32,
    /// The same turns over a tile, and as a direction and a length.
    pub(super) index: IVec2,
    pub(super) polar: (Vec2, f32),
}

/// The waves of the open sea.
#[derive(Debug)]
#[non_exhaustive]
pub struct Waves {
    /// The texels along a cascade.
    pub side: u32,
    /// For wavenumbers spaced evenly in their logarithm over [`Self::TABLE_SPAN`], and for each train: the height's
    /// variance in a unit square of wave vectors along its heading, and the exponent of its spread.
    pub table: Vec<Vec4>,
    /// Multiplies each train's variance in the first cascade, whose lattice may be coarse beside a narrow peak.
    pub corrections: Vec2,
    /// Each cascade's significant height.
    pub heights: [f32; 3],
    /// The deviation of each cascade's slope.
    pub slopes: [f32; 3],
    /// The period of the largest waves, in seconds.
    pub period: f32,
    /// Where they travel to.
    pub heading: Vec2,
    pub(super) conditions: Conditions,
    summed: OnceLock<Vec<Wave>>,
}

impl Waves {
    /// The seconds after which they repeat. Frequencies are rounded to fit, so phases stay exact for ever.
    pub const LOOP: f64 = 4096.0;
    /// The metres after which they repeat.
    pub const REPEAT: f64 = 8192.0;
    /// The metres between each cascade's texels. The divisors are primes, so the tiles do not line up before that.
    pub const TEXELS: [f32; 3] = [32.0 / 7.0, 32.0 / 53.0, 32.0 / 397.0];
    /// The least and the greatest wavenumber.
    pub const TABLE_SPAN: [f32; 2] = [TAU / BANDS[0], TAU / BANDS[3]];
    /// The rows of the table.
    pub const ROWS: usize = 256;

    pub(super) fn new(conditions: Conditions) -> Self {
        let Conditions { trains, depth, .. } = conditions;
        let row = |row: usize| {
            let wavenumber = Self::wavenumber(row);
            let [first, second] = trains.map(|train| {
                let exponent = train.exponent(wavenumber, depth);
                [
                    train.density(wavenumber, depth) / wavenumber * spread_scale(exponent),
                    exponent,
                ]
            });
            Vec4::new(first[0], first[1], second[0], second[1])
        };
        let mut own = Self {
            side: if conditions.is_spectral { 256 } else { 128 },
            table: (0..Self::ROWS).map(row).collect(),
            corrections: Vec2::ONE,
            heights: [0.0; 3],
            slopes: [0.0; 3],
            period: 0.0,
            heading: Vec2::X,
            conditions,
            summed: OnceLock::new(),
        };
        let total = |band: usize, power: i32| {
            [0, 1]
                .map(|train| {
                    own.integral(train, [BANDS[band], BANDS[band + 1]], |k, _| k.powi(power))
                })
                .iter()
                .sum()
        };
        let heights = [0, 1, 2].map(|band| 4.0 * f32::sqrt(total(band, 0)));
        own.slopes = [0, 1, 2].map(|band| f32::sqrt(total(band, 2)));
        own.heights = heights;
        let shares = Vec2::from(
            [0, 1].map(|train| own.integral(train, [BANDS[0], BANDS[3]], |_, _| 1.0) + 1e-12),
        );
        own.period = (shares.dot(trains.map(|train| TAU / train.peak()).into())
            / shares.element_sum())
        .max(0.5);
        own.heading =
            (trains[0].heading * shares.x + trains[1].heading * shares.y).normalize_or(Vec2::X);
        if conditions.is_spectral {
            let wanted = Vec2::from(
                [0, 1].map(|train| own.integral(train, [BANDS[0], BANDS[1]], |_, _| 1.0)),
            );
            own.corrections =
                (wanted + 1e-9) / (own.lattice(0).map(|own| own.1).sum::<Vec2>() + 1e-9);
        }
        own
    }

    fn wavenumber(row: usize) -> f32 {
        Self::TABLE_SPAN[0] * (BANDS[0] / BANDS[3]).powf(row as f32 / (Self::ROWS - 1) as f32)
    }

    /// Of a train's variance between two wavelengths, times a function of the wavenumber and the spread's exponent.
    fn integral(
        &self,
        train: usize,
        [longest, shortest]: [f32; 2],
        factor: impl Fn(f32, f32) -> f32,
    ) -> f32 {
        let step = (BANDS[0] / BANDS[3]).ln() / (Self::ROWS - 1) as f32;
        let [first, last] = [longest, shortest].map(|length| (BANDS[0] / length).ln() / step);
        let part = |row: usize| {
            let k = Self::wavenumber(row);
            let [density, exponent] = [0, 1].map(|own| self.table[row][2 * train + own]);
            let within = (last.min(row as f32 + 0.5) - first.max(row as f32 - 0.5)).max(0.0);
            density / spread_scale(exponent) * k * k * step * within * factor(k, exponent)
        };
        (first.round() as usize..=(last.round() as usize).min(Self::ROWS - 1))
            .map(part)
            .sum()
    }

    /// The wavenumbers at which the cascades start and end.
    pub fn bands() -> [f32; 4] {
        BANDS.map(|length| TAU / length)
    }

    /// Four times the height's deviation, in metres.
    pub fn significant_height(&self) -> f32 {
        glam::Vec3::from(self.heights).length()
    }

    /// The speed of the wind that raises the wind sea.
    pub fn wind(&self) -> f32 {
        self.conditions.trains[0].wind
    }

    /// Where the wind sea and the swell travel to.
    pub fn headings(&self) -> [Vec2; 2] {
        self.conditions.trains.map(|train| train.heading)
    }

    /// The variance of the slopes of waves shorter than this, along the wind and across it.
    pub fn slope_variance(&self, wavelength: f32) -> Vec2 {
        let [wind, band] = [
            self.headings()[0],
            Vec2::new(wavelength.max(BANDS[3]), BANDS[3]),
        ];
        let of_train = |train: usize| {
            let aligned = 2.0 * self.headings()[train].dot(wind).powi(2) - 1.0;
            // The mean cosine of twice the angle from the heading.
            let lean = |exponent: f32| {
                aligned * exponent * (exponent - 1.0) / ((exponent + 1.0) * (exponent + 2.0))
            };
            [1.0, -1.0].map(|sign| {
                self.integral(train, band.into(), |k, own| {
                    k * k * (0.5 + 0.5 * sign * lean(own))
                })
            })
        };
        Vec2::from(of_train(0)) + Vec2::from(of_train(1))
    }

    /// That of the ripples below the spectrum, which bring the whole to what Cox and Munk measured (1954).
    pub fn ripple_variance(&self) -> Vec2 {
        let across = 0.003 * (0.1 + self.wind() / 2.0).min(1.0) + 0.00192 * self.wind();
        let measured = Vec2::new((0.00316 * self.wind()).max(across), across);
        (measured - self.slope_variance(BANDS[0]))
            .max(measured / 20.0)
            .max(Vec2::splat(1e-4))
    }

    /// Each train's variance in a unit square around a wave vector. `ocean/spectrum.wgsl` repeats it.
    fn density(&self, vector: Vec2) -> Vec2 {
        let (direction, wavenumber) = vector.normalize_and_length();
        let at = (wavenumber / Self::TABLE_SPAN[0]).ln() / (BANDS[0] / BANDS[3]).ln()
            * (Self::ROWS - 1) as f32;
        let row = (at as usize).min(Self::ROWS - 2);
        let own = self.table[row].lerp(self.table[row + 1], at - row as f32);
        let [wind, swell] = self.headings();
        let spread = |heading: Vec2, exponent: f32| {
            (0.5 + 0.5 * direction.dot(heading))
                .max(1e-9)
                .powf(exponent)
        };
        Vec2::new(own.x * spread(wind, own.y), own.z * spread(swell, own.w))
    }

    fn tile(&self, cascade: usize) -> f32 {
        Self::TEXELS[cascade] * self.side as f32
    }

    fn wave(&self, cascade: usize, index: IVec2, variance: f32) -> Wave {
        let turns = index.as_vec2() / self.tile(cascade);
        let texel = index.as_uvec2() & 255;
        let periods =
            frequency(TAU * turns.length(), self.conditions.depth) / TAU * Self::LOOP as f32;
        let key = hash(self.conditions.seed)
            .wrapping_add((cascade as u32) << 16 | texel.y << 8 | texel.x);
        let amplitude = (2.0 * variance).sqrt();
        let harmonic = periods.round() as u32;
        Wave {
            turns,
            amplitude,
            phase: hash(key),
            harmonic,
            cascade: cascade as u32,
            index,
            polar: turns.normalize_and_length(),
        }
    }

    /// Each carries the variance of its own rung of a fixed ladder, so a change of wind moves no crest.
    fn trochoids(&self) -> Vec<Wave> {
        let mut all: Vec<Wave> = Vec::new();
        for (cascade, train) in (0..3).flat_map(|cascade| [(cascade, 0), (cascade, 1)]) {
            let longest = BANDS[cascade].min(LONGEST_TROCHOID);
            let own = &self.conditions.trains[train];
            let length = |rung: f32| {
                longest * (BANDS[cascade + 1] / longest).powf(rung / TROCHOIDS[train] as f32)
            };
            for rung in (0..TROCHOIDS[train]).map(|rung| rung as f32) {
                let start = if rung == 0.0 {
                    BANDS[cascade]
                } else {
                    length(rung)
                };
                let variance = self.integral(train, [start, length(rung + 1.0)], |_, _| 1.0);
                // An even fan with the spread's deviation, in the order of the golden ratio.
                let fan = (12f32.sqrt() * own.spread * (1.0 + 0.5 * cascade as f32)).min(TAU);
                let direction = Vec2::from_angle(fan * ((0.618_034 * rung + 0.5).fract() - 0.5))
                    .rotate(own.heading);
                let index = (direction * self.tile(cascade) / length(rung + 0.5))
                    .round()
                    .as_ivec2();
                match all
                    .iter_mut()
                    .find(|wave| (wave.cascade, wave.index) == (cascade as u32, index))
                {
                    Some(twin) => twin.amplitude = twin.amplitude.hypot((2.0 * variance).sqrt()),
                    None => all.push(self.wave(cascade, index, variance)),
                }
            }
        }
        let least = 1e-3 * self.significant_height();
        all.retain(|wave| wave.amplitude > least || wave.amplitude * wave.turns.length() > 1e-4);
        all
    }

    /// A cascade's waves of up to 48 turns along its tile, with each train's variance in them.
    fn lattice(&self, cascade: usize) -> impl Iterator<Item = (IVec2, Vec2)> {
        let bands = Self::bands();
        let step = TAU / self.tile(cascade);
        let scale = step
            * step
            * if cascade == 0 {
                self.corrections
            } else {
                Vec2::ONE
            };
        each_of([-48, 48].map(IVec2::splat))
            .filter(move |index| {
                (bands[cascade]..bands[cascade + 1]).contains(&(index.as_vec2() * step).length())
            })
            .map(move |index| (index, self.density(index.as_vec2() * step) * scale))
    }

    fn strongest(&self) -> Vec<Wave> {
        let of_cascade = |cascade| {
            self.lattice(cascade)
                .map(move |(index, own)| (own.element_sum(), cascade, index))
        };
        let mut all: Vec<_> = (0..3).flat_map(of_cascade).collect();
        all.select_nth_unstable_by(STRONGEST, |a, b| b.0.total_cmp(&a.0));
        all.into_iter()
            .take(STRONGEST)
            .map(|(variance, cascade, index)| self.wave(cascade, index, variance))
            .collect()
    }

    /// All waves of the Gerstner surface, or the strongest of the spectral one.
    pub fn summed(&self) -> &[Wave] {
        self.summed.get_or_init(|| {
            if self.conditions.is_spectral {
                self.strongest()
            } else {
                self.trochoids()
            }
        })
    }

    /// The metres of water that they travel in.
    pub fn depth(&self) -> f32 {
        self.conditions.depth
    }

    /// Their motion along the level, over that up and down.
    pub fn choppiness(&self) -> f32 {
        self.conditions.choppiness
    }

    /// The time as the share of [`Self::LOOP`], with 2³² to the whole.
    pub fn clock(time: f64) -> u32 {
        ((time / Self::LOOP).rem_euclid(1.0) * 4_294_967_296.0) as u32
    }
}
