#define_import_path air::phases

// Phase functions. Each gives the fraction of scattered light per steradian, from the cosine of the
// scattering angle. `g` is the mean of that cosine.

// This is 1 / 4π.
const ISOTROPIC_PHASE: f32 = 0.07957747;

fn rayleigh_phase(cosine: f32) -> f32 {
    return ISOTROPIC_PHASE * 0.75 * (1.0 + cosine * cosine);
}

fn henyey_greenstein(cosine: f32, g: f32) -> f32 {
    let base = max(1.0 + g * g - 2.0 * g * cosine, 1e-6);
    return ISOTROPIC_PHASE * (1.0 - g * g) / (base * sqrt(base));
}

fn cornette_shanks(cosine: f32, g: f32) -> f32 {
    return henyey_greenstein(cosine, g) * 1.5 * (1.0 + cosine * cosine) / (2.0 + g * g);
}
