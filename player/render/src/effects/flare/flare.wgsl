// Lens flare: ghost images of the highlights, scaled about the middle of the image, and a halo.
// Together they hold as much light as the highlights do, less what falls outside the image. With
// BRIGHT_PASS it extracts the highlights, which are the values above white, at quarter size.

#import common::math::{block_2x2_cell, max_component}
#import common::noise::vogel_disc

struct Flare {
    size: vec2f,
}

@group(0) @binding(1) var<uniform> parameters: Flare;
@group(0) @binding(2) var source: texture_2d<f32>;
@group(0) @binding(3) var clamped_sampler: sampler;

const GHOST_COUNT: u32 = 5u;

// RGB is the tint that the lens coatings give each ghost, and W is its scale. A negative scale
// mirrors it through the middle of the image. The colours add up to 0.9, and the halo has the rest.
const GHOSTS: array<vec4f, 5> = array(
    vec4f(0.24, 0.3, 0.36, -1.0),
    vec4f(0.06, 0.14, 0.09, -0.55),
    vec4f(0.09, 0.04, 0.08, -0.25),
    vec4f(0.14, 0.1, 0.04, 0.45),
    vec4f(0.37, 0.32, 0.33, -1.5),
);

// The halo's radius, in image heights.
const HALO_RADIUS: f32 = 0.42;

const DISC_TAPS: u32 = 16u;

// Samples the highlights, blurred to a radius. `offset` is from the middle, in image heights.
fn sample_highlights(offset: vec2f, radius: f32) -> vec3f {
    let uv = offset * vec2f(parameters.size.y / parameters.size.x, 1.0) + 0.5;
    let mip = log2(0.6 * radius * parameters.size.y);
    let is_inside = all(uv == saturate(uv));
    return textureSampleLevel(source, clamped_sampler, uv, mip).rgb * f32(is_inside);
}

@fragment
fn fragment(@builtin(position) frag_coord: vec4f) -> @location(0) vec4f {
    var sum = vec3f(0.0);
#ifdef BRIGHT_PASS
    for (var index = 0u; index < 4u; index++) {
        let position = floor(frag_coord.xy) + block_2x2_cell(index) * 0.5 + 0.25;
        let uv = position / parameters.size;
        let light = textureSampleLevel(source, clamped_sampler, uv, 0.0).rgb;
        sum += light * saturate(1.0 - 1.0 / max(max_component(light), 1e-6)) / 4.0;
    }
#else
    let offset = (frag_coord.xy - parameters.size / 2.0) / parameters.size.y;
    for (var tap = 0u; tap < GHOST_COUNT * DISC_TAPS; tap++) {
        let ghost = GHOSTS[tap / DISC_TAPS];
        // Each ghost is out of focus, so it is blurred over a disc.
        let radius = 0.035 + 0.02 / abs(ghost.w);
        let blur = vogel_disc(tap % DISC_TAPS, DISC_TAPS, vec2f(0.0, 0.5)) * radius;
        let light = sample_highlights(offset / ghost.w + blur, radius);
        sum += light * ghost.rgb / (ghost.w * ghost.w * f32(DISC_TAPS));
    }
    // The halo mirrors off-centre highlights across the middle of the image, and displaces red the
    // furthest.
    let outwards = offset / max(length(offset), 1e-6);
    let ring = saturate(length(offset) / HALO_RADIUS);
    for (var channel = 0u; channel < 3u; channel++) {
        let dispersion = 1.04 - 0.04 * f32(channel);
        let halo = sample_highlights(offset - outwards * HALO_RADIUS * dispersion, 0.05);
        sum[channel] += 0.1 * ring * halo[channel];
    }
#endif
    return vec4f(sum, 0.0);
}
