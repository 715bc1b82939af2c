#define_import_path geometry::vertex_transform

// Takes a vertex from the pool to relative space, through skinning, wind and the instance's
// transform.

#import common::octahedral::{normalize_or, unpack_unit_vector}
#import common::view::view
#import geometry::page::{Vertex, load_vertex, page_pool}
#import geometry::tables::{ABSENT, Instance, SkinnedVertex, linear_part, meshes, normal_matrix}
#import geometry::wind::{CLOTH_BY_COLOR, ripple_cloth, transform_animated_point}

@group(0) @binding(9) var<storage> skinned: array<SkinnedVertex>;

struct TransformedVertex {
    position: vec3f,
    normal: vec3f,
}

struct PosedVertex {
    // The vertex in the instance's space.
    vertex: Vertex,
    last_position: vec3f,
    // This is the position before skinning.
    bind_position: vec3f,
    // This runs from 0 where cloth is pinned to 1 where it moves freely.
    cloth_weight: f32,
}

// Loads the vertex at an address in the pool, or its skinned version if the instance is posed.
fn load_posed_vertex(instance: Instance, address: u32) -> PosedVertex {
    var vertex = load_vertex(meshes[instance.mesh], address);
    let by_color = (instance.cloth & CLOTH_BY_COLOR) != 0u;
    let weight_source = select(vec4f(vertex.position, 1.0), vertex.color, by_color);
    let cloth_weight = saturate(dot(weight_source, instance.cloth_weights));
    vertex.color = select(vertex.color, vec4f(1.0), by_color);
    let bind_position = vertex.position;
    var last_position = vertex.position;
    if instance.posed != ABSENT {
        // A skinned vertex stores its index in the word that otherwise holds the normal.
        let posed = skinned[instance.posed + page_pool[address + 2u]];
        vertex.position = posed.position;
        vertex.normal = unpack_unit_vector(posed.normal) * f32(posed.normal != 0u);
        let bitangent_sign = 1.0 - 2.0 * f32(posed.tangent & 1u);
        let tangent = vec4f(unpack_unit_vector(posed.tangent), bitangent_sign);
        vertex.tangent = tangent * f32(posed.tangent != 0u);
        last_position = posed.last_position;
    }
    return PosedVertex(vertex, last_position, bind_position, cloth_weight);
}

// Returns the vertex's position and normal in relative space, in this frame.
fn transform_vertex(instance: Instance, posed: PosedVertex) -> TransformedVertex {
    let point = posed.vertex.position;
    let normal = normalize_or(normal_matrix(instance) * posed.vertex.normal, vec3f(0.0));
    let offset = linear_part(instance) * point;
    let cloth = ripple_cloth(instance, offset, normal, posed.cloth_weight, view.winds[0]);
    let position = transform_animated_point(instance, point, 0u);
    return TransformedVertex(position + cloth.offset, cloth.normal);
}

// Returns the vertex's position in the previous frame.
fn previous_position(last_instance: Instance, posed: PosedVertex) -> vec3f {
    let offset = linear_part(last_instance) * posed.last_position;
    let cloth = ripple_cloth(last_instance, offset, vec3f(0.0), posed.cloth_weight, view.winds[1]);
    return transform_animated_point(last_instance, posed.last_position, 1u) + cloth.offset;
}
