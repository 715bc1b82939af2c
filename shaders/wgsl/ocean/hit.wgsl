#define_import_path ocean::hit

// Finds the water that a pixel sees, and evaluates its slopes and foam. `state.wgsl` defines
// "cascade" and "compression".

#import common::math::{R2_STEP, TAU}
#import common::view::{pixel_footprint, relative_position, view}
#import lighting::interiors::building_at
#import ocean::shore::{Shallows, shallows_at}
#import ocean::state::{
    SHORTEST_WAVELENGTH, SLOPE_LAYER, cascade_mip, cascade_uv, sample_sea_map, sea, sea_sampler,
    smooth_ramp, to_wind_frame,
}

@group(0) @binding(98) var sea_hits: texture_2d<u32>;
// R is a lace pattern and G is noise. Both are uniformly distributed.
@group(0) @binding(94) var foam_map: texture_2d<f32>;

struct WaterHit {
    // This is the horizontal position at which this water rests, relative to the eye.
    rest: vec2f,
    // This is the depth buffer's value, or 0 if there is no water.
    depth: f32,
    is_from_below: bool,
    motion: u32,
    position: vec3f,
}

// Loads what `grid.wgsl` has drawn. There is no water inside buildings.
fn load_water_hit(pixel: vec2f) -> WaterHit {
    let stored = textureLoad(sea_hits, vec2u(pixel), 0);
    let values = bitcast<vec3f>(stored.xyz);
    let depth = abs(values.z);
    let position = relative_position(pixel, max(depth, 1e-20));
    var hit = WaterHit(values.xy, depth, values.z < 0.0, stored.w, position);
#ifdef INTERIORS
    hit.depth *= f32(building_at(pixel, hit.position, vec3f(0.0)) == 0u);
#endif
    return hit;
}

struct WaterSurface {
    // This is the surface's slope along X and Z.
    slope: vec2f,
    // This is the variance of the slopes that the pixel does not resolve, along and across the
    // wind.
    variance: vec2f,
    // This is the fraction that foam covers, and `bubbles` is how aerated the water under it is.
    foam: f32,
    bubbles: f32,
    // These are fine and broad noise around 0, which shade the foam.
    lumps: vec2f,
    // This falls below 1 where the swash, the thin water that runs up a beach, has its ragged edge.
    presence: f32,
    // This is the depth of the water in metres.
    depth: f32,
}

// Returns cheap noise from 0 to 1, with features of about size 1, from warped sines.
fn wavy_noise(position: vec2f) -> f32 {
    let warp_phases = vec2f(dot(position, vec2f(0.31, -0.83)), dot(position, vec2f(0.71, 0.23)));
    let warp = sin(TAU * warp_phases);
    let phases = vec2f(dot(position, vec2f(0.93, 0.37)), dot(position, vec2f(-0.41, 0.79)));
    return 0.5 + dot(sin(TAU * phases + 1.4 * warp), vec2f(0.25));
}

// Returns a cascade's two slopes, its compression and its foam. Far away its tiling would show, so
// winding bands sample it at different offsets. Their blend keeps the variance, so that no band
// shows.
fn sample_cascade(cascade: u32, rest: vec2f, footprint: f32) -> vec4f {
    let uv = cascade_uv(cascade, rest);
    let mip = cascade_mip(cascade, footprint);
    let texels = footprint / sea.texel_sizes[cascade] * select(1.0, 0.3, cascade == 0u);
    let band_frequency = 0.21 / (sea.side * sea.texel_sizes[cascade]);
    let band_noise = wavy_noise((rest + view.eye_high.xz) * band_frequency);
    let band = 7.0 * smooth_ramp(0.35, 1.2, texels) * band_noise;
    let blend = smooth_ramp(0.3, 0.7, fract(band));
    var value = sample_sea_map(SLOPE_LAYER + cascade, uv + R2_STEP * floor(band + 0.5), mip);
    if blend > 0.0 && blend < 1.0 {
        let other_band = floor(band) + f32(fract(band) < 0.5);
        let other = sample_sea_map(SLOPE_LAYER + cascade, uv + R2_STEP * other_band, mip);
        let other_weight = min(blend, 1.0 - blend);
        let variance_gain = inverseSqrt(1.0 - 2.0 * other_weight * (1.0 - other_weight));
        value = mix(value, other, other_weight) * vec4f(vec3f(variance_gain), 1.0);
    }
    return value * vec4f(vec3f(saturate(6.0 - mip)), 1.0);
}

// Returns the slope variance of all waves that are shorter than a wavelength.
fn unresolved_variance(wavelength: f32) -> vec2f {
    let octave = clamp(log2(wavelength / SHORTEST_WAVELENGTH), 0.0, 14.99);
    return mix(sea.variances[u32(octave)].xy, sea.variances[u32(octave) + 1u].xy, fract(octave));
}

// Returns the foam of the surf: white water on a breaking face, and what each such wave has left
// behind. `ragged` is noise.
fn surf_foam(shallows: Shallows, ragged: f32) -> f32 {
    let half_lives = sea.period / sea.half_life;
    let whiteness = shallows.breaking * smooth_ramp(0.03, 0.2, shallows.largest);
    let on_face = saturate((shallows.age - 1.0 + shallows.face) / shallows.face);
    // A wave starts to spill at its crest, and foam covers its whole front once it has broken.
    let start = 1.0 - whiteness * (1.0 - 0.55 * ragged);
    let spilling = smooth_ramp(start, start + 0.2, on_face);
    let decay = exp2(-shallows.age * half_lives * vec3f(7.0, 1.0, 0.25));
    return max(spilling, dot(decay, vec3f(0.45, 0.34, 0.08))) * whiteness;
}

fn sample_foam_map(position: vec2f, tile_size: f32, footprint: f32) -> vec2f {
    let mip = log2(max(400.0 * footprint / tile_size, 1.0));
    return textureSampleLevel(foam_map, sea_sampler, position / tile_size, mip).xy;
}

// Breaks an amount of foam into a lace pattern whose mean coverage is that amount. Old foam is thin
// as well as sparse. Each of the two patterns fades to its mean before it is finer than a pixel.
fn foam_coverage(amount: f32, patterns: vec2f, footprint: f32) -> f32 {
    let coverages = pow(vec2f(amount), vec2f(0.55, 0.17));
    let widths = min(coverages, 1.0 - coverages) * 0.95 + 1e-3;
    let thresholded = smoothstep(1.0 - coverages - widths, 1.0 - coverages + widths, patterns);
    let blur = smoothstep(vec2f(0.15, 0.03), vec2f(1.5, 0.3), vec2f(footprint));
    let faded = mix(thresholded, coverages, blur);
    return faded.x * faded.y * pow(amount, 0.28);
}

// Varies an amount of foam by noise from -1 to 1. The result stays between 0 and 1 without being
// clamped, so noise with a mean of 0 leaves the mean amount as it is.
fn vary_foam(amount: f32, noise: f32) -> f32 {
    return amount + amount * (1.0 - amount) * clamp(noise, -1.0, 1.0);
}

// These are the sizes of the foam map's two tilings, in metres. Both divide the distance after
// which the waves repeat.
const BROAD_FOAM_TILE: f32 = 4096.0 / 179.0;

const FINE_FOAM_TILE: f32 = 4096.0 / 877.0;

// Evaluates the slopes and the foam at a hit. `water_thickness` is the metres of water over
// whatever lies behind the surface.
fn evaluate_water(hit: WaterHit, ray: vec3f, water_thickness: f32) -> WaterSurface {
    // A pixel's footprint is far longer than it is wide. Temporal accumulation resolves more of it.
    let sharpening = select(1.0, 0.7 * exp2(view.mip_bias), view.accumulated_frames > 0.0);
    let elongation = inverseSqrt(max(abs(ray.y), 0.003));
    let footprint = pixel_footprint(hit.position) * elongation * sharpening;
    let shallows = shallows_at(hit.rest, sea.surf_phase, footprint);
    // The world position is too imprecise for the waves. It suits the broad noise below, because
    // unlike `sea.origin` it does not wrap.
    let world_position = hit.rest + view.eye_high.xz;
    // Gusts roughen the sea in patches.
    let gust = 0.7 + 0.6 * wavy_noise(world_position / 410.0);
    let depth_fade = smooth_ramp(0.0, 0.5, shallows.depth);
    let surf_chop = vec3f(0.0, 0.2, 0.5) * shallows.breaking * depth_fade;
    let gains = max(shallows.gains, vec3f(0.0, 0.0, 0.3) + surf_chop);
    let long_waves = sample_cascade(0u, hit.rest, footprint);
    let middle_waves = sample_cascade(1u, hit.rest, footprint);
    // XY is the slope, and Z is the compression.
    var sum = long_waves.xyz * gains.x + middle_waves.xyz * gains.y;
    if cascade_mip(2u, footprint) < 6.0 {
        sum += sample_cascade(2u, hit.rest, footprint).xyz * gains.z;
    }
    // Ripples are the shortest waves again, five times smaller.
    if cascade_mip(2u, 5.0 * footprint) < 3.0 {
        let mip = cascade_mip(2u, 5.0 * footprint);
        let ripples = sample_sea_map(SLOPE_LAYER + 2u, cascade_uv(2u, hit.rest) * 5.0, mip).xyz;
        sum += ripples * (0.6 * gains.z * saturate(3.0 - mip));
    }
    var out: WaterSurface;
    out.slope = shallows.slope + sum.xy / max(1.0 - sea.choppiness * sum.z, 0.5);
    out.variance = unresolved_variance(3.0 * footprint);
    out.presence = 1.0;
    out.depth = shallows.depth;
    out.variance *= gains.z * gains.z * mix(1.0, gust, smooth_ramp(60.0, 20.0, footprint));

    // Foam gathers where shorter waves compress the surface.
    let long_foam = vary_foam(long_waves.w * shallows.gains.x, 6.0 * middle_waves.z);
    let crests = mix(long_foam, 1.0, middle_waves.w * shallows.gains.y);
    // A gale draws old foam out into streaks.
    let streaks = sea.streaks * shallows.gains.x;
    if crests + streaks + sea.foam * shallows.breaking > 0.002 {
        // The surf carries its foam to and fro.
        let surge = shallows.shoreward * (2.0 * shallows.height * shallows.crest);
        let foam_position = hit.rest + sea.origin - surge;
        let broad = sample_foam_map(foam_position, BROAD_FOAM_TILE, footprint);
        let warp = (broad.yx - 0.5) * vec2f(0.3, 0.1);
        let fine = sample_foam_map(foam_position + warp, FINE_FOAM_TILE, footprint);
        let edge_depth = 0.04 * shallows.height * mix(broad.y, fine.y, 0.2) * shallows.breaking;
        out.presence = smooth_ramp(edge_depth - 0.004, edge_depth, water_thickness);
        let rim_width = 0.04 * shallows.height + 1e-4;
        let near_edge = smooth_ramp(rim_width, 0.0, water_thickness - edge_depth);
        let rim = near_edge * smooth_ramp(0.03, 0.2, shallows.largest) * 0.75;
        let short_compression = sum.z - long_waves.z * gains.x - middle_waves.z * gains.y;
        var amount = vary_foam(crests, broad.y - 0.5 + 2.0 * short_compression);
        let surf = surf_foam(shallows, mix(broad.y, fine.y, 0.4)) * (0.7 + 0.5 * broad.y);
        amount += sea.foam * max(surf, rim);
        if streaks > 0.002 {
            let streak_position = to_wind_frame(world_position) * vec2f(0.11, 1.0);
            let streak_pattern = sample_foam_map(streak_position, 90.0, footprint).x;
            amount += streaks * 3.0 * pow(streak_pattern, 2.0);
        }
        out.foam = foam_coverage(saturate(amount), vec2f(broad.x, fine.x), footprint);
        out.bubbles = saturate(amount);
        // Thick foam is lumpy.
        out.lumps = (vec2f(fine.y, broad.y) - 0.5) * out.foam;
    }
    return out;
}
