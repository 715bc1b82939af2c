#define_import_path sky::aurora

// The aurora, as vertical curtains that wind across the sky. A ray's steps climb through them, and
// each step integrates the exact fraction of a curtain's thickness that it crosses, so no thin
// sheet is missed. Lengths are in kilometres.

#import common::math::UP
#import common::random::value_noise
#import sky::atmosphere::PLANET_RADIUS
#import sky::state::space

const BASE_HEIGHT: f32 = 100.0;
const CURTAINS: u32 = 3u;
const STEPS: u32 = 18u;

// Finds where a ray reaches a height. X runs along the curtains, Y towards the pole, and Z is the
// distance from the eye.
fn point_at_height(ray: vec3f, height: f32) -> vec3f {
    let along = PLANET_RADIUS * ray.y;
    let distance = sqrt(along * along + height * (2.0 * PLANET_RADIUS + height)) - along;
    let along_curtains = cross(space.poleward, UP);
    return vec3f(dot(ray, along_curtains), dot(ray, space.poleward), 1.0) * distance;
}

// The noise repeats after 256 units, which this rate reaches in an hour.
const NOISE_RATE: f32 = 256.0 / 3600.0;

// Returns the signed distance of a point beyond a curtain. The curtain folds back on itself where
// the noise shears it.
fn curtain_distance(position: vec2f, curtain: f32) -> f32 {
    let drift = space.seconds * NOISE_RATE * 0.5;
    let meander_position = vec3f(position.x / 330.0 + 0.2 * drift, curtain * 7.0, 0.3 * drift);
    let meander = value_noise(meander_position) - 0.5;
    let fold_position = position / vec2f(75.0, 110.0) + curtain * 13.0;
    let folds = value_noise(vec3f(fold_position, drift)) - 0.5;
    let curtain_y = 250.0 + 160.0 * curtain + 0.25 * position.x + 230.0 * meander + 75.0 * folds;
    return position.y - curtain_y;
}

// Returns the fraction of a curtain's thickness that lies before a signed distance.
fn fraction_crossed(offset: f32) -> f32 {
    return smoothstep(-3.0, 3.0, offset);
}

// Returns the aurora's radiance along a ray. `noise`, from 0 to 1, jitters the steps.
fn aurora_light(ray: vec3f, noise: f32) -> vec3f {
    var light = vec3f(0.0);
    var previous = vec4f(0.0);
    var previous_offset = 0.0;
    for (var index = 0u; index < CURTAINS * (STEPS + 1u); index++) {
        let curtain = f32(index / (STEPS + 1u));
        let step = index % (STEPS + 1u);
        let fraction = saturate((f32(step) - noise) / f32(STEPS - 1u));
        let climbed = fraction * (0.3 + 0.7 * fraction);
        let height = BASE_HEIGHT + climbed * space.aurora_height;
        // W is the fraction of the curtain's height.
        let here = vec4f(point_at_height(ray, height), climbed);
        let offset = curtain_distance(here.xy, curtain);
        // The step glows where it comes nearest to the sheet.
        let change = select(previous_offset - offset, 1e-2, abs(previous_offset - offset) < 1e-2);
        let crossed = fraction_crossed(previous_offset)
            - fraction_crossed(previous_offset - change);
        let nearest = mix(previous, here, saturate(previous_offset / change));
        let path_length = (here.z - previous.z) * crossed / change * f32(step > 0u);
        let along = nearest.x + 0.4 * nearest.y + 400.0 * curtain;
        let time = space.seconds * NOISE_RATE;
        let coarse = value_noise(vec3f(along / 9.0, 3.0 * time, 0.0));
        let fine = value_noise(vec3f(along / 2.7, 5.0 * time, 9.0));
        let streaks = 0.6 * coarse + 0.4 * fine;
        let patches = value_noise(vec3f(along / 130.0, time, 20.0));
        let fragmented = 3.2 * smoothstep(0.25, 0.8, patches) * streaks * streaks;
        let strength = mix(0.6, fragmented, space.aurora_fragmentation);
        let stretched_height = nearest.w / (1.0 + space.aurora_fragmentation * (streaks - 0.5));
        let top_fade = 1.0 - smoothstep(0.45, 1.0, nearest.w);
        let height_fade = smoothstep(0.0, 0.06, stretched_height) * top_fade;
        let base_color = space.aurora_base * exp(-stretched_height / 0.17);
        let top_color = space.aurora_top * (0.14 * smoothstep(0.1, 0.5, stretched_height));
        let color = base_color + top_color;
        light += color * (min(path_length, 3.0) * strength * height_fade / (1.0 + 0.4 * curtain));
        previous = here;
        previous_offset = offset;
    }
    return light;
}
