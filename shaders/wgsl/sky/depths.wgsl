// Fills the table of optical depths. This inverts the layout in `transmittance_to_space`.

#import sky::atmosphere::{
    DEPTH_TABLE_SIZE, PLANET_RADIUS, TOP_HEIGHT, TOP_TO_HORIZON, medium_at, point_along,
}

const STEPS: u32 = 48u;

@fragment
fn fragment(@builtin(position) frag_coord: vec4f) -> @location(0) vec4f {
    let coords = (frag_coord.xy - 0.5) / (DEPTH_TABLE_SIZE - 1.0);
    let horizon = coords.y * TOP_TO_HORIZON;
    let radius = sqrt(horizon * horizon + PLANET_RADIUS * PLANET_RADIUS);
    let height = horizon * horizon / (radius + PLANET_RADIUS);
    let ray_length = max(mix(TOP_HEIGHT - height, horizon + TOP_TO_HORIZON, coords.x), 1e-6);
    let numerator = TOP_TO_HORIZON * TOP_TO_HORIZON - horizon * horizon - ray_length * ray_length;
    let sine = clamp(numerator / (2.0 * (PLANET_RADIUS + height) * ray_length), -1.0, 1.0);
    var optical_depth = vec3f(0.0);
    // The steps grow quadratically.
    for (var step = 0u; step < STEPS; step++) {
        let t = (f32(step) + 0.5) / f32(STEPS);
        let point = point_along(height, vec3f(0.0, sine, 0.0), ray_length * t * t);
        let step_length = 2.0 * t * ray_length / f32(STEPS);
        optical_depth += medium_at(point.height).extinction * step_length;
    }
    return vec4f(optical_depth, 1.0);
}
