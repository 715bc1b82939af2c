// Morphs and skins vertices, as `Surface::deform` in the formats crate does, for this frame's pose and the last.

#import common::octahedral::{pack_unit, unit_or}
#import geometry::tables::Skinned

// A vertex in the bind pose. Its pulls and offsets each run from x up to y.
struct Bound {
    position: vec3f,
    // How far it follows dual quaternions instead of blended matrices.
    dual_quaternion: f32,
    normal: vec3f,
    tangent: vec4f,
    pulls: vec2u,
    offsets: vec2u,
}

struct Pull {
    joint: u32,
    weight: f32,
}

struct Offset {
    position: vec3f,
    shape: u32,
    normal: vec3f,
}

// The last two are zero unless the mesh needs them.
struct Joint {
    rows: mat3x4f,
    rotation: vec4f,
    scale: vec3f,
}

// One mesh. Its joints and shares start at x in this frame, and at y in the last.
struct Job {
    joints: vec2u,
    shares: vec2u,
    first_vertex: u32,
    first_slot: u32,
}

@group(0) @binding(10) var<storage> bound: array<Bound>;
@group(0) @binding(11) var<storage> pulls: array<Pull>;
@group(0) @binding(12) var<storage> offsets: array<Offset>;
@group(0) @binding(13) var<storage> joints: array<Joint>;
@group(0) @binding(14) var<storage> shares: array<f32>;
// The last only marks the end.
@group(0) @binding(15) var<storage> jobs: array<Job>;
@group(0) @binding(16) var<storage, read_write> skinned: array<Skinned>;

const DISPATCH_ROW: u32 = 32768u;

fn multiply(a: vec4f, b: vec4f) -> vec4f {
    return vec4f(a.w * b.xyz + b.w * a.xyz + cross(a.xyz, b.xyz), a.w * b.w - dot(a.xyz, b.xyz));
}

fn rotate(q: vec4f, v: vec3f) -> vec3f {
    return v + 2.0 * cross(q.xyz, cross(q.xyz, v) + q.w * v);
}

// Kavan and others (2008), with scale blended on its own. `otherwise` serves where that has no answer.
fn blend_dual_quaternions(vertex: Bound, first_joint: u32, otherwise: mat3x4f) -> mat3x4f {
    let first = joints[first_joint + pulls[vertex.pulls.x].joint].rotation;
    var real = vec4f(0.0);
    var dual = vec4f(0.0);
    var scale = vec3f(0.0);
    for (var index = vertex.pulls.x; index < vertex.pulls.y; index++) {
        let joint = joints[first_joint + pulls[index].joint];
        let weight = pulls[index].weight;
        if all(joint.rotation == vec4f(0.0)) {
            return otherwise;
        }
        let rotation = joint.rotation * select(weight, -weight, dot(first, joint.rotation) < 0.0);
        real += rotation;
        dual += multiply(vec4f(joint.rows[0].w, joint.rows[1].w, joint.rows[2].w, 0.0), rotation);
        scale += joint.scale * weight;
    }
    let shift = multiply(dual, vec4f(-real.xyz, real.w)).xyz / dot(real, real);
    let q = normalize(real);
    return transpose(mat4x3f(rotate(q, vec3f(scale.x, 0.0, 0.0)), rotate(q, vec3f(0.0, scale.y, 0.0)), rotate(q, vec3f(0.0, 0.0, scale.z)), shift));
}

// The rows of the matrix that carries a vertex.
fn carrier(vertex: Bound, first_joint: u32) -> mat3x4f {
    var rows = mat3x4f();
    for (var index = vertex.pulls.x; index < vertex.pulls.y; index++) {
        rows += joints[first_joint + pulls[index].joint].rows * pulls[index].weight;
    }
    if vertex.dual_quaternion > 0.0 {
        rows = rows * (1.0 - vertex.dual_quaternion) + blend_dual_quaternions(vertex, first_joint, rows) * vertex.dual_quaternion;
    }
    return rows;
}

// A packed direction is never 0, which stands for none.
fn pack_direction(direction: vec3f, is_flipped: bool) -> u32 {
    let unit = unit_or(direction, vec3f(0.0));
    if all(unit == vec3f(0.0)) {
        return 0u;
    }
    return (pack_unit(unit) & ~1u) | 2u | u32(is_flipped);
}

@compute @workgroup_size(64)
fn skin(@builtin(global_invocation_id) id: vec3u) {
    let slot = id.y * DISPATCH_ROW * 64u + id.x;
    var low = 0u;
    var high = arrayLength(&jobs) - 1u;
    if slot >= jobs[high].first_slot {
        return;
    }
    while high - low > 1u {
        let middle = (low + high) / 2u;
        if jobs[middle].first_slot <= slot {
            low = middle;
        } else {
            high = middle;
        }
    }
    let job = jobs[low];
    let vertex = bound[job.first_vertex + slot - job.first_slot];

    var position = vertex.position;
    var last_position = vertex.position;
    var normal = vertex.normal;
    let has_normal = f32(any(normal != vec3f(0.0)));
    for (var index = vertex.offsets.x; index < vertex.offsets.y; index++) {
        let offset = offsets[index];
        let share = shares[job.shares.x + offset.shape];
        position += offset.position * share;
        normal += offset.normal * (share * has_normal);
        last_position += offset.position * shares[job.shares.y + offset.shape];
    }

    let rows = carrier(vertex, job.joints.x);
    let m = transpose(mat3x3f(rows[0].xyz, rows[1].xyz, rows[2].xyz));
    let unit = m * (1.0 / max(length(m[0]) + length(m[1]) + length(m[2]), 1e-30));
    let is_mirrored = determinant(unit) < 0.0;
    normal = mat3x3f(cross(unit[1], unit[2]), cross(unit[2], unit[0]), cross(unit[0], unit[1])) * normal;
    skinned[slot] = Skinned(
        vec4f(position, 1.0) * rows,
        pack_direction(select(normal, -normal, is_mirrored), false),
        vec4f(last_position, 1.0) * carrier(vertex, job.joints.y),
        pack_direction(unit * vertex.tangent.xyz, (vertex.tangent.w < 0.0) != is_mirrored),
    );
}
