#define_import_path sky::panorama

// The sky in every direction, by longitude and latitude with the zenith at the top, from which its image light is made.

#import shading::brdf::PI

const PANORAMA_SIZE: vec2f = vec2f(384.0, 192.0);

// From a place between 0 and 1.
fn panorama_ray(at: vec2f) -> vec3f {
    let azimuth = (at.x - 0.5) * 2.0 * PI;
    return vec3f(cos(azimuth), 0.0, sin(azimuth)) * sin(at.y * PI) + vec3f(0.0, cos(at.y * PI), 0.0);
}

fn panorama_place(ray: vec3f) -> vec2f {
    return vec2f(atan2(ray.z, ray.x + 1e-12) / (2.0 * PI) + 0.5, acos(clamp(ray.y, -1.0, 1.0)) / PI);
}
