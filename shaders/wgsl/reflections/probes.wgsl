#define_import_path reflections::boxes

// Reflection probes, corrected for parallax by their boxes (Lagarde and Zanuttini, 2012).

#import common::octahedral::map_texel
#import lighting::grid::{froxel_at, froxels, grid}
#import shading::brdf::clamped_sampler
#import shading::surface::Site

struct ReflectionProbe {
    // A relative point times this lies from -1 to 1 if it is within the box.
    to_box: mat3x4f,
    origin: vec3f,
    // What its texels stand for.
    nits: f32,
    // How fast it fades beyond each side, in the box's units.
    fade: vec3f,
    layer: u32,
}

// Smallest first.
@group(0) @binding(107) var<uniform> reflection_probes: array<ReflectionProbe, 8>;
// Octahedral maps, with a mip for each roughness as the environment has.
@group(0) @binding(108) var probe_maps: texture_2d_array<f32>;

const LAST_PROBE_MIP: f32 = 4.0;

fn probe_texel(layer: u32, direction: vec3f, mip: f32) -> vec3f {
    let side = f32(textureDimensions(probe_maps).x >> u32(mip));
    return textureSampleLevel(probe_maps, clamped_sampler, (map_texel(direction, side) + 0.5) / side, layer, mip).rgb;
}

// The light in a lobe around `axis`, where the probes leave `beyond` to show.
fn probed_light(site: Site, axis: vec3f, roughness: f32, beyond: vec3f) -> vec3f {
    if grid.probe_words == grid.room_words {
        return beyond;
    }
    let mip = LAST_PROBE_MIP * roughness * (2.0 - roughness);
    var sum = vec4f(0.0);
    for (var left = froxels[froxel_at(site.pixel, site.position) + grid.room_words]; left != 0u && sum.a < 1.0; left &= left - 1u) {
        let probe = reflection_probes[firstTrailingBit(left)];
        let point = vec4f(site.position + 0.02 * site.normal, 1.0) * probe.to_box;
        let outside = (abs(point) - 1.0) * probe.fade;
        let share = saturate(1.0 - max(outside.x, max(outside.y, outside.z))) * (1.0 - sum.a);
        let way = vec4f(axis, 0.0) * probe.to_box;
        let exits = max(1.0 - point * select(vec3f(-1.0), vec3f(1.0), way >= vec3f(0.0)), vec3f(0.0)) / max(abs(way), vec3f(1e-9));
        let seen = site.position + axis * min(exits.x, min(exits.y, exits.z)) - probe.origin;
        // A wide lobe is not where one ray meets the box.
        let direction = mix(normalize(seen), normalize(axis), roughness * roughness);
        let finer = probe_texel(probe.layer, direction, floor(mip));
        let light = mix(finer, probe_texel(probe.layer, direction, ceil(mip)), fract(mip));
        sum += vec4f(light * probe.nits, 1.0) * share;
    }
    return sum.rgb + beyond * (1.0 - sum.a);
}
