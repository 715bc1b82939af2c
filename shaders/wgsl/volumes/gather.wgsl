#define_import_path volumes::gather

// The light at a point, from the eight probes around it that can see it.

#import common::octahedral::{map_texel, unit_or}
#import volumes::layout_of_probes::{DISTANCE_SIDE, FRESH, LIGHT_SIDE, Probe, volumes}

@group(0) @binding(101) var<storage> probes: array<Probe>;

// Both are times the share.
struct Gathered {
    // Around the normal, and around a second direction.
    diffuse: vec4f,
    glossy: vec4f,
    share: f32,
}

// The first of the four texels around a direction, and the shares of the others.
struct Tap {
    at: u32,
    shares: vec2f,
}

fn tap_of(direction: vec3f, side: u32) -> Tap {
    let texel = map_texel(direction, f32(side));
    let corner = min(vec2u(texel), vec2u(side - 2u));
    return Tap(corner.y * side + corner.x, texel - vec2f(corner));
}

fn light_of(probe: u32, tap: Tap) -> vec4f {
    let top = mix(probes[probe].light[tap.at], probes[probe].light[tap.at + 1u], tap.shares.x);
    let bottom = mix(probes[probe].light[tap.at + LIGHT_SIDE], probes[probe].light[tap.at + LIGHT_SIDE + 1u], tap.shares.x);
    return mix(top, bottom, tap.shares.y);
}

// Chebyshev's bound on the chance that nothing lies between a probe and a point at `offset` from it.
fn chance_to_see(probe: u32, offset: vec3f) -> f32 {
    let tap = tap_of(unit_or(offset, vec3f(0.0, 0.0, 1.0)), DISTANCE_SIDE);
    let top = mix(probes[probe].distances[tap.at], probes[probe].distances[tap.at + 1u], tap.shares.x);
    let bottom = mix(probes[probe].distances[tap.at + DISTANCE_SIDE], probes[probe].distances[tap.at + DISTANCE_SIDE + 1u], tap.shares.x);
    let moments = mix(top, bottom, tap.shares.y);
    // Most of the variance is that of a wall seen aslant, through which nothing is seen.
    let variance = 0.25 * abs(moments.y - moments.x * moments.x) + 1e-12;
    let beyond = max(length(offset) - moments.x, 0.0);
    let bound = variance / (variance + beyond * beyond);
    return bound * bound * bound;
}

// `plain` is the surface's normal without its map, and `to_eye` the whole way to what sees it. `directions` are the normal and the second direction.
fn gather_probes(position: vec3f, plain: vec3f, to_eye: vec3f, directions: mat2x3f) -> Gathered {
    var out: Gathered;
    let around_normal = tap_of(directions[0], LIGHT_SIDE);
    let around_second = tap_of(directions[1], LIGHT_SIDE);
    for (var index = 0u; index < volumes.count && out.share < 1.0; index++) {
        let volume = volumes.list[index];
        // Off the surface and out of its corners, where the probes' distances are sure. The way to the eye is free.
        let point = position + plain * (0.2 * volume.cell) + to_eye * min(0.45 * volume.cell / length(to_eye), 0.7);
        let cells = vec4f(point, 1.0) * volume.to_cells;
        let within = clamp(cells, vec3f(0.0), vec3f(volume.counts - 1u));
        let beyond = abs(cells - within);
        let fade = saturate(2.0 - 2.0 * max(beyond.x, max(beyond.y, beyond.z)));
        if fade == 0.0 {
            continue;
        }
        let base = min(vec3u(within), volume.counts - 2u);
        var sum: Gathered;
        var seen = 0.0;
        for (var corner = 0u; corner < 8u; corner++) {
            let cell = base + ((vec3u(corner) >> vec3u(0u, 1u, 2u)) & vec3u(1u));
            let probe = volume.first + (cell.z * volume.counts.y + cell.y) * volume.counts.x + cell.x;
            if probes[probe].state < FRESH {
                continue;
            }
            let place = vec4f(vec3f(cell) + probes[probe].offset, 1.0) * volume.from_cells;
            let facing = 0.5 + 0.5 * dot(unit_or(place - position, plain), plain);
            let chance = chance_to_see(probe, point - place);
            let nearness = max(1.0 - abs(within - vec3f(cell)), vec3f(1e-3));
            // Small weights are crushed, as a little of a bright room is much in a dark one.
            var weight = (facing * facing + 0.2) * max(chance, 1e-4);
            weight *= min(weight * weight * 25.0, 1.0) * nearness.x * nearness.y * nearness.z;
            sum.diffuse += light_of(probe, around_normal) * weight;
            sum.glossy += light_of(probe, around_second) * weight;
            sum.share += weight;
            seen = max(seen, chance);
        }
        // Outside its box, a volume lights only what its probes see.
        let share = select(fade * saturate(2.0 * seen - 0.2), 1.0, fade == 1.0) * (1.0 - out.share) * f32(sum.share > 0.0);
        out.diffuse += sum.diffuse * (share / max(sum.share, 1e-30));
        out.glossy += sum.glossy * (share / max(sum.share, 1e-30));
        out.share += share;
    }
    return out;
}
