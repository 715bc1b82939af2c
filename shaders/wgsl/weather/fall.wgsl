// Moves the drops, and stops them where they meet the scene.

#import common::random::{random_float, random_seed}
#import weather::drops::{Drop, drop_motion, precipitation}
#import weather::shelter::sky_exposure

@group(0) @binding(1) var<storage, read_write> drops: array<Drop>;

// This marks a drop that is under cover without having landed in view.
const LANDED_LONG_AGO: f32 = 1e6;

@compute @workgroup_size(64)
fn advance(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= precipitation.count {
        return;
    }
    var drop = drops[id.x];
    drop.position -= precipitation.eye_movement;
    if id.x >= precipitation.first_new {
        var rng = random_seed(precipitation.is_snow, id.x);
        let random = vec3f(random_float(&rng), random_float(&rng), random_float(&rng));
        drop = Drop((random - 0.5) * precipitation.size, 0.0);
    }
    let is_resting = drop.landed > 0.0 && drop.landed < precipitation.rest_seconds;
    let movement = drop_motion(id.x).velocity * (precipitation.delta_seconds * f32(!is_resting));
    let wraps = round((drop.position + movement) / precipitation.size);
    drop.position += movement - wraps * precipitation.size;
    let is_falling = drop.landed == 0.0 || any(wraps != vec3f(0.0));
    drop.landed = select(drop.landed + precipitation.delta_seconds, 0.0, is_falling);
    let is_open = sky_exposure(drop.position) >= 0.5;
    // The object that covered the drop may have moved, or may since have been drawn in more detail.
    if is_open && drop.landed >= LANDED_LONG_AGO {
        drop.landed = 0.0;
    }
    if drop.landed == 0.0 && !is_open {
        // Bisect the movement to find the surface.
        var rewind = 0.5;
        for (var stride = 0.25; stride > 0.01; stride /= 2.0) {
            let is_covered = sky_exposure(drop.position - movement * rewind) < 0.5;
            rewind += select(-stride, stride, is_covered);
        }
        let was_open = sky_exposure(drop.position - movement) >= 0.5 && all(wraps == vec3f(0.0));
        let landing = drop.position - movement * (rewind * f32(was_open));
        // A drop that has just landed gets a tiny time, because 0 would mean that it still falls.
        drop = Drop(landing, select(LANDED_LONG_AGO, 1e-4, was_open));
    }
    drops[id.x] = drop;
}
