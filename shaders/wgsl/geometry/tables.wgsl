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
@group(0) @binding(3) var<storage> instances: array<Instance>;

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
