#define_import_path shading::iridescence

// Thin-film iridescence. The reflectance of a film over a base is Airy's sum of its internal
// reflections, for unpolarised light at one wavelength in each channel. The spread of wavelengths
// within a channel fades the fringes of a thick film.

// These are the wavelengths of red, green and blue, in nanometres.
const WAVELENGTHS: vec3f = vec3f(612.0, 549.0, 464.0);

// This is the standard deviation of a channel's wavelengths, divided by their mean.
const BANDWIDTH: f32 = 0.05;

// Returns Fresnel's amplitude coefficients at an interface, with a column for each polarisation.
fn fresnel_amplitudes(
    ior_outer: vec3f,
    cos_outer: vec3f,
    ior_inner: vec3f,
    cos_inner: vec3f,
) -> mat2x3f {
    let s_outer = ior_outer * cos_outer;
    let s_inner = ior_inner * cos_inner;
    let s_polarised = (s_outer - s_inner) / (s_outer + s_inner);
    let p_outer = ior_inner * cos_outer;
    let p_inner = ior_outer * cos_inner;
    let p_polarised = (p_outer - p_inner) / (p_outer + p_inner);
    return mat2x3f(s_polarised, p_polarised);
}

// Sums the reflections between two interfaces, from their amplitudes and the phase of a round trip.
fn airy_reflectance(top: vec3f, bottom: vec3f, phase: vec3f) -> vec3f {
    let product = top * bottom;
    let sum_of_squares = top * top + bottom * bottom;
    let without_fringes = (sum_of_squares - 2.0 * product * product) / (1.0 - product * product);
    let interference = 2.0 * product * cos(phase);
    let phase_spread = phase * BANDWIDTH;
    let with_fringes = (sum_of_squares + interference) / (1.0 + product * product + interference);
    return mix(without_fringes, with_fringes, exp(-0.5 * phase_spread * phase_spread));
}

const FOUR_PI: f32 = 12.566371;

// `base_f0` is the reflectance at normal incidence without the film.
fn thin_film_fresnel(base_f0: vec3f, ior: f32, nanometres: f32, cosine: f32) -> vec3f {
    let amplitude = sqrt(clamp(base_f0, vec3f(0.0), vec3f(0.99)));
    let base_ior = (1.0 + amplitude) / (1.0 - amplitude);
    let cos_air = max(cosine, 0.02);
    let sine_squared = 1.0 - cos_air * cos_air;
    let cos_film = vec3f(sqrt(max(1.0 - sine_squared / (ior * ior), 1e-4)));
    let top = fresnel_amplitudes(vec3f(1.0), vec3f(cos_air), vec3f(ior), cos_film);
    let cos_base = sqrt(1.0 - sine_squared / (base_ior * base_ior));
    let bottom = fresnel_amplitudes(vec3f(ior), cos_film, base_ior, cos_base);
    let phase = FOUR_PI * ior * nanometres * cos_film / WAVELENGTHS;
    let s_polarised = airy_reflectance(top[0], bottom[0], phase);
    let p_polarised = airy_reflectance(top[1], bottom[1], phase);
    return saturate(0.5 * (s_polarised + p_polarised));
}
