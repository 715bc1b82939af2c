// Moves probes out of solids, and blends their rays into their maps.

#import common::octahedral::map_direction
#import volumes::layout_of_probes::{DISTANCE_SIDE, FRESH, LIGHT_SIDE, Probe, Ray, SETTLED, STUCK, Turn, UNBORN, volumes}

@group(0) @binding(1) var<uniform> parameters: Turn;
@group(0) @binding(2) var<storage> rays: array<Ray>;
@group(0) @binding(3) var<storage, read_write> probes: array<Probe>;

// A probe that sees the backs of faces with a greater share of its rays lies within a solid.
const BURIED: f32 = 0.25;

// A probe keeps this far from faces and this near to the middle of its cell, in cells.
const CLEARANCE: f32 = 0.35;
const LEASH: f32 = 0.45;

@compute @workgroup_size(64)
fn place_probes(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= parameters.probes {
        return;
    }
    let volume = volumes.list[parameters.volume];
    let probe = volume.first + parameters.first + id.x;
    var backs = 0.0;
    // The nearest of each kind: its direction and its distance.
    var back = vec4f(0.0, 0.0, 0.0, 1e30);
    var front = back;
    for (var index = 0u; index < parameters.rays; index++) {
        let ray = rays[id.x * parameters.rays + index];
        let own = vec4f(ray.direction, abs(ray.distance));
        backs += f32(ray.distance < 0.0);
        back = select(back, own, ray.distance < 0.0 && own.w < back.w);
        front = select(front, own, ray.distance >= 0.0 && own.w < front.w);
    }
    let is_buried = backs > BURIED * f32(parameters.rays);
    let clearance = CLEARANCE * volume.cell;
    var offset = probes[probe].offset;
    var state = select(select(FRESH, SETTLED, probes[probe].state >= FRESH), STUCK, is_buried);
    if is_buried {
        let outside = offset + vec4f(back.xyz * (back.w + 0.3 * clearance), 0.0) * volume.to_cells;
        if all(abs(outside) <= vec3f(LEASH)) {
            offset = outside;
            state = UNBORN;
        }
    } else if front.w < 0.7 * clearance {
        // In a narrow gap it goes no further than the middle.
        var room = clearance;
        for (var index = 0u; index < parameters.rays; index++) {
            let ray = rays[id.x * parameters.rays + index];
            room = select(room, min(room, 0.5 * (abs(ray.distance) + front.w)), dot(ray.direction, front.xyz) < -0.5);
        }
        offset += vec4f(front.xyz * (front.w - room), 0.0) * volume.to_cells;
    }
    probes[probe].offset = clamp(offset, vec3f(-LEASH), vec3f(LEASH));
    probes[probe].state = state;
}

fn texel_direction(texel: u32, side: u32) -> vec3f {
    return map_direction(vec2f(f32(texel % side), f32(texel / side)), f32(side));
}

@compute @workgroup_size(64)
fn blend_rays(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let volume = volumes.list[parameters.volume];
    let probe = volume.first + parameters.first + group.x;
    if probes[probe].state < FRESH {
        return;
    }
    let kept = parameters.hysteresis * f32(probes[probe].state == SETTLED);
    // Each thread has a texel of the light and three of the distances, so that it reads every ray once.
    let normal = texel_direction(thread, LIGHT_SIDE);
    let texels = thread * 3u + vec3u(0u, 1u, 2u);
    let axes = mat3x3f(texel_direction(texels.x, DISTANCE_SIDE), texel_direction(texels.y, DISTANCE_SIDE), texel_direction(texels.z, DISTANCE_SIDE));
    var light = vec4f(0.0);
    var cosines = 1e-9;
    var moments = mat3x3f(vec3f(1e-30), vec3f(0.0), vec3f(0.0));
    for (var index = 0u; index < parameters.rays; index++) {
        let ray = rays[group.x * parameters.rays + index];
        let cosine = max(dot(normal, ray.direction), 0.0) * f32(ray.distance >= 0.0);
        light += vec4f(ray.nits, ray.escaped) * cosine;
        cosines += cosine;
        // The cosine to the power of 64.
        var weights = max(ray.direction * axes, vec3f(0.0));
        weights *= weights;
        weights *= weights;
        weights *= weights;
        weights *= weights;
        weights *= weights;
        weights *= weights;
        let distance = min(max(ray.distance, -0.2 * ray.distance), volume.reach);
        moments += mat3x3f(weights, weights * distance, weights * (distance * distance));
    }
    if thread < LIGHT_SIDE * LIGHT_SIDE {
        probes[probe].light[thread] = mix(light / cosines, probes[probe].light[thread], kept);
    }
    for (var part = 0u; part < 3u && texels[part] < DISTANCE_SIDE * DISTANCE_SIDE; part++) {
        let found = vec2f(moments[1][part], moments[2][part]) / moments[0][part];
        probes[probe].distances[texels[part]] = mix(found, probes[probe].distances[texels[part]], kept);
    }
}
