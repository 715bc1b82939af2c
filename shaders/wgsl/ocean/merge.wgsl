// Adds the sea to the G-buffer, for what follows the lighting. With THIN it adds only its depth and its motion.

#import common::octahedral::pack_unit
#import common::view::view_ray
#import ocean::hit::{hit_at, water_at}
#import ocean::state::sea

struct Merged {
    @builtin(frag_depth) depth: f32,
    @location(0) normals: vec2u,
    @location(1) tags: vec2u,
#ifndef THIN
    @location(2) glow: vec4f,
    @location(3) albedo: vec4f,
#endif
}

@fragment
fn fragment(@builtin(position) at: vec4f) -> Merged {
    let hit = hit_at(at.xy);
    var out: Merged;
    out.depth = hit.depth;
    out.normals = vec2u(pack_unit(vec3f(0.0, 1.0, 0.0)));
    out.tags.x = hit.motion;
#ifndef THIN
    let water = water_at(hit, view_ray(at.xy), 1e4);
    out.normals = vec2u(pack_unit(normalize(vec3f(-water.slope.x, 1.0, -water.slope.y))));
    out.albedo = vec4f(mix(sea.color, vec3f(0.7), water.foam), 1.0);
#endif
    return out;
}
