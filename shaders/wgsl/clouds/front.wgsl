// Blends the clouds that lie in front of surfaces over them.

#import air::table::{air_between, ray_start}
#import clouds::low::{layer_span, march_volume, veil_light}
#import common::color::HALF_MAX
#import common::noise::gradient_noise
#import common::view::{relative_position, view, view_ray}
#import gbuffer::read::load_depth
#import sky::state::sky

@fragment
fn fragment(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let depth = load_depth(pixel.xy);
    let ray = view_ray(pixel.xy);
    let limit = select(0.0, distance(relative_position(pixel.xy, depth), ray_start(pixel.xy)), depth > 0.0);
    let span = layer_span(ray, limit);
    if span.x >= span.y {
        discard;
    }
    let veil = march_volume(ray, limit, gradient_noise(pixel.xy));
    let air = air_between(pixel.xy, veil.distance);
    let light = veil_light(ray, veil) * (sky.unit * view.exposure * air.a) + air.rgb * veil.opacity;
    return vec4f(min(light, vec3f(HALF_MAX)), veil.opacity);
}
