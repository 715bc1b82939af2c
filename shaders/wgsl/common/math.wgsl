#define_import_path common::math

// Constants and small helpers that many shaders use.

const PI: f32 = 3.14159265;
const TAU: f32 = 6.2831853;

// Successive multiples of this angle, in radians, spread evenly around a circle.
const GOLDEN_ANGLE: f32 = 2.3999632;

// The step of the R2 low-discrepancy sequence.
const R2_STEP: vec2f = vec2f(0.7548777, 0.5698403);

const UP: vec3f = vec3f(0.0, 1.0, 0.0);

fn max_component(v: vec3f) -> f32 {
    return max(v.x, max(v.y, v.z));
}

fn min_component(v: vec3f) -> f32 {
    return min(v.x, min(v.y, v.z));
}

// Returns the point on the unit circle at an angle in radians.
fn unit_circle(angle: f32) -> vec2f {
    return vec2f(cos(angle), sin(angle));
}

// Rotates a vector by a quarter turn, from +X towards +Y.
fn perpendicular(v: vec2f) -> vec2f {
    return vec2f(-v.y, v.x);
}

// Rotates a vector by a unit quaternion.
fn quaternion_rotate(q: vec4f, v: vec3f) -> vec3f {
    return v + 2.0 * cross(q.xyz, cross(q.xyz, v) + q.w * v);
}

// Returns the column and row of cell `index` of a 2 by 2 block.
fn block_2x2_cell(index: u32) -> vec2f {
    return vec2f(f32(index & 1u), f32(index >> 1u));
}

// Returns the column and row of cell `index` of a 3 by 3 block.
fn block_3x3_cell(index: i32) -> vec2f {
    return vec2f(f32(index % 3), f32(index / 3));
}

// Returns the offset to the left, right, upper or lower neighbour, for an index from 0 to 3.
fn cross_offset(index: i32) -> vec2f {
    let axis = select(vec2f(1.0, 0.0), vec2f(0.0, 1.0), index >= 2);
    return axis * f32(index % 2 * 2 - 1);
}

// Returns the corner of the unit square for each of the six vertices of its two triangles. The two
// masks hold the X and Y coordinates, one bit for each vertex.
fn quad_corner(index: u32) -> vec2u {
    return (vec2u(0x32u, 0x2cu) >> vec2u(index)) & vec2u(1u);
}

// Returns the matrix that transforms normals: the inverse transpose times the determinant.
fn cofactor_matrix(m: mat3x3f) -> mat3x3f {
    return mat3x3f(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
}
