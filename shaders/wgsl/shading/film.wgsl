#define_import_path shading::film

// The reflectance of a thin film over a base, as Airy's sum of its inner reflections, for unpolarised light
// at one wavelength in each channel. The spread of wavelengths within a channel fades the fringes of a thick film.

const WAVELENGTHS: vec3f = vec3f(612.0, 549.0, 464.0);

// The standard deviation of a channel's wavelengths, over their mean.
const BANDWIDTH: f32 = 0.05;

// Fresnel's amplitudes for both polarisations, in each channel.
fn amplitudes(outer: vec3f, cos_outer: vec3f, inner: vec3f, cos_inner: vec3f) -> mat2x3f {
    return mat2x3f(
        (outer * cos_outer - inner * cos_inner) / (outer * cos_outer + inner * cos_inner),
        (inner * cos_outer - outer * cos_inner) / (inner * cos_outer + outer * cos_inner),
    );
}

fn airy(top: vec3f, bottom: vec3f, phase: vec3f) -> vec3f {
    let both = top * bottom;
    let mean = (top * top + bottom * bottom - 2.0 * both * both) / (1.0 - both * both);
    let beat = 2.0 * both * cos(phase);
    let spread = phase * BANDWIDTH;
    return mix(mean, (top * top + bottom * bottom + beat) / (1.0 + both * both + beat), exp(-0.5 * spread * spread));
}

// `base` is the reflectance at normal incidence without the film.
fn film_reflectance(base: vec3f, ior: f32, nanometres: f32, cosine: f32) -> vec3f {
    let root = sqrt(clamp(base, vec3f(0.0), vec3f(0.99)));
    let base_ior = (1.0 + root) / (1.0 - root);
    let cos_air = max(cosine, 0.02);
    let sine_squared = 1.0 - cos_air * cos_air;
    let cos_film = vec3f(sqrt(max(1.0 - sine_squared / (ior * ior), 1e-4)));
    let top = amplitudes(vec3f(1.0), vec3f(cos_air), vec3f(ior), cos_film);
    let bottom = amplitudes(vec3f(ior), cos_film, base_ior, sqrt(1.0 - sine_squared / (base_ior * base_ior)));
    let phase = 12.566371 * ior * nanometres * cos_film / WAVELENGTHS;
    return saturate(0.5 * (airy(top[0], bottom[0], phase) + airy(top[1], bottom[1], phase)));
}
