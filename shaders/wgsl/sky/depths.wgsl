// Fills the table of optical depths.

#import sky::atmosphere::{AIR_TOP, DEPTH_SIZE, PLANET, TOP_HORIZON, medium_at, point_along}

const STEPS: u32 = 48u;

@fragment
fn fragment(@builtin(position) texel: vec4f) -> @location(0) vec4f {
    let at = (texel.xy - 0.5) / (DEPTH_SIZE - 1.0);
    let horizon = at.y * TOP_HORIZON;
    let height = horizon * horizon / (sqrt(horizon * horizon + PLANET * PLANET) + PLANET);
    let way = max(mix(AIR_TOP - height, horizon + TOP_HORIZON, at.x), 1e-6);
    let sine = clamp((TOP_HORIZON * TOP_HORIZON - horizon * horizon - way * way) / (2.0 * (PLANET + height) * way), -1.0, 1.0);
    var depth = vec3f(0.0);
    for (var step = 0u; step < STEPS; step++) {
        let share = (f32(step) + 0.5) / f32(STEPS);
        let point = point_along(height, vec3f(0.0, sine, 0.0), way * share * share);
        depth += medium_at(point.w).extinction * (2.0 * share * way / f32(STEPS));
    }
    return vec4f(depth, 1.0);
}
