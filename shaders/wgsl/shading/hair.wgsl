#define_import_path shading::hair

// Marschner's three paths through a fibre (2003), as Karis fits them in "Physically Based Hair Shading in Unreal" (2016).

#import common::octahedral::unit_or
#import shading::surface::Surface

fn is_hair(surface: Surface) -> bool {
    return any(surface.layers.strand != vec3f(0.0));
}

// For an index of refraction of 1.55.
fn fibre_fresnel(cosine: f32) -> f32 {
    return mix(0.0465, 1.0, pow(1.0 - saturate(cosine) + 1e-6, 5.0));
}

fn cone(offset: f32, width: f32) -> f32 {
    return exp(-0.5 * offset * offset / (width * width)) / (2.5066283 * width);
}

// Nits for each lux that falls square on.
fn reflect_in_hair(surface: Surface, to_eye: vec3f, to_light: vec3f) -> vec3f {
    let strand = surface.layers.strand;
    let sines = clamp(vec2f(dot(strand, to_eye), dot(strand, to_light)), vec2f(-0.999), vec2f(0.999));
    let cos_half = cos(0.5 * (asin(sines.x) - asin(sines.y)));
    let cos_around = clamp(dot(unit_or(to_eye - strand * sines.x, to_eye), unit_or(to_light - strand * sines.y, to_light)), -1.0, 1.0);
    let cos_half_around = sqrt(0.5 + 0.5 * cos_around);
    let width = max(surface.roughness * surface.roughness, 0.02);
    let sum = sines.x + sines.y;
    let tilt = surface.layers.tilt;
    let color = max(surface.albedo, vec3f(1e-5));

    // Off the surface, tilted towards the root.
    let reflected = cone(sum + 2.0 * tilt, width) * 0.25 * cos_half_around * fibre_fresnel(sqrt(saturate(0.5 + 0.5 * dot(to_eye, to_light))));
    // Straight through.
    let bend = 1.0 / (1.19 / cos_half + 0.36 * cos_half);
    let height = saturate(cos_half_around * (1.0 + bend * (0.6 - 0.8 * cos_around)));
    let entered = 1.0 - fibre_fresnel(cos_half * sqrt(1.0 - height * height));
    let through = pow(color, vec3f(0.5 * sqrt(saturate(1.0 - height * height * bend * bend)) / cos_half))
        * (cone(sum - tilt, 0.5 * width) * exp(-3.65 * cos_around - 3.98) * entered * entered);
    // Off the far wall, tilted towards the tip.
    let inner = fibre_fresnel(0.5 * cos_half);
    let returned = pow(color, vec3f(0.8 / cos_half)) * (cone(sum - 3.0 * tilt, 2.0 * width) * exp(17.0 * cos_around - 16.78) * (1.0 - inner) * (1.0 - inner) * inner);
    // Light that has passed many fibres wraps round the card, and the hair under the card shades it from behind.
    let facing = dot(surface.normal, to_light);
    return (reflected * surface.specular + through + returned) * smoothstep(-1.2, 0.2, facing) + surface.albedo * (facing + 1.0) * (facing + 1.0) / 16.755;
}
