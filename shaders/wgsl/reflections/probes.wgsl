#define_import_path reflections::probes

// Reflection probes, corrected for parallax by their boxes (Lagarde and Zanuttini, 2012).

#import common::math::{max_component, min_component}
#import common::octahedral::octahedral_texel
#import lighting::grid::{froxel_address, froxels, grid}
#import shading::brdf::clamped_sampler
#import shading::surface::ShadingPoint

struct ReflectionProbe {
    // This maps a relative point to the box, whose inside runs from -1 to 1.
    to_box: mat3x4f,
    origin: vec3f,
    // This converts the probe's texels to nits.
    nits: f32,
    // The probe fades at this rate beyond each side, in the box's units.
    fade: vec3f,
    layer: u32,
}

// The probes are sorted with the smallest box first.
@group(0) @binding(107) var<uniform> reflection_probes: array<ReflectionProbe, 8>;
// These are octahedral maps, with a mip for each roughness as the environment has.
@group(0) @binding(108) var probe_maps: texture_2d_array<f32>;

const LAST_PROBE_MIP: f32 = 4.0;

fn sample_probe(layer: u32, direction: vec3f, mip: f32) -> vec3f {
    let side = f32(textureDimensions(probe_maps).x >> u32(mip));
    let uv = (octahedral_texel(direction, side) + 0.5) / side;
    return textureSampleLevel(probe_maps, clamped_sampler, uv, layer, mip).rgb;
}

// Returns the radiance in a lobe around `axis`. `fallback` fills in where the probes have faded.
fn blend_reflection_probes(
    point: ShadingPoint,
    axis: vec3f,
    roughness: f32,
    fallback: vec3f,
) -> vec3f {
    if grid.probe_words == grid.room_words {
        return fallback;
    }
    let mip = LAST_PROBE_MIP * roughness * (2.0 - roughness);
    var sum = vec4f(0.0);
    let word = froxel_address(point.pixel, point.position) + grid.room_words;
    for (var pending = froxels[word]; pending != 0u && sum.a < 1.0; pending &= pending - 1u) {
        let probe = reflection_probes[firstTrailingBit(pending)];
        let box_position = vec4f(point.position + 0.02 * point.normal, 1.0) * probe.to_box;
        let outside = (abs(box_position) - 1.0) * probe.fade;
        let weight = saturate(1.0 - max_component(outside)) * (1.0 - sum.a);
        let box_direction = vec4f(axis, 0.0) * probe.to_box;
        // Find where the reflected ray leaves the box.
        let signs = select(vec3f(-1.0), vec3f(1.0), box_direction >= vec3f(0.0));
        let to_walls = max(1.0 - box_position * signs, vec3f(0.0));
        let exits = to_walls / max(abs(box_direction), vec3f(1e-9));
        let from_probe = point.position + axis * min_component(exits) - probe.origin;
        // A wide lobe does not meet the box at one point, so it gets less correction.
        let direction = mix(normalize(from_probe), normalize(axis), roughness * roughness);
        let finer = sample_probe(probe.layer, direction, floor(mip));
        let coarser = sample_probe(probe.layer, direction, ceil(mip));
        let light = mix(finer, coarser, fract(mip));
        sum += vec4f(light * probe.nits, 1.0) * weight;
    }
    return sum.rgb + fallback * (1.0 - sum.a);
}
