// Lottes, "FXAA" (2009): follows each edge to the ends of its stair step, and blends across it by how far
// along that step the pixel is.

#import common::color::luminance

@group(0) @binding(0) var picture: texture_2d<f32>;
@group(0) @binding(1) var clamped_sampler: sampler;

// An edge has this contrast, and this share of its brighter side.
const LEAST_CONTRAST: f32 = 0.04;
const LEAST_SHARE: f32 = 0.125;

// The pixels that the search follows an edge each way.
const REACH: f32 = 12.0;

fn color_at(pixel: vec2f) -> vec3f {
    return textureSampleLevel(picture, clamped_sampler, pixel / vec2f(textureDimensions(picture)), 0.0).rgb;
}

fn luma(pixel: vec2f) -> f32 {
    return luminance(color_at(pixel));
}

fn row_at(pixel: vec2f) -> vec3f {
    return vec3f(luma(pixel - vec2f(1.0, 0.0)), luma(pixel), luma(pixel + vec2f(1.0, 0.0)));
}

// How far away the step ends, and how the luma on the edge differs there.
fn step_end(start: vec2f, along: vec2f, level: f32, threshold: f32) -> vec2f {
    var end = vec2f(0.0);
    while end.x < REACH && abs(end.y) < threshold {
        end = vec2f(end.x + 1.0, luma(start + along * (end.x + 1.0)) - level);
    }
    return end;
}

@fragment
fn fragment(@builtin(position) at: vec4f) -> @location(0) vec4f {
    let rows = mat3x3f(row_at(at.xy - vec2f(0.0, 1.0)), row_at(at.xy), row_at(at.xy + vec2f(0.0, 1.0)));
    let own = rows[1].y;
    let around = vec4f(rows[0].y, rows[2].y, rows[1].x, rows[1].z);
    let most = max(own, max(max(around.x, around.y), max(around.z, around.w)));
    let contrast = most - min(own, min(min(around.x, around.y), min(around.z, around.w)));
    if contrast < max(LEAST_CONTRAST, most * LEAST_SHARE) {
        return vec4f(color_at(at.xy), 1.0);
    }
    let bend = vec3f(1.0, -2.0, 1.0);
    let is_level = dot(abs(rows * bend), abs(bend)) >= dot(abs(bend * rows), abs(bend));
    let rises = select(around.zw, around.xy, is_level) - own;
    let is_before = abs(rises.x) >= abs(rises.y);
    let rise = select(rises.y, rises.x, is_before);
    let along = select(vec2f(0.0, 1.0), vec2f(1.0, 0.0), is_level);
    let across = along.yx * select(1.0, -1.0, is_before);
    let back = step_end(at.xy + across * 0.5, -along, own + rise * 0.5, abs(rise) * 0.25);
    let ahead = step_end(at.xy + across * 0.5, along, own + rise * 0.5, abs(rise) * 0.25);
    let nearer = select(ahead, back, back.x < ahead.x);
    let stair = (0.5 - (nearer.x - 0.5) / (back.x + ahead.x - 1.0)) * f32(nearer.y * rise > 0.0);
    // A lone pixel has no step to follow, and is blended by how much it stands out.
    let lone = smoothstep(0.0, 1.0, abs((dot(rows * abs(bend), abs(bend)) - 4.0 * own) / 12.0 - own) / contrast);
    return vec4f(color_at(at.xy + across * max(stair, lone * lone * 0.5)), 1.0);
}
