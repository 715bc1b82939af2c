// Blends the clouds that lie in front of surfaces over them.

#import air::table::{air_up_to, ray_start}
#import clouds::low::{cloud_radiance, layer_span, march_volume}
#import common::color::HALF_MAX
#import common::noise::interleaved_gradient_noise
#import common::view::{relative_position, view, view_ray}
#import gbuffer::read::load_depth
#import sky::state::sky

@fragment
fn fragment(@builtin(position) frag_coord: vec4f) -> @location(0) vec4f {
    let pixel = frag_coord.xy;
    let depth = load_depth(pixel);
    let ray = view_ray(pixel);
    let surface_distance = distance(relative_position(pixel, depth), ray_start(pixel));
    let max_distance = select(0.0, surface_distance, depth > 0.0);
    let span = layer_span(ray, max_distance);
    if span.x >= span.y {
        discard;
    }
    let clouds = march_volume(ray, max_distance, interleaved_gradient_noise(pixel));
    let air = air_up_to(pixel, clouds.distance);
    let exposed_light = cloud_radiance(ray, clouds) * (sky.unit * view.exposure * air.a);
    let light = exposed_light + air.rgb * clouds.opacity;
    return vec4f(min(light, vec3f(HALF_MAX)), clouds.opacity);
}
