// Lights the G-buffer. The result is exposed radiance, with coverage in alpha.

#import air::table::through_air
#import common::view::{relative_position, view_ray}
#import gbuffer::read::{load_depth, load_plain_normal, load_surface, load_tags}
#import gbuffer::tags::{LAST_BUILDING, LAYERED}
#import lighting::ground::background
#import lighting::interiors::building_at
#import shading::brdf::respond
#import shading::lights::shade
#import shading::surface::Site
#import weather::surfaces::weathered

@fragment
fn fragment(@builtin(position) at: vec4f) -> @location(0) vec4f {
    let pixel = at.xy;
    let ray = view_ray(pixel);
    let depth = load_depth(pixel);
    if depth == 0.0 {
        return vec4f(background(pixel), 0.0);
    }
    let tags = load_tags(pixel).y;
    if (tags & LAYERED) != 0u {
        return vec4f(0.0, 0.0, 0.0, 1.0);
    }
    var site = Site(pixel, relative_position(pixel, depth), -ray, load_plain_normal(pixel), tags >> 16u, tags);
#ifdef INTERIORS
    if site.building == LAST_BUILDING {
        site.building = building_at(pixel, site.position, site.normal);
    }
#endif
    let surface = weathered(load_surface(pixel), site);
    return vec4f(through_air(shade(surface, respond(surface, -ray), site), pixel, site.position), 1.0);
}
