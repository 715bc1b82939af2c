// Tone mapping: from exposed radiance to sRGB values.

#import common::color::{luminance, srgb_from_linear}
#import common::math::R2_STEP
#import film::camera_effects::{apply_film_response, apply_lens_effects}

struct ToneMapping {
    // A colour times this scale, plus `grade_offset`, is its position in the grading LUT.
    grade_scale: vec3f,
    // This and `second_glare` are the factors on the textures of the same names.
    first_glare: f32,
    grade_offset: vec3f,
    // This blends from the ungraded colour at 0 to the graded one at 1.
    grade: f32,
    // The LUT has this many entries along each axis.
    grade_side: u32,
    // This is how far night vision may take over, at the metered level.
    purkinje_strength: f32,
    // An exposed value of 1 equals this many nits.
    nits: f32,
    second_glare: f32,
}

@group(0) @binding(0) var radiance: texture_2d<f32>;
@group(0) @binding(2) var first_glare: texture_2d<f32>;
@group(0) @binding(3) var clamped_sampler: sampler;
@group(0) @binding(4) var<uniform> parameters: ToneMapping;
@group(0) @binding(5) var<storage> grade_table: array<vec4f>;
@group(0) @binding(7) var second_glare: texture_2d<f32>;

const ROD_TINT: vec3f = vec3f(0.66, 1.0, 1.95);

const ROD_SENSITIVITY: vec3f = vec3f(0.03, 0.62, 0.35);

// Applies the Purkinje shift. Rods see no colour and hardly any red, and their signal is perceived
// as blue. They take over from the cones between 3 and 0.03 nits.
fn purkinje_shift(light: vec3f) -> vec3f {
    let log_nits = log2(max(luminance(light) * parameters.nits, 1e-12));
    let scotopic = 1.0 - smoothstep(log2(0.03), log2(3.0), log_nits);
    return mix(
        light,
        ROD_TINT * dot(light, ROD_SENSITIVITY),
        scotopic * parameters.purkinje_strength,
    );
}

// These are the constants of the Khronos PBR Neutral specification.
const FRESNEL_FLOOR: f32 = 0.04;
const COMPRESSION_START: f32 = 0.8 - FRESNEL_FLOOR;
const DESATURATION: f32 = 0.15;

fn pbr_neutral(light: vec3f) -> vec3f {
    // Subtract the reflection that every dielectric adds, so that base colours show as authored.
    let darkest = min(min(light.r, light.g), min(light.b, 2.0 * FRESNEL_FLOOR));
    let color = light - (darkest - darkest * darkest / (4.0 * FRESNEL_FLOOR));
    let peak = max(max(color.r, color.g), max(color.b, COMPRESSION_START));
    let headroom = 1.0 - COMPRESSION_START;
    let new_peak = 1.0 - headroom * headroom / (peak + headroom - COMPRESSION_START);
    let saturation = 1.0 / (DESATURATION * (peak - new_peak) + 1.0);
    return mix(vec3f(new_peak), color * (new_peak / peak), saturation);
}

const ACES_INPUT: mat3x3f = mat3x3f(
    0.59719, 0.35458, 0.04823,
    0.076, 0.90834, 0.01566,
    0.0284, 0.13383, 0.83777,
);

const ACES_OUTPUT: mat3x3f = mat3x3f(
    1.60475, -0.53108, -0.07367,
    -0.10208, 1.10813, -0.00605,
    -0.00327, -0.07276, 1.07602,
);

// Applies Hill's fit of the ACES reference and output transforms.
fn aces(light: vec3f) -> vec3f {
    let color = light * ACES_INPUT;
    let numerator = color * (color + 0.0245786) - 0.000090537;
    let denominator = color * (0.983729 * color + 0.432951) + 0.238081;
    let fitted = numerator / denominator;
    return fitted * ACES_OUTPUT;
}

const AGX_INSET: mat3x3f = mat3x3f(
    0.842479, 0.042328, 0.042376,
    0.078434, 0.878469, 0.078434,
    0.079224, 0.079166, 0.879143,
);

const AGX_OUTSET: mat3x3f = mat3x3f(
    1.196879, -0.052897, -0.052972,
    -0.098021, 1.151903, -0.098043,
    -0.09903, -0.098961, 1.151074,
);

// Applies Sobotka's AgX: inset primaries, and a sigmoid over 16.5 stops that takes middle grey to a
// half at a slope of 2.
fn agx(light: vec3f) -> vec3f {
    let inset = AGX_INSET * light;
    let stops = clamp(log2(max(inset, vec3f(1e-10)) / 0.18), vec3f(-10.0), vec3f(6.5));
    let is_high = stops > vec3f(0.0);
    let power = select(vec3f(3.0), vec3f(3.25), is_high);
    // The sigmoid's toe and shoulder each cover half of the output range.
    let linear_end = select(vec3f(10.0), vec3f(6.5), is_high) * (2.0 / 16.5);
    let scale = pow(pow(vec3f(0.5), -power) - pow(linear_end, -power), -1.0 / power);
    let linear = stops * (2.0 / 16.5);
    let encoded = 0.5 + linear / pow(1.0 + pow(abs(linear) / scale + 1e-9, power), 1.0 / power);
    let outset = AGX_OUTSET * encoded;
    return pow(max(outset, vec3f(1e-9)), vec3f(2.2));
}

fn load_lut(point: vec3f) -> vec3f {
    let side = parameters.grade_side;
    return grade_table[dot(vec3u(point), vec3u(1u, side, side * side))].rgb;
}

// Looks up the grading LUT with tetrahedral interpolation. The path runs from a cell's lowest
// corner to its highest, along the axes in the order of their fractions.
fn apply_lut(srgb: vec3f) -> vec3f {
    let last = f32(parameters.grade_side - 1u);
    let unclamped = srgb * parameters.grade_scale + parameters.grade_offset;
    let position = clamp(unclamped, vec3f(0.0), vec3f(last));
    let corner = min(floor(position), vec3f(last - 1.0));
    let t = position - corner;
    let comparisons = vec3f(vec3(t.x >= t.y, t.y >= t.z, t.z > t.x));
    let first_axis = min(comparisons, 1.0 - comparisons.zxy);
    let first_two_axes = max(comparisons, 1.0 - comparisons.zxy);
    let sorted = vec3f(
        dot(t, first_axis),
        dot(t, first_two_axes - first_axis),
        dot(t, 1.0 - first_two_axes),
    );
    let corners = mat4x3f(
        load_lut(corner),
        load_lut(corner + first_axis),
        load_lut(corner + first_two_axes),
        load_lut(corner + 1.0),
    );
    return corners * (vec4f(1.0, sorted) - vec4f(sorted, 0.0));
}

// Returns less than half an 8-bit step either way, on the R2 sequence. This hides banding in slow
// gradients.
fn dither(pixel: vec2f) -> f32 {
    return (fract(dot(floor(pixel), R2_STEP)) - 0.5) * (0.98 / 255.0);
}

@fragment
fn fragment(@builtin(position) frag_coord: vec4f) -> @location(0) vec4f {
    let size = vec2f(textureDimensions(radiance));
    let uv = frag_coord.xy / size;
#ifdef CAMERA_EFFECTS
    var color = apply_lens_effects(radiance, clamped_sampler, frag_coord.xy);
#else
    var color = textureLoad(radiance, vec2u(frag_coord.xy), 0).rgb;
#endif
#ifdef PURKINJE
    // This comes before the glare is added, so that a lamp's glare keeps the lamp's colour.
    color = purkinje_shift(color);
#endif
#ifdef FIRST_GLARE
    let first = textureSampleLevel(first_glare, clamped_sampler, uv, 0.0).rgb;
    color += first * parameters.first_glare;
#endif
#ifdef SECOND_GLARE
    let second = textureSampleLevel(second_glare, clamped_sampler, uv, 0.0).rgb;
    color += second * parameters.second_glare;
#endif
#ifdef CAMERA_EFFECTS
    color = apply_film_response(color, frag_coord.xy, size);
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
    var srgb = srgb_from_linear(color);
#ifdef GRADE
    srgb = mix(srgb, apply_lut(srgb), parameters.grade);
#endif
    return vec4f(srgb + dither(frag_coord.xy), 1.0);
}
