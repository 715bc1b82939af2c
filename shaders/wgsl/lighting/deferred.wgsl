// Deferred lighting: lights the G-buffer. The result is exposed radiance, with coverage in alpha.

#import common::view::{relative_position, view_ray}
#import gbuffer::read::{load_depth, load_geometric_normal, load_surface, load_tags}
#import gbuffer::tags::{BUILDING_SHIFT, FORWARD_SHADED, LAST_BUILDING}
#import lighting::ground::background_radiance
#import lighting::interiors::building_at
#import shading::steps::shade_opaque
#import shading::surface::ShadingPoint
#import weather::surfaces::apply_weather

@fragment
fn fragment(@builtin(position) frag_coord: vec4f) -> @location(0) vec4f {
    let pixel = frag_coord.xy;
    let ray = view_ray(pixel);
    let depth = load_depth(pixel);
    if depth == 0.0 {
        return vec4f(background_radiance(pixel), 0.0);
    }
    let tags = load_tags(pixel).y;
    if (tags & FORWARD_SHADED) != 0u {
        // The forward path lights this pixel later.
        return vec4f(0.0, 0.0, 0.0, 1.0);
    }
    let position = relative_position(pixel, depth);
    let normal = load_geometric_normal(pixel);
    var point = ShadingPoint(pixel, position, -ray, normal, tags >> BUILDING_SHIFT, tags);
#ifdef INTERIORS
    if point.building == LAST_BUILDING {
        point.building = building_at(pixel, point.position, point.normal);
    }
#endif
    return shade_opaque(apply_weather(load_surface(pixel), point), point);
}
