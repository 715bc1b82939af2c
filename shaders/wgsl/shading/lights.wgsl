#define_import_path shading::lights

// Directional, point and spot lights, as KHR_lights_punctual defines them.

#import shading::brdf::reflect_light
#import shading::surface::Surface

struct Light {
    // Relative to the eye.
    position: vec3f,
    // 0 if unbounded.
    inverse_range: f32,
    // Where the light travels.
    direction: vec3f,
    directional: u32,
    // Lux or candela.
    intensity: vec3f,
    // The cone's fade is saturate(cosine * cone_scale + cone_offset) squared.
    cone_scale: f32,
    cone_offset: f32,
}

@group(0) @binding(24) var<storage> lights: array<Light>;

// A light is treated as this far away at least, squared: one millimetre.
const MIN_DISTANCE_SQUARED: f32 = 1e-6;

fn reflect_one_light(light: Light, surface: Surface, position: vec3f, to_eye: vec3f) -> vec3f {
    var to_light = -light.direction;
    var falloff = 1.0;
    if light.directional == 0u {
        let offset = light.position - position;
        let squared = max(dot(offset, offset), MIN_DISTANCE_SQUARED);
        to_light = offset * inverseSqrt(squared);
        let reach = squared * light.inverse_range * light.inverse_range;
        let cone = saturate(dot(light.direction, -to_light) * light.cone_scale + light.cone_offset);
        falloff = saturate(1.0 - reach * reach) * cone * cone / squared;
    }
    return reflect_light(surface, to_eye, to_light) * light.intensity * falloff;
}

fn reflect_lights(surface: Surface, position: vec3f, to_eye: vec3f) -> vec3f {
    var radiance = vec3f(0.0);
    for (var i = 0u; i < arrayLength(&lights); i++) {
        radiance += reflect_one_light(lights[i], surface, position, to_eye);
    }
    return radiance;
}
