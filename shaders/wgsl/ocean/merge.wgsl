// Adds the sea to the G-buffer, for the passes that follow lighting. With THIN_GBUFFER it adds only
// its depth and its motion.

#import common::math::UP
#import common::octahedral::pack_unit_vector
#import common::view::view_ray
#import ocean::hit::{evaluate_water, load_water_hit}
#import ocean::state::sea

struct Targets {
    @builtin(frag_depth) depth: f32,
    @location(0) normals: vec2u,
    @location(1) tags: vec2u,
#ifndef THIN_GBUFFER
    @location(2) emission: vec4f,
    @location(3) albedo: vec4f,
#endif
}

@fragment
fn fragment(@builtin(position) frag_coord: vec4f) -> Targets {
    let hit = load_water_hit(frag_coord.xy);
    var out: Targets;
    out.depth = hit.depth;
    out.normals = vec2u(pack_unit_vector(UP));
    out.tags.x = hit.motion;
#ifndef THIN_GBUFFER
    // A thickness of 10 km stands for water with nothing behind it.
    let water = evaluate_water(hit, view_ray(frag_coord.xy), 1e4);
    let normal = normalize(vec3f(-water.slope.x, 1.0, -water.slope.y));
    out.normals = vec2u(pack_unit_vector(normal));
    out.albedo = vec4f(mix(sea.color, vec3f(0.7), water.foam), 1.0);
#endif
    return out;
}
