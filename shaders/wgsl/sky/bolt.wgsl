#define_import_path sky::bolt

// A lightning bolt: a jagged channel from the clouds to the ground, with branches, on a billboard
// that faces the eye.

#import clouds::field::cloud_layer
#import common::math::perpendicular
#import common::random::{random_float, random_seed, value_noise}

const BRANCHES: u32 = 7u;

// Returns how far a channel has wandered sideways, `drop` metres below the clouds. It sums straight
// segments at four scales.
fn channel_offset(drop: f32, channel: f32) -> f32 {
    let segments = drop / vec4f(330.0, 110.0, 37.0, 13.0);
    var sum = 0.0;
    for (var octave = 0; octave < 4; octave++) {
        let first = vec3f(floor(segments[octave]), channel, f32(octave));
        let next = first + vec3f(1.0, 0.0, 0.0);
        let kink = mix(value_noise(first), value_noise(next), fract(segments[octave]));
        sum += (kink - 0.5) * 210.0 * pow(0.42, f32(octave));
    }
    return sum;
}

const BOLT_COLOR: vec3f = vec3f(0.85, 0.88, 1.3);

// Returns the bolt's radiance along a ray. `pixel_angle` is the angle that a pixel spans.
fn bolt_light(ray: vec3f, pixel_angle: f32) -> vec3f {
    let bolt_distance = length(cloud_layer.lightning.xy);
    let facing = cloud_layer.lightning.xy / bolt_distance;
    let ray_distance = bolt_distance / max(dot(ray.xz, facing), 1e-3);
    let sideways = dot(ray.xz, perpendicular(facing)) * ray_distance;
    // The bolt leaves the clouds a little above their base.
    let drop = 0.14 * cloud_layer.thickness - cloud_layer.eye.y - ray.y * ray_distance;
    let width = max(1.5, 0.6 * pixel_angle * bolt_distance);
    let main_channel = f32(cloud_layer.flash_seed % 200u);
    var rng = random_seed(cloud_layer.flash_seed, 1u);
    var sum = 0.0;
    for (var index = 0u; index < BRANCHES; index++) {
        let is_branch = f32(index > 0u);
        let fork = 800.0 * random_float(&rng) * is_branch;
        let lean = (random_float(&rng) - 0.5) * 2.2 * is_branch;
        let branch_length = mix(1e5, 200.0 + 450.0 * random_float(&rng), is_branch);
        let channel = main_channel + f32(index);
        let at_fork = channel_offset(fork, main_channel);
        let unleaned = at_fork + channel_offset(drop, channel) - channel_offset(fork, channel);
        let course = unleaned + lean * (drop - fork);
        let wander = channel_offset(drop + width, channel) - channel_offset(drop - width, channel);
        let slope = wander / (2.0 * width) + lean;
        let widths_away = abs(sideways - course) / width;
        let halo = 0.012 / (1.0 + widths_away * widths_away / 60.0);
        let core = exp(-widths_away * widths_away / (1.0 + slope * slope)) + halo;
        let taper = saturate(1.0 - (drop - fork) / branch_length);
        sum += core * mix(1.0, 0.16, is_branch) * taper * f32(drop > fork);
    }
    return BOLT_COLOR * (12.0 * cloud_layer.lightning.z * sum * smoothstep(0.0, 200.0, drop));
}
