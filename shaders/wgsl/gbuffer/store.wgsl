#define_import_path gbuffer::store

// What a pixel of the G-buffer holds. With THIN it lacks what only deferred lighting reads.

#import common::octahedral::pack_unit
#import common::view::{motion_at, relative_position}
#import gbuffer::tags::LAST_BUILDING
#import lighting::interiors::building_at
#import shading::surface::Surface

struct Targets {
    @location(0) normals: vec2u,
    @location(1) tags: vec2u,
    // Alpha is 0 for an unlit colour, which is stored as light but does not glow. It is -1 where lights stand
    // for the glow.
    @location(2) glow: vec4f,
#ifndef THIN
    @location(3) albedo: vec4f,
    @location(4) finish: vec4f,
#endif
}

// `normal` is without the normal map.
fn store_place(clip: vec4f, last_clip: vec4f, normal: vec3f, marks: u32) -> Targets {
    var out: Targets;
    out.normals = vec2u(pack_unit(normal));
    out.tags.y = marks;
    out.glow.a = 1.0;
#ifdef MOTION
    out.tags.x = pack2x16float(motion_at(clip.xy, last_clip));
#endif
#ifndef THIN
#ifdef INTERIORS
    out.tags.y += min(building_at(clip.xy, relative_position(clip.xy, clip.z), normal), LAST_BUILDING) << 16u;
#endif
#endif
    return out;
}

fn store_surface(placed: Targets, surface: Surface) -> Targets {
    var out = placed;
    out.glow = vec4f(surface.emission, out.glow.a);
#ifndef THIN
    out.normals.y = pack_unit(surface.normal);
    out.albedo = vec4f(surface.albedo, surface.occlusion);
    out.finish = vec4f(surface.roughness, surface.metallic, surface.specular, surface.scattering);
#endif
    return out;
}
