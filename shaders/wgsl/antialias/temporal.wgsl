// Temporal antialiasing and upscaling, after Karis, "High Quality Temporal Supersampling" (2014).
// The history has the output's size. Each of its pixels weighs this frame's samples by how near
// they fall.

#import common::color::{luminance, round_to_half}
#import common::math::block_3x3_cell
#import common::view::{background_motion, view}
#import gbuffer::read::{load_depth, load_tags}
#import gbuffer::tags::{has_motion, unpack_motion}
#import shading::surface::OUTLINED

struct Temporal {
    // The history's weight is limited to this.
    max_history: f32,
    // This is this frame's exposure divided by the previous frame's.
    exposure_ratio: f32,
    // This is 1 if nothing has changed since the history began, so that all of it is valid.
    is_static: u32,
}

@group(0) @binding(1) var<uniform> parameters: Temporal;
@group(0) @binding(2) var radiance: texture_2d<f32>;
@group(0) @binding(3) var history: texture_2d<f32>;
// X is the accumulated weight, Y is the fraction of the pixel that is outlined, and ZW is its
// motion.
@group(0) @binding(4) var history_metadata: texture_2d<f32>;
@group(0) @binding(5) var clamped_sampler: sampler;

struct Targets {
    @location(0) radiance: vec4f,
    @location(1) metadata: vec4f,
}

fn history_tap(pixel: vec2f, size: vec2f) -> vec4f {
    return textureSampleLevel(history, clamped_sampler, pixel / size, 0.0);
}

// Approximates a Catmull-Rom filter with five bilinear taps, leaving out its corners.
fn sample_history(pixel: vec2f, size: vec2f) -> vec4f {
    let base = floor(pixel - 0.5) + 0.5;
    let t = pixel - base;
    let weight_before = -0.5 * t * (1.0 - t) * (1.0 - t);
    let weight_after = -0.5 * t * t * (1.0 - t);
    let weight_inner = 1.0 - weight_before - weight_after;
    let middle = base + t * (0.5 + t * (2.0 - 1.5 * t)) / weight_inner;
    let weights = vec4f(
        weight_before.x * weight_inner.y,
        weight_after.x * weight_inner.y,
        weight_before.y * weight_inner.x,
        weight_after.y * weight_inner.x,
    );
    let arms = mat4x4f(
        history_tap(vec2f(base.x - 1.0, middle.y), size),
        history_tap(vec2f(base.x + 2.0, middle.y), size),
        history_tap(vec2f(middle.x, base.y - 1.0), size),
        history_tap(vec2f(middle.x, base.y + 2.0), size),
    );
    let center = history_tap(middle, size) * (weight_inner.x * weight_inner.y);
    return (arms * weights + center) / (dot(weights, vec4f(1.0)) + weight_inner.x * weight_inner.y);
}

// In motion, bright samples get less weight, which suppresses fireflies. That darkens highlights,
// so a still image weights all samples equally.
fn luminance_weight(light: vec4f) -> f32 {
    return select(1.0 / (1.0 + 0.25 * luminance(light.rgb)), 1.0, parameters.is_static != 0u);
}

// Statistics of this frame's 3 by 3 samples around a pixel.
struct Neighbourhood {
    // This sum is weighted by both the filter and `luminance_weight`.
    sum: vec4f,
    // These are the sums of the filter's weights: alone, times `luminance_weight`, and over the
    // outlined samples only.
    filter_weight: f32,
    damped_weight: f32,
    outlined_weight: f32,
    min_light: vec4f,
    max_light: vec4f,
    min_outlined: f32,
    max_outlined: f32,
    // This is the sample that is nearest to the eye.
    nearest_pixel: vec2f,
    nearest_depth: f32,
}

// `center` is in scene pixels, and `zoom` is the number of history pixels per scene pixel.
fn gather_neighbourhood(center: vec2f, zoom: vec2f) -> Neighbourhood {
    var out: Neighbourhood;
    out.min_light = vec4f(1e9);
    out.min_outlined = 1.0;
    out.nearest_pixel = floor(center) + 0.5;
    for (var tap = 0; tap < 9; tap++) {
        let pixel = clamp(floor(center) + block_3x3_cell(tap) - 0.5, vec2f(0.5), view.size - 0.5);
        let light = textureLoad(radiance, vec2u(pixel), 0);
        let outlined = f32((load_tags(pixel).y & OUTLINED) != 0u);
        let offset = pixel - center;
        let zoomed = offset * zoom;
        // The filter is a Gaussian as wide as a history pixel. A faint, wider one fills the pixels
        // of a new history that no sample is near.
        let weight = exp(-5.0 * dot(zoomed, zoomed)) + 1e-3 * exp(-3.0 * dot(offset, offset));
        out.sum += light * (weight * luminance_weight(light));
        out.filter_weight += weight;
        out.damped_weight += luminance_weight(light) * weight;
        out.outlined_weight += outlined * weight;
        out.min_light = min(out.min_light, light);
        out.max_light = max(out.max_light, light);
        out.min_outlined = min(out.min_outlined, outlined);
        out.max_outlined = max(out.max_outlined, outlined);
        let depth = load_depth(pixel);
        if depth > out.nearest_depth {
            out.nearest_pixel = pixel;
            out.nearest_depth = depth;
        }
    }
    return out;
}

struct HistorySample {
    light: vec4f,
    weight: f32,
    outlined: f32,
}

// Fetches the history from where a pixel was, clamps it to the neighbourhood, and lowers its weight
// where it is doubtful.
fn reproject_history(pixel: vec2f, motion: vec2f, current: Neighbourhood) -> HistorySample {
    let size = vec2f(textureDimensions(history));
    let previous_pixel = pixel + motion * (size / view.size);
    let unclamped =
        sample_history(previous_pixel, size) * vec4f(vec3f(parameters.exposure_ratio), 1.0);
    let light = clamp(unclamped, current.min_light, current.max_light);
    let metadata =
        textureSampleLevel(history_metadata, clamped_sampler, previous_pixel / size, 0.0);

    // History that moved differently belongs to another object, which has uncovered this pixel.
    let motion_change = length(metadata.zw - motion) / (0.5 + 0.2 * length(motion));
    let disocclusion_weight = saturate(2.0 - 2.0 * motion_change);
    // History that had to be clamped far is trusted less.
    let light_range = luminance(current.max_light.rgb - current.min_light.rgb) + 1e-3;
    let clamp_distance = luminance(abs(unclamped.rgb - light.rgb)) / light_range;
    let is_on_screen = all(previous_pixel == clamp(previous_pixel, vec2f(0.0), size));
    let weight = metadata.x * disocclusion_weight * f32(is_on_screen) / (1.0 + clamp_distance);
    let outlined = clamp(metadata.y, current.min_outlined, current.max_outlined);
    return HistorySample(light, weight, outlined);
}

@fragment
fn fragment(@builtin(position) frag_coord: vec4f) -> Targets {
    let pixel = frag_coord.xy;
    let zoom = vec2f(textureDimensions(history)) / view.size;
    let current = gather_neighbourhood(pixel / zoom + view.jitter, zoom);

    // At an edge, the nearer surface's motion vector is used. The background's motion comes from
    // the camera alone.
    let tags = load_tags(min(current.nearest_pixel, view.size - 0.5));
    var motion = unpack_motion(tags);
    if !has_motion(tags) {
        motion = background_motion(current.nearest_pixel);
    }
    let metadata = textureLoad(history_metadata, vec2u(pixel), 0);
    var past = HistorySample(textureLoad(history, vec2u(pixel), 0), metadata.x, metadata.y);
    if parameters.is_static == 0u {
        past = reproject_history(pixel, motion, current);
    }

    let past_weight = min(past.weight, parameters.max_history);
    let damped_weight = past_weight * luminance_weight(past.light);
    let weighted_sum = current.sum + past.light * damped_weight;
    let light = weighted_sum / (current.damped_weight + damped_weight);
    let total_weight = past_weight + current.filter_weight;
    let outlined = (current.outlined_weight + past.outlined * past_weight) / total_weight;
    return Targets(round_to_half(light), vec4f(total_weight, outlined, motion));
}
