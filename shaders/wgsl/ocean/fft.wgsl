// The inverse FFT of squares of 256 by 256 pairs of complex numbers, without normalization. It is
// Stockham's algorithm, which needs no reordering, in radix 16: two passes along the rows and two
// along the columns. Each radix-16 butterfly is made of two stages of four radix-4 transforms.

#import common::math::TAU

@group(0) @binding(1) var<storage> source: array<vec4f>;
@group(0) @binding(2) var<storage, read_write> result: array<vec4f>;

const SIDE: u32 = 256u;

// Multiplies both complex numbers of a pair by i.
fn times_i(pair: vec4f) -> vec4f {
    return vec4f(-pair.y, pair.x, -pair.w, pair.z);
}

// Rotates four pairs by angles in 256ths of a turn: the first by `first`, and each next one by
// `step` more.
fn apply_twiddles(values: mat4x4f, first: f32, step: f32) -> mat4x4f {
    let turns = (first + step * vec4f(0.0, 1.0, 2.0, 3.0)) / 256.0;
    let angles = (fract(turns + 0.5) - 0.5) * TAU;
    let cosines = cos(angles);
    let sines = sin(angles);
    return mat4x4f(
        values[0] * cosines.x + times_i(values[0]) * sines.x,
        values[1] * cosines.y + times_i(values[1]) * sines.y,
        values[2] * cosines.z + times_i(values[2]) * sines.z,
        values[3] * cosines.w + times_i(values[3]) * sines.w,
    );
}

fn radix_four_dft(values: mat4x4f) -> mat4x4f {
    let even = values[0] + values[2];
    let odd = values[1] + values[3];
    let cosine = values[0] - values[2];
    let sine = times_i(values[1] - values[3]);
    return mat4x4f(even + odd, cosine + sine, even - odd, cosine - sine);
}

// Runs the first stage on every fourth input of a butterfly, starting at input `group`.
fn first_half(start: u32, stride: u32, group: u32, twiddle: f32) -> mat4x4f {
    let indices = start + (group + vec4u(0u, 4u, 8u, 12u)) * stride;
    var values = mat4x4f(
        source[indices.x],
        source[indices.y],
        source[indices.z],
        source[indices.w],
    );
    if twiddle != 0.0 {
        values = apply_twiddles(values, twiddle * f32(group), twiddle * 4.0);
    }
    return apply_twiddles(radix_four_dft(values), 0.0, 16.0 * f32(group));
}

// Runs the second stage, and writes every fourth output, starting at output `group`.
fn second_half(start: u32, stride: u32, group: u32, inputs: mat4x4f) {
    let indices = start + (group + vec4u(0u, 4u, 8u, 12u)) * stride;
    let values = radix_four_dft(inputs);
    result[indices.x] = values[0];
    result[indices.y] = values[1];
    result[indices.z] = values[2];
    result[indices.w] = values[3];
}

// Computes butterfly `index` of the 16 in the line that starts at `start`, whose elements lie
// `stride` apart.
fn butterfly(start: u32, stride: u32, index: u32, is_second_pass: bool) {
    let twiddle = select(0.0, f32(index), is_second_pass);
    let first_input = start + index * stride;
    let a = first_half(first_input, 16u * stride, 0u, twiddle);
    let b = first_half(first_input, 16u * stride, 1u, twiddle);
    let c = first_half(first_input, 16u * stride, 2u, twiddle);
    let d = first_half(first_input, 16u * stride, 3u, twiddle);
    let first_output = start + select(16u, 1u, is_second_pass) * index * stride;
    let output_stride = select(1u, 16u, is_second_pass) * stride;
    second_half(first_output, output_stride, 0u, mat4x4f(a[0], b[0], c[0], d[0]));
    second_half(first_output, output_stride, 1u, mat4x4f(a[1], b[1], c[1], d[1]));
    second_half(first_output, output_stride, 2u, mat4x4f(a[2], b[2], c[2], d[2]));
    second_half(first_output, output_stride, 3u, mat4x4f(a[3], b[3], c[3], d[3]));
}

// Each square has 4,096 threads along X.
@compute @workgroup_size(64)
fn rows_first_pass(@builtin(global_invocation_id) id: vec3u) {
    butterfly(id.y * SIDE * SIDE + id.x / 16u * SIDE, 1u, id.x % 16u, false);
}

@compute @workgroup_size(64)
fn rows_second_pass(@builtin(global_invocation_id) id: vec3u) {
    butterfly(id.y * SIDE * SIDE + id.x / 16u * SIDE, 1u, id.x % 16u, true);
}

@compute @workgroup_size(64)
fn columns_first_pass(@builtin(global_invocation_id) id: vec3u) {
    butterfly(id.y * SIDE * SIDE + id.x % SIDE, SIDE, id.x / SIDE, false);
}

@compute @workgroup_size(64)
fn columns_second_pass(@builtin(global_invocation_id) id: vec3u) {
    butterfly(id.y * SIDE * SIDE + id.x % SIDE, SIDE, id.x / SIDE, true);
}
