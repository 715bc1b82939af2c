#define_import_path sky::aurora

// Upright curtains that wind across the sky. A ray's steps climb through them, and each takes the exact share of a
// curtain's thickness that it crosses, so that no thin sheet is missed. Lengths are in kilometres.

#import common::random::value_noise
#import sky::atmosphere::PLANET
#import sky::state::space

const HEM: f32 = 100.0;
const CURTAINS: u32 = 3u;
const STEPS: u32 = 18u;

// Along the curtains, towards the pole, and the way from the eye, where a ray reaches a height.
fn reach_height(ray: vec3f, height: f32) -> vec3f {
    let along = PLANET * ray.y;
    let way = sqrt(along * along + height * (2.0 * PLANET + height)) - along;
    return vec3f(dot(ray, cross(space.poleward, vec3f(0.0, 1.0, 0.0))), dot(ray, space.poleward), 1.0) * way;
}

// How far a place lies beyond a curtain, which folds back on itself where the noise shears it.
fn beyond(place: vec2f, curtain: f32) -> f32 {
    let drift = space.seconds * (256.0 / 3600.0) * 0.5;
    let wide = value_noise(vec3f(place.x / 330.0 + 0.2 * drift, curtain * 7.0, 0.3 * drift)) - 0.5;
    let folds = value_noise(vec3f(place / vec2f(75.0, 110.0) + curtain * 13.0, drift)) - 0.5;
    return place.y - (250.0 + 160.0 * curtain + 0.25 * place.x + 230.0 * wide + 75.0 * folds);
}

// The share of a sheet's thickness that lies before a place.
fn crossed(offset: f32) -> f32 {
    return smoothstep(-3.0, 3.0, offset);
}

// `noise`, from 0 to 1, shifts the steps.
fn aurora_light(ray: vec3f, noise: f32) -> vec3f {
    var light = vec3f(0.0);
    var last = vec4f(0.0);
    var last_offset = 0.0;
    for (var index = 0u; index < CURTAINS * (STEPS + 1u); index++) {
        let curtain = f32(index / (STEPS + 1u));
        let step = index % (STEPS + 1u);
        let share = saturate((f32(step) - noise) / f32(STEPS - 1u));
        let climbed = share * (0.3 + 0.7 * share);
        let here = vec4f(reach_height(ray, HEM + climbed * space.aurora_height), climbed);
        let offset = beyond(here.xy, curtain);
        // The step glows where it comes nearest to the sheet.
        let change = select(last_offset - offset, 1e-2, abs(last_offset - offset) < 1e-2);
        let shares = vec2f(crossed(last_offset), crossed(last_offset - change));
        let nearest = mix(last, here, saturate(last_offset / change));
        let slant = (here.z - last.z) * (shares.x - shares.y) / change * f32(step > 0u);
        let along = nearest.x + 0.4 * nearest.y + 400.0 * curtain;
        let time = space.seconds * (256.0 / 3600.0);
        let rays = 0.6 * value_noise(vec3f(along / 9.0, 3.0 * time, 0.0)) + 0.4 * value_noise(vec3f(along / 2.7, 5.0 * time, 9.0));
        let patches = value_noise(vec3f(along / 130.0, time, 20.0));
        let strength = mix(0.6, 3.2 * smoothstep(0.25, 0.8, patches) * rays * rays, space.aurora_fragmentation);
        let up = nearest.w / (1.0 + space.aurora_fragmentation * (rays - 0.5));
        let hem = smoothstep(0.0, 0.06, up) * (1.0 - smoothstep(0.45, 1.0, nearest.w));
        let color = space.aurora_base * exp(-up / 0.17) + space.aurora_top * (0.14 * smoothstep(0.1, 0.5, up));
        light += color * (min(slant, 3.0) * strength * hem / (1.0 + 0.4 * curtain));
        last = here;
        last_offset = offset;
    }
    return light;
}
