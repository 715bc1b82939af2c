#define_import_path ocean::shore

// How shallow water changes the waves. Long waves hand their energy to the surf, and the depth
// limits the heights of all waves. The world crate's `sea/shore.rs` has the same model.
// `state.wgsl` defines "cascade".

#import common::math::TAU
#import ocean::state::{sea, smooth_ramp}
#import shading::brdf::clamped_sampler

// X is the depth, Y is the seconds that a wave needs to reach the shoreline, and ZW is the
// direction to it.
@group(0) @binding(92) var sea_bed: texture_2d<f32>;

const GRAVITY: f32 = 9.81;
// A wave's height is at most this fraction of the depth, and the surf's at most `SURF_INDEX` of it.
const BREAKING_INDEX: f32 = 0.78;
const SURF_INDEX: f32 = 0.64;
// A wave runs up the beach with this fraction of its height.
const SWASH_HEIGHT: f32 = 0.35;
// The height of the highest wave among many, divided by the significant height.
const MAX_HEIGHT_RATIO: f32 = 1.7;
// Over this many metres beyond the edge of the sea bed, the water blends into open sea.
const BED_MARGIN: f32 = 100.0;
// The surf comes in sets of higher and lower waves, which repeat after this many.
const WAVES_PER_SET: f32 = 7.0;

struct Shallows {
    // The amplitude factors of the three cascades.
    gains: vec3f,
    // This is the depth of still water.
    depth: f32,
    // These are the surf's displacement of the water, and its slope.
    displacement: vec3f,
    slope: vec2f,
    shoreward: vec2f,
    // The surf's height here. `largest` is the height of its largest waves before they shoal.
    height: f32,
    largest: f32,
    // This runs from 0 to 1 as the wave breaks.
    breaking: f32,
    // This runs from 0 in the trough to 1 on the crest.
    crest: f32,
    // This fraction of a period has passed since the last crest.
    age: f32,
    // The wave's front face takes this fraction of a period.
    face: f32,
}

// Returns how much a wave grows at a depth, by linear wave theory. `kh` is the wavenumber times the
// depth.
fn shoaling_coefficient(depth: f32, deep_wavelength: f32) -> f32 {
    let deep_kh = min(TAU * max(depth, 0.01) / deep_wavelength, 10.0);
    let kh = deep_kh * inverseSqrt(tanh(deep_kh));
    return inverseSqrt((1.0 + 2.0 * kh / sinh(2.0 * kh)) * tanh(kh));
}

// Adds the surf, of which the fraction `strength` has formed.
fn add_surf(
    base: Shallows,
    strength: f32,
    seconds_to_shore: f32,
    position: vec2f,
    turns: f32,
    footprint: f32,
) -> Shallows {
    var out = base;
    // Sines bend the crests, and vary the heights within each set of waves.
    let long_bend = 0.1 * sin(position.x / 31.0 + 1.3 * sin(position.y / 47.0));
    let middle_bend = 0.07 * sin(position.y / 19.0);
    let short_bend_x = 0.014 * sin(position.x / 3.1 + 1.5 * sin(position.y / 2.3));
    let short_bend_z = 0.012 * sin(position.y / 3.7 + 1.5 * sin(position.x / 1.7));
    let wobble = long_bend + middle_bend + short_bend_x + short_bend_z;
    let phase = turns + seconds_to_shore / sea.period + wobble;
    let angle = TAU * phase / WAVES_PER_SET;
    let set_variation = 0.14 * sin(angle + position.x / 83.0 + position.y / 61.0);
    let wave_variation = 0.1 * sin(3.0 * angle + position.x / 13.0 - position.y / 17.0);
    let group = 0.76 + set_variation + wave_variation;
    let facing = 0.3 + 0.7 * smooth_ramp(-0.6, 0.5, dot(out.shoreward, sea.heading));
    let exposure = facing * (0.4 + 0.6 * length(out.shoreward));
    out.largest = sea.surf_height * exposure * strength;
    let deep_wavelength = GRAVITY * sea.period * sea.period / TAU;
    let unbroken_height = out.largest * group * shoaling_coefficient(out.depth, deep_wavelength);
    let ratio = unbroken_height / max(SURF_INDEX * out.depth, 1e-3);
    let steepness = smooth_ramp(0.25, 0.95, ratio);
    let swash = SWASH_HEIGHT * out.largest * group;
    out.height = max(min(unbroken_height, SURF_INDEX * out.depth), swash);
    out.breaking = smooth_ramp(0.8, 1.1, ratio);

    let wavelength = sqrt(GRAVITY * clamp(out.depth, 0.64, 15.0)) * sea.period;
    out.age = fract(phase);
    out.face = clamp(footprint / wavelength, 0.5 - 0.43 * steepness, 0.5);
    let is_face = out.age > 1.0 - out.face;
    let rate = select(-1.0 / (1.0 - out.face), 1.0 / out.face, is_face);
    let profile = 1.0 + rate * (out.age - f32(is_face));
    let smooth_profile = smooth_ramp(0.0, 1.0, profile);
    let filtered_height = out.height * saturate(2.0 - 4.0 * footprint / wavelength);
    out.crest = mix(smooth_profile, smooth_profile * smooth_profile, steepness);
    let lean = out.shoreward * (0.7 * filtered_height * steepness * out.crest * out.crest);
    // The crest profile's mean, about 0.5 - 0.129 × steepness, is subtracted, so that the surf does
    // not raise the sea level.
    let elevation = filtered_height * (out.crest - 0.5 + 0.129 * steepness);
    out.displacement = vec3f(lean.x, elevation, lean.y);
    let sharpening = mix(1.0, 2.0 * smooth_profile, steepness);
    let rise = filtered_height * sharpening * 6.0 * profile * (1.0 - profile) * rate;
    let compression = max(1.0 - 1.4 * steepness * out.crest * rise / wavelength, 0.4);
    out.slope = -rise * out.shoreward / wavelength / compression;
    return out;
}

// Evaluates the shallows at a rest position relative to the eye, when the surf has gone through
// `turns` periods. It leaves out detail that is finer than `footprint` metres.
fn shallows_at(rest: vec2f, turns: f32, footprint: f32) -> Shallows {
    var out: Shallows;
    let position = rest + sea.bed_eye;
    let outside = abs(position) - sea.bed_half;
    let beyond_bed = saturate(max(outside.x, outside.y) / BED_MARGIN);
    var surf_strength = 0.0;
    var sheltered = 1.0;
    out.depth = sea.depth;
    if beyond_bed < 1.0 {
        let uv = position * sea.bed_scale + 0.5;
        let bed = textureSampleLevel(sea_bed, clamped_sampler, uv, 0.0);
        let wave_base = 0.2 * GRAVITY * sea.period * sea.period / TAU;
        let surf_depth = min(5.0 * sea.surf_height, wave_base) + 0.01;
        out.depth = max(mix(min(bed.x, sea.depth), sea.depth, beyond_bed * beyond_bed), 0.0);
        out.shoreward = bed.zw;
        let by_depth = smooth_ramp(surf_depth, 0.45 * surf_depth, out.depth);
        let near_shore = smooth_ramp(90.0, 60.0, bed.y);
        let not_inland = smooth_ramp(-20.0, -8.0, bed.y);
        surf_strength = by_depth * near_shore * not_inland * (1.0 - beyond_bed);
        sheltered -= (1.0 - beyond_bed) * smooth_ramp(0.0, -3.0, bed.y);
        if surf_strength > 0.0 {
            out = add_surf(out, surf_strength, bed.y, position, turns, footprint);
        }
    }
    let moved_to_surf = surf_strength * sea.heights / (sea.height + 1e-9);
    let shelter = vec3f(sheltered, sheltered, 1.0);
    let max_gains = sqrt(max(1.0 - moved_to_surf * moved_to_surf, vec3f(0.0))) * shelter;
    let needed = MAX_HEIGHT_RATIO * sea.heights * max_gains;
    // The depth limits the total height, and the allowed height goes to the shortest waves first.
    let shorter_waves = vec3f(needed.y + needed.z, needed.z, 0.0);
    let room = BREAKING_INDEX * out.depth - out.height - shorter_waves;
    out.gains = clamp(room / (MAX_HEIGHT_RATIO * sea.heights + 1e-9), vec3f(0.0), max_gains);
    return out;
}
