// Convolves a probe's map with the GGX lobe, for one mip. Each sample reads the source mip whose
// texels match its solid angle.

#import common::math::PI
#import common::octahedral::{octahedral_direction, octahedral_texel}
#import shading::brdf::clamped_sampler
#import shading::lobe::sample_ggx_lobe

struct Lobe {
    side: f32,
    roughness: f32,
}

@group(0) @binding(1) var<uniform> parameters: Lobe;
@group(0) @binding(2) var source: texture_2d<f32>;

const SAMPLES: u32 = 64u;

@fragment
fn fragment(@builtin(position) frag_coord: vec4f) -> @location(0) vec4f {
    let normal = octahedral_direction(floor(frag_coord.xy), parameters.side);
    let side = f32(textureDimensions(source).x);
    var sum = vec4f(0.0);
    let sample_count = select(1u, SAMPLES, parameters.roughness > 0.0);
    for (var index = 0u; index < sample_count; index++) {
        let ray = sample_ggx_lobe(normal, parameters.roughness, index, SAMPLES);
        let covered_texels = ray.w * side * side / (4.0 * PI);
        let mip = round(clamp(0.5 * log2(covered_texels) + 0.5, 0.0, log2(side) - 3.0));
        let mip_side = side * exp2(-mip);
        let uv = (octahedral_texel(ray.xyz, mip_side) + 0.5) / mip_side;
        let light = textureSampleLevel(source, clamped_sampler, uv, mip).rgb;
        sum += vec4f(light, 1.0) * saturate(dot(normal, ray.xyz));
    }
    return sum / sum.a;
}
