#define_import_path volumes::rays

// Traces rays through a two-level BVH: a tree of instances, and then each instance's simplified
// proxy mesh. See `Proxy` in the formats crate.

#import common::random::random_float

// A node of a stackless BVH. Nodes are stored in depth-first order.
struct BvhNode {
    box_min: vec3f,
    // A ray that misses the box continues at this node.
    skip: u32,
    box_max: vec3f,
    // This is a leaf's instance or triangle, or INNER_NODE.
    item: u32,
}

// An instance of a proxy mesh.
struct ProxyInstance {
    // This maps a point to the mesh's space.
    to_mesh: mat3x4f,
    first_node: u32,
    node_count: u32,
    first_triangle: u32,
    first_material: u32,
    casts_shadows: u32,
}

// The average of one submesh's material, as seen from afar.
struct ProxyMaterial {
    albedo: vec3f,
    opacity: f32,
    emission: vec3f,
    two_sided: u32,
    ignores_vertex_colors: u32,
}

@group(0) @binding(102) var<storage> top_nodes: array<BvhNode>;
@group(0) @binding(103) var<storage> proxy_nodes: array<BvhNode>;
@group(0) @binding(104) var<storage> proxy_triangles: array<u32>;
@group(0) @binding(105) var<storage> proxy_instances: array<ProxyInstance>;
@group(0) @binding(106) var<storage> proxy_materials: array<ProxyMaterial>;

const INNER_NODE: u32 = 0xffffffffu;
// A triangle is stored as three corners, its material and its colour.
const TRIANGLE_WORDS: u32 = 11u;

// Triangles overlap by this fraction of their sides, so that no ray slips between two.
const OVERLAP: f32 = 1e-4;

struct RayHit {
    // This points out of the front face and may have any length. It is zero for a miss.
    normal: vec3f,
    distance: f32,
    // This is the index of the material in `proxy_materials`.
    paint: u32,
    // This is the triangle's colour, with 8 bits for each channel.
    color: u32,
}

fn safe_inverse(direction: vec3f) -> vec3f {
    return 1.0 / select(direction, vec3f(1e-20), abs(direction) < vec3f(1e-20));
}

// Tests a ray against a node's box by the slab method.
fn intersects_box(
    node: BvhNode,
    origin: vec3f,
    inverse_direction: vec3f,
    max_distance: f32,
) -> bool {
    let low = (node.box_min - origin) * inverse_direction;
    let high = (node.box_max - origin) * inverse_direction;
    let near = min(low, high);
    let far = max(low, high);
    let entry = max(max(near.x, near.y), max(near.z, 0.0));
    let exit = min(min(far.x, far.y), min(far.z, max_distance));
    return entry <= exit * 1.0001;
}

fn load_corner(word: u32) -> vec3f {
    return bitcast<vec3f>(
        vec3u(proxy_triangles[word], proxy_triangles[word + 1u], proxy_triangles[word + 2u]),
    );
}

// These are the offsets of the last two words of a triangle.
const TRIANGLE_MATERIAL: u32 = 9u;

const TRIANGLE_COLOR: u32 = 10u;

// Finds the nearest face within `max_distance`, or for a shadow ray any face that casts shadows. A
// transparent material stops the ray at random.
fn trace_ray(
    origin: vec3f,
    direction: vec3f,
    max_distance: f32,
    is_shadow: bool,
    top_node_count: u32,
    rng: ptr<function, u32>,
) -> RayHit {
    var hit = RayHit(vec3f(0.0), max_distance, 0u, 0u);
    let inverse_direction = safe_inverse(direction);
    for (var outer = 0u; outer < top_node_count;) {
        let top_node = top_nodes[outer];
        let is_hit = intersects_box(top_node, origin, inverse_direction, hit.distance);
        outer = select(top_node.skip, outer + 1u, is_hit);
        if !is_hit || top_node.item == INNER_NODE {
            continue;
        }
        let body = proxy_instances[top_node.item];
        let mesh_origin = vec4f(origin, 1.0) * body.to_mesh;
        let mesh_direction = vec4f(direction, 0.0) * body.to_mesh;
        let mesh_inverse = safe_inverse(mesh_direction);
        // A shadow ray skips an instance that casts no shadows, by starting past its last node.
        let first_node = select(0u, body.node_count, is_shadow && body.casts_shadows == 0u);
        for (var inner = first_node; inner < body.node_count;) {
            let node = proxy_nodes[body.first_node + inner];
            let is_entered = intersects_box(node, mesh_origin, mesh_inverse, hit.distance);
            inner = select(node.skip, inner + 1u, is_entered);
            if !is_entered || node.item == INNER_NODE {
                continue;
            }
            // Intersect the triangle by the method of Möller and Trumbore (1997).
            let word = (body.first_triangle + node.item) * TRIANGLE_WORDS;
            let corner = load_corner(word);
            let edges = mat2x3f(load_corner(word + 3u) - corner, load_corner(word + 6u) - corner);
            let normal = cross(edges[0], edges[1]);
            let q = cross(mesh_origin - corner, mesh_direction);
            let denominator = dot(mesh_direction, normal);
            let u = -dot(edges[1], q) / denominator;
            let v = dot(edges[0], q) / denominator;
            let t = dot(corner - mesh_origin, normal) / denominator;
            let is_inside = min(u, v) >= -OVERLAP && u + v <= 1.0 + OVERLAP;
            if is_inside && t > 0.0 && t < hit.distance {
                let paint = body.first_material + proxy_triangles[word + TRIANGLE_MATERIAL];
                if random_float(rng) < proxy_materials[paint].opacity {
                    let world_normal = (body.to_mesh * normalize(normal)).xyz;
                    hit = RayHit(world_normal, t, paint, proxy_triangles[word + TRIANGLE_COLOR]);
                    // Any hit ends both loops of a shadow ray.
                    inner = select(inner, body.node_count, is_shadow);
                    outer = select(outer, top_node_count, is_shadow);
                }
            }
        }
    }
    return hit;
}
