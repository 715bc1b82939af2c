// Draws the selected clusters of one material into the G-buffer. Vertices are pulled from the pool.
// With COVERAGE it only writes depth, and 1 wherever it would have shaded.

#import common::octahedral::unit_or
#import common::view::view
#import debug::colors::{debug_color, has_debug_color}
#import geometry::corner::find_corner
#import geometry::page::{load_vertex, vertex_address}
#import geometry::tables::{ABSENT, cofactors, instances, linear_part, meshes, place}
#import shading::material::{evaluate_material, material}
#import shading::surface::Surface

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

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) instance_index: u32) -> Varyings {
    let corner = find_corner(index, instance_index);
    let record = corner.cluster;
    var out: Varyings;
    if record.instance == ABSENT {
        out.clip = vec4f(2.0, 2.0, 2.0, 1.0);
        return out;
    }
    let instance = instances[record.instance];
    let mesh = meshes[instance.mesh];
    let local = load_vertex(mesh, vertex_address(mesh, record.header, corner.index));
    out.clip = view.clip_from_relative * vec4f(place(instance, local.position), 1.0);
    out.normal = unit_or(cofactors(instance) * local.normal, vec3f(0.0));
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

// Discards the fragment if it is cut away.
fn shade(in: Varyings) -> Surface {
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
    return evaluated.surface;
}

#ifdef COVERAGE
@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
#ifdef CUTOUT
    shade(in);
#endif
    return vec4f(1.0);
}
#else
@fragment
fn fragment(in: Varyings, @builtin(front_facing) front: bool) -> Targets {
    let surface = shade(in);
    return Targets(
        vec4f(select(surface.albedo, in.color.rgb, has_debug_color()), surface.occlusion),
        vec4f(select(-surface.normal, surface.normal, front), 0.0),
        vec4f(surface.roughness, surface.metallic, surface.specular, 0.0),
        vec4f(surface.emission, 0.0),
    );
}
#endif
