// Draws the clouds wherever any background shows. The light is in multiples of `sky.unit` (see
// `sky/state.wgsl`), with the opacity in alpha.

#import clouds::layers::all_clouds
#import common::color::HALF_MAX
#import common::noise::interleaved_gradient_noise
#import common::view::{view, view_ray}
#import gbuffer::read::load_depth

struct CloudPicture {
    // One pixel of this target spans this many scene pixels.
    zoom: vec2f,
}

@group(0) @binding(1) var<uniform> parameters: CloudPicture;

@fragment
fn fragment(@builtin(position) frag_coord: vec4f) -> @location(0) vec4f {
    let pixel = frag_coord.xy * parameters.zoom;
    // Look for background in every scene pixel whose filter reads this texel.
    let side = i32(3.0 * parameters.zoom.y + 0.5);
    var depth = 1.0;
    for (var tap = 0; tap < side * side && depth > 0.0; tap++) {
        let offset = vec2f(f32(tap % side), f32(tap / side)) - f32(side - 1) / 2.0;
        depth = load_depth(clamp(pixel + offset, vec2f(0.5), view.size - 0.5));
    }
    if depth > 0.0 {
        discard;
    }
    let pixel_angle = view.pixel_per_metre * parameters.zoom.y;
    let noise = interleaved_gradient_noise(frag_coord.xy);
    let clouds = all_clouds(view_ray(pixel), pixel_angle, noise);
    return min(clouds, vec4f(HALF_MAX));
}
