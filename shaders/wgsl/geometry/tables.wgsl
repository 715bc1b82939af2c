#define_import_path geometry::tables

#import common::view::relative_from_world

struct Mesh {
    origin: vec3f,
    step: f32,
    // A node whose only child is the top of the mesh's hierarchy.
    top: u32,
    first_group: u32,
    // Parts count across all meshes too.
    first_part: u32,
    vertex_words: u32,
    // Each optional attribute's offset in a vertex, a byte each; 0 if absent.
    attribute_offsets: u32,
    // 1 if positions are floats, and not points of the grid.
    wide: u32,
}

// Group and page numbers are the same, and count across all meshes.
struct Group {
    center: vec3f,
    radius: f32,
    error: f32,
    level: u32,
}

// See `HierarchyNode` in the formats crate.
struct Node {
    center: vec3f,
    radius: f32,
    box_center: vec3f,
    error: f32,
    box_reach: vec3f,
    part_mask: u32,
    // The first child, or a leaf's group.
    first: u32,
    // A bit for each child, or for each of a leaf's clusters.
    members: u32,
    // ABSENT unless it is a leaf.
    first_cluster: u32,
}

struct Instance {
    x_axis: vec3f,
    // A bound on how much the transform, and any pose, stretches the mesh.
    scale: f32,
    y_axis: vec3f,
    mesh: u32,
    z_axis: vec3f,
    // -1 if the transform mirrors, else 1.
    handedness: f32,
    position_high: vec3f,
    // It is drawn while the eye is from `lod_near` to `lod_far` away from `lod_center`.
    lod_near: f32,
    position_low: vec3f,
    lod_far: f32,
    tint: vec3f,
    // As `shading/surface.wgsl` describes them.
    marks: u32,
    lod_center: vec3f,
    // The most that wind moves a point, in the mesh's units.
    sway: f32,
    // A point times this is its share of the mesh's height.
    up: vec3f,
    // It shrinks away as it nears `lod_far`.
    shrinks: u32,
    // Every box of its mesh grows by this: what wind can add, or all of a posed mesh, whose own boxes are empty.
    swell: vec3f,
    // Its first vertex among the skinned ones, or ABSENT. Their space has its origin in the middle of their box.
    posed: u32,
    // A vertex's colour, or its bind position and 1, times this is how free it is as cloth.
    cloth_weights: vec4f,
    // In metres; 0 unless it is cloth.
    cloth_reach: f32,
    cloth: u32,
}

// An instance as it is stored, so that a million fit the smallest buffer. See `load_instance`.
struct InstanceRow {
    x_axis: vec3f,
    scale: f32,
    y_axis: vec3f,
    mesh: u32,
    z_axis: vec3f,
    // The marks in the low half, and above them the flags below.
    flags: u32,
    position_high: vec3f,
    lod_near: f32,
    position_low: vec3f,
    lod_far: f32,
    lod_center: vec3f,
    // `cloth_reach` and `cloth_weights` if it is cloth, and else `sway` and `up`.
    wind_reach: f32,
    wind_weights: vec4f,
    // Floats without their signs: the first 19 bits of the tint, and the first 13 of the swell.
    tint_and_swell: vec3u,
    posed: u32,
}

const MIRRORS: u32 = 0x10000u;
const SHRINKS: u32 = 0x20000u;
const IS_CLOTH: u32 = 0x40000u;
const WEIGHTS_BY_COLOR: u32 = 0x80000u;

// A vertex of a posed mesh. Directions are packed, and 0 if absent. A tangent's lowest bit is the bitangent's sign.
struct Skinned {
    position: vec3f,
    normal: u32,
    last_position: vec3f,
    tangent: u32,
}

// One part of one instance.
struct Item {
    instance: u32,
    part: u32,
    material: u32,
    flags: u32,
}

const ONE_SIDED: u32 = 1u;
const FAR_FIRST: u32 = 2u;
const CASTS: u32 = 4u;

// A selected cluster. An index in the frame's index buffer is its slot * 256 + a vertex in it.
struct DrawnCluster {
    instance: u32,
    // Plus STAND_IN if finer clusters are wanted in its place.
    group: u32,
    // The address of the cluster's header in the pool.
    header: u32,
    first_triangle: u32,
}

// In place of an address or an index.
const ABSENT: u32 = 0xffffffffu;

const STAND_IN: u32 = 0x80000000u;

@group(0) @binding(1) var<storage> meshes: array<Mesh>;
@group(0) @binding(2) var<storage> groups: array<Group>;
@group(0) @binding(3) var<storage> instances: array<InstanceRow>;

fn unpack_instance(row: InstanceRow) -> Instance {
    let is_cloth = (row.flags & IS_CLOTH) != 0u;
    var instance: Instance;
    instance.x_axis = row.x_axis;
    instance.scale = row.scale;
    instance.y_axis = row.y_axis;
    instance.mesh = row.mesh;
    instance.z_axis = row.z_axis;
    instance.handedness = select(1.0, -1.0, (row.flags & MIRRORS) != 0u);
    instance.position_high = row.position_high;
    instance.lod_near = row.lod_near;
    instance.position_low = row.position_low;
    instance.lod_far = row.lod_far;
    instance.tint = bitcast<vec3f>((row.tint_and_swell >> vec3u(13u)) << vec3u(12u));
    instance.marks = row.flags & 0xffffu;
    instance.lod_center = row.lod_center;
    instance.sway = select(row.wind_reach, 0.0, is_cloth);
    instance.up = row.wind_weights.xyz;
    instance.shrinks = u32((row.flags & SHRINKS) != 0u);
    instance.swell = bitcast<vec3f>((row.tint_and_swell & vec3u(0x1fffu)) << vec3u(18u));
    instance.posed = row.posed;
    instance.cloth_weights = select(vec4f(0.0), row.wind_weights, is_cloth);
    instance.cloth_reach = select(0.0, row.wind_reach, is_cloth);
    instance.cloth = u32((row.flags & WEIGHTS_BY_COLOR) != 0u);
    return instance;
}

fn load_instance(index: u32) -> Instance {
    return unpack_instance(instances[index]);
}

fn linear_part(instance: Instance) -> mat3x3f {
    return mat3x3f(instance.x_axis, instance.y_axis, instance.z_axis);
}

fn place(instance: Instance, point: vec3f) -> vec3f {
    return linear_part(instance) * point + relative_from_world(instance.position_high, instance.position_low);
}

// A sphere's relative centre and its radius.
fn place_sphere(instance: Instance, center: vec3f, radius: f32) -> vec4f {
    return vec4f(place(instance, center), radius * instance.scale);
}

// The inverse's transpose, up to a positive factor. Unlike the inverse it exists when a scale is zero.
fn cofactors(instance: Instance) -> mat3x3f {
    let m = linear_part(instance) * (1.0 / instance.scale);
    return mat3x3f(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1])) * instance.handedness;
}
