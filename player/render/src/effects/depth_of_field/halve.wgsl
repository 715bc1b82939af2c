// Halves the image for depth of field. Alpha is the circle of confusion in texels. It is that of
// the pixel nearest to the camera, among the texel's four pixels and their diagonal neighbours. The
// neighbours count because an antialiased edge may have taken colour from them.

#import common::math::block_2x2_cell
#import depth_of_field::circle::{circle_of_confusion, parameters}

@group(0) @binding(2) var radiance: texture_2d<f32>;

@fragment
fn fragment(@builtin(position) frag_coord: vec4f) -> @location(0) vec4f {
    var color = vec3f(0.0);
    var coc = 1e4;
    for (var index = 0u; index < 4u; index++) {
        let cell = block_2x2_cell(index);
        let pixel = min(floor(frag_coord.xy) * 2.0 + cell + 0.5, parameters.size - 0.5);
        let diagonal = max(pixel + cell * 2.0 - 1.0, vec2f(0.5));
        color += textureLoad(radiance, vec2u(pixel), 0).rgb / 4.0;
        coc = min(coc, min(circle_of_confusion(pixel), circle_of_confusion(diagonal)) / 2.0);
    }
    return vec4f(color, coc);
}
