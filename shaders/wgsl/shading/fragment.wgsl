#define_import_path shading::fragment

// From a selected cluster's corner to a material's surface, for both paths. Vertices are pulled from the pool.

#import common::octahedral::unit_or
#import common::view::{relative_position, view, view_ray}
#import debug::colors::{debug_color, has_debug_color}
#import geometry::corner::find_corner
#import geometry::page::vertex_address
#import geometry::placed::{load_shaped, place_before, place_shaped}
#import geometry::tables::{ABSENT, InstanceRow, linear_part, load_instance, meshes, unpack_instance}
#import graph::run::Spot
#import shading::material::{Evaluated, evaluate_material, material}
#import shading::relief::{gradients_of, sink}
#import shading::strands::stranded

@group(0) @binding(8) var<storage> last_instances: array<InstanceRow>;

struct Varyings {
    @builtin(position) @invariant clip: vec4f,
    // With MSAA a pixel's middle may lie off the triangle, where these would be extrapolated.
    @location(0) @interpolate(perspective, centroid) normal: vec3f,
    @location(1) @interpolate(perspective, centroid) color: vec4f,
    // The instance's marks, and the bits of its scale.
    @location(2) @interpolate(flat) own: vec2u,
#ifdef TEXTURED
    @location(3) tangent: vec4f,
    @location(4) uvs: vec4f,
#endif
#ifdef MOTION
    @location(5) last_clip: vec4f,
#endif
#ifdef SAMPLES
    @location(6) @interpolate(perspective, centroid) position: vec3f,
#endif
#ifdef GRAPH
    @location(7) local: vec3f,
#endif
}

fn pull_vertex(index: u32, instance_index: u32) -> Varyings {
    let corner = find_corner(index, instance_index);
    let record = corner.cluster;
    var out: Varyings;
    if record.instance == ABSENT {
        out.clip = vec4f(2.0, 2.0, 2.0, 1.0);
        return out;
    }
    let instance = load_instance(record.instance);
    let shaped = load_shaped(instance, vertex_address(meshes[instance.mesh], record.header, corner.index));
    let local = shaped.vertex;
    let placed = place_shaped(instance, shaped);
    let position = placed[0];
    out.clip = view.clip_from_relative * vec4f(position, 1.0);
#ifdef SAMPLES
    out.position = position;
#endif
#ifdef GRAPH
    out.local = shaped.bound_position;
#endif
    out.normal = placed[1];
    out.color = select(local.color, vec4f(1.0), material.ignores_vertex_colors != 0u) * vec4f(instance.tint, 1.0);
    out.own = vec2u(instance.marks, bitcast<u32>(instance.scale));
    if has_debug_color() {
        out.color = vec4f(debug_color(record), out.color.a);
    }
#ifdef TEXTURED
    let tangent = unit_or(linear_part(instance) * local.tangent.xyz / instance.scale, vec3f(0.0));
    out.tangent = vec4f(tangent, local.tangent.w * instance.handedness);
    out.uvs = local.uvs;
#endif
#ifdef MOTION
    out.last_clip = view.last_clip_from_relative * vec4f(place_before(unpack_instance(last_instances[record.instance]), shaped), 1.0);
#endif
    return out;
}

// Gives a fragment of a flat-shaded material the normal of its triangle's plane. That needs no vertex to be split,
// and holds at every level of detail and in every pose.
fn faceted(in: Varyings, front: bool) -> Varyings {
    var out = in;
    if material.flat_shaded != 0u {
        let position = relative_position(in.clip.xy, in.clip.z);
        let across = cross(unit_or(dpdx(position), vec3f(0.0)), unit_or(dpdy(position), vec3f(0.0)));
        let faces_eye = dot(across, view_ray(in.clip.xy)) < 0.0;
        out.normal = unit_or(select(-across, across, faces_eye == front), in.normal);
#ifdef TEXTURED
        let tangent = in.tangent.xyz - out.normal * dot(in.tangent.xyz, out.normal);
        out.tangent = vec4f(unit_or(tangent, vec3f(0.0)), in.tangent.w);
#endif
    }
    return out;
}

// A back face's normals are turned round.
fn evaluate_fragment(in: Varyings, front: bool) -> Evaluated {
    let position = relative_position(in.clip.xy, in.clip.z);
    let gradients = gradients_of(position);
    var spot = Spot(position, vec3f(0.0), gradients);
#ifdef GRAPH
    spot.local = in.local;
#endif
#ifdef TEXTURED
    var uvs = in.uvs;
    var normal = in.normal;
#ifdef RELIEF
    if material.relief_depth > 0.0 {
        let sunk = sink(uvs, unit_or(normal, -view.forward), view_ray(in.clip.xy), gradients);
        uvs = sunk.uvs;
        normal = sunk.normal;
    }
#endif
    var evaluated = evaluate_material(normal, in.tangent, uvs, in.color, spot);
#ifdef HAIR
    evaluated.surface = stranded(evaluated.surface, uvs.xy, gradients);
#endif
#else
    var evaluated = evaluate_material(in.normal, vec4f(0.0), vec4f(0.0), in.color, spot);
#endif
#ifdef SUBSURFACE
    let unit = unit_or(in.normal, -view.forward);
    let turning = gradients * transpose(mat2x3f(dpdx(unit), dpdy(unit)));
    evaluated.surface.layers.curvature = 0.5 * abs(turning[0].x + turning[1].y + turning[2].z);
#endif
    evaluated.surface.normal *= select(-1.0, 1.0, front);
    evaluated.surface.layers.coat_normal *= select(-1.0, 1.0, front);
    return evaluated;
}

fn plain_normal(in: Varyings, front: bool) -> vec3f {
    return unit_or(select(-in.normal, in.normal, front), -view.forward);
}
