//! Converts between 8-bit sRGB values and linear values, by tables.

use std::sync::LazyLock;

/// The sRGB transfer function (IEC 61966-2-1), from a value between 0 and 255.
pub fn srgb_to_linear(encoded: f64) -> f32 {
    cookhouse_math::color::srgb_to_linear(encoded / 255.0) as f32
}

/// Linear values are looked up in this many equal steps, each narrower than one sRGB level.
const STEPS: usize = 4096;

pub(crate) struct SrgbTables {
    linear_values: [f32; 256],
    /// The linear value at which each 8-bit sRGB value rounds up to the next.
    thresholds: [f32; 256],
    /// The 8-bit sRGB value at the start of each step.
    step_values: [u8; STEPS],
}

impl SrgbTables {
    pub(crate) fn get() -> &'static Self {
        static TABLES: LazyLock<SrgbTables> = LazyLock::new(|| {
            let mut thresholds: [f32; 256] =
                std::array::from_fn(|encoded| srgb_to_linear(encoded as f64 + 0.5));
            // No value, not even infinity, reaches the last threshold.
            thresholds[255] = f32::NAN;
            let value_at = |step: usize| {
                thresholds.partition_point(|&threshold| threshold <= step as f32 / STEPS as f32)
                    as u8
            };
            SrgbTables {
                linear_values: std::array::from_fn(|encoded| srgb_to_linear(encoded as f64)),
                thresholds,
                step_values: std::array::from_fn(value_at),
            }
        });
        &TABLES
    }

    #[inline(always)]
    pub(crate) fn linear(&self, encoded: u8) -> f32 {
        self.linear_values[usize::from(encoded)]
    }

    #[inline(always)]
    pub(crate) fn code(&self, linear: f32) -> u8 {
        let step = (linear * STEPS as f32) as u16;
        let encoded = self.step_values[usize::from(step).min(STEPS - 1)];
        encoded + u8::from(self.thresholds[usize::from(encoded)] <= linear)
    }
}

/// Returns the nearest 8-bit sRGB value for a linear value from 0 to 1.
pub fn srgb_code(linear: f32) -> u8 {
    SrgbTables::get().code(linear)
}
