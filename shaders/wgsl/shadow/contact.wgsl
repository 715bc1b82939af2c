#define_import_path shadow::contact

// Contact shadows, by a short ray march through the depth buffer.

#import common::noise::pixel_noise
#import common::view::{pixel_footprint, view}
#import shading::surface::ShadingPoint
#import traced::march::{RaySource, is_within_thickness, nearest_depths, project_ray}

const CONTACT_STEPS: u32 = 16u;

// Returns the fraction of a light that nearby geometry lets through. `light_distance` is the
// distance to the light, or to the glowing mesh around it.
fn contact_shadow(point: ShadingPoint, to_light: vec3f, light_distance: f32) -> f32 {
    let max_distance = clamp(0.8 * light_distance, 0.0, view.contact_shadow_length);
    let origin = point.position + point.normal * pixel_footprint(point.position);
    let ray = project_ray(origin, to_light * max_distance);
    let noise = select(0.5, pixel_noise(point.pixel).x, view.accumulated_frames > 0.0);
    let source = RaySource(point.position, point.normal);
    let thickness = 0.5 * view.contact_shadow_length;
    for (var index = 0u; index < CONTACT_STEPS; index++) {
        let t = (f32(index) + noise) / f32(CONTACT_STEPS);
        let sample = ray.start + ray.delta * t;
        if any(sample.xy < vec2f(0.0)) || any(sample.xy >= view.size) {
            break;
        }
        let scene_depth = textureLoad(nearest_depths, vec2u(sample.xy), 0).r;
        let pixel = floor(sample.xy) + 0.5;
        let is_behind = scene_depth > sample.z;
        if is_behind && is_within_thickness(pixel, scene_depth, sample.z, source, thickness) {
            return smoothstep(0.7, 1.0, t);
        }
    }
    return 1.0;
}
