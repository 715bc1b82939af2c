// Draws the panorama from which image-based lighting is made. The sun and the moon are light
// sources, so their discs are left out.

#import clouds::layers::all_clouds
#import common::color::HALF_MAX
#import common::math::PI
#import sky::atmosphere::{sky_radiance, space_visibility}
#import sky::aurora::aurora_light
#import sky::galaxy::{milky_way_light, nebula_light}
#import sky::panorama::{PANORAMA_SIZE, panorama_ray}

@fragment
fn fragment(@builtin(position) frag_coord: vec4f) -> @location(0) vec4f {
    let ray = panorama_ray(frag_coord.xy / PANORAMA_SIZE);
    var from_space = vec3f(0.0);
#ifdef STARS
    from_space += milky_way_light(ray);
#endif
#ifdef NEBULA
    from_space += nebula_light(ray);
#endif
#ifdef AURORA
    from_space += aurora_light(ray, 0.5);
#endif
    var light = sky_radiance(ray) + space_visibility(ray) * from_space;
#ifdef CLOUDS
    let clouds = all_clouds(ray, PI / PANORAMA_SIZE.y, vec2f(0.5));
    light = light * (1.0 - clouds.a) + clouds.rgb;
#endif
    return vec4f(min(light, vec3f(HALF_MAX)), 1.0);
}
