#define_import_path clouds::layers

// Combines all clouds along a ray, as seen through the air, or with SKYBOX fading into the sky.

#import clouds::field::cloud_layer
#import clouds::high::{high_clouds, ice_phase}
#import clouds::low::{celestial_light, cloud_radiance, low_clouds, mean_sky_radiance}
#import sky::atmosphere::{horizon_sine, integrate_ray, sky_radiance}
#import sky::state::sky

// The sky behind a cloud includes the light scattered along the whole ray. So a cloud adds back the
// part that is scattered in front of it, in proportion to its opacity.
fn apply_aerial_perspective(ray: vec3f, distance: f32, light: vec3f, opacity: f32) -> vec4f {
#ifdef SKYBOX
    return vec4f(mix(sky_radiance(ray) * opacity, light, exp(-distance / 45000.0)), opacity);
#else
    let air = integrate_ray(ray, distance / 1000.0, select(0u, 5u, opacity > 0.0));
    return vec4f(air.light * opacity + air.transmittance * light, opacity);
#endif
}

// Returns the clouds' light, with their opacity in alpha. `pixel_angle` is the angle that a pixel
// spans.
fn all_clouds(ray: vec3f, pixel_angle: f32, noise: vec2f) -> vec4f {
    let ice = high_clouds(ray, pixel_angle);
    let phase = ice_phase(dot(ray, cloud_layer.light.xyz));
    let direct = celestial_light(ray, ice.distance, 0.0) * phase;
    let ice_light = direct + 0.6 * mean_sky_radiance() + 0.4 * sky.ground_radiance;
    let tinted = ice_light * cloud_layer.tint * ice.opacity;
    var result = apply_aerial_perspective(ray, ice.distance, tinted, ice.opacity);
#ifdef LOW_CLOUDS
    if cloud_layer.eye.y >= 0.0 || ray.y > horizon_sine(sky.altitude) {
        let low = low_clouds(ray, 1e9, noise);
        let low_light = cloud_radiance(ray, low);
        let in_front = apply_aerial_perspective(ray, low.distance, low_light, low.opacity);
        result = in_front + result * (1.0 - low.opacity);
    }
#endif
    return result;
}
