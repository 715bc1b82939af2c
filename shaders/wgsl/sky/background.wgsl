// Draws the sky where the background shows, as exposed radiance with the clouds' opacity in alpha.
// With NO_DEPTH_TEST it ignores the depth buffer.

#import common::color::HALF_MAX
#import common::noise::interleaved_gradient_noise
#import common::view::{view, view_ray}
#import gbuffer::read::load_depth
#import shading::brdf::clamped_sampler
#import sky::atmosphere::{horizon_sine, sky_radiance, space_visibility}
#import sky::aurora::aurora_light
#import sky::bolt::bolt_light
#import sky::discs::{moon_disc, sun_disc}
#import sky::galaxy::{milky_way_light, nebula_light}
#import sky::stars::starlight
#import sky::state::sky

@group(0) @binding(1) var cloud_picture: texture_2d<f32>;

// Samples the clouds with four taps, which smooth the noise of their ray march.
fn clouds_at(pixel: vec2f) -> vec4f {
    let radius = 0.4 / vec2f(textureDimensions(cloud_picture));
    var sum = vec4f(0.0);
    for (var tap = 0; tap < 4; tap++) {
        let corner = vec2f(f32(tap % 2), f32(tap / 2)) * 2.0 - 1.0;
        let uv = pixel / view.size + radius * corner;
        sum += textureSampleLevel(cloud_picture, clamped_sampler, uv, 0.0) / 4.0;
    }
    return sum;
}

@fragment
fn fragment(@builtin(position) frag_coord: vec4f) -> @location(0) vec4f {
#ifndef NO_DEPTH_TEST
    if load_depth(frag_coord.xy) > 0.0 {
        discard;
    }
#endif
    let ray = view_ray(frag_coord.xy);
    let pixel_angle = max(view.pixel_per_metre * dot(ray, view.forward), 1e-6);
    var from_space = vec3f(0.0);
#ifdef STARS
    from_space += starlight(ray, pixel_angle) / sky.unit + milky_way_light(ray);
#endif
#ifdef NEBULA
    from_space += nebula_light(ray);
#endif
    let moon = moon_disc(ray, pixel_angle);
    from_space = from_space * (1.0 - moon.a) + moon.rgb + sun_disc(ray, pixel_angle);
#ifdef AURORA
    from_space += aurora_light(ray, interleaved_gradient_noise(frag_coord.xy).x);
#endif
    var light = sky_radiance(ray) + space_visibility(ray) * from_space;
    var cloud_opacity = 0.0;
#ifdef CLOUDS
    let clouds = clouds_at(frag_coord.xy);
    // Rounding leaves full opacity about 0.001 below 1, and the sun is bright enough to show
    // through that gap.
    cloud_opacity = saturate(1.002 * clouds.a);
    light = light * (1.0 - cloud_opacity) + clouds.rgb;
#endif
#ifdef BOLT
    light += bolt_light(ray, pixel_angle) * f32(ray.y > horizon_sine(sky.altitude));
#endif
    return vec4f(min(light * (sky.unit * view.exposure), vec3f(HALF_MAX)), cloud_opacity);
}
