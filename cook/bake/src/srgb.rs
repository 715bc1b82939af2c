//! Converts between 8-bit sRGB values and linear values, by tables.

use std::sync::LazyLock;

/// The sRGB transfer function (IEC 61966-2-1), from a value between 0 and 255.
pub fn srgb_to_linear(encoded: f64) -> f32 {
    cookhouse_math::color::srgb_to_linear(encoded / 255.0) as f32
}

pub(crate) static SRGB_TO_LINEAR: LazyLock<[f32; 256]> =
    LazyLock::new(|| std::array::from_fn(|encoded| srgb_to_linear(encoded as f64)));

/// The linear value at which each 8-bit sRGB value rounds up to the next.
static THRESHOLDS: LazyLock<[f32; 255]> =
    LazyLock::new(|| std::array::from_fn(|encoded| srgb_to_linear(encoded as f64 + 0.5)));

/// Linear values are looked up in this many equal steps, each narrower than one sRGB level.
const STEPS: usize = 4096;

/// The 8-bit sRGB value at the start of each step.
static STEP_VALUES: LazyLock<[u8; STEPS]> = LazyLock::new(|| {
    std::array::from_fn(|step| {
        THRESHOLDS.partition_point(|&threshold| threshold <= step as f32 / STEPS as f32) as u8
    })
});

/// Returns the nearest 8-bit sRGB value for a linear value from 0 to 1.
pub fn srgb_code(linear: f32) -> u8 {
    let encoded = STEP_VALUES[((linear * STEPS as f32) as usize).min(STEPS - 1)];
    encoded
        + u8::from(
            THRESHOLDS
                .get(usize::from(encoded))
                .is_some_and(|&threshold| threshold <= linear),
        )
}
