// Fills the air's froxel table with the atmosphere's aerial perspective. One thread integrates each
// column.

#import air::table::{Slicing, ray_start, slice_to_distance}
#import clouds::shade::cloud_layer_transmittance
#import common::color::{HALF_MAX, luminance}
#import common::view::{view, view_ray}
#import sky::atmosphere::{Scattering, integrate_step}
#import sky::state::sky

@group(0) @binding(1) var<uniform> parameters: Slicing;
@group(0) @binding(2) var output_table: texture_storage_2d_array<rgba16float, write>;

// The first 74 m are left clear. Outdoors they add next to nothing, and in a dark room their
// daylight would show.
const CLEAR_SLICES: u32 = 2u;

@compute @workgroup_size(8, 8)
fn fill(@builtin(global_invocation_id) id: vec3u) {
    let pixel = (vec2f(id.xy) + 0.5) / vec2f(textureDimensions(output_table)) * view.size;
    let ray = view_ray(pixel);
    let slice_count = u32(parameters.slices + parameters.tail);
    var air = Scattering(vec3f(0.0), vec3f(1.0));
    for (var slice = 0u; slice < slice_count; slice++) {
        let near = slice_to_distance(parameters, f32(slice));
        let far = slice_to_distance(parameters, f32(slice + 1u));
        let middle = ray_start(pixel) + ray * (near + far) / 2.0;
        let cloud_transmittance = cloud_layer_transmittance(middle);
        if slice >= CLEAR_SLICES {
            let near_kilometres = near * sky.aerial_scale / 1000.0;
            let far_kilometres = far * sky.aerial_scale / 1000.0;
            air = integrate_step(air, ray, near_kilometres, far_kilometres, cloud_transmittance);
        }
        let light = min(air.light * (sky.unit * view.exposure), vec3f(HALF_MAX));
        let optical_depth = -log(max(luminance(air.transmittance), 1e-13));
        textureStore(output_table, id.xy, slice, vec4f(light, optical_depth));
    }
    // The two layers for the background stay empty, because the sky already includes its air.
    textureStore(output_table, id.xy, slice_count, vec4f(0.0));
    textureStore(output_table, id.xy, slice_count + 1u, vec4f(0.0));
}
