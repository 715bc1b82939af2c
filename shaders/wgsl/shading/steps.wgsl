#define_import_path shading::steps

// The steps from a material to a lit pixel, which meshes and terrain share.

#import air::table::apply_air
#import common::view::view_ray
#import lighting::interiors::building_at
#import shading::brdf::prepare_brdf
#import shading::effects::apply_material_effects
#import shading::lights::shade
#import shading::surface::{ShadingPoint, Surface}
#import weather::surfaces::apply_weather

// Describes a point that the forward path lights. `normal` is the geometric normal.
fn shading_point(pixel: vec2f, position: vec3f, normal: vec3f, flags: u32) -> ShadingPoint {
    var point = ShadingPoint(pixel, position, -view_ray(pixel), normal, 0u, flags);
#ifdef INTERIORS
    point.building = building_at(pixel, position, normal);
#endif
    return point;
}

// Returns a material's surface under the effects and the weather. The deferred path applies the
// effects when it writes the G-buffer, and the weather when it lights it.
fn apply_effects_and_weather(base: Surface, point: ShadingPoint) -> Surface {
    let with_effects = apply_material_effects(base, point.pixel, point.position, point.normal);
    return apply_weather(with_effects, point);
}

// Returns the exposed radiance that reaches the eye from an opaque surface, with full coverage.
fn shade_opaque(surface: Surface, point: ShadingPoint) -> vec4f {
    let light = shade(surface, prepare_brdf(surface, point.to_eye), point);
    return vec4f(apply_air(light, point.pixel, point.position), 1.0);
}
