#define_import_path clouds::layers

// Every cloud along a ray, seen through the air, or with SKYBOX fading into the sky.

#import clouds::field::cloudscape
#import clouds::high::{high_clouds, ice_phase}
#import clouds::low::{body_light, low_clouds, mean_sky, veil_light}
#import sky::atmosphere::{horizon_sine, sky_light, through_way}
#import sky::state::sky

// The sky behind holds the light of all the air, so a cloud gives back its share of what lies before it.
fn from_afar(ray: vec3f, way: f32, light: vec3f, opacity: f32) -> vec4f {
#ifdef SKYBOX
    return vec4f(mix(sky_light(ray) * opacity, light, exp(-way / 45000.0)), opacity);
#else
    let air = through_way(ray, way / 1000.0, select(0u, 5u, opacity > 0.0));
    return vec4f(air.light * opacity + air.passed * light, opacity);
#endif
}

// Their light, and their opacity. `pixel` is the angle that a pixel spans.
fn all_clouds(ray: vec3f, pixel: f32, noise: vec2f) -> vec4f {
    let ice = high_clouds(ray, pixel);
    let lit = body_light(ray, ice.y, 0.0) * ice_phase(dot(ray, cloudscape.body.xyz)) + 0.6 * mean_sky() + 0.4 * sky.land;
    var all = from_afar(ray, ice.y, lit * cloudscape.tint * ice.x, ice.x);
#ifdef LOW_CLOUDS
    if cloudscape.eye.y >= 0.0 || ray.y > horizon_sine(sky.altitude) {
        let veil = low_clouds(ray, 1e9, noise);
        all = from_afar(ray, veil.distance, veil_light(ray, veil), veil.opacity) + all * (1.0 - veil.opacity);
    }
#endif
    return all;
}
