// The inverse Fourier transform of squares of 256 by 256 pairs of complex numbers, without its division. It is
// Stockham's, which needs no reordering, in radix 16: two passes along the rows, and two along the columns.

@group(0) @binding(1) var<storage> source: array<vec4f>;
@group(0) @binding(2) var<storage, read_write> result: array<vec4f>;

const SIDE: u32 = 256u;

fn times_i(pair: vec4f) -> vec4f {
    return vec4f(-pair.y, pair.x, -pair.w, pair.z);
}

// Turns each by so many 256ths of a turn: `first`, and `step` more for each that follows.
fn twiddled(four: mat4x4f, first: f32, step: f32) -> mat4x4f {
    let angles = (fract((first + step * vec4f(0.0, 1.0, 2.0, 3.0)) / 256.0 + 0.5) - 0.5) * 6.2831853;
    let cosines = cos(angles);
    let sines = sin(angles);
    return mat4x4f(
        four[0] * cosines.x + times_i(four[0]) * sines.x,
        four[1] * cosines.y + times_i(four[1]) * sines.y,
        four[2] * cosines.z + times_i(four[2]) * sines.z,
        four[3] * cosines.w + times_i(four[3]) * sines.w,
    );
}

fn transform_four(four: mat4x4f) -> mat4x4f {
    let even = four[0] + four[2];
    let odd = four[1] + four[3];
    let cosine = four[0] - four[2];
    let sine = times_i(four[1] - four[3]);
    return mat4x4f(even + odd, cosine + sine, even - odd, cosine - sine);
}

// Every fourth of a butterfly's inputs, from this one on, through its first half.
fn first_half(start: u32, stride: u32, which: u32, twist: f32) -> mat4x4f {
    let at = start + (which + vec4u(0u, 4u, 8u, 12u)) * stride;
    var four = mat4x4f(source[at.x], source[at.y], source[at.z], source[at.w]);
    if twist != 0.0 {
        four = twiddled(four, twist * f32(which), twist * 4.0);
    }
    return twiddled(transform_four(four), 0.0, 16.0 * f32(which));
}

fn second_half(start: u32, stride: u32, which: u32, inputs: mat4x4f) {
    let at = start + (which + vec4u(0u, 4u, 8u, 12u)) * stride;
    let four = transform_four(inputs);
    result[at.x] = four[0];
    result[at.y] = four[1];
    result[at.z] = four[2];
    result[at.w] = four[3];
}

// Butterfly `index` of the 16 in the line that starts at `start`, whose numbers lie `stride` apart.
fn butterfly(start: u32, stride: u32, index: u32, is_late: bool) {
    let twist = select(0.0, f32(index), is_late);
    let a = first_half(start + index * stride, 16u * stride, 0u, twist);
    let b = first_half(start + index * stride, 16u * stride, 1u, twist);
    let c = first_half(start + index * stride, 16u * stride, 2u, twist);
    let d = first_half(start + index * stride, 16u * stride, 3u, twist);
    let first = start + select(16u, 1u, is_late) * index * stride;
    let step = select(1u, 16u, is_late) * stride;
    second_half(first, step, 0u, mat4x4f(a[0], b[0], c[0], d[0]));
    second_half(first, step, 1u, mat4x4f(a[1], b[1], c[1], d[1]));
    second_half(first, step, 2u, mat4x4f(a[2], b[2], c[2], d[2]));
    second_half(first, step, 3u, mat4x4f(a[3], b[3], c[3], d[3]));
}

// Each square has 4,096 threads along X.
@compute @workgroup_size(64)
fn rows_early(@builtin(global_invocation_id) id: vec3u) {
    butterfly(id.y * SIDE * SIDE + id.x / 16u * SIDE, 1u, id.x % 16u, false);
}

@compute @workgroup_size(64)
fn rows_late(@builtin(global_invocation_id) id: vec3u) {
    butterfly(id.y * SIDE * SIDE + id.x / 16u * SIDE, 1u, id.x % 16u, true);
}

@compute @workgroup_size(64)
fn columns_early(@builtin(global_invocation_id) id: vec3u) {
    butterfly(id.y * SIDE * SIDE + id.x % SIDE, SIDE, id.x / SIDE, false);
}

@compute @workgroup_size(64)
fn columns_late(@builtin(global_invocation_id) id: vec3u) {
    butterfly(id.y * SIDE * SIDE + id.x % SIDE, SIDE, id.x / SIDE, true);
}
