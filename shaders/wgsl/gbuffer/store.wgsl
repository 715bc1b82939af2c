#define_import_path gbuffer::store

// The layout of the G-buffer. With THIN_GBUFFER it leaves out what only deferred lighting reads.

#import common::octahedral::pack_unit_vector
#import common::view::{motion_vector, relative_position}
#import gbuffer::tags::{BUILDING_SHIFT, LAST_BUILDING}
#import lighting::interiors::building_at
#import shading::surface::Surface

struct GBufferTargets {
    // X is the geometric normal and Y is the shading normal, both packed.
    @location(0) normals: vec2u,
    // See `tags.wgsl`.
    @location(1) tags: vec2u,
    // Alpha is normally 1. It is 0 for an unlit colour, which is stored here but does not bloom,
    // and -1 where light sources replace the emission.
    @location(2) emission: vec4f,
#ifndef THIN_GBUFFER
    // Alpha is the occlusion.
    @location(3) albedo: vec4f,
    // This holds the roughness, metalness, specular strength and diffuse transmission.
    @location(4) material: vec4f,
#endif
}

// Fills the targets that depend only on geometry. `normal` is the geometric normal.
fn store_geometry(clip: vec4f, last_clip: vec4f, normal: vec3f, flags: u32) -> GBufferTargets {
    var out: GBufferTargets;
    out.normals = vec2u(pack_unit_vector(normal));
    out.tags.y = flags;
    out.emission.a = 1.0;
#ifdef MOTION
    out.tags.x = pack2x16float(motion_vector(clip.xy, last_clip));
#endif
#ifndef THIN_GBUFFER
#ifdef INTERIORS
    let building = building_at(clip.xy, relative_position(clip.xy, clip.z), normal);
    out.tags.y += min(building, LAST_BUILDING) << BUILDING_SHIFT;
#endif
#endif
    return out;
}

// Adds the material to the result of `store_geometry`.
fn store_surface(geometry: GBufferTargets, surface: Surface) -> GBufferTargets {
    var out = geometry;
    out.emission = vec4f(surface.emission, out.emission.a);
#ifndef THIN_GBUFFER
    out.normals.y = pack_unit_vector(surface.normal);
    out.albedo = vec4f(surface.albedo, surface.occlusion);
    out.material = vec4f(surface.roughness, surface.metallic, surface.specular, surface.scattering);
#endif
    return out;
}
