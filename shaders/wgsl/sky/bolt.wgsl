#define_import_path sky::bolt

// A lightning bolt: a jagged channel from the clouds to the ground, with branches, on a card that faces the eye.

#import clouds::field::cloudscape
#import common::random::{draw, start_draws, value_noise}

const BRANCHES: u32 = 7u;

// How far a channel has strayed to the side, some metres down. Straight pieces at four scales.
fn strayed(down: f32, channel: f32) -> f32 {
    let at = down / vec4f(330.0, 110.0, 37.0, 13.0);
    var sum = 0.0;
    for (var scale = 0; scale < 4; scale++) {
        let first = vec3f(floor(at[scale]), channel, f32(scale));
        let kink = mix(value_noise(first), value_noise(first + vec3f(1.0, 0.0, 0.0)), fract(at[scale]));
        sum += (kink - 0.5) * 210.0 * pow(0.42, f32(scale));
    }
    return sum;
}

// Its radiance along a ray. `pixel` is the angle that a pixel spans.
fn bolt_light(ray: vec3f, pixel: f32) -> vec3f {
    let away = length(cloudscape.flash.xy);
    let facing = cloudscape.flash.xy / away;
    let way = away / max(dot(ray.xz, facing), 1e-3);
    let aside = dot(ray.xz, vec2f(-facing.y, facing.x)) * way;
    // It comes out of the clouds a little above their base.
    let down = 0.14 * cloudscape.thickness - cloudscape.eye.y - ray.y * way;
    let width = max(1.5, 0.6 * pixel * away);
    let main = f32(cloudscape.flash_seed % 200u);
    var state = start_draws(cloudscape.flash_seed, 1u);
    var sum = 0.0;
    for (var index = 0u; index < BRANCHES; index++) {
        let is_branch = f32(index > 0u);
        let fork = 800.0 * draw(&state) * is_branch;
        let lean = (draw(&state) - 0.5) * 2.2 * is_branch;
        let reach = mix(1e5, 200.0 + 450.0 * draw(&state), is_branch);
        let own = main + f32(index);
        let course = strayed(fork, main) + strayed(down, own) - strayed(fork, own) + lean * (down - fork);
        let slope = (strayed(down + width, own) - strayed(down - width, own)) / (2.0 * width) + lean;
        let off = abs(aside - course) / width;
        let core = exp(-off * off / (1.0 + slope * slope)) + 0.012 / (1.0 + off * off / 60.0);
        sum += core * mix(1.0, 0.16, is_branch) * saturate(1.0 - (down - fork) / reach) * f32(down > fork);
    }
    return vec3f(0.85, 0.88, 1.3) * (12.0 * cloudscape.flash.z * sum * smoothstep(0.0, 200.0, down));
}
