#define_import_path geometry::placed

// From a vertex in the pool to relative space, through its pose and the wind.

#import common::octahedral::{unit_or, unpack_unit}
#import common::view::view
#import geometry::page::{Vertex, load_vertex, pool}
#import geometry::tables::{ABSENT, Instance, Skinned, cofactors, linear_part, meshes}
#import geometry::wind::{CLOTH_BY_COLOR, place_moving, ripple}

@group(0) @binding(9) var<storage> skinned: array<Skinned>;

struct Shaped {
    // In the instance's space.
    vertex: Vertex,
    last_position: vec3f,
    // Before its pose.
    bound_position: vec3f,
    // How free it is as cloth.
    freedom: f32,
}

// `at` is its address in the pool.
fn load_shaped(instance: Instance, at: u32) -> Shaped {
    var vertex = load_vertex(meshes[instance.mesh], at);
    let by_color = (instance.cloth & CLOTH_BY_COLOR) != 0u;
    let freedom = saturate(dot(select(vec4f(vertex.position, 1.0), vertex.color, by_color), instance.cloth_weights));
    vertex.color = select(vertex.color, vec4f(1.0), by_color);
    let bound_position = vertex.position;
    var last_position = vertex.position;
    if instance.posed != ABSENT {
        let own = skinned[instance.posed + pool[at + 2u]];
        vertex.position = own.position;
        vertex.normal = unpack_unit(own.normal) * f32(own.normal != 0u);
        vertex.tangent = vec4f(unpack_unit(own.tangent), 1.0 - 2.0 * f32(own.tangent & 1u)) * f32(own.tangent != 0u);
        last_position = own.last_position;
    }
    return Shaped(vertex, last_position, bound_position, freedom);
}

// Its position and its normal now.
fn place_shaped(instance: Instance, shaped: Shaped) -> mat2x3f {
    let point = shaped.vertex.position;
    let normal = unit_or(cofactors(instance) * shaped.vertex.normal, vec3f(0.0));
    let rippled = ripple(instance, linear_part(instance) * point, normal, shaped.freedom, view.winds[0]);
    return mat2x3f(place_moving(instance, point, 0u) + rippled[0], rippled[1]);
}

// Where it was in the last frame, when `last` was its instance.
fn place_before(last: Instance, shaped: Shaped) -> vec3f {
    let rippled = ripple(last, linear_part(last) * shaped.last_position, vec3f(0.0), shaped.freedom, view.winds[1]);
    return place_moving(last, shaped.last_position, 1u) + rippled[0];
}
