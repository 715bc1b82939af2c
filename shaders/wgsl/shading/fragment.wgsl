#define_import_path shading::fragment

// The vertex stage and material evaluation of meshes, for both render paths. Vertices are pulled
// from the page pool.

#import common::octahedral::normalize_or
#import common::view::{relative_position, view, view_ray}
#import debug::colors::{debug_color, has_debug_color}
#import geometry::marking_bias::lifted_clip_z
#import geometry::page::vertex_address
#import geometry::tables::{
    ABSENT, PackedInstance, linear_part, load_instance, meshes, unpack_instance,
}
#import geometry::vertex_pulling::find_cluster_vertex
#import geometry::vertex_transform::{load_posed_vertex, previous_position, transform_vertex}
#import graph::run::FragmentGeometry
#import shading::material::{MaterialSample, evaluate_material, material}
#import shading::parallax::{surface_gradient_basis, trace_parallax}
#import shading::strands::apply_hair_strands

@group(0) @binding(8) var<storage> last_instances: array<PackedInstance>;

struct Varyings {
    @builtin(position) @invariant clip: vec4f,
    // With MSAA a pixel's centre may lie off the triangle, where these attributes would be
    // extrapolated.
    @location(0) @interpolate(perspective, centroid) normal: vec3f,
    @location(1) @interpolate(perspective, centroid) color: vec4f,
    // X is the instance's surface flags, and Y is the bits of its scale.
    @location(2) @interpolate(flat) flags_and_scale: vec2u,
#ifdef TEXTURED
    @location(3) tangent: vec4f,
    @location(4) uvs: vec4f,
#endif
#ifdef MOTION
    @location(5) last_clip: vec4f,
#endif
#ifdef MSAA
    @location(6) @interpolate(perspective, centroid) position: vec3f,
#endif
#ifdef GRAPH
    @location(7) local: vec3f,
#endif
#ifdef SHELTER_PASS
    @location(8) @interpolate(flat) casts_shadows: u32,
#endif
}

fn pull_vertex(index: u32, instance_index: u32) -> Varyings {
    let corner = find_cluster_vertex(index, instance_index);
    let cluster = corner.cluster;
    var out: Varyings;
    if cluster.instance == ABSENT {
        // This lies outside the clip volume, so nothing is drawn.
        out.clip = vec4f(2.0, 2.0, 2.0, 1.0);
        return out;
    }
    let instance = load_instance(cluster.instance);
    let address = vertex_address(meshes[instance.mesh], cluster.header, corner.index);
    let posed = load_posed_vertex(instance, address);
    let local = posed.vertex;
    let transformed = transform_vertex(instance, posed);
    let position = transformed.position;
    out.clip = view.clip_from_relative * vec4f(position, 1.0);
    if material.marking_level > 0.0 {
        out.clip.z = lifted_clip_z(position, transformed.normal, material.marking_level);
    }
#ifdef MSAA
    out.position = position;
#endif
#ifdef GRAPH
    out.local = posed.bind_position;
#endif
#ifdef SHELTER_PASS
    out.casts_shadows = instance.casts_shadows;
#endif
    out.normal = transformed.normal;
    let vertex_color = select(local.color, vec4f(1.0), material.ignores_vertex_colors != 0u);
    out.color = vertex_color * vec4f(instance.tint, 1.0);
    out.flags_and_scale = vec2u(instance.flags, bitcast<u32>(instance.scale));
    if has_debug_color() {
        out.color = vec4f(debug_color(cluster), out.color.a);
    }
#ifdef TEXTURED
    let scaled_tangent = linear_part(instance) * local.tangent.xyz / instance.scale;
    let tangent = normalize_or(scaled_tangent, vec3f(0.0));
    out.tangent = vec4f(tangent, local.tangent.w * instance.handedness);
    out.uvs = local.uvs;
#endif
#ifdef MOTION
    let last_instance = unpack_instance(last_instances[cluster.instance]);
    let last_position = previous_position(last_instance, posed);
    out.last_clip = view.previous_clip_from_relative * vec4f(last_position, 1.0);
#endif
    return out;
}

// Gives a fragment of a flat-shaded material the normal of its triangle's plane. That needs no
// vertex to be split, and holds at every level of detail and in every pose.
fn apply_flat_shading(in: Varyings, is_front: bool) -> Varyings {
    var out = in;
    if material.flat_shaded != 0u {
        let position = relative_position(in.clip.xy, in.clip.z);
        let tangent_x = normalize_or(dpdx(position), vec3f(0.0));
        let tangent_y = normalize_or(dpdy(position), vec3f(0.0));
        let face_normal = cross(tangent_x, tangent_y);
        let faces_eye = dot(face_normal, view_ray(in.clip.xy)) < 0.0;
        let oriented = select(-face_normal, face_normal, faces_eye == is_front);
        out.normal = normalize_or(oriented, in.normal);
#ifdef TEXTURED
        let tangent = in.tangent.xyz - out.normal * dot(in.tangent.xyz, out.normal);
        out.tangent = vec4f(normalize_or(tangent, vec3f(0.0)), in.tangent.w);
#endif
    }
    return out;
}

// Evaluates the material at a fragment. The normals of a back face are flipped.
fn evaluate_fragment(in: Varyings, is_front: bool) -> MaterialSample {
    let position = relative_position(in.clip.xy, in.clip.z);
    let gradients = surface_gradient_basis(position);
    var geometry = FragmentGeometry(position, vec3f(0.0), gradients);
#ifdef GRAPH
    geometry.local = in.local;
#endif
#ifdef TEXTURED
    var uvs = in.uvs;
    var normal = in.normal;
#ifdef PARALLAX
    if material.relief_depth > 0.0 {
        let base_normal = normalize_or(normal, -view.forward);
        let parallax = trace_parallax(uvs, base_normal, view_ray(in.clip.xy), gradients);
        uvs = parallax.uvs;
        normal = parallax.normal;
    }
#endif
    var evaluated = evaluate_material(normal, in.tangent, uvs, in.color, geometry);
#ifdef HAIR
    evaluated.surface = apply_hair_strands(evaluated.surface, uvs.xy, gradients);
#endif
#else
    var evaluated = evaluate_material(in.normal, vec4f(0.0), vec4f(0.0), in.color, geometry);
#endif
#ifdef SUBSURFACE
    let unit_normal = normalize_or(in.normal, -view.forward);
    let shape_operator = gradients * transpose(mat2x3f(dpdx(unit_normal), dpdy(unit_normal)));
    // The mean curvature is half of the trace.
    let trace = shape_operator[0].x + shape_operator[1].y + shape_operator[2].z;
    evaluated.surface.layers.curvature = 0.5 * abs(trace);
#endif
    evaluated.surface.normal *= select(-1.0, 1.0, is_front);
    evaluated.surface.layers.clearcoat_normal *= select(-1.0, 1.0, is_front);
    return evaluated;
}

// Returns the interpolated normal, without the normal map, on the side that faces the eye.
fn facing_normal(in: Varyings, is_front: bool) -> vec3f {
    return normalize_or(select(-in.normal, in.normal, is_front), -view.forward);
}
