// Bilateral upsampling of ambient occlusion. It averages the 4 by 4 texels around a pixel, over
// which the noise cancels, as far as they lie on the pixel's surface.

#import ao::half_size::{clamp_texel, half_geometry, half_position}
#import common::octahedral::unpack_unit_vector
#import common::view::{pixel_footprint, relative_position}
#import gbuffer::read::{load_depth, load_geometric_normal}

struct Upsample {
    // The visibility is raised to this power.
    intensity: f32,
}

@group(0) @binding(2) var<uniform> parameters: Upsample;
@group(0) @binding(3) var half_visibility: texture_2d<f32>;

@fragment
fn fragment(@builtin(position) frag_coord: vec4f) -> @location(0) vec4f {
    let depth = load_depth(frag_coord.xy);
    if depth == 0.0 {
        return vec4f(1.0);
    }
    let position = relative_position(frag_coord.xy, depth);
    let normal = load_geometric_normal(frag_coord.xy);
    let tolerance = 3.0 * pixel_footprint(position);
    // Starting both sums just above 0 gives full visibility if no texel lies on the surface.
    var sum = 1e-3;
    var total_weight = 1e-3;
    for (var tap = 0; tap < 16; tap++) {
        let texel = clamp_texel(vec2i(frag_coord.xy) / 2 + vec2i(tap & 3, tap >> 2u) - 1);
        let geometry = textureLoad(half_geometry, texel, 0);
        let offset = half_position(texel, geometry) - position;
        let plane_distance = abs(dot(offset, normal)) / tolerance;
        let normal_weight = saturate(dot(unpack_unit_vector(geometry.y), normal) * 2.0 - 0.8);
        let weight = saturate(1.0 - plane_distance) * normal_weight * f32(geometry.x != 0u);
        sum += textureLoad(half_visibility, texel, 0).r * weight;
        total_weight += weight;
    }
    return vec4f(pow(max(sum / total_weight, 1e-4), parameters.intensity));
}
