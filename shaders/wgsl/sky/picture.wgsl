// Draws the sky where the background shows, as exposed radiance with the clouds' opacity. With EVERYWHERE it does not
// look at the depth.

#import common::color::HALF_MAX
#import common::noise::gradient_noise
#import common::view::{view, view_ray}
#import gbuffer::read::load_depth
#import shading::brdf::clamped_sampler
#import sky::atmosphere::{horizon_sine, seen_of_space, sky_light}
#import sky::aurora::aurora_light
#import sky::bolt::bolt_light
#import sky::discs::{moon_disc, sun_disc}
#import sky::galaxy::{milky_light, nebula_light}
#import sky::stars::starlight
#import sky::state::sky

@group(0) @binding(1) var cloud_picture: texture_2d<f32>;

// Four taps smooth the noise of the march.
fn clouds_at(pixel: vec2f) -> vec4f {
    let reach = 0.4 / vec2f(textureDimensions(cloud_picture));
    var sum = vec4f(0.0);
    for (var tap = 0; tap < 4; tap++) {
        let at = pixel / view.size + reach * (vec2f(f32(tap % 2), f32(tap / 2)) * 2.0 - 1.0);
        sum += textureSampleLevel(cloud_picture, clamped_sampler, at, 0.0) / 4.0;
    }
    return sum;
}

@fragment
fn fragment(@builtin(position) at: vec4f) -> @location(0) vec4f {
#ifndef EVERYWHERE
    if load_depth(at.xy) > 0.0 {
        discard;
    }
#endif
    let ray = view_ray(at.xy);
    let pixel = max(view.pixel_per_metre * dot(ray, view.forward), 1e-6);
    var beyond = vec3f(0.0);
#ifdef STARS
    beyond += starlight(ray, pixel) / sky.unit + milky_light(ray);
#endif
#ifdef NEBULA
    beyond += nebula_light(ray);
#endif
    let moon = moon_disc(ray, pixel);
    beyond = beyond * (1.0 - moon.a) + moon.rgb + sun_disc(ray, pixel);
#ifdef AURORA
    beyond += aurora_light(ray, gradient_noise(at.xy).x);
#endif
    var light = sky_light(ray) + seen_of_space(ray) * beyond;
    var hidden = 0.0;
#ifdef CLOUDS
    let clouds = clouds_at(at.xy);
    // The last thousandth is rounding, through which the sun would show.
    hidden = saturate(1.002 * clouds.a);
    light = light * (1.0 - hidden) + clouds.rgb;
#endif
#ifdef BOLT
    light += bolt_light(ray, pixel) * f32(ray.y > horizon_sine(sky.altitude));
#endif
    return vec4f(min(light * (sky.unit * view.exposure), vec3f(HALF_MAX)), hidden);
}
