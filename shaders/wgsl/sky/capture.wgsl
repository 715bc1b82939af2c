// Draws the panorama. The sun and the moon are lights, so it has neither's disc.

#import clouds::layers::all_clouds
#import common::color::HALF_MAX
#import shading::brdf::PI
#import sky::atmosphere::{seen_of_space, sky_light}
#import sky::aurora::aurora_light
#import sky::galaxy::{milky_light, nebula_light}
#import sky::panorama::{PANORAMA_SIZE, panorama_ray}

@fragment
fn fragment(@builtin(position) texel: vec4f) -> @location(0) vec4f {
    let ray = panorama_ray(texel.xy / PANORAMA_SIZE);
    var beyond = vec3f(0.0);
#ifdef STARS
    beyond += milky_light(ray);
#endif
#ifdef NEBULA
    beyond += nebula_light(ray);
#endif
#ifdef AURORA
    beyond += aurora_light(ray, 0.5);
#endif
    var light = sky_light(ray) + seen_of_space(ray) * beyond;
#ifdef CLOUDS
    let clouds = all_clouds(ray, PI / PANORAMA_SIZE.y, vec2f(0.5));
    light = light * (1.0 - clouds.a) + clouds.rgb;
#endif
    return vec4f(min(light, vec3f(HALF_MAX)), 1.0);
}
