#define_import_path ocean::from_above

// What the water does to something transparent within it, for an eye in the air. These are the
// terms of `shade_from_above` in `shade.wgsl`, for a level surface without foam.

#import common::math::{PI, UP, max_component}
#import ocean::daylight::{blurred_sky, light_at_surface}
#import ocean::hit::WaterSurface
#import ocean::light::{ambient_transmittance, refract_into_water}
#import ocean::state::{WATER_IOR, sea, water_fresnel}
#import shading::surface::ShadingPoint

// Returns the exposed light that bottomless water sends up to a point of its surface.
fn deep_water_light(pixel: vec2f, on_surface: vec3f, ray: vec3f) -> vec3f {
    var level: WaterSurface;
    return sea.color * light_at_surface(level, pixel, on_surface, ray, false).entering / PI;
}

// Returns the transmittance along a ray from the air, while it descends `drop` metres in the water.
fn descent_transmittance(ray: vec3f, drop: f32) -> vec3f {
    return exp(-sea.absorption * (drop / refract_into_water(-ray).y));
}

// Converts the premultiplied colour of something at `water_depth` into one to blend over the shaded
// sea. What it covers of the sea is replaced by the reflection and the water in front of it. Those
// have no waves, so it covers less of the sea as it fades from view.
fn seen_through_surface(color: vec4f, point: ShadingPoint, water_depth: f32) -> vec4f {
    let ray = -point.to_eye;
    let on_surface = point.position + point.to_eye * (water_depth / max(point.to_eye.y, 1e-3));
    let deep_water = deep_water_light(point.pixel, on_surface, ray);
    let fresnel = water_fresnel(point.to_eye.y, WATER_IOR);
    let open_sea = mix(deep_water, blurred_sky(reflect(ray, UP), 0.0), fresnel);
    let transmittance = descent_transmittance(ray, water_depth) * (1.0 - fresnel);
    let hidden_water = deep_water * ambient_transmittance(water_depth) * color.a;
    let opacity = color.a * max_component(transmittance);
    return vec4f((color.rgb - hidden_water) * transmittance + open_sea * opacity, opacity);
}
