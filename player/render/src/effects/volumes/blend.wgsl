// Relocates probes out of solids, and blends their rays into their irradiance and distance maps.

#import common::octahedral::octahedral_direction
#import volumes::probes::{
    DISTANCE_SIDE, IRRADIANCE_SIDE, PROBE_BURIED, PROBE_FRESH, PROBE_SETTLED, PROBE_UNLIT, Probe,
    ProbeRay, ProbeUpdate, volumes,
}

@group(0) @binding(1) var<uniform> parameters: ProbeUpdate;
@group(0) @binding(2) var<storage> rays: array<ProbeRay>;
@group(0) @binding(3) var<storage, read_write> probes: array<Probe>;

// A probe lies within a solid if more than this fraction of its rays hit back faces.
const MAX_BACKFACE_RATIO: f32 = 0.25;

// A probe keeps this distance from faces, and stays within `MAX_OFFSET` of the middle of its cell.
// Both are in cells.
const CLEARANCE: f32 = 0.35;
const MAX_OFFSET: f32 = 0.45;

@compute @workgroup_size(64)
fn relocate_probes(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= parameters.probes {
        return;
    }
    let volume = volumes.list[parameters.volume];
    let probe = volume.first_probe + parameters.first + id.x;
    var backface_count = 0.0;
    // These are the nearest hits on back and front faces: the direction, and the distance in W.
    var nearest_back = vec4f(0.0, 0.0, 0.0, 1e30);
    var nearest_front = nearest_back;
    for (var index = 0u; index < parameters.rays; index++) {
        let ray = rays[id.x * parameters.rays + index];
        let hit = vec4f(ray.direction, abs(ray.distance));
        // `trace.wgsl` marks a hit on a back face by negating its distance.
        let is_backface = ray.distance < 0.0;
        backface_count += f32(is_backface);
        nearest_back = select(nearest_back, hit, is_backface && hit.w < nearest_back.w);
        nearest_front = select(nearest_front, hit, ray.distance >= 0.0 && hit.w < nearest_front.w);
    }
    let is_buried = backface_count > MAX_BACKFACE_RATIO * f32(parameters.rays);
    let clearance = CLEARANCE * volume.min_cell_size;
    var offset = probes[probe].offset;
    let lit_state = select(PROBE_FRESH, PROBE_SETTLED, probes[probe].state >= PROBE_FRESH);
    var new_state = select(lit_state, PROBE_BURIED, is_buried);
    if is_buried {
        let escape = nearest_back.xyz * (nearest_back.w + 0.3 * clearance);
        let outside = offset + vec4f(escape, 0.0) * volume.to_cells;
        if all(abs(outside) <= vec3f(MAX_OFFSET)) {
            offset = outside;
            new_state = PROBE_UNLIT;
        }
    } else if nearest_front.w < 0.7 * clearance {
        // Move away from the face, but in a narrow gap no further than the gap's middle.
        var wanted_distance = clearance;
        for (var index = 0u; index < parameters.rays; index++) {
            let ray = rays[id.x * parameters.rays + index];
            let half_gap = 0.5 * (abs(ray.distance) + nearest_front.w);
            let is_opposite = dot(ray.direction, nearest_front.xyz) < -0.5;
            wanted_distance = select(wanted_distance, min(wanted_distance, half_gap), is_opposite);
        }
        let retreat = nearest_front.xyz * (nearest_front.w - wanted_distance);
        offset += vec4f(retreat, 0.0) * volume.to_cells;
    }
    probes[probe].offset = clamp(offset, vec3f(-MAX_OFFSET), vec3f(MAX_OFFSET));
    probes[probe].state = new_state;
}

fn texel_direction(texel: u32, side: u32) -> vec3f {
    return octahedral_direction(vec2f(f32(texel % side), f32(texel / side)), f32(side));
}

// One workgroup updates one probe.
@compute @workgroup_size(64)
fn blend_rays(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let volume = volumes.list[parameters.volume];
    let probe = volume.first_probe + parameters.first + group.x;
    if probes[probe].state < PROBE_FRESH {
        return;
    }
    // The hysteresis is the weight that the old value keeps. A probe that has just got its first
    // light keeps none.
    let hysteresis = parameters.hysteresis * f32(probes[probe].state == PROBE_SETTLED);
    // Each thread has one irradiance texel and three distance texels, so it reads every ray once.
    let normal = texel_direction(thread, IRRADIANCE_SIDE);
    let texels = thread * 3u + vec3u(0u, 1u, 2u);
    let axes = mat3x3f(
        texel_direction(texels.x, DISTANCE_SIDE),
        texel_direction(texels.y, DISTANCE_SIDE),
        texel_direction(texels.z, DISTANCE_SIDE),
    );
    var irradiance = vec4f(0.0);
    var cosine_sum = 1e-9;
    var weight_sums = vec3f(1e-30);
    var distance_sums = vec3f(0.0);
    var square_sums = vec3f(0.0);
    for (var index = 0u; index < parameters.rays; index++) {
        let ray = rays[group.x * parameters.rays + index];
        let cosine = max(dot(normal, ray.direction), 0.0) * f32(ray.distance >= 0.0);
        irradiance += vec4f(ray.nits, ray.escaped) * cosine;
        cosine_sum += cosine;
        // Six squarings raise the cosine to the power of 64.
        var weights = max(ray.direction * axes, vec3f(0.0));
        weights *= weights;
        weights *= weights;
        weights *= weights;
        weights *= weights;
        weights *= weights;
        weights *= weights;
        // A hit on a back face counts as much nearer, so that the probe is not seen through it.
        let distance = min(max(ray.distance, -0.2 * ray.distance), volume.max_distance);
        weight_sums += weights;
        distance_sums += weights * distance;
        square_sums += weights * (distance * distance);
    }
    if thread < IRRADIANCE_SIDE * IRRADIANCE_SIDE {
        let history = probes[probe].light[thread];
        probes[probe].light[thread] = mix(irradiance / cosine_sum, history, hysteresis);
    }
    for (var slot = 0u; slot < 3u && texels[slot] < DISTANCE_SIDE * DISTANCE_SIDE; slot++) {
        let means = vec2f(distance_sums[slot], square_sums[slot]) / weight_sums[slot];
        let history = probes[probe].distances[texels[slot]];
        probes[probe].distances[texels[slot]] = mix(means, history, hysteresis);
    }
}
