// Convolves the panorama into one mip of a cube map, whose six faces lie side by side. The mips are
// those of `cook/bake/src/lighting/prefilter.rs`. With EXHAUSTIVE it sums over every direction, and
// otherwise it samples GGX's lobe.

#import common::math::PI
#import shading::lobe::sample_ggx_lobe
#import sky::panorama::{PANORAMA_SIZE, panorama_ray, panorama_uv}

struct Lobe {
    // The faces start at this row, and have `side` texels a side.
    top: f32,
    side: f32,
    // This is GGX's roughness. With EXHAUSTIVE it is the Charlie lobe's, and 0 means the cosine
    // lobe.
    roughness: f32,
}

@group(0) @binding(0) var<uniform> parameters: Lobe;
@group(0) @binding(1) var panorama: texture_2d<f32>;
// This wraps round the compass, and clamps at the poles.
@group(0) @binding(2) var panorama_sampler: sampler;

const SAMPLES: u32 = 32u;
const SUMMED_MIP: u32 = 3u;

// Returns the direction of a texel. The faces are in the order +X, -X, +Y, -Y, +Z, -Z.
fn face_ray(texel: vec2f) -> vec3f {
    let face = u32(texel.x / parameters.side);
    let on_face = fract(vec2f(texel.x, texel.y - parameters.top) / parameters.side) * 2.0 - 1.0;
    let face_sign = select(1.0, -1.0, face % 2u == 1u);
    let z_face = vec3f(face_sign * on_face.x, -on_face.y, face_sign);
    let x_face = vec3f(face_sign, -on_face.y, -face_sign * on_face.x);
    let side_face = select(z_face, x_face, face < 2u);
    let y_face = vec3f(on_face.x, face_sign, face_sign * on_face.y);
    return normalize(select(side_face, y_face, face / 2u == 1u));
}

// Sums over every texel of a small mip. Alpha is the total weight.
fn convolve_exhaustively(normal: vec3f) -> vec4f {
    let size = vec2u(PANORAMA_SIZE) >> vec2u(SUMMED_MIP);
    let roughness = parameters.roughness;
    let power = select(0.0, 0.5 / (roughness * roughness), roughness > 0.0);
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

// Samples the GGX lobe. Each sample reads the mip whose texels match its solid angle. Alpha is the
// total weight.
fn convolve_by_sampling(normal: vec3f) -> vec4f {
    let count = select(1u, SAMPLES, parameters.roughness > 0.0);
    let texel_angle = PI / PANORAMA_SIZE.y;
    var sum = vec4f(0.0);
    for (var index = 0u; index < count; index++) {
        let sample = sample_ggx_lobe(normal, parameters.roughness, index, SAMPLES);
        let ray = sample.xyz;
        let mip = select(0.0, 0.5 * log2(sample.w / (texel_angle * texel_angle)) + 0.5, count > 1u);
        let light = textureSampleLevel(panorama, panorama_sampler, panorama_uv(ray), mip).rgb;
        sum += vec4f(light, 1.0) * saturate(dot(normal, ray));
    }
    return sum;
}

@fragment
fn fragment(@builtin(position) frag_coord: vec4f) -> @location(0) vec4f {
#ifdef EXHAUSTIVE
    let sum = convolve_exhaustively(face_ray(frag_coord.xy));
#else
    let sum = convolve_by_sampling(face_ray(frag_coord.xy));
#endif
    return sum / sum.a;
}
