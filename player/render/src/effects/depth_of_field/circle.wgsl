#define_import_path depth_of_field::circle

// The circle of confusion of a thin lens.

#import common::view::{linear_depth, view}
#import gbuffer::read::load_depth

struct Lens {
    // This is the size of the output image.
    size: vec2f,
    // This is the aperture's radius times the focal length, in output pixels times metres.
    coc_scale: f32,
    focal_length: f32,
    // This is the focus distance, or 0 to focus on the middle of the image.
    focus: f32,
    // The circle's radius is limited to this many output pixels.
    max_coc: f32,
    // The aperture is a polygon with this many sides. With fewer than 3 it is round.
    blades: f32,
    // A tile has this many half-size texels a side.
    tile_size: u32,
}

@group(0) @binding(1) var<uniform> parameters: Lens;

// Returns the circle's radius in output pixels. It is negative in front of the focus plane.
fn circle_of_confusion(pixel: vec2f) -> f32 {
    let auto_focus = linear_depth(load_depth(view.size / 2.0));
    let focus = select(parameters.focus, auto_focus, parameters.focus == 0.0);
    let scene_pixel = min(pixel / parameters.size * view.size, view.size - 0.5);
    let depth = linear_depth(load_depth(scene_pixel));
    let defocus = 1.0 / focus - 1.0 / depth;
    let image_scale = max(1.0 - parameters.focal_length / focus, 0.01);
    let radius = parameters.coc_scale * defocus / image_scale;
    return clamp(radius, -parameters.max_coc, parameters.max_coc);
}
