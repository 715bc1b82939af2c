// Fills the table of multiple scattering. Light that has scattered once is gathered from all
// directions. Each further order is assumed to be isotropic, and the same fraction of the one
// before, so that all orders sum as a geometric series.

#import air::phases::ISOTROPIC_PHASE
#import common::math::PI
#import sky::atmosphere::{
    MULTIPLE_TABLE_SIZE, TOP_HEIGHT, disc_transmittance, distance_to_ground, distance_to_top,
    horizon_sine, medium_at, point_along,
}
#import sky::state::sky

// Directions lie in rings that crowd towards the horizon. By symmetry only half of each ring is
// sampled, with `SPOKES` directions.
const RINGS: u32 = 16u;
const SPOKES: u32 = 4u;
const STEPS: u32 = 16u;

@fragment
fn fragment(@builtin(position) frag_coord: vec4f) -> @location(0) vec4f {
    let coords = (frag_coord.xy - 0.5) / (MULTIPLE_TABLE_SIZE - 1.0);
    let height = coords.y * coords.y * TOP_HEIGHT;
    let sun_sine = (2.0 * coords.x - 1.0) * abs(2.0 * coords.x - 1.0);
    let to_sun = vec3f(sqrt(max(1.0 - sun_sine * sun_sine, 0.0)), sun_sine, 0.0);
    let horizon = horizon_sine(height);
    var second_order = vec3f(0.0);
    var transfer = vec3f(0.0);
    for (var index = 0u; index < RINGS * SPOKES; index++) {
        let ring = (f32(index / SPOKES) + 0.5) / f32(RINGS) * 2.0 - 1.0;
        let span = 1.0 - sign(ring) * horizon;
        let sine = horizon + ring * abs(ring) * span;
        let weight = 2.0 * abs(ring) * span / f32(RINGS * SPOKES);
        let azimuth = (f32(index % SPOKES) + 0.5) / f32(SPOKES) * PI;
        let horizontal = vec3f(cos(azimuth), 0.0, sin(azimuth));
        let ray = horizontal * sqrt(1.0 - sine * sine) + vec3f(0.0, sine, 0.0);
        let hits_ground = ring < 0.0;
        let to_top = distance_to_top(height, sine);
        let ray_length = select(to_top, distance_to_ground(height, sine), hits_ground);
        var throughput = vec3f(weight);
        for (var step = 0u; step < STEPS; step++) {
            let fractions = vec2f(f32(step), f32(step + 1u)) / f32(STEPS);
            let ends = ray_length * fractions * select(fractions, 2.0 - fractions, hits_ground);
            let point = point_along(height, ray, (ends.x + ends.y) / 2.0);
            let medium = medium_at(point.height);
            let step_transmittance = exp(-medium.extinction * (ends.y - ends.x));
            let scattering = medium.rayleigh + medium.mie;
            let scattered = throughput * scattering / medium.extinction
                * (1.0 - step_transmittance);
            let sunlight = disc_transmittance(point.height, dot(point.up, to_sun));
            second_order += scattered * ISOTROPIC_PHASE * sunlight;
            transfer += scattered;
            throughput *= step_transmittance;
        }
        let ground_cosine = dot(point_along(height, ray, ray_length).up, to_sun);
        let lambert = saturate(ground_cosine) / PI * f32(hits_ground);
        let ground_sunlight = disc_transmittance(0.0, ground_cosine);
        second_order += throughput * sky.ground_albedo * ground_sunlight * lambert;
    }
    return vec4f(log2(max(second_order / (1.0 - transfer), vec3f(1e-16))), 1.0);
}
