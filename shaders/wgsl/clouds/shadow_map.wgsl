// Fills the map of the clouds' transmittance.

#import clouds::field::{
    cloud_extinction, cloud_layer, intersect_level, sample_clouds, to_cloud_space,
}
#import clouds::shade::cloud_shadow_point

const SIDE: f32 = 256.0;
const STEPS: u32 = 16u;

@fragment
fn fragment(@builtin(position) frag_coord: vec4f) -> @location(0) vec4f {
    let eye = cloud_layer.shadow_eye;
    let ray = cloud_layer.to_shadow_light;
    let origin = cloud_shadow_point(ray, frag_coord.xy / SIDE);
    let start = intersect_level(eye, origin, ray, 0.0).y;
    let stride = (intersect_level(eye, origin, ray, cloud_layer.thickness).y - start) / f32(STEPS);
    var extinction_sum = 0.0;
    for (var step = 0u; step < STEPS; step++) {
        let distance = start + (f32(step) + 0.5) * stride;
        let position = to_cloud_space(eye, origin + ray * distance);
        extinction_sum += cloud_extinction(sample_clouds(position));
    }
    // Light that droplets deflect by only a few degrees still arrives, so the optical depth is
    // halved.
    return vec4f(exp(-0.5 * extinction_sum * stride));
}
