#define_import_path shading::hair

// Marschner's three light paths through a hair fibre (2003), with the approximations of Karis,
// "Physically Based Hair Shading in Unreal" (2016).

#import common::octahedral::normalize_or
#import shading::surface::Surface

fn is_hair(surface: Surface) -> bool {
    return any(surface.layers.strand != vec3f(0.0));
}

// Evaluates Schlick's Fresnel term for an index of refraction of 1.55.
fn fibre_fresnel(cosine: f32) -> f32 {
    return mix(0.0465, 1.0, pow(1.0 - saturate(cosine) + 1e-6, 5.0));
}

const SQRT_TAU: f32 = 2.5066283;

// Evaluates the longitudinal scattering function, which is a normalized Gaussian.
fn gaussian_lobe(offset: f32, width: f32) -> f32 {
    return exp(-0.5 * offset * offset / (width * width)) / (SQRT_TAU * width);
}

// Returns the nits that are scattered for each lux of perpendicular illuminance. The constants are
// Karis's fits.
fn evaluate_hair_bsdf(surface: Surface, to_eye: vec3f, to_light: vec3f) -> vec3f {
    let strand = surface.layers.strand;
    let raw_sines = vec2f(dot(strand, to_eye), dot(strand, to_light));
    let sines = clamp(raw_sines, vec2f(-0.999), vec2f(0.999));
    let cos_theta_d = cos(0.5 * (asin(sines.x) - asin(sines.y)));
    let eye_azimuth = normalize_or(to_eye - strand * sines.x, to_eye);
    let light_azimuth = normalize_or(to_light - strand * sines.y, to_light);
    let cos_phi = clamp(dot(eye_azimuth, light_azimuth), -1.0, 1.0);
    let cos_half_phi = sqrt(0.5 + 0.5 * cos_phi);
    let width = max(surface.roughness * surface.roughness, 0.02);
    let sine_sum = sines.x + sines.y;
    let tilt = surface.layers.tilt;
    let color = max(surface.albedo, vec3f(1e-5));

    // The R path reflects off the surface, and is shifted towards the root.
    let r_fresnel = fibre_fresnel(sqrt(saturate(0.5 + 0.5 * dot(to_eye, to_light))));
    let r = gaussian_lobe(sine_sum + 2.0 * tilt, width) * 0.25 * cos_half_phi * r_fresnel;
    // The TT path goes straight through the fibre.
    let inverse_eta = 1.0 / (1.19 / cos_theta_d + 0.36 * cos_theta_d);
    let h = saturate(cos_half_phi * (1.0 + inverse_eta * (0.6 - 0.8 * cos_phi)));
    let tt_transmittance = 1.0 - fibre_fresnel(cos_theta_d * sqrt(1.0 - h * h));
    let tt_path = 0.5 * sqrt(saturate(1.0 - h * h * inverse_eta * inverse_eta)) / cos_theta_d;
    let tt_absorption = pow(color, vec3f(tt_path));
    let tt_azimuthal = exp(-3.65 * cos_phi - 3.98);
    let tt_lobe = gaussian_lobe(sine_sum - tilt, 0.5 * width) * tt_azimuthal;
    let tt = tt_absorption * (tt_lobe * tt_transmittance * tt_transmittance);
    // The TRT path reflects off the far wall, and is shifted towards the tip.
    let trt_fresnel = fibre_fresnel(0.5 * cos_theta_d);
    let trt_absorption = pow(color, vec3f(0.8 / cos_theta_d));
    let trt_lobe = gaussian_lobe(sine_sum - 3.0 * tilt, 2.0 * width) * exp(17.0 * cos_phi - 16.78);
    let trt = trt_absorption * (trt_lobe * (1.0 - trt_fresnel) * (1.0 - trt_fresnel) * trt_fresnel);
    // Light that has passed many fibres wraps round the hair card, a textured strip of strands. The
    // hair under the card blocks light from behind.
    let n_dot_l = dot(surface.normal, to_light);
    let self_shadow = smoothstep(-1.2, 0.2, n_dot_l);
    let multiple_scattering = surface.albedo * (n_dot_l + 1.0) * (n_dot_l + 1.0) / 16.755;
    return (r * surface.specular + tt + trt) * self_shadow + multiple_scattering;
}
