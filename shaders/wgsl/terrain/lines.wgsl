// Traces the selected patches' triangles in white, and their borders in cyan, as sRGB codes.

#import terrain::corner::{GroundVaryings, ground_vertex}

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) instance: u32) -> GroundVaryings {
    return ground_vertex(index, instance);
}

// How far a pixel is covered by a line at each whole number of any of these.
fn on_line(values: vec3f) -> f32 {
    let pixels = abs(values - round(values)) / max(fwidth(values), vec3f(1e-6));
    return saturate(1.0 - min(pixels.x, min(pixels.y, pixels.z)));
}

@fragment
fn fragment(in: GroundVaryings) -> @location(0) vec4f {
    var color = vec4f(0.0);
#ifdef WIREFRAME
    color = vec4f(1.0, 1.0, 1.0, 0.6 * on_line(vec3f(in.grid, in.grid.x - in.grid.y)));
#endif
#ifdef BORDERS
    let border = on_line(in.grid.xyy / 16.0);
    color = select(color, vec4f(0.0, 1.0, 1.0, border), border > 0.2);
#endif
    return color;
}
