// Convolves the panorama into one mip of a cube map, whose six faces lie side by side. The mips are those of
// `cook/bake/src/lighting/prefilter.rs`. With SUMMED it sums over every direction, and otherwise it samples GGX's lobe.

#import shading::brdf::PI
#import shading::lobe::lobe_ray
#import sky::panorama::{PANORAMA_SIZE, panorama_place, panorama_ray}

struct Lobe {
    // The first row of the faces, and their side.
    top: f32,
    side: f32,
    // GGX's roughness, or with SUMMED that of the Charlie lobe; 0 is then the cosine.
    roughness: f32,
}

@group(0) @binding(0) var<uniform> parameters: Lobe;
@group(0) @binding(1) var panorama: texture_2d<f32>;
// It wraps round the compass, and not over the poles.
@group(0) @binding(2) var panorama_sampler: sampler;

const SAMPLES: u32 = 32u;
const SUMMED_MIP: u32 = 3u;

fn face_ray(texel: vec2f) -> vec3f {
    let face = u32(texel.x / parameters.side);
    let at = fract(vec2f(texel.x, texel.y - parameters.top) / parameters.side) * 2.0 - 1.0;
    let side = select(1.0, -1.0, face % 2u == 1u);
    let around = select(vec3f(side * at.x, -at.y, side), vec3f(side, -at.y, -side * at.x), face < 2u);
    return normalize(select(around, vec3f(at.x, side, side * at.y), face / 2u == 1u));
}

fn summed(normal: vec3f) -> vec4f {
    let size = vec2u(PANORAMA_SIZE) >> vec2u(SUMMED_MIP);
    let power = select(0.0, 0.5 / (parameters.roughness * parameters.roughness), parameters.roughness > 0.0);
    var sum = vec4f(0.0);
    for (var index = 0u; index < size.x * size.y; index++) {
        let texel = vec2u(index % size.x, index / size.x);
        let ray = panorama_ray((vec2f(texel) + 0.5) / vec2f(size));
        let cosine = saturate(dot(normal, ray));
        let weight = pow(max(1.0 - cosine, 1e-6), power) * cosine * length(ray.xz);
        sum += vec4f(textureLoad(panorama, texel, i32(SUMMED_MIP)).rgb, 1.0) * weight;
    }
    return sum;
}

// Each sample reads the mip whose texels cover its share of the lobe.
fn sampled(normal: vec3f) -> vec4f {
    let count = select(1u, SAMPLES, parameters.roughness > 0.0);
    let texel = PI / PANORAMA_SIZE.y;
    var sum = vec4f(0.0);
    for (var index = 0u; index < count; index++) {
        let own = lobe_ray(normal, parameters.roughness, index, SAMPLES);
        let ray = own.xyz;
        let mip = select(0.0, 0.5 * log2(own.w / (texel * texel)) + 0.5, count > 1u);
        sum += vec4f(textureSampleLevel(panorama, panorama_sampler, panorama_place(ray), mip).rgb, 1.0) * saturate(dot(normal, ray));
    }
    return sum;
}

@fragment
fn fragment(@builtin(position) texel: vec4f) -> @location(0) vec4f {
#ifdef SUMMED
    let sum = summed(face_ray(texel.xy));
#else
    let sum = sampled(face_ray(texel.xy));
#endif
    return sum / sum.a;
}
