// Puts one of a probe's six pictures into its octahedral map.

#import common::color::HALF_MAX
#import common::octahedral::map_direction
#import common::view::{pixel_of, view}

struct Face {
    side: f32,
    rescale: f32,
}

@group(0) @binding(1) var<uniform> parameters: Face;
@group(0) @binding(2) var radiance: texture_2d<f32>;
@group(0) @binding(3) var clamped_sampler: sampler;

@fragment
fn fragment(@builtin(position) texel: vec4f) -> @location(0) vec4f {
    let direction = map_direction(floor(texel.xy), parameters.side);
    let size = abs(direction);
    if dot(direction, view.forward) < 0.999 * max(size.x, max(size.y, size.z)) {
        discard;
    }
    let at = pixel_of(view.clip_from_relative * vec4f(direction, 0.0)) / view.size;
    return min(textureSampleLevel(radiance, clamped_sampler, at, 0.0) * parameters.rescale, vec4f(HALF_MAX));
}
