// Draws and lights the terrain's selected patches, for the forward path.

#import shading::steps::{apply_effects_and_weather, shade_opaque, shading_point}
#import terrain::surface::{GROUND_FLAGS, ground_point, ground_surface}
#import terrain::tiles::anchor_from_eye
#import terrain::vertex::{GroundVaryings, ground_vertex}

@vertex
fn vertex(
    @builtin(vertex_index) index: u32,
    @builtin(instance_index) instance: u32,
) -> GroundVaryings {
    return ground_vertex(index, instance);
}

@fragment
fn fragment(in: GroundVaryings) -> @location(0) vec4f {
    let pixel = in.clip.xy;
    let ground = ground_point(in.local, pixel);
    let base = ground_surface(ground, in.patch_info);
    let position = in.local + anchor_from_eye();
    let point = shading_point(pixel, position, ground.normal, GROUND_FLAGS);
    return shade_opaque(apply_effects_and_weather(base, point), point);
}
