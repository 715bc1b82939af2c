// Draws and lights the terrain's selected patches, for the forward path.

#import air::table::apply_air
#import common::view::view_ray
#import decals::project::apply_decals
#import lighting::interiors::building_at
#import shading::brdf::prepare_brdf
#import shading::lights::shade
#import shading::surface::ShadingPoint
#import terrain::surface::{GROUND_FLAGS, ground_point, ground_surface}
#import terrain::tiles::anchor_from_eye
#import terrain::vertex::{GroundVaryings, ground_vertex}
#import weather::surfaces::apply_weather

@vertex
fn vertex(
    @builtin(vertex_index) index: u32,
    @builtin(instance_index) instance: u32,
) -> GroundVaryings {
    return ground_vertex(index, instance);
}

@fragment
fn fragment(in: GroundVaryings) -> @location(0) vec4f {
    let pixel = in.clip.xy;
    let ground = ground_point(in.local, pixel);
    let base = ground_surface(ground, in.patch_info);
    let position = in.local + anchor_from_eye();
    var point = ShadingPoint(pixel, position, -view_ray(pixel), ground.normal, 0u, GROUND_FLAGS);
#ifdef INTERIORS
    point.building = building_at(pixel, position, point.normal);
#endif
    let with_decals = apply_decals(base, pixel, position, point.normal);
    let surface = apply_weather(with_decals, point);
    let light = shade(surface, prepare_brdf(surface, point.to_eye), point);
    return vec4f(apply_air(light, pixel, position), 1.0);
}
