// Exposed radiance into sRGB codes.

#import common::color::{luminance, srgb_from_linear}
#import film::finish::{developed, imaged}

struct Tone {
    // A colour times the scale, plus the offset, is its place in the grade.
    grade_scale: vec3f,
    bloom: f32,
    grade_offset: vec3f,
    grade: f32,
    grade_side: u32,
    // How far the rods may take over, at the metered level, and the nits that 1 stands for.
    rods: f32,
    nits: f32,
    flare: f32,
}

@group(0) @binding(0) var radiance: texture_2d<f32>;
@group(0) @binding(2) var bloom: texture_2d<f32>;
@group(0) @binding(3) var clamped_sampler: sampler;
@group(0) @binding(4) var<uniform> parameters: Tone;
@group(0) @binding(5) var<storage> grade_table: array<vec4f>;
@group(0) @binding(7) var flare: texture_2d<f32>;

// The Purkinje shift. Rods see no colour and hardly any red, and their signal is taken for blue. They take over
// from the cones between 3 and 0.03 nits.
fn seen_by_rods(light: vec3f) -> vec3f {
    let dim = 1.0 - smoothstep(log2(0.03), log2(3.0), log2(max(luminance(light) * parameters.nits, 1e-12)));
    return mix(light, vec3f(0.66, 1.0, 1.95) * dot(light, vec3f(0.03, 0.62, 0.35)), dim * parameters.rods);
}

// The curve of the Khronos PBR Neutral specification.
const FRESNEL_FLOOR: f32 = 0.04;
const COMPRESSION_START: f32 = 0.8 - FRESNEL_FLOOR;
const DESATURATION: f32 = 0.15;

fn pbr_neutral(light: vec3f) -> vec3f {
    // Takes away the reflection that every dielectric adds, so base colours show as authored.
    let least = min(min(light.r, light.g), min(light.b, 2.0 * FRESNEL_FLOOR));
    let color = light - (least - least * least / (4.0 * FRESNEL_FLOOR));
    let peak = max(max(color.r, color.g), max(color.b, COMPRESSION_START));
    let headroom = 1.0 - COMPRESSION_START;
    let new_peak = 1.0 - headroom * headroom / (peak + headroom - COMPRESSION_START);
    return mix(vec3f(new_peak), color * (new_peak / peak), 1.0 / (DESATURATION * (peak - new_peak) + 1.0));
}

// Hill's fit of the ACES reference and output transforms, between the matrices into and out of AP1.
fn aces(light: vec3f) -> vec3f {
    let wide = light * mat3x3f(0.59719, 0.35458, 0.04823, 0.076, 0.90834, 0.01566, 0.0284, 0.13383, 0.83777);
    let shown = (wide * (wide + 0.0245786) - 0.000090537) / (wide * (0.983729 * wide + 0.432951) + 0.238081);
    return shown * mat3x3f(1.60475, -0.53108, -0.07367, -0.10208, 1.10813, -0.00605, -0.00327, -0.07276, 1.07602);
}

// Sobotka's AgX: inset primaries, and a sigmoid over 16.5 stops that takes middle grey to a half at a slope of 2.
fn agx(light: vec3f) -> vec3f {
    let inset = mat3x3f(0.842479, 0.042328, 0.042376, 0.078434, 0.878469, 0.078434, 0.079224, 0.079166, 0.879143) * light;
    let stops = clamp(log2(max(inset, vec3f(1e-10)) / 0.18), vec3f(-10.0), vec3f(6.5));
    let is_high = stops > vec3f(0.0);
    let power = select(vec3f(3.0), vec3f(3.25), is_high);
    // The toe and the shoulder each reach a half at their end.
    let scale = pow(pow(vec3f(0.5), -power) - pow(select(vec3f(10.0), vec3f(6.5), is_high) * (2.0 / 16.5), -power), -1.0 / power);
    let line = stops * (2.0 / 16.5);
    let code = 0.5 + line / pow(1.0 + pow(abs(line) / scale + 1e-9, power), 1.0 / power);
    let outset = mat3x3f(1.196879, -0.052897, -0.052972, -0.098021, 1.151903, -0.098043, -0.09903, -0.098961, 1.151074) * code;
    return pow(max(outset, vec3f(1e-9)), vec3f(2.2));
}

fn grade_at(point: vec3f) -> vec3f {
    let side = parameters.grade_side;
    return grade_table[dot(vec3u(point), vec3u(1u, side, side * side))].rgb;
}

// Tetrahedral interpolation: from a cell's least corner to its greatest, along the axes in the order of their shares.
fn graded(code: vec3f) -> vec3f {
    let last = f32(parameters.grade_side - 1u);
    let place = clamp(code * parameters.grade_scale + parameters.grade_offset, vec3f(0.0), vec3f(last));
    let corner = min(floor(place), vec3f(last - 1.0));
    let shares = place - corner;
    let wins = vec3f(vec3(shares.x >= shares.y, shares.y >= shares.z, shares.z > shares.x));
    let first = min(wins, 1.0 - wins.zxy);
    let first_two = max(wins, 1.0 - wins.zxy);
    let sorted = vec3f(dot(shares, first), dot(shares, first_two - first), dot(shares, 1.0 - first_two));
    let corners = mat4x3f(grade_at(corner), grade_at(corner + first), grade_at(corner + first_two), grade_at(corner + 1.0));
    return corners * (vec4f(1.0, sorted) - vec4f(sorted, 0.0));
}

// Less than half a code either way, on the R2 sequence, which hides banding in slow gradients.
fn dither(pixel: vec2f) -> f32 {
    return (fract(dot(floor(pixel), vec2f(0.7548777, 0.5698403))) - 0.5) * (0.98 / 255.0);
}

@fragment
fn fragment(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let size = vec2f(textureDimensions(radiance));
#ifdef FINISH
    var color = imaged(radiance, clamped_sampler, pixel.xy);
#else
    var color = textureLoad(radiance, vec2u(pixel.xy), 0).rgb;
#endif
#ifdef PURKINJE
    // Before the bloom, so that a lamp's glare has the lamp's colour.
    color = seen_by_rods(color);
#endif
#ifdef BLOOM
    color += textureSampleLevel(bloom, clamped_sampler, pixel.xy / size, 0.0).rgb * parameters.bloom;
#endif
#ifdef FLARE
    color += textureSampleLevel(flare, clamped_sampler, pixel.xy / size, 0.0).rgb * parameters.flare;
#endif
#ifdef FINISH
    color = developed(color, pixel.xy, size);
#endif
#ifdef ACES
    color = aces(color);
#endif
#ifdef AGX
    color = agx(color);
#endif
#ifdef NEUTRAL
    color = pbr_neutral(color);
#endif
    var code = srgb_from_linear(color);
#ifdef GRADE
    code = mix(code, graded(code), parameters.grade);
#endif
    return vec4f(code + dither(pixel.xy), 1.0);
}
