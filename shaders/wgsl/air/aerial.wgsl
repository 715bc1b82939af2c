// Fills the air's table with the atmosphere's aerial perspective. A thread walks down each column.

#import air::table::{Slicing, ray_start, slices_end}
#import clouds::shade::through_layer
#import common::color::{HALF_MAX, luminance}
#import common::view::{view, view_ray}
#import sky::atmosphere::{Stretch, through_step}
#import sky::state::sky

@group(0) @binding(1) var<uniform> parameters: Slicing;
@group(0) @binding(2) var filled: texture_storage_2d_array<rgba16float, write>;

// The first 74 m are left clear. Outside they add next to nothing, and in a dark room their daylight would show.
const CLEAR_SLICES: u32 = 2u;

@compute @workgroup_size(8, 8)
fn fill(@builtin(global_invocation_id) id: vec3u) {
    let pixel = (vec2f(id.xy) + 0.5) / vec2f(textureDimensions(filled)) * view.size;
    let ray = view_ray(pixel);
    let count = u32(parameters.slices + parameters.tail);
    var air = Stretch(vec3f(0.0), vec3f(1.0));
    for (var slice = 0u; slice < count; slice++) {
        let ends = vec2f(slices_end(parameters, f32(slice)), slices_end(parameters, f32(slice + 1u)));
        let shade = through_layer(ray_start(pixel) + ray * (ends.x + ends.y) / 2.0);
        if slice >= CLEAR_SLICES {
            air = through_step(air, ray, ends.x * sky.aerial / 1000.0, ends.y * sky.aerial / 1000.0, shade);
        }
        let light = min(air.light * (sky.unit * view.exposure), vec3f(HALF_MAX));
        textureStore(filled, id.xy, slice, vec4f(light, -log(max(luminance(air.passed), 1e-13))));
    }
    // The sky holds its own air.
    textureStore(filled, id.xy, count, vec4f(0.0));
    textureStore(filled, id.xy, count + 1u, vec4f(0.0));
}
