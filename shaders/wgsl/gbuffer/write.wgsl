// Draws the selected clusters of one material into the G-buffer. With THIN it leaves out what only deferred
// lighting reads. With COVERAGE it only writes depth, and 1 wherever it would have shaded.

#import common::octahedral::pack_unit
#import common::view::{motion_at, relative_position}
#import debug::colors::has_debug_color
#import gbuffer::tags::LAYERED
#import lighting::interiors::building_at
#import shading::fragment::{Varyings, evaluate_fragment, plain_normal, pull_vertex}
#import shading::material::material

struct Targets {
    @location(0) normals: vec2u,
    @location(1) tags: vec2u,
    @location(2) glow: vec4f,
#ifndef THIN
    @location(3) albedo: vec4f,
    @location(4) finish: vec4f,
#endif
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) instance_index: u32) -> Varyings {
    return pull_vertex(index, instance_index);
}

#ifdef COVERAGE
@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
#ifdef CUTOUT
    if evaluate_fragment(in, true).opacity < material.alpha_cutoff {
        discard;
    }
#endif
    return vec4f(1.0);
}
#else
@fragment
fn fragment(in: Varyings, @builtin(front_facing) front: bool) -> Targets {
    let evaluated = evaluate_fragment(in, front);
#ifdef CUTOUT
    if evaluated.opacity < material.alpha_cutoff {
        discard;
    }
#endif
    let surface = evaluated.surface;
    let normal = plain_normal(in, front);
    var out: Targets;
    out.normals = vec2u(pack_unit(normal));
    out.tags.y = in.own.x + material.layered * LAYERED;
    // An unlit colour is stored as light, but does not glow.
    out.glow = vec4f(surface.emission, f32(material.unlit == 0u));
#ifdef MOTION
    out.tags.x = pack2x16float(motion_at(in.clip.xy, in.last_clip));
#endif
#ifndef THIN
#ifdef INTERIORS
    out.tags.y += building_at(in.clip.xy, relative_position(in.clip.xy, in.clip.z), normal) << 16u;
#endif
    out.normals.y = pack_unit(surface.normal);
    out.albedo = vec4f(select(surface.albedo, in.color.rgb, has_debug_color()), surface.occlusion);
    out.finish = vec4f(surface.roughness, surface.metallic, surface.specular, surface.scattering);
#endif
    return out;
}
#endif
