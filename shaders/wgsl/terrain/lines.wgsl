// Draws the selected patches' triangle edges in white and their borders in cyan, as sRGB values.

#import common::math::min_component
#import terrain::tiles::PATCH_CELLS
#import terrain::vertex::{GroundVaryings, ground_vertex}

@vertex
fn vertex(
    @builtin(vertex_index) index: u32,
    @builtin(instance_index) instance: u32,
) -> GroundVaryings {
    return ground_vertex(index, instance);
}

// Returns a pixel's coverage by lines at the whole numbers of any of three values.
fn line_coverage(values: vec3f) -> f32 {
    let pixels = abs(values - round(values)) / max(fwidth(values), vec3f(1e-6));
    return saturate(1.0 - min_component(pixels));
}

@fragment
fn fragment(in: GroundVaryings) -> @location(0) vec4f {
    var color = vec4f(0.0);
#ifdef WIREFRAME
    color = vec4f(1.0, 1.0, 1.0, 0.6 * line_coverage(vec3f(in.grid, in.grid.x - in.grid.y)));
#endif
#ifdef BORDERS
    let border = line_coverage(in.grid.xyy / f32(PATCH_CELLS));
    color = select(color, vec4f(0.0, 1.0, 1.0, border), border > 0.2);
#endif
    return color;
}
