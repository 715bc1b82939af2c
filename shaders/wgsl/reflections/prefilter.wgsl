// Convolves a probe's map with GGX's lobe, for one mip.

#import common::octahedral::{map_direction, map_texel}
#import shading::brdf::{PI, clamped_sampler}
#import shading::lobe::lobe_ray

struct Lobe {
    side: f32,
    roughness: f32,
}

@group(0) @binding(1) var<uniform> parameters: Lobe;
@group(0) @binding(2) var source: texture_2d<f32>;

const SAMPLES: u32 = 64u;

@fragment
fn fragment(@builtin(position) texel: vec4f) -> @location(0) vec4f {
    let normal = map_direction(floor(texel.xy), parameters.side);
    let side = f32(textureDimensions(source).x);
    var sum = vec4f(0.0);
    for (var index = 0u; index < select(1u, SAMPLES, parameters.roughness > 0.0); index++) {
        let ray = lobe_ray(normal, parameters.roughness, index, SAMPLES);
        let mip = round(clamp(0.5 * log2(ray.w * side * side / (4.0 * PI)) + 0.5, 0.0, log2(side) - 3.0));
        let own = side * exp2(-mip);
        let light = textureSampleLevel(source, clamped_sampler, (map_texel(ray.xyz, own) + 0.5) / own, mip).rgb;
        sum += vec4f(light, 1.0) * saturate(dot(normal, ray.xyz));
    }
    return sum / sum.a;
}
