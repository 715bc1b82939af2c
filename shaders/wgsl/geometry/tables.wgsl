#define_import_path geometry::tables

// The tables that describe meshes and their instances, and the instance transform.

#import common::math::cofactor_matrix
#import common::view::relative_from_world

struct Mesh {
    // A quantized position is `origin + coordinates * quantization_step`.
    origin: vec3f,
    quantization_step: f32,
    // This is a node whose only child is the root of the mesh's hierarchy.
    root_node: u32,
    first_group: u32,
    // A "part" is a submesh. Like groups, parts are numbered across all meshes.
    first_part: u32,
    vertex_words: u32,
    // Each byte is the offset of one optional attribute within a vertex, or 0 if it is absent.
    attribute_offsets: u32,
    // This is 1 if positions are floats, and 0 if they are quantized.
    has_float_positions: u32,
}

// A group of clusters that is simplified as one. It fills one page, which has the same index.
struct ClusterGroup {
    center: vec3f,
    radius: f32,
    error: f32,
    level: u32,
}

// A node of the culling hierarchy. See `HierarchyNode` in the formats crate.
struct HierarchyNode {
    center: vec3f,
    radius: f32,
    box_center: vec3f,
    error: f32,
    // This is half of the box's size.
    box_half_size: vec3f,
    // Bit `part % 32` is set for each part that has a cluster in this node.
    part_mask: u32,
    // This is the index of the first child node, or for a leaf the index of its group.
    first: u32,
    // This has a bit for each child, or for each of a leaf's clusters.
    member_mask: u32,
    // This is ABSENT unless the node is a leaf.
    first_cluster: u32,
}

struct Instance {
    x_axis: vec3f,
    // This bounds how much the transform, with any pose, enlarges the mesh.
    scale: f32,
    y_axis: vec3f,
    mesh: u32,
    z_axis: vec3f,
    // This is -1 if the transform mirrors, and 1 otherwise.
    handedness: f32,
    position_high: vec3f,
    // The instance is drawn while the eye's distance to `lod_center` is between this and `lod_far`.
    lod_near: f32,
    position_low: vec3f,
    lod_far: f32,
    tint: vec3f,
    // These are the surface flags that `shading/surface.wgsl` describes.
    flags: u32,
    lod_center: vec3f,
    // Wind moves a point by at most this much, in the mesh's units.
    sway: f32,
    // The dot product of a point with this is its fraction of the mesh's height.
    up: vec3f,
    // If this is 1, the instance shrinks to nothing as it nears `lod_far`.
    shrinks: u32,
    // Every box of the mesh grows by this much. It covers the wind's displacement, or the whole of
    // a posed mesh, whose stored boxes are empty.
    bounds_padding: vec3f,
    // The index of the instance's first skinned vertex, or ABSENT. Skinned vertices are centred on
    // their box.
    posed: u32,
    // A vertex's cloth weight is the dot product of this with its colour or its bind position.
    cloth_weights: vec4f,
    // Cloth moves by at most this many metres. It is 0 for anything else.
    cloth_reach: f32,
    // This is 1 if the cloth weights come from the vertex colours, and 0 if from the positions.
    cloth: u32,
    casts_shadows: u32,
}

// An `Instance` in packed form, so that a million fit the smallest buffer that a GPU may offer.
struct PackedInstance {
    x_axis: vec3f,
    scale: f32,
    y_axis: vec3f,
    mesh: u32,
    z_axis: vec3f,
    // The low 16 bits are the surface flags, and the constants below name the higher bits.
    flags: u32,
    position_high: vec3f,
    lod_near: f32,
    position_low: vec3f,
    lod_far: f32,
    lod_center: vec3f,
    // These two hold `cloth_reach` and `cloth_weights` for cloth, and otherwise `sway` and `up`.
    wind_amplitude: f32,
    wind_weights: vec4f,
    // Each word packs two unsigned floats: the top 19 bits of the tint and 13 of the box padding.
    tint_and_padding: vec3u,
    first_skinned_vertex: u32,
}

const IS_MIRRORED: u32 = 0x10000u;
const SHRINKS_WITH_DISTANCE: u32 = 0x20000u;
const IS_CLOTH: u32 = 0x40000u;
const WEIGHTS_BY_COLOR: u32 = 0x80000u;
const IS_SHADOW_CASTER: u32 = 0x100000u;

// A vertex of a posed mesh. Directions are packed, and 0 if absent. A tangent's lowest bit is the
// bitangent's sign.
struct SkinnedVertex {
    position: vec3f,
    normal: u32,
    last_position: vec3f,
    tangent: u32,
}

// One submesh ("part") of one instance.
struct DrawItem {
    instance: u32,
    part: u32,
    material: u32,
    flags: u32,
}

// The flags of a `DrawItem`.
const ONE_SIDED: u32 = 1u;
const SORT_BACK_TO_FRONT: u32 = 2u;
const CASTS_SHADOWS: u32 = 4u;
const OCCLUSION_CULLED: u32 = 8u;

// An index in the frame's index buffer is a cluster's slot times this, plus a vertex within it.
const CLUSTER_INDEX_STRIDE: u32 = 256u;

// A cluster that was selected for drawing.
struct DrawnCluster {
    instance: u32,
    // STAND_IN is added to the group if the cluster replaces finer ones that are not resident.
    group: u32,
    // This is the address of the cluster's header in the pool.
    header: u32,
    first_triangle: u32,
}

// This marks a missing address or index.
const ABSENT: u32 = 0xffffffffu;

const STAND_IN: u32 = 0x80000000u;

@group(0) @binding(1) var<storage> meshes: array<Mesh>;
@group(0) @binding(2) var<storage> groups: array<ClusterGroup>;
@group(0) @binding(3) var<storage> instances: array<PackedInstance>;

fn unpack_instance(row: PackedInstance) -> Instance {
    let is_cloth = (row.flags & IS_CLOTH) != 0u;
    var instance: Instance;
    instance.x_axis = row.x_axis;
    instance.scale = row.scale;
    instance.y_axis = row.y_axis;
    instance.mesh = row.mesh;
    instance.z_axis = row.z_axis;
    instance.handedness = select(1.0, -1.0, (row.flags & IS_MIRRORED) != 0u);
    instance.position_high = row.position_high;
    instance.lod_near = row.lod_near;
    instance.position_low = row.position_low;
    instance.lod_far = row.lod_far;
    instance.tint = bitcast<vec3f>((row.tint_and_padding >> vec3u(13u)) << vec3u(12u));
    instance.flags = row.flags & 0xffffu;
    instance.lod_center = row.lod_center;
    instance.sway = select(row.wind_amplitude, 0.0, is_cloth);
    instance.up = row.wind_weights.xyz;
    instance.shrinks = u32((row.flags & SHRINKS_WITH_DISTANCE) != 0u);
    instance.bounds_padding = bitcast<vec3f>((row.tint_and_padding & vec3u(0x1fffu)) << vec3u(18u));
    instance.casts_shadows = u32((row.flags & IS_SHADOW_CASTER) != 0u);
    instance.posed = row.first_skinned_vertex;
    instance.cloth_weights = select(vec4f(0.0), row.wind_weights, is_cloth);
    instance.cloth_reach = select(0.0, row.wind_amplitude, is_cloth);
    instance.cloth = u32((row.flags & WEIGHTS_BY_COLOR) != 0u);
    return instance;
}

fn load_instance(index: u32) -> Instance {
    return unpack_instance(instances[index]);
}

fn linear_part(instance: Instance) -> mat3x3f {
    return mat3x3f(instance.x_axis, instance.y_axis, instance.z_axis);
}

// Transforms a point from mesh space to relative space.
fn transform_point(instance: Instance, point: vec3f) -> vec3f {
    let translation = relative_from_world(instance.position_high, instance.position_low);
    return linear_part(instance) * point + translation;
}

// Returns a sphere's centre in relative space, and its radius in W.
fn transform_sphere(instance: Instance, center: vec3f, radius: f32) -> vec4f {
    return vec4f(transform_point(instance, center), radius * instance.scale);
}

// Returns the cofactor matrix, which is the inverse transpose up to a positive factor. Unlike the
// inverse, it exists when a scale is zero.
fn normal_matrix(instance: Instance) -> mat3x3f {
    let m = linear_part(instance) * (1.0 / instance.scale);
    return cofactor_matrix(m) * instance.handedness;
}
