// FXAA (Lottes, 2009). It follows each edge to the ends of its stair step, and blends across the
// edge according to how far along that step the pixel is.

#import common::color::luminance

@group(0) @binding(0) var picture: texture_2d<f32>;
@group(0) @binding(1) var clamped_sampler: sampler;

// An edge must have at least this contrast, and at least `EDGE_THRESHOLD` of its brighter side.
const EDGE_THRESHOLD_MIN: f32 = 0.04;
const EDGE_THRESHOLD: f32 = 0.125;

// The search follows an edge for this many pixels in each direction.
const SEARCH_STEPS: f32 = 12.0;

fn color_at(pixel: vec2f) -> vec3f {
    let uv = pixel / vec2f(textureDimensions(picture));
    return textureSampleLevel(picture, clamped_sampler, uv, 0.0).rgb;
}

fn luma(pixel: vec2f) -> f32 {
    return luminance(color_at(pixel));
}

fn luma_row(pixel: vec2f) -> vec3f {
    return vec3f(luma(pixel - vec2f(1.0, 0.0)), luma(pixel), luma(pixel + vec2f(1.0, 0.0)));
}

struct EdgeEnd {
    // The distance to the edge's end, in pixels.
    distance: f32,
    // The luma at the edge's end minus the luma along the edge.
    luma_change: f32,
}

// Walks along an edge until its luma changes.
fn find_edge_end(start: vec2f, along: vec2f, edge_luma: f32, threshold: f32) -> EdgeEnd {
    var end = EdgeEnd(0.0, 0.0);
    while end.distance < SEARCH_STEPS && abs(end.luma_change) < threshold {
        end.distance += 1.0;
        end.luma_change = luma(start + along * end.distance) - edge_luma;
    }
    return end;
}

@fragment
fn fragment(@builtin(position) frag_coord: vec4f) -> @location(0) vec4f {
    let pixel = frag_coord.xy;
    let above = luma_row(pixel - vec2f(0.0, 1.0));
    let below = luma_row(pixel + vec2f(0.0, 1.0));
    let rows = mat3x3f(above, luma_row(pixel), below);
    let center = rows[1].y;
    let neighbours = vec4f(rows[0].y, rows[2].y, rows[1].x, rows[1].z);
    let max_neighbour = max(max(neighbours.x, neighbours.y), max(neighbours.z, neighbours.w));
    let max_luma = max(center, max_neighbour);
    let min_neighbour = min(min(neighbours.x, neighbours.y), min(neighbours.z, neighbours.w));
    let min_luma = min(center, min_neighbour);
    let contrast = max_luma - min_luma;
    if contrast < max(EDGE_THRESHOLD_MIN, max_luma * EDGE_THRESHOLD) {
        return vec4f(color_at(pixel), 1.0);
    }
    // Find the edge's direction, and the side on which it lies.
    let second_difference = vec3f(1.0, -2.0, 1.0);
    let tent = abs(second_difference);
    let vertical_change = dot(abs(second_difference * rows), tent);
    let horizontal_change = dot(abs(rows * second_difference), tent);
    let is_horizontal = horizontal_change >= vertical_change;
    let gradients = select(neighbours.zw, neighbours.xy, is_horizontal) - center;
    let is_first_steeper = abs(gradients.x) >= abs(gradients.y);
    let gradient = select(gradients.y, gradients.x, is_first_steeper);
    let along = select(vec2f(0.0, 1.0), vec2f(1.0, 0.0), is_horizontal);
    let across = along.yx * select(1.0, -1.0, is_first_steeper);
    let edge_start = pixel + across * 0.5;
    let edge_luma = center + gradient * 0.5;
    let threshold = abs(gradient) * 0.25;
    let back = find_edge_end(edge_start, -along, edge_luma, threshold);
    let ahead = find_edge_end(edge_start, along, edge_luma, threshold);
    let is_back_nearer = back.distance < ahead.distance;
    let end_distance = select(ahead.distance, back.distance, is_back_nearer);
    let end_change = select(ahead.luma_change, back.luma_change, is_back_nearer);
    let step_length = back.distance + ahead.distance - 1.0;
    let edge_blend = (0.5 - (end_distance - 0.5) / step_length) * f32(end_change * gradient > 0.0);
    // An isolated pixel has no edge to follow, so it is blended by its contrast with its neighbours
    // (subpixel antialiasing).
    let neighbour_mean = (dot(rows * tent, tent) - 4.0 * center) / 12.0;
    let subpixel = smoothstep(0.0, 1.0, abs(neighbour_mean - center) / contrast);
    return vec4f(color_at(pixel + across * max(edge_blend, subpixel * subpixel * 0.5)), 1.0);
}
