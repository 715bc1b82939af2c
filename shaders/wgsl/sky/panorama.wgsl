#define_import_path sky::panorama

// The sky as an equirectangular panorama with the zenith at the top. Its image-based lighting is
// made from this.

#import common::math::PI

const PANORAMA_SIZE: vec2f = vec2f(384.0, 192.0);

// Returns the direction at texture coordinates.
fn panorama_ray(uv: vec2f) -> vec3f {
    let azimuth = (uv.x - 0.5) * 2.0 * PI;
    let polar_angle = uv.y * PI;
    let horizontal = vec3f(cos(azimuth), 0.0, sin(azimuth));
    return horizontal * sin(polar_angle) + vec3f(0.0, cos(polar_angle), 0.0);
}

fn panorama_uv(ray: vec3f) -> vec2f {
    let azimuth = atan2(ray.z, ray.x + 1e-12);
    let polar_angle = acos(clamp(ray.y, -1.0, 1.0));
    return vec2f(azimuth / (2.0 * PI) + 0.5, polar_angle / PI);
}
