#define_import_path geometry::page

// Reads resident pages. `player/stream/src/layout.rs` writes them and gives the layout.

#import common::octahedral::unit_from_octahedral
#import geometry::tables::Mesh

const HEADER_WORDS: u32 = 13u;

@group(0) @binding(4) var<storage> pool: array<u32>;

struct Vertex {
    position: vec3f,
    normal: vec3f,
    // Both sets.
    uvs: vec4f,
    // Zero if the mesh has none.
    tangent: vec4f,
    color: vec4f,
}

fn load_pair(at: u32) -> vec2f {
    return bitcast<vec2f>(vec2u(pool[at], pool[at + 1u]));
}

fn load_triple(at: u32) -> vec3f {
    return bitcast<vec3f>(vec3u(pool[at], pool[at + 1u], pool[at + 2u]));
}

fn cluster_center(header: u32) -> vec3f {
    return load_triple(header);
}

fn cluster_reach(header: u32) -> vec3f {
    return load_triple(header + 3u);
}

fn cluster_triangles(header: u32) -> u32 {
    return pool[header + 7u];
}

fn cluster_part(header: u32) -> u32 {
    return pool[header + 8u];
}

// The group, within the mesh, that was simplified into this cluster; ABSENT for source triangles.
fn cluster_source(header: u32) -> u32 {
    return pool[header + 9u];
}

// The axis, and the sine of the half angle.
fn cluster_cone(header: u32) -> vec4f {
    return unpack4x8snorm(pool[header + 10u]);
}

// For each set of texture coordinates.
fn cluster_metres_per_unit(header: u32) -> vec2f {
    return load_pair(header + 11u);
}

// A triangle's corners, wound anticlockwise once the instance has placed them.
fn unpack_triangle(word: u32, handedness: f32) -> vec3u {
    let corners = (vec3u(word) >> vec3u(0u, 8u, 16u)) & vec3u(255u);
    return select(corners, corners.xzy, handedness < 0.0);
}

fn load_triangle(header: u32, index: u32, handedness: f32) -> vec3u {
    return unpack_triangle(pool[header + pool[header + 6u] + index], handedness);
}

fn vertex_address(mesh: Mesh, header: u32, vertex: u32) -> u32 {
    return header + pool[header + 6u] + pool[header + 7u] + vertex * mesh.vertex_words;
}

fn load_position(mesh: Mesh, at: u32) -> vec3f {
    let low = pool[at];
    let high = pool[at + 1u];
    if mesh.wide != 0u {
        return bitcast<vec3f>(vec3u(low, high, pool[at + 3u]));
    }
    let grid = vec3u(low, (low >> 21u) | (high << 11u), high >> 10u) & vec3u(0x1fffffu);
    return mesh.origin + vec3f(grid) * mesh.step;
}

fn load_vertex(mesh: Mesh, at: u32) -> Vertex {
    let normal = unit_from_octahedral(unpack2x16snorm(pool[at + 2u]));
    var vertex = Vertex(load_position(mesh, at), normal, vec4f(0.0), vec4f(0.0), vec4f(1.0));
    let offsets = (vec4u(mesh.attribute_offsets) >> vec4u(0u, 8u, 16u, 24u)) & vec4u(255u);
    if offsets.x != 0u {
        vertex.uvs = load_pair(at + offsets.x).xyxy;
    }
    if offsets.y != 0u {
        vertex.uvs = vec4f(vertex.uvs.xy, load_pair(at + offsets.y));
    }
    if offsets.z != 0u {
        let word = pool[at + offsets.z];
        vertex.tangent = vec4f(unit_from_octahedral(unpack2x16snorm(word)), 1.0 - 2.0 * f32(word & 1u));
    }
    if offsets.w != 0u {
        let codes = unpack4x8unorm(pool[at + offsets.w]);
        vertex.color = vec4f(codes.rgb * codes.rgb, codes.a);
    }
    return vertex;
}
