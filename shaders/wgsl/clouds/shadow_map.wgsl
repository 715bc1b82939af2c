// Fills the map of the clouds' transmittance.

#import clouds::field::{cloudscape, crossings, extinction_of, place_of, sample_clouds}
#import clouds::shade::shade_point

const SIDE: f32 = 256.0;
const STEPS: u32 = 16u;

@fragment
fn fragment(@builtin(position) texel: vec4f) -> @location(0) vec4f {
    let eye = cloudscape.ground_eye;
    let ray = cloudscape.to_caster;
    let point = shade_point(ray, texel.xy / SIDE);
    let start = crossings(eye, point, ray, 0.0).y;
    let stride = (crossings(eye, point, ray, cloudscape.thickness).y - start) / f32(STEPS);
    var depth = 0.0;
    for (var step = 0u; step < STEPS; step++) {
        depth += extinction_of(sample_clouds(place_of(eye, point + ray * (start + (f32(step) + 0.5) * stride))));
    }
    // Light that droplets turn by only a few degrees still arrives from about the same side.
    return vec4f(exp(-0.5 * depth * stride));
}
