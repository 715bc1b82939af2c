// Draws and lights the selected patches.

#import air::table::through_air
#import common::view::view_ray
#import decals::project::decalled
#import lighting::interiors::building_at
#import shading::brdf::respond
#import shading::lights::shade
#import shading::surface::Site
#import terrain::corner::{GroundVaryings, ground_vertex}
#import terrain::surface::{GROUND_MARKS, ground_surface, spot_of}
#import terrain::tiles::anchor_from_eye
#import weather::surfaces::weathered

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) instance: u32) -> GroundVaryings {
    return ground_vertex(index, instance);
}

@fragment
fn fragment(in: GroundVaryings) -> @location(0) vec4f {
    let spot = spot_of(in.local, in.clip.xy);
    let dry = ground_surface(spot, in.own);
    var site = Site(in.clip.xy, in.local + anchor_from_eye(), -view_ray(in.clip.xy), spot.normal, 0u, GROUND_MARKS);
#ifdef INTERIORS
    site.building = building_at(site.pixel, site.position, site.normal);
#endif
    let surface = weathered(decalled(dry, site.pixel, site.position, site.normal), site);
    return vec4f(through_air(shade(surface, respond(surface, site.to_eye), site), site.pixel, site.position), 1.0);
}
