#define_import_path air::phases

// Phase functions: the share of scattered light in each steradian, by the cosine of the angle that it turns through.

const EVEN_PHASE: f32 = 0.07957747;

fn rayleigh_phase(cosine: f32) -> f32 {
    return EVEN_PHASE * 0.75 * (1.0 + cosine * cosine);
}

fn henyey_greenstein(cosine: f32, mean: f32) -> f32 {
    let spread = max(1.0 + mean * mean - 2.0 * mean * cosine, 1e-6);
    return EVEN_PHASE * (1.0 - mean * mean) / (spread * sqrt(spread));
}

fn cornette_shanks(cosine: f32, mean: f32) -> f32 {
    return henyey_greenstein(cosine, mean) * 1.5 * (1.0 + cosine * cosine) / (2.0 + mean * mean);
}
