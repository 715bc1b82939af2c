// Draws the depth of the selected patches. A later pass evaluates their surface once for each
// pixel, because their triangles are small and the surface is costly. With DEPTH_ONLY it writes 1
// wherever it has drawn.

#import terrain::vertex::{GroundVaryings, ground_vertex}

@vertex
fn vertex(
    @builtin(vertex_index) index: u32,
    @builtin(instance_index) instance: u32,
) -> GroundVaryings {
    return ground_vertex(index, instance);
}

#ifdef DEPTH_ONLY
@fragment
fn fragment(in: GroundVaryings) -> @location(0) vec4f {
    return vec4f(1.0);
}
#else
@fragment
fn fragment(in: GroundVaryings) -> @location(0) vec2u {
    return vec2u(bitcast<u32>(in.clip.z), in.patch_info);
}
#endif
