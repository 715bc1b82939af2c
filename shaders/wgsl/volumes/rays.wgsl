#define_import_path volumes::rays

// Rays through a tree of instances, and then through each one's proxy. See `Proxy` in the formats crate.

#import common::random::draw

struct Branch {
    least: vec3f,
    skip: u32,
    most: vec3f,
    item: u32,
}

struct Body {
    // A point times this is in its mesh's space.
    to_mesh: mat3x4f,
    first_branch: u32,
    branches: u32,
    first_facet: u32,
    first_paint: u32,
    casts: u32,
}

// A part's material, from afar.
struct Paint {
    albedo: vec3f,
    opacity: f32,
    nits: vec3f,
    two_sided: u32,
    ignores_vertex_colors: u32,
}

@group(0) @binding(102) var<storage> top_branches: array<Branch>;
@group(0) @binding(103) var<storage> branches: array<Branch>;
@group(0) @binding(104) var<storage> facets: array<u32>;
@group(0) @binding(105) var<storage> bodies: array<Body>;
@group(0) @binding(106) var<storage> paints: array<Paint>;

const INNER: u32 = 0xffffffffu;
const FACET_WORDS: u32 = 11u;

// Triangles overlap by this share of their sides, so that no ray slips between two.
const OVERLAP: f32 = 1e-4;

struct Hit {
    // On the front, of any length; 0 if nothing was met.
    normal: vec3f,
    distance: f32,
    paint: u32,
    color: u32,
}

fn inverted(direction: vec3f) -> vec3f {
    return 1.0 / select(direction, vec3f(1e-20), abs(direction) < vec3f(1e-20));
}

fn meets(branch: Branch, origin: vec3f, per_metre: vec3f, reach: f32) -> bool {
    let low = (branch.least - origin) * per_metre;
    let high = (branch.most - origin) * per_metre;
    let near = min(low, high);
    let far = max(low, high);
    return max(max(near.x, near.y), max(near.z, 0.0)) <= min(min(far.x, far.y), min(far.z, reach)) * 1.0001;
}

fn corner_at(word: u32) -> vec3f {
    return bitcast<vec3f>(vec3u(facets[word], facets[word + 1u], facets[word + 2u]));
}

// The nearest face within `reach`, or for a shadow any that casts one. What is see-through stops a ray by chance.
fn trace(origin: vec3f, direction: vec3f, reach: f32, is_shadow: bool, count: u32, draws: ptr<function, u32>) -> Hit {
    var hit = Hit(vec3f(0.0), reach, 0u, 0u);
    let per_metre = inverted(direction);
    for (var outer = 0u; outer < count;) {
        let top = top_branches[outer];
        let is_met = meets(top, origin, per_metre, hit.distance);
        outer = select(top.skip, outer + 1u, is_met);
        if !is_met || top.item == INNER {
            continue;
        }
        let body = bodies[top.item];
        let start = vec4f(origin, 1.0) * body.to_mesh;
        let way = vec4f(direction, 0.0) * body.to_mesh;
        let per_unit = inverted(way);
        for (var inner = select(0u, body.branches, is_shadow && body.casts == 0u); inner < body.branches;) {
            let branch = branches[body.first_branch + inner];
            let is_entered = meets(branch, start, per_unit, hit.distance);
            inner = select(branch.skip, inner + 1u, is_entered);
            if !is_entered || branch.item == INNER {
                continue;
            }
            // Möller and Trumbore, 1997.
            let word = (body.first_facet + branch.item) * FACET_WORDS;
            let corner = corner_at(word);
            let sides = mat2x3f(corner_at(word + 3u) - corner, corner_at(word + 6u) - corner);
            let normal = cross(sides[0], sides[1]);
            let turned = cross(start - corner, way);
            let found = vec3f(-dot(sides[1], turned), dot(sides[0], turned), dot(corner - start, normal)) / dot(way, normal);
            if min(found.x, found.y) >= -OVERLAP && found.x + found.y <= 1.0 + OVERLAP && found.z > 0.0 && found.z < hit.distance {
                let paint = body.first_paint + facets[word + 9u];
                if draw(draws) < paints[paint].opacity {
                    hit = Hit((body.to_mesh * normalize(normal)).xyz, found.z, paint, facets[word + 10u]);
                    inner = select(inner, body.branches, is_shadow);
                    outer = select(outer, count, is_shadow);
                }
            }
        }
    }
    return hit;
}
