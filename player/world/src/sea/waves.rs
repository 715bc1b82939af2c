//! The open sea: its spectrum, its statistics, and the waves that the CPU sums.
//!
//! The spectrum is split by wavelength into three cascades. Each is a square tile that repeats, so
//! a wave has a whole number of cycles along each side of its tile. That pair is its lattice index.
//!
//! A train is the waves from one source. There are two: the wind sea, which the local wind raises,
//! and the swell, which comes from far away.

use std::f32::consts::TAU;
use std::sync::OnceLock;

use cookhouse_formats::terrain::points_in_rect;
use cookhouse_math::hash::pcg_hash;
use glam::{IVec2, Vec2, Vec3, Vec4};

use super::conditions::SeaConditions;
use super::spectrum::{WaveTrain, angular_frequency, spread_normalization};

/// A full turn as a 32-bit fixed-point phase.
pub(super) const FULL_TURN: f64 = 4_294_967_296.0;

/// Cascade `i` has the wavelengths from `BANDS[i]` down to `BANDS[i + 1]`, in metres. In each
/// cascade but the last, the shortest wave is over five texels long.
const BANDS: [f32; 4] = [2000.0, 24.4, 3.2, 0.24];
const MAX_WAVELENGTH: f32 = BANDS[0];
const MIN_WAVELENGTH: f32 = BANDS[3];

/// The indices of the two wave trains.
const WIND_SEA: usize = 0;
const SWELL: usize = 1;

/// How many waves the wind sea and the swell have in each cascade of the Gerstner surface.
const GERSTNER_WAVE_COUNTS: [u32; 2] = [16, 8];
const MAX_GERSTNER_WAVELENGTH: f32 = 400.0;

/// The CPU sums this many of the spectral surface's waves, with lattice indices up to this size.
const CPU_WAVE_COUNT: usize = 4096;
const MAX_CPU_LATTICE_INDEX: i32 = 48;

const GOLDEN_RATIO_FRACTION: f32 = 0.618_034;

/// One Gerstner wave. Its height is
/// `amplitude × cos 2π(spatial_frequency · position + phase - harmonic × time / LOOP_SECONDS)`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Wave {
    /// The cycles per metre along X and Z. A whole number of cycles fits along each side of its
    /// cascade's tile.
    pub spatial_frequency: Vec2,
    /// The amplitude, in metres.
    pub amplitude: f32,
    /// The phase at the origin and at time 0, in fixed point, where 2³² is a full turn.
    pub phase: u32,
    /// The number of periods in [`Waves::LOOP_SECONDS`].
    pub harmonic: u32,
    /// The cascade that it belongs to. Cascade 0 has the longest waves.
    pub cascade: u32,
    /// The lattice index.
    pub(super) index: IVec2,
    /// The direction and the length of the spatial frequency.
    pub(super) direction: Vec2,
    pub(super) cycles_per_metre: f32,
}

/// The waves of the open sea.
#[derive(Debug)]
#[non_exhaustive]
pub struct Waves {
    /// The number of texels along each side of a cascade.
    pub resolution: u32,
    /// The spectrum, at wavenumbers spaced logarithmically over [`Self::WAVENUMBER_RANGE`].
    ///
    /// X is the wind sea's height variance per unit area of wave vectors along its heading, and Y
    /// is its spreading exponent. Z and W are the same for the swell.
    pub spectrum_table: Vec<Vec4>,
    /// Factors for the two trains' variance in cascade 0, whose lattice may undersample a narrow
    /// peak.
    pub corrections: Vec2,
    /// Each cascade's significant wave height, in metres.
    pub heights: [f32; 3],
    /// The standard deviation of each cascade's slope.
    pub slopes: [f32; 3],
    /// The period of the largest waves, in seconds.
    pub period: f32,
    /// The direction in which the largest waves travel.
    pub heading: Vec2,
    pub(crate) conditions: SeaConditions,
    cached_waves: OnceLock<Vec<Wave>>,
}

impl PartialEq for Waves {
    fn eq(&self, other: &Self) -> bool {
        self.conditions == other.conditions
    }
}

/// A wave of the spectral surface that the CPU may sum.
struct CandidateWave {
    variance: f32,
    cascade: usize,
    index: IVec2,
}

/// The wavenumber of a row of the spectrum table.
fn row_wavenumber(row: usize) -> f32 {
    let fraction = row as f32 / (Waves::TABLE_ROWS - 1) as f32;
    Waves::WAVENUMBER_RANGE[0] * (MAX_WAVELENGTH / MIN_WAVELENGTH).powf(fraction)
}

fn spectrum_row(conditions: &SeaConditions, row: usize) -> Vec4 {
    let wavenumber = row_wavenumber(row);
    let entry = |train: WaveTrain| {
        let exponent = train.spread_exponent(wavenumber, conditions.depth);
        let density = train.density(wavenumber, conditions.depth) / wavenumber
            * spread_normalization(exponent);
        Vec2::new(density, exponent)
    };
    let [wind_sea, swell] = conditions.trains.map(entry);
    Vec4::from((wind_sea, swell))
}

impl Waves {
    /// The waves repeat after this long. Frequencies are rounded to fit, so phases stay exact.
    pub const LOOP_SECONDS: f64 = 4096.0;
    /// The waves repeat after this distance.
    pub const REPEAT_METRES: f64 = 8192.0;
    /// Each cascade's texel size, in metres. The divisors are primes, so that the tiles line up
    /// no sooner than the waves repeat.
    pub const TEXEL_SIZES: [f32; 3] = [32.0 / 7.0, 32.0 / 53.0, 32.0 / 397.0];
    /// The minimum and the maximum wavenumber, in radians per metre.
    pub const WAVENUMBER_RANGE: [f32; 2] = [TAU / MAX_WAVELENGTH, TAU / MIN_WAVELENGTH];
    /// The number of rows in the spectrum table.
    pub const TABLE_ROWS: usize = 256;

    pub(crate) fn new(conditions: SeaConditions) -> Self {
        let mut waves = Self {
            resolution: if conditions.is_spectral { 256 } else { 128 },
            spectrum_table: (0..Self::TABLE_ROWS)
                .map(|row| spectrum_row(&conditions, row))
                .collect(),
            corrections: Vec2::ONE,
            heights: [0.0; 3],
            slopes: [0.0; 3],
            period: 0.0,
            heading: Vec2::X,
            conditions,
            cached_waves: OnceLock::new(),
        };
        for cascade in 0..3 {
            waves.heights[cascade] = 4.0 * waves.spectral_moment(cascade, 0).sqrt();
            waves.slopes[cascade] = waves.spectral_moment(cascade, 2).sqrt();
        }

        // The period and the heading are those of the two trains, weighted by their variance.
        let weights = waves.train_variances(MAX_WAVELENGTH, MIN_WAVELENGTH) + 1e-12;
        let periods = Vec2::from(conditions.trains.map(|train| TAU / train.peak_frequency()));
        waves.period = (weights.dot(periods) / weights.element_sum()).max(0.5);
        let [wind_heading, swell_heading] = waves.headings();
        waves.heading =
            (wind_heading * weights.x + swell_heading * weights.y).normalize_or(Vec2::X);

        if conditions.is_spectral {
            let exact = waves.train_variances(BANDS[0], BANDS[1]);
            let sampled: Vec2 = waves.lattice(0).map(|(_, variances)| variances).sum();
            waves.corrections = (exact + 1e-9) / (sampled + 1e-9);
        }
        waves
    }

    /// Integrates a train's variance between two wavelengths, multiplied by a `weight` that is
    /// given the wavenumber and the spreading exponent.
    fn integrate(
        &self,
        train: usize,
        longest: f32,
        shortest: f32,
        weight: impl Fn(f32, f32) -> f32,
    ) -> f32 {
        let log_step = (MAX_WAVELENGTH / MIN_WAVELENGTH).ln() / (Self::TABLE_ROWS - 1) as f32;
        // The two limits, as fractional rows of the table.
        let start = (MAX_WAVELENGTH / longest).ln() / log_step;
        let end = (MAX_WAVELENGTH / shortest).ln() / log_step;
        // Dividing by the normalisation integrates over direction. One factor of k is the polar
        // area element, and the other converts the logarithmic step to a step in k.
        let row_variance = |row: usize| {
            let k = row_wavenumber(row);
            let density = self.spectrum_table[row][2 * train];
            let exponent = self.spectrum_table[row][2 * train + 1];
            let overlap = (end.min(row as f32 + 0.5) - start.max(row as f32 - 0.5)).max(0.0);
            density / spread_normalization(exponent)
                * k
                * k
                * log_step
                * overlap
                * weight(k, exponent)
        };
        let first_row = start.round() as usize;
        let last_row = (end.round() as usize).min(Self::TABLE_ROWS - 1);
        (first_row..=last_row).map(row_variance).sum()
    }

    /// A train's height variance between two wavelengths.
    fn variance(&self, train: usize, longest: f32, shortest: f32) -> f32 {
        self.integrate(train, longest, shortest, |_, _| 1.0)
    }

    fn train_variances(&self, longest: f32, shortest: f32) -> Vec2 {
        Vec2::new(
            self.variance(WIND_SEA, longest, shortest),
            self.variance(SWELL, longest, shortest),
        )
    }

    /// A cascade's spectral moment. Order 0 is the height's variance, and order 2 is the slope's.
    fn spectral_moment(&self, cascade: usize, order: i32) -> f32 {
        let moment = |train| {
            self.integrate(train, BANDS[cascade], BANDS[cascade + 1], |k, _| {
                k.powi(order)
            })
        };
        moment(WIND_SEA) + moment(SWELL)
    }

    /// The wavenumbers at which the cascades start and end.
    pub fn bands() -> [f32; 4] {
        BANDS.map(|wavelength| TAU / wavelength)
    }

    /// The significant wave height in metres, which is four standard deviations of the height.
    pub fn significant_height(&self) -> f32 {
        Vec3::from(self.heights).length()
    }

    /// The speed of the wind that raises the wind sea, in metres per second.
    pub fn wind(&self) -> f32 {
        self.conditions.trains[WIND_SEA].wind_speed
    }

    /// The directions in which the wind sea and the swell travel.
    pub fn headings(&self) -> [Vec2; 2] {
        self.conditions.trains.map(|train| train.heading)
    }

    /// The depth of the open sea, in metres.
    pub fn depth(&self) -> f32 {
        self.conditions.depth
    }

    /// The ratio of the water's horizontal motion to its vertical motion.
    pub fn choppiness(&self) -> f32 {
        self.conditions.choppiness
    }

    /// Converts a time to a fraction of [`Self::LOOP_SECONDS`], in fixed point, where 2³² is the
    /// whole loop.
    pub fn loop_phase(time: f64) -> u32 {
        ((time / Self::LOOP_SECONDS).rem_euclid(1.0) * FULL_TURN) as u32
    }

    /// The slope variance of the waves shorter than `wavelength`, along the wind and across it.
    pub fn slope_variance(&self, wavelength: f32) -> Vec2 {
        let longest = wavelength.max(MIN_WAVELENGTH);
        self.train_slope_variance(WIND_SEA, longest) + self.train_slope_variance(SWELL, longest)
    }

    fn train_slope_variance(&self, train: usize, longest: f32) -> Vec2 {
        let headings = self.headings();
        let cos_double_angle = 2.0 * headings[train].dot(headings[WIND_SEA]).powi(2) - 1.0;
        // This is the mean, over the spread, of the cosine of twice a wave's angle from the wind.
        let anisotropy = |s: f32| cos_double_angle * s * (s - 1.0) / ((s + 1.0) * (s + 2.0));
        let along = self.integrate(train, longest, MIN_WAVELENGTH, |k, s| {
            k * k * (0.5 + 0.5 * anisotropy(s))
        });
        let across = self.integrate(train, longest, MIN_WAVELENGTH, |k, s| {
            k * k * (0.5 - 0.5 * anisotropy(s))
        });
        Vec2::new(along, across)
    }

    /// The slope variance of the ripples that are too short for the spectrum. It brings the total
    /// up to what Cox and Munk measured (1954).
    pub fn ripple_variance(&self) -> Vec2 {
        let across = 0.003 * (0.1 + self.wind() / 2.0).min(1.0) + 0.00192 * self.wind();
        let along = (0.00316 * self.wind()).max(across);
        let measured = Vec2::new(along, across);
        let missing = measured - self.slope_variance(MAX_WAVELENGTH);
        missing.max(measured / 20.0).max(Vec2::splat(1e-4))
    }

    /// Each train's variance per unit area around a wave vector, as in `ocean/spectrum.wgsl`.
    fn density(&self, wave_vector: Vec2) -> Vec2 {
        let (direction, wavenumber) = wave_vector.normalize_and_length();
        let fraction =
            (wavenumber / Self::WAVENUMBER_RANGE[0]).ln() / (MAX_WAVELENGTH / MIN_WAVELENGTH).ln();
        let position = fraction * (Self::TABLE_ROWS - 1) as f32;
        let row = (position as usize).min(Self::TABLE_ROWS - 2);
        let entry =
            self.spectrum_table[row].lerp(self.spectrum_table[row + 1], position - row as f32);
        let spreading = |heading: Vec2, exponent: f32| {
            let cos_squared_half_angle = 0.5 + 0.5 * direction.dot(heading);
            cos_squared_half_angle.max(1e-9).powf(exponent)
        };
        let [wind_heading, swell_heading] = self.headings();
        Vec2::new(
            entry.x * spreading(wind_heading, entry.y),
            entry.z * spreading(swell_heading, entry.w),
        )
    }

    /// The side of a cascade's tile, in metres.
    fn tile_size(&self, cascade: usize) -> f32 {
        Self::TEXEL_SIZES[cascade] * self.resolution as f32
    }

    fn make_wave(&self, cascade: usize, index: IVec2, variance: f32) -> Wave {
        let cycles = index.as_vec2() / self.tile_size(cascade);
        let (direction, cycles_per_metre) = cycles.normalize_and_length();
        let frequency = angular_frequency(TAU * cycles.length(), self.conditions.depth);
        let periods_per_loop = frequency / TAU * Self::LOOP_SECONDS as f32;
        // The phase is hashed from the wave's texel, exactly as the GPU does it.
        let texel = index.as_uvec2() & 255;
        let texel_key = ((cascade as u32) << 16) | (texel.y << 8) | texel.x;
        Wave {
            spatial_frequency: cycles,
            amplitude: (2.0 * variance).sqrt(),
            phase: pcg_hash(pcg_hash(self.conditions.seed).wrapping_add(texel_key)),
            harmonic: periods_per_loop.round() as u32,
            cascade: cascade as u32,
            index,
            direction,
            cycles_per_metre,
        }
    }

    /// Builds the few waves of the Gerstner surface, leaving out those too low and flat to see.
    fn build_gerstner_surface(&self) -> Vec<Wave> {
        let mut waves = Vec::new();
        for cascade in 0..3 {
            self.add_gerstner_waves(cascade, WIND_SEA, &mut waves);
            self.add_gerstner_waves(cascade, SWELL, &mut waves);
        }
        let min_amplitude = 1e-3 * self.significant_height();
        waves.retain(|wave| {
            wave.amplitude > min_amplitude
                || wave.amplitude * wave.spatial_frequency.length() > 1e-4
        });
        waves
    }

    /// Splits a cascade into fixed bins of wavelengths, and adds one wave for each bin, with the
    /// variance that the train has in that bin. As the bins are fixed, a change in the wind's speed
    /// moves no crest.
    fn add_gerstner_waves(&self, cascade: usize, train: usize, waves: &mut Vec<Wave>) {
        let WaveTrain {
            heading, spread, ..
        } = self.conditions.trains[train];
        let bin_count = GERSTNER_WAVE_COUNTS[train];
        let longest = BANDS[cascade].min(MAX_GERSTNER_WAVELENGTH);
        let wavelength_at =
            |bin: f32| longest * (BANDS[cascade + 1] / longest).powf(bin / bin_count as f32);
        // The directions fill a uniform fan, in golden-ratio order. A uniform distribution is √12
        // standard deviations wide, and the shorter cascades are spread wider.
        let fan_angle = (12f32.sqrt() * spread * (1.0 + 0.5 * cascade as f32)).min(TAU);
        for bin in 0..bin_count {
            let bin = bin as f32;
            let bin_start = if bin == 0.0 {
                BANDS[cascade]
            } else {
                wavelength_at(bin)
            };
            let variance = self.variance(train, bin_start, wavelength_at(bin + 1.0));
            let angle = fan_angle * ((GOLDEN_RATIO_FRACTION * bin + 0.5).fract() - 0.5);
            let direction = Vec2::from_angle(angle).rotate(heading);
            let cycles_per_tile = direction * self.tile_size(cascade) / wavelength_at(bin + 0.5);
            let wave = self.make_wave(cascade, cycles_per_tile.round().as_ivec2(), variance);

            // Two waves that round to the same lattice index become one, with both their variances.
            let same_index = waves
                .iter_mut()
                .find(|other| other.cascade == wave.cascade && other.index == wave.index);
            match same_index {
                Some(other) => other.amplitude = other.amplitude.hypot(wave.amplitude),
                None => waves.push(wave),
            }
        }
    }

    /// A cascade's lattice indices up to [`MAX_CPU_LATTICE_INDEX`], each with both trains'
    /// variances.
    fn lattice(&self, cascade: usize) -> impl Iterator<Item = (IVec2, Vec2)> {
        let bands = Self::bands();
        let wavenumbers = bands[cascade]..bands[cascade + 1];
        let spacing = TAU / self.tile_size(cascade);
        let correction = if cascade == 0 {
            self.corrections
        } else {
            Vec2::ONE
        };
        let cell_area = spacing * spacing * correction;
        let corner = IVec2::splat(MAX_CPU_LATTICE_INDEX);
        points_in_rect([-corner, corner]).filter_map(move |index| {
            let wave_vector = index.as_vec2() * spacing;
            let is_in_cascade = wavenumbers.contains(&wave_vector.length());
            is_in_cascade.then(|| (index, self.density(wave_vector) * cell_area))
        })
    }

    /// The [`CPU_WAVE_COUNT`] waves of the spectral surface that have the most variance.
    fn strongest_waves(&self) -> Vec<Wave> {
        let mut candidates = Vec::new();
        for cascade in 0..3 {
            for (index, variances) in self.lattice(cascade) {
                candidates.push(CandidateWave {
                    variance: variances.element_sum(),
                    cascade,
                    index,
                });
            }
        }
        candidates.select_nth_unstable_by(CPU_WAVE_COUNT, |a, b| b.variance.total_cmp(&a.variance));
        candidates[..CPU_WAVE_COUNT]
            .iter()
            .map(|candidate| self.make_wave(candidate.cascade, candidate.index, candidate.variance))
            .collect()
    }

    /// All the waves of the Gerstner surface, or the strongest waves of the spectral one.
    pub fn gerstner_waves(&self) -> &[Wave] {
        self.cached_waves.get_or_init(|| {
            if self.conditions.is_spectral {
                self.strongest_waves()
            } else {
                self.build_gerstner_surface()
            }
        })
    }
}
