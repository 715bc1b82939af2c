#define_import_path lens::circle

// The blur circle of a thin lens.

#import common::view::{metres_deep, view}
#import gbuffer::read::load_depth

struct Lens {
    // The picture's.
    size: vec2f,
    // The aperture's radius times the focal length, in the picture's pixels times metres.
    power: f32,
    focal_length: f32,
    // 0 for what lies in the middle.
    focus: f32,
    // In the picture's pixels.
    largest: f32,
    blades: f32,
    // The side of a tile, in texels of half size.
    tile: u32,
}

@group(0) @binding(1) var<uniform> parameters: Lens;

// Its radius in the picture's pixels, below 0 in front of the focus.
fn circle_at(pixel: vec2f) -> f32 {
    let focus = select(parameters.focus, metres_deep(load_depth(view.size / 2.0)), parameters.focus == 0.0);
    let depth = metres_deep(load_depth(min(pixel / parameters.size * view.size, view.size - 0.5)));
    let radius = parameters.power * (1.0 / focus - 1.0 / depth) / max(1.0 - parameters.focal_length / focus, 0.01);
    return clamp(radius, -parameters.largest, parameters.largest);
}
