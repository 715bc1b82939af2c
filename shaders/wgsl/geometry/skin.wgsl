// Applies morph targets and skinning to vertices, for this frame's pose and the previous one.
// `Surface::deform` in the formats crate does the same on the CPU.

#import common::math::{cofactor_matrix, quaternion_rotate}
#import common::octahedral::{normalize_or, pack_unit_vector}
#import geometry::tables::SkinnedVertex

// A vertex in the bind pose.
struct BindVertex {
    position: vec3f,
    // This blends from linear skinning at 0 to dual-quaternion skinning at 1.
    dual_quaternion: f32,
    normal: vec3f,
    tangent: vec4f,
    // The ranges, from x up to y, of the vertex's joint influences and of its morph offsets.
    influences: vec2u,
    morph_deltas: vec2u,
}

struct Influence {
    joint: u32,
    weight: f32,
}

// The change that one morph target (`morph_target`) makes to one vertex.
struct MorphDelta {
    position: vec3f,
    morph_target: u32,
    normal: vec3f,
}

// A joint's matrix. The rotation and scale are zero unless the mesh uses dual quaternions.
struct Joint {
    rows: mat3x4f,
    rotation: vec4f,
    scale: vec3f,
}

// One posed mesh. Its joints and its morph weights start at x for this frame, and at y
// for the previous one.
struct SkinningJob {
    joints: vec2u,
    morph_weights: vec2u,
    // The mesh's vertices start at this index in `bind_vertices`, and at `first_slot` in `skinned`.
    first_vertex: u32,
    first_slot: u32,
}

@group(0) @binding(10) var<storage> bind_vertices: array<BindVertex>;
@group(0) @binding(11) var<storage> influences: array<Influence>;
@group(0) @binding(12) var<storage> morph_deltas: array<MorphDelta>;
@group(0) @binding(13) var<storage> joints: array<Joint>;
@group(0) @binding(14) var<storage> morph_weights: array<f32>;
// The last job is a sentinel that only marks the end.
@group(0) @binding(15) var<storage> jobs: array<SkinningJob>;
@group(0) @binding(16) var<storage, read_write> skinned: array<SkinnedVertex>;

// The dispatch is split into rows of this many workgroups.
const DISPATCH_ROW: u32 = 32768u;

fn quaternion_multiply(a: vec4f, b: vec4f) -> vec4f {
    return vec4f(a.w * b.xyz + b.w * a.xyz + cross(a.xyz, b.xyz), a.w * b.w - dot(a.xyz, b.xyz));
}

// Blends joints as dual quaternions (Kavan and others, 2008), and their scales linearly. It returns
// `fallback` if a joint has no pure rotation.
fn blend_dual_quaternions(vertex: BindVertex, first_joint: u32, fallback: mat3x4f) -> mat3x4f {
    let first_rotation = joints[first_joint + influences[vertex.influences.x].joint].rotation;
    var real = vec4f(0.0);
    var dual = vec4f(0.0);
    var scale = vec3f(0.0);
    for (var index = vertex.influences.x; index < vertex.influences.y; index++) {
        let joint = joints[first_joint + influences[index].joint];
        let weight = influences[index].weight;
        if all(joint.rotation == vec4f(0.0)) {
            return fallback;
        }
        // A quaternion and its negative are the same rotation, so all are brought to one
        // hemisphere.
        let is_opposite = dot(first_rotation, joint.rotation) < 0.0;
        let rotation = joint.rotation * select(weight, -weight, is_opposite);
        real += rotation;
        let translation_quaternion = vec4f(joint.rows[0].w, joint.rows[1].w, joint.rows[2].w, 0.0);
        dual += quaternion_multiply(translation_quaternion, rotation);
        scale += joint.scale * weight;
    }
    let translation = quaternion_multiply(dual, vec4f(-real.xyz, real.w)).xyz / dot(real, real);
    let q = normalize(real);
    let x_axis = quaternion_rotate(q, vec3f(scale.x, 0.0, 0.0));
    let y_axis = quaternion_rotate(q, vec3f(0.0, scale.y, 0.0));
    let z_axis = quaternion_rotate(q, vec3f(0.0, 0.0, scale.z));
    return transpose(mat4x3f(x_axis, y_axis, z_axis, translation));
}

// Returns the rows of the matrix that takes a vertex from the bind pose to a pose.
fn skinning_matrix(vertex: BindVertex, first_joint: u32) -> mat3x4f {
    var rows = mat3x4f();
    for (var index = vertex.influences.x; index < vertex.influences.y; index++) {
        rows += joints[first_joint + influences[index].joint].rows * influences[index].weight;
    }
    if vertex.dual_quaternion > 0.0 {
        let dual_rows = blend_dual_quaternions(vertex, first_joint, rows);
        rows = rows * (1.0 - vertex.dual_quaternion) + dual_rows * vertex.dual_quaternion;
    }
    return rows;
}

// Packs a direction, with a flag in the lowest bit. The result is 0 only for a zero vector.
fn pack_direction(direction: vec3f, is_flipped: bool) -> u32 {
    let unit = normalize_or(direction, vec3f(0.0));
    if all(unit == vec3f(0.0)) {
        return 0u;
    }
    // Bit 1 is always set, so that no direction packs to 0.
    return (pack_unit_vector(unit) & ~1u) | 2u | u32(is_flipped);
}

@compute @workgroup_size(64)
fn skin(@builtin(global_invocation_id) id: vec3u) {
    let slot = id.y * DISPATCH_ROW * 64u + id.x;
    // Find this thread's job by binary search.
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
    let vertex = bind_vertices[job.first_vertex + slot - job.first_slot];

    // Apply the morph targets.
    var position = vertex.position;
    var last_position = vertex.position;
    var normal = vertex.normal;
    let has_normal = f32(any(normal != vec3f(0.0)));
    for (var index = vertex.morph_deltas.x; index < vertex.morph_deltas.y; index++) {
        let offset = morph_deltas[index];
        let weight = morph_weights[job.morph_weights.x + offset.morph_target];
        position += offset.position * weight;
        normal += offset.normal * (weight * has_normal);
        last_position += offset.position * morph_weights[job.morph_weights.y + offset.morph_target];
    }

    // Apply the joints. Normals are transformed by the cofactor matrix.
    let rows = skinning_matrix(vertex, job.joints.x);
    let linear = transpose(mat3x3f(rows[0].xyz, rows[1].xyz, rows[2].xyz));
    let size = length(linear[0]) + length(linear[1]) + length(linear[2]);
    let normalized = linear * (1.0 / max(size, 1e-30));
    let is_mirrored = determinant(normalized) < 0.0;
    normal = cofactor_matrix(normalized) * normal;
    skinned[slot] = SkinnedVertex(
        vec4f(position, 1.0) * rows,
        pack_direction(select(normal, -normal, is_mirrored), false),
        vec4f(last_position, 1.0) * skinning_matrix(vertex, job.joints.y),
        pack_direction(normalized * vertex.tangent.xyz, (vertex.tangent.w < 0.0) != is_mirrored),
    );
}
