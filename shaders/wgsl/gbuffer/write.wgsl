// Draws the selected clusters of one material into the G-buffer. Vertices are pulled from the pool.

#import common::color::rainbow
#import common::octahedral::unit_or
#import common::view::{DEBUG_CLUSTERS, DEBUG_LEVELS, view}
#import geometry::page::{load_cluster, load_vertex, vertex_address}
#import geometry::tables::{DrawnCluster, groups, instances, linear_part, meshes, place, place_normal}
#import shading::material::{evaluate_material, material}

@group(0) @binding(5) var<storage> drawn: array<DrawnCluster>;

struct Varyings {
    @builtin(position) @invariant clip: vec4f,
    @location(0) normal: vec3f,
    @location(1) color: vec4f,
#ifdef TEXTURED
    @location(2) tangent: vec4f,
    @location(3) uvs: vec4f,
#endif
}

struct Targets {
    @location(0) albedo: vec4f,
    @location(1) normal: vec4f,
    @location(2) finish: vec4f,
    @location(3) emission: vec4f,
}

fn has_debug_color() -> bool {
    return view.debug == DEBUG_CLUSTERS || view.debug == DEBUG_LEVELS;
}

fn debug_color(record: DrawnCluster) -> vec3f {
    let cluster = load_cluster(record.header);
    if view.debug == DEBUG_LEVELS {
        // A cluster is one level above the group that it was simplified from.
        var level = 0u;
        if cluster.source != 0xffffffffu {
            level = groups[meshes[instances[record.instance].mesh].first_group + cluster.source].level + 1u;
        }
        return mix(rainbow(max(2.0 / 3.0 - f32(level) / 15.0, 0.0)), vec3f(1.0), 0.04) * select(0.9, 0.55, level % 2u == 1u);
    }
    // Hashes the centre and not the address, so a cluster keeps its colour when it is loaded again.
    let bits = bitcast<vec3u>(cluster.center) * vec3u(0x9e3779b1u, 0x85ebca6bu, 0xc2b2ae35u);
    let mixed = bits.x ^ (bits.y >> 7u) ^ (bits.z >> 13u);
    let random = unpack4x8unorm((mixed ^ (mixed >> 15u)) * 0x2c1b3c6du);
    return mix(rainbow(random.w), vec3f(1.0), 0.03 + 0.2 * random.z) * (0.45 + 0.5 * random.y);
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Varyings {
    let record = drawn[index / 256u];
    let instance = instances[record.instance];
    let mesh = meshes[instance.mesh];
    let local = load_vertex(mesh, vertex_address(mesh, record.header, index % 256u));
    var out: Varyings;
    out.clip = view.clip_from_relative * vec4f(place(instance, local.position), 1.0);
    out.normal = unit_or(place_normal(instance, local.normal), vec3f(0.0));
    out.color = local.color * vec4f(instance.tint, 1.0);
    if has_debug_color() {
        out.color = vec4f(debug_color(record), out.color.a);
    }
#ifdef TEXTURED
    let tangent = unit_or(linear_part(instance) * local.tangent.xyz / instance.scale, vec3f(0.0));
    out.tangent = vec4f(tangent, local.tangent.w * instance.handedness);
    out.uvs = local.uvs;
#endif
    return out;
}

@fragment
fn fragment(in: Varyings, @builtin(front_facing) front: bool) -> Targets {
#ifdef TEXTURED
    let evaluated = evaluate_material(in.normal, in.tangent, in.uvs, in.color);
#else
    let evaluated = evaluate_material(in.normal, vec4f(0.0), vec4f(0.0), in.color);
#endif
#ifdef CUTOUT
    if evaluated.opacity < material.alpha_cutoff {
        discard;
    }
#endif
    let surface = evaluated.surface;
    return Targets(
        vec4f(select(surface.albedo, in.color.rgb, has_debug_color()), surface.occlusion),
        vec4f(select(-surface.normal, surface.normal, front), 0.0),
        vec4f(surface.roughness, surface.metallic, surface.specular, 0.0),
        vec4f(surface.emission, 0.0),
    );
}
