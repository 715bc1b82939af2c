// Draws the clouds of the background, in the sky's unit with their opacity, where any of it shows.

#import clouds::layers::all_clouds
#import common::color::HALF_MAX
#import common::noise::gradient_noise
#import common::view::{view, view_ray}
#import gbuffer::read::load_depth

struct CloudPicture {
    // The scene's pixels in one of these.
    zoom: vec2f,
}

@group(0) @binding(1) var<uniform> parameters: CloudPicture;

@fragment
fn fragment(@builtin(position) at: vec4f) -> @location(0) vec4f {
    let pixel = at.xy * parameters.zoom;
    // Every pixel that filtering would read this one for.
    let side = i32(3.0 * parameters.zoom.y + 0.5);
    var nearest = 1.0;
    for (var tap = 0; tap < side * side && nearest > 0.0; tap++) {
        let offset = vec2f(f32(tap % side), f32(tap / side)) - f32(side - 1) / 2.0;
        nearest = load_depth(clamp(pixel + offset, vec2f(0.5), view.size - 0.5));
    }
    if nearest > 0.0 {
        discard;
    }
    let clouds = all_clouds(view_ray(pixel), view.pixel_per_metre * parameters.zoom.y, gradient_noise(at.xy));
    return min(clouds, vec4f(HALF_MAX));
}
