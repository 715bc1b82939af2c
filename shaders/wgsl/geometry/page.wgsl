#define_import_path geometry::page

// Reads clusters from the pool of resident pages. `player/stream/src/layout.rs` writes the pages
// and describes their layout. Addresses count 32-bit words.

#import common::octahedral::octahedral_decode
#import geometry::tables::Mesh

// These are the offsets of the fields in a cluster's header, which starts with its box's centre.
const HEADER_HALF_SIZE: u32 = 3u;
const HEADER_DATA_OFFSET: u32 = 6u;
const HEADER_TRIANGLE_COUNT: u32 = 7u;
const HEADER_PART: u32 = 8u;
const HEADER_SOURCE_GROUP: u32 = 9u;
const HEADER_CONE: u32 = 10u;
const HEADER_UV_SCALE: u32 = 11u;

const HEADER_WORDS: u32 = 13u;

@group(0) @binding(4) var<storage> page_pool: array<u32>;

struct Vertex {
    position: vec3f,
    normal: vec3f,
    // XY is the first set of texture coordinates, and ZW is the second.
    uvs: vec4f,
    // This is zero if the mesh has no tangents.
    tangent: vec4f,
    color: vec4f,
}

fn load_vec2(address: u32) -> vec2f {
    return bitcast<vec2f>(vec2u(page_pool[address], page_pool[address + 1u]));
}

fn load_vec3(address: u32) -> vec3f {
    return bitcast<vec3f>(
        vec3u(page_pool[address], page_pool[address + 1u], page_pool[address + 2u]),
    );
}

fn cluster_center(header: u32) -> vec3f {
    return load_vec3(header);
}

fn cluster_half_size(header: u32) -> vec3f {
    return load_vec3(header + HEADER_HALF_SIZE);
}

fn cluster_triangle_count(header: u32) -> u32 {
    return page_pool[header + HEADER_TRIANGLE_COUNT];
}

fn cluster_part(header: u32) -> u32 {
    return page_pool[header + HEADER_PART];
}

// Returns the mesh's group that was simplified into this cluster, or ABSENT at full detail.
fn cluster_source_group(header: u32) -> u32 {
    return page_pool[header + HEADER_SOURCE_GROUP];
}

// Returns the normal cone: its axis, and the sine of its half angle.
fn cluster_cone(header: u32) -> vec4f {
    return unpack4x8snorm(page_pool[header + HEADER_CONE]);
}

// Returns the metres that one unit of each set of texture coordinates covers.
fn cluster_metres_per_unit(header: u32) -> vec2f {
    return load_vec2(header + HEADER_UV_SCALE);
}

// Returns a triangle's corners, wound anticlockwise after the instance's transform.
fn unpack_triangle(word: u32, handedness: f32) -> vec3u {
    let corners = (vec3u(word) >> vec3u(0u, 8u, 16u)) & vec3u(255u);
    return select(corners, corners.xzy, handedness < 0.0);
}

fn load_triangle(header: u32, index: u32, handedness: f32) -> vec3u {
    let triangles = header + page_pool[header + HEADER_DATA_OFFSET];
    return unpack_triangle(page_pool[triangles + index], handedness);
}

// Returns the address of a cluster's vertex. The vertices follow the triangles.
fn vertex_address(mesh: Mesh, header: u32, vertex: u32) -> u32 {
    let triangles = header + page_pool[header + HEADER_DATA_OFFSET];
    return triangles + page_pool[header + HEADER_TRIANGLE_COUNT] + vertex * mesh.vertex_words;
}

// Loads a position, which is either three floats or three 21-bit coordinates on the mesh's grid.
fn load_position(mesh: Mesh, address: u32) -> vec3f {
    let low = page_pool[address];
    let high = page_pool[address + 1u];
    if mesh.has_float_positions != 0u {
        return bitcast<vec3f>(vec3u(low, high, page_pool[address + 3u]));
    }
    let quantized = vec3u(low, (low >> 21u) | (high << 11u), high >> 10u) & vec3u(0x1fffffu);
    return mesh.origin + vec3f(quantized) * mesh.quantization_step;
}

fn load_vertex(mesh: Mesh, address: u32) -> Vertex {
    let normal = octahedral_decode(unpack2x16snorm(page_pool[address + 2u]));
    var vertex = Vertex(load_position(mesh, address), normal, vec4f(0.0), vec4f(0.0), vec4f(1.0));
    // These locate the first UVs, the second UVs, the tangent and the colour. 0 means absent.
    let offsets = (vec4u(mesh.attribute_offsets) >> vec4u(0u, 8u, 16u, 24u)) & vec4u(255u);
    if offsets.x != 0u {
        vertex.uvs = load_vec2(address + offsets.x).xyxy;
    }
    if offsets.y != 0u {
        vertex.uvs = vec4f(vertex.uvs.xy, load_vec2(address + offsets.y));
    }
    if offsets.z != 0u {
        let word = page_pool[address + offsets.z];
        let bitangent_sign = 1.0 - 2.0 * f32(word & 1u);
        vertex.tangent = vec4f(octahedral_decode(unpack2x16snorm(word)), bitangent_sign);
    }
    if offsets.w != 0u {
        // The colour is stored as its square root.
        let codes = unpack4x8unorm(page_pool[address + offsets.w]);
        vertex.color = vec4f(codes.rgb * codes.rgb, codes.a);
    }
    return vertex;
}
