//! Summary statistics of measurements.

pub(crate) fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

pub(crate) fn root_mean_square(values: &[f64]) -> f64 {
    let squares: Vec<f64> = values.iter().map(|value| value.powi(2)).collect();
    mean(&squares).sqrt()
}

/// Returns the population standard deviation.
pub(crate) fn standard_deviation(values: &[f64]) -> f64 {
    let average = mean(values);
    let deviations: Vec<f64> = values.iter().map(|value| value - average).collect();
    root_mean_square(&deviations)
}

pub(crate) fn minimum(values: &[f64]) -> f64 {
    values.iter().copied().fold(f64::MAX, f64::min)
}

pub(crate) fn maximum(values: &[f64]) -> f64 {
    values.iter().copied().fold(f64::MIN, f64::max)
}

pub(crate) fn peak_to_peak(values: &[f64]) -> f64 {
    maximum(values) - minimum(values)
}
