// Copies one of a reflection probe's six rendered faces into its octahedral map.

#import common::color::HALF_MAX
#import common::math::max_component
#import common::octahedral::octahedral_direction
#import common::view::{clip_to_pixel, view}

struct Face {
    // This is the map's size in texels.
    side: f32,
    // This converts the rendered face from its own exposure to that of the probe's map.
    rescale: f32,
}

@group(0) @binding(1) var<uniform> parameters: Face;
@group(0) @binding(2) var radiance: texture_2d<f32>;
@group(0) @binding(3) var clamped_sampler: sampler;

@fragment
fn fragment(@builtin(position) frag_coord: vec4f) -> @location(0) vec4f {
    let direction = octahedral_direction(floor(frag_coord.xy), parameters.side);
    let size = abs(direction);
    // Keep only the directions that this face covers.
    if dot(direction, view.forward) < 0.999 * max_component(size) {
        discard;
    }
    let uv = clip_to_pixel(view.clip_from_relative * vec4f(direction, 0.0)) / view.size;
    let light = textureSampleLevel(radiance, clamped_sampler, uv, 0.0);
    return min(light * parameters.rescale, vec4f(HALF_MAX));
}
