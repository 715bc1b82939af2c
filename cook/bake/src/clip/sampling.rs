//! The moments at which a clip is sampled.

use cookhouse_formats::animation::Clip;

/// The samples per second at which a clip is resampled or analysed.
pub(super) const SAMPLE_RATE: f64 = 60.0;

/// Returns evenly spaced phases, from 0 at the clip's start to 1 at its end. They follow
/// [`SAMPLE_RATE`], limited to `max_steps` steps and then raised to at least four.
pub(super) fn phases(clip: &Clip, max_steps: usize) -> Vec<f64> {
    let steps = ((clip.seconds() * SAMPLE_RATE).round() as usize)
        .min(max_steps)
        .max(4);
    (0..=steps).map(|step| step as f64 / steps as f64).collect()
}
