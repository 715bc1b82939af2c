// Temporal antialiasing and upscaling, after Karis, "High Quality Temporal Supersampling" (2014). The history has
// the picture's size. Each of its pixels weighs this frame's samples by how near they fall.

#import common::color::{luminance, rounded}
#import common::view::{background_motion, view}
#import gbuffer::read::{load_depth, load_tags}
#import gbuffer::tags::motion_of
#import shading::surface::OUTLINED

struct Temporal {
    // The most weight that the history keeps.
    memory: f32,
    // This frame's exposure over the last one's.
    rescale: f32,
    // Nothing has changed since the history began, so all of it holds.
    still: u32,
}

@group(0) @binding(1) var<uniform> parameters: Temporal;
@group(0) @binding(2) var radiance: texture_2d<f32>;
@group(0) @binding(3) var history: texture_2d<f32>;
// The weight so far, the share of the pixel that is outlined, and its motion.
@group(0) @binding(4) var history_notes: texture_2d<f32>;
@group(0) @binding(5) var clamped_sampler: sampler;

struct Targets {
    @location(0) radiance: vec4f,
    @location(1) notes: vec4f,
}

// A Catmull-Rom filter from five bilinear taps, without its corners.
fn sample_history(pixel: vec2f, size: vec2f) -> vec4f {
    let base = floor(pixel - 0.5) + 0.5;
    let t = pixel - base;
    let before = -0.5 * t * (1.0 - t) * (1.0 - t);
    let after = -0.5 * t * t * (1.0 - t);
    let inner = 1.0 - before - after;
    let middle = base + t * (0.5 + t * (2.0 - 1.5 * t)) / inner;
    let weights = vec4f(before.x * inner.y, after.x * inner.y, before.y * inner.x, after.y * inner.x);
    let arms = mat4x4f(
        textureSampleLevel(history, clamped_sampler, vec2f(base.x - 1.0, middle.y) / size, 0.0),
        textureSampleLevel(history, clamped_sampler, vec2f(base.x + 2.0, middle.y) / size, 0.0),
        textureSampleLevel(history, clamped_sampler, vec2f(middle.x, base.y - 1.0) / size, 0.0),
        textureSampleLevel(history, clamped_sampler, vec2f(middle.x, base.y + 2.0) / size, 0.0),
    );
    let center = textureSampleLevel(history, clamped_sampler, middle / size, 0.0) * (inner.x * inner.y);
    return (arms * weights + center) / (dot(weights, vec4f(1.0)) + inner.x * inner.y);
}

// In motion, bright samples count less, or each would flash. A still picture keeps its energy.
fn damping(light: vec4f) -> f32 {
    return select(1.0 / (1.0 + 0.25 * luminance(light.rgb)), 1.0, parameters.still != 0u);
}

@fragment
fn fragment(@builtin(position) at: vec4f) -> Targets {
    let size = vec2f(textureDimensions(history));
    let zoom = size / view.size;
    let center = at.xy / zoom + view.jitter;
    var sum = vec4f(0.0);
    // Of the weights, the damped weights, and the weights of what is outlined.
    var weights = vec3f(0.0);
    var least = vec4f(1e9);
    var most = vec4f(0.0);
    var marked = vec2f(1.0, 0.0);
    var nearest = vec3f(floor(center) + 0.5, 0.0);
    for (var tap = 0; tap < 9; tap++) {
        let pixel = clamp(floor(center) + vec2f(f32(tap % 3), f32(tap / 3)) - 0.5, vec2f(0.5), view.size - 0.5);
        let light = textureLoad(radiance, vec2u(pixel), 0);
        let outlined = f32((load_tags(pixel).y & OUTLINED) != 0u);
        let away = (pixel - center) * zoom;
        // A Gaussian as wide as a pixel. Its floor fills the pixels of a new history that no sample is near.
        let weight = exp(-5.0 * dot(away, away)) + 1e-3 * exp(-3.0 * dot(pixel - center, pixel - center));
        sum += light * (weight * damping(light));
        weights += vec3f(1.0, damping(light), outlined) * weight;
        least = min(least, light);
        most = max(most, light);
        marked = vec2f(min(marked.x, outlined), max(marked.y, outlined));
        let depth = load_depth(pixel);
        if depth > nearest.z {
            nearest = vec3f(pixel, depth);
        }
    }

    // An edge moves with its nearer side, and the background with the camera.
    var motion = motion_of(load_tags(min(nearest.xy, view.size - 0.5)));
    if nearest.z == 0.0 {
        motion = background_motion(nearest.xy);
    }
    var past = textureLoad(history, vec2u(at.xy), 0);
    var notes = textureLoad(history_notes, vec2u(at.xy), 0).xy;
    if parameters.still == 0u {
        let then = at.xy + motion * zoom;
        let found = sample_history(then, size) * vec4f(vec3f(parameters.rescale), 1.0);
        past = clamp(found, least, most);
        let then_notes = textureSampleLevel(history_notes, clamped_sampler, then / size, 0.0);
        // What moved otherwise was something else, which has uncovered this pixel.
        let swerve = length(then_notes.zw - motion) / (0.5 + 0.2 * length(motion));
        notes = then_notes.xy * vec2f(saturate(2.0 - 2.0 * swerve), 1.0);
        // What had to be clamped far is trusted less.
        let strayed = luminance(abs(found.rgb - past.rgb)) / (luminance(most.rgb - least.rgb) + 1e-3);
        notes = vec2f(notes.x * f32(all(then == clamp(then, vec2f(0.0), size))) / (1.0 + strayed), clamp(notes.y, marked.x, marked.y));
    }
    let kept = min(notes.x, parameters.memory);
    let light = (sum + past * (kept * damping(past))) / (weights.y + kept * damping(past));
    return Targets(rounded(light), vec4f(kept + weights.x, (weights.z + notes.y * kept) / (weights.x + kept), motion));
}
