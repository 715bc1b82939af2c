#define_import_path volumes::gather

// Interpolates the light at a point from the eight probes around it, weighted by their visibility.

#import common::math::max_component
#import common::octahedral::{normalize_or, octahedral_texel}
#import volumes::probes::{DISTANCE_SIDE, IRRADIANCE_SIDE, PROBE_FRESH, Probe, volumes}

@group(0) @binding(101) var<storage> probes: array<Probe>;

// Both colours are premultiplied by `weight`. Their alpha is the fraction of rays that reach the
// sky.
struct ProbeLight {
    // These are the irradiance around the normal, and around the reflection direction.
    diffuse: vec4f,
    specular: vec4f,
    weight: f32,
}

// The first of the four texels around a direction, and the bilinear weights of the next ones.
struct BilinearTap {
    first_texel: u32,
    weights: vec2f,
}

fn bilinear_tap(direction: vec3f, side: u32) -> BilinearTap {
    let texel = octahedral_texel(direction, f32(side));
    let corner = min(vec2u(texel), vec2u(side - 2u));
    return BilinearTap(corner.y * side + corner.x, texel - vec2f(corner));
}

fn sample_irradiance(probe: u32, tap: BilinearTap) -> vec4f {
    let upper = tap.first_texel;
    let top = mix(probes[probe].light[upper], probes[probe].light[upper + 1u], tap.weights.x);
    let lower = upper + IRRADIANCE_SIDE;
    let bottom = mix(probes[probe].light[lower], probes[probe].light[lower + 1u], tap.weights.x);
    return mix(top, bottom, tap.weights.y);
}

// Returns Chebyshev's bound on the chance that nothing lies between a probe and a point at `offset`
// from it, cubed for contrast.
fn probe_visibility(probe: u32, offset: vec3f) -> f32 {
    let tap = bilinear_tap(normalize_or(offset, vec3f(0.0, 0.0, 1.0)), DISTANCE_SIDE);
    let upper = tap.first_texel;
    let top_left = probes[probe].distances[upper];
    let top = mix(top_left, probes[probe].distances[upper + 1u], tap.weights.x);
    let lower = upper + DISTANCE_SIDE;
    let bottom_left = probes[probe].distances[lower];
    let bottom = mix(bottom_left, probes[probe].distances[lower + 1u], tap.weights.x);
    let moments = mix(top, bottom, tap.weights.y);
    // The variance is scaled down, because most of it comes from opaque walls seen at a slant.
    let variance = 0.25 * abs(moments.y - moments.x * moments.x) + 1e-12;
    let excess = max(length(offset) - moments.x, 0.0);
    let bound = variance / (variance + excess * excess);
    return bound * bound * bound;
}

// Blends the probe volumes around a point. `normal` is the shading normal, and `eye_offset` runs
// all the way from the point to its viewer.
fn gather_probes(
    position: vec3f,
    geometric_normal: vec3f,
    eye_offset: vec3f,
    normal: vec3f,
    reflection: vec3f,
) -> ProbeLight {
    var out: ProbeLight;
    let diffuse_tap = bilinear_tap(normal, IRRADIANCE_SIDE);
    let specular_tap = bilinear_tap(reflection, IRRADIANCE_SIDE);
    for (var index = 0u; index < volumes.count && out.weight < 1.0; index++) {
        let volume = volumes.list[index];
        // Move off the surface and out of its corners, where the probes' distances are reliable.
        // The path towards the eye is known to be free.
        let normal_bias = geometric_normal * (0.2 * volume.min_cell_size);
        let view_bias = eye_offset * min(0.45 * volume.min_cell_size / length(eye_offset), 0.7);
        let biased = position + normal_bias + view_bias;
        let cells = vec4f(biased, 1.0) * volume.to_cells;
        let clamped = clamp(cells, vec3f(0.0), vec3f(volume.counts - 1u));
        let outside = abs(cells - clamped);
        let fade = saturate(2.0 - 2.0 * max_component(outside));
        if fade == 0.0 {
            continue;
        }
        let base = min(vec3u(clamped), volume.counts - 2u);
        var sum: ProbeLight;
        var max_visibility = 0.0;
        for (var corner = 0u; corner < 8u; corner++) {
            let cell = base + ((vec3u(corner) >> vec3u(0u, 1u, 2u)) & vec3u(1u));
            let row_start = (cell.z * volume.counts.y + cell.y) * volume.counts.x;
            let probe = volume.first_probe + row_start + cell.x;
            if probes[probe].state < PROBE_FRESH {
                continue;
            }
            let probe_position = vec4f(vec3f(cell) + probes[probe].offset, 1.0) * volume.from_cells;
            let to_probe = normalize_or(probe_position - position, geometric_normal);
            let facing = 0.5 + 0.5 * dot(to_probe, geometric_normal);
            let visibility = probe_visibility(probe, biased - probe_position);
            let trilinear = max(1.0 - abs(clamped - vec3f(cell)), vec3f(1e-3));
            // Small weights are pushed further towards 0, because even a slight leak from a bright
            // room shows in a dark one.
            var weight = (facing * facing + 0.2) * max(visibility, 1e-4);
            weight *= min(weight * weight * 25.0, 1.0) * trilinear.x * trilinear.y * trilinear.z;
            sum.diffuse += sample_irradiance(probe, diffuse_tap) * weight;
            sum.specular += sample_irradiance(probe, specular_tap) * weight;
            sum.weight += weight;
            max_visibility = max(max_visibility, visibility);
        }
        // Outside its box, a volume lights only what its probes see.
        let outside_weight = fade * saturate(2.0 * max_visibility - 0.2);
        let coverage = select(outside_weight, 1.0, fade == 1.0);
        let volume_weight = coverage * (1.0 - out.weight) * f32(sum.weight > 0.0);
        let scale = volume_weight / max(sum.weight, 1e-30);
        out.diffuse += sum.diffuse * scale;
        out.specular += sum.specular * scale;
        out.weight += volume_weight;
    }
    return out;
}
