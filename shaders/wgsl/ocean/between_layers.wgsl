// Prepares the picture under the sea for a layer of transparent surfaces to be drawn over it.
//
// `shade.wgsl` applies only the water between the sea's surface and the depth that each pixel has.
// Where the layer covers a pixel, the pixel takes the layer's depth. So the water between the layer
// and what lies behind it is applied here.

#import air::table::apply_air
#import common::color::HALF_MAX
#import common::view::{relative_position, view_ray}
#import ocean::from_above::{deep_water_light, descent_transmittance}
#import ocean::hit::load_water_hit
#import ocean::light::ambient_transmittance

@group(0) @binding(1) var picture: texture_2d<f32>;
// These two depths are 0 where there is no surface.
@group(0) @binding(2) var picture_depth: texture_2d<f32>;
@group(0) @binding(3) var layer_depth: texture_2d<f32>;

struct Targets {
    @location(0) radiance: vec4f,
    // Glass also reads pixels beside the layer, so here those have all of their water applied.
    @location(1) refracted: vec4f,
    @builtin(frag_depth) depth: f32,
}

@fragment
fn fragment(@builtin(position) frag_coord: vec4f) -> Targets {
    let pixel = frag_coord.xy;
    let behind = textureLoad(picture, vec2u(pixel), 0);
    let far_depth = textureLoad(picture_depth, vec2u(pixel), 0).r;
    let near_depth = textureLoad(layer_depth, vec2u(pixel), 0).r;
    let has_layer = near_depth > 0.0;
    let hit = load_water_hit(pixel);
    var with_water = behind;
    if hit.depth > far_depth && !hit.is_from_below {
        let ray = view_ray(pixel);
        let near = relative_position(pixel, select(hit.depth, near_depth, has_layer));
        let near_drop = max(hit.position.y - near.y, 0.0);
        var far_drop = near_drop;
        var transmittance = vec3f(0.0);
        if far_depth > 0.0 {
            far_drop = max(hit.position.y - relative_position(pixel, far_depth).y, near_drop);
            transmittance = descent_transmittance(ray, far_drop - near_drop);
        }
        let between =
            ambient_transmittance(near_drop) - transmittance * ambient_transmittance(far_drop);
        let scattered = deep_water_light(pixel, hit.position, ray) * between;
        // The picture has the air in front of the sea applied, and must keep it.
        let air_alone = apply_air(vec3f(0.0), pixel, near);
        let light = (behind.rgb - air_alone) * transmittance + apply_air(scattered, pixel, near);
        with_water = vec4f(clamp(light, vec3f(0.0), vec3f(HALF_MAX)), 1.0);
    }
    let depth = max(near_depth, far_depth);
    return Targets(select(behind, with_water, has_layer), with_water, depth);
}
