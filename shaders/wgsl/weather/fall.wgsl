// Moves the drops, and stops them where they meet the scene.

#import common::random::{draw, start_draws}
#import weather::drops::{Drop, drop_motion, fall}
#import weather::shelter::open_to_sky

@group(0) @binding(1) var<storage, read_write> drops: array<Drop>;

// Long ago, for one that is under cover and did not land in sight.
const GONE: f32 = 1e6;

@compute @workgroup_size(64)
fn advance(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= fall.count {
        return;
    }
    var own = drops[id.x];
    own.position -= fall.shift;
    if id.x >= fall.first_new {
        var state = start_draws(fall.is_snow, id.x);
        own = Drop((vec3f(draw(&state), draw(&state), draw(&state)) - 0.5) * fall.size, 0.0);
    }
    let is_resting = own.landed > 0.0 && own.landed < fall.rest;
    let way = drop_motion(id.x).xyz * (fall.step * f32(!is_resting));
    let laps = round((own.position + way) / fall.size);
    own.position += way - laps * fall.size;
    own.landed = select(own.landed + fall.step, 0.0, own.landed == 0.0 || any(laps != vec3f(0.0)));
    let is_open = open_to_sky(own.position) >= 0.5;
    // What covered it may have moved, or been drawn finer since.
    if is_open && own.landed >= GONE {
        own.landed = 0.0;
    }
    if own.landed == 0.0 && !is_open {
        // Halves its way back to the surface.
        var back = 0.5;
        for (var stride = 0.25; stride > 0.01; stride /= 2.0) {
            back += select(-stride, stride, open_to_sky(own.position - way * back) < 0.5);
        }
        let was_open = open_to_sky(own.position - way) >= 0.5 && all(laps == vec3f(0.0));
        own = Drop(own.position - way * (back * f32(was_open)), select(GONE, 1e-4, was_open));
    }
    drops[id.x] = own;
}
