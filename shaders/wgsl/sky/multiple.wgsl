// Fills the table of multiple scattering. Light that has scattered once is gathered from all around. Each further
// order is taken to be even, and the same share of the one before, so that all sum as a geometric series.

#import air::phases::EVEN_PHASE
#import shading::brdf::PI
#import sky::atmosphere::{AIR_TOP, MULTIPLE_SIZE, distance_to_land, distance_to_top, from_disc, horizon_sine, medium_at, point_along}
#import sky::state::sky

// Rings of directions, which crowd towards the horizon; the directions in half of each; and the steps along each.
const RINGS: u32 = 16u;
const SPOKES: u32 = 4u;
const STEPS: u32 = 16u;

@fragment
fn fragment(@builtin(position) texel: vec4f) -> @location(0) vec4f {
    let at = (texel.xy - 0.5) / (MULTIPLE_SIZE - 1.0);
    let height = at.y * at.y * AIR_TOP;
    let sun_sine = (2.0 * at.x - 1.0) * abs(2.0 * at.x - 1.0);
    let to_sun = vec3f(sqrt(max(1.0 - sun_sine * sun_sine, 0.0)), sun_sine, 0.0);
    let horizon = horizon_sine(height);
    var second = vec3f(0.0);
    var returned = vec3f(0.0);
    for (var index = 0u; index < RINGS * SPOKES; index++) {
        let ring = (f32(index / SPOKES) + 0.5) / f32(RINGS) * 2.0 - 1.0;
        let span = 1.0 - sign(ring) * horizon;
        let sine = horizon + ring * abs(ring) * span;
        let weight = 2.0 * abs(ring) * span / f32(RINGS * SPOKES);
        let azimuth = (f32(index % SPOKES) + 0.5) / f32(SPOKES) * PI;
        let ray = vec3f(cos(azimuth), 0.0, sin(azimuth)) * sqrt(1.0 - sine * sine) + vec3f(0.0, sine, 0.0);
        let way = select(distance_to_top(height, sine), distance_to_land(height, sine), ring < 0.0);
        var passed = vec3f(weight);
        for (var step = 0u; step < STEPS; step++) {
            let shares = vec2f(f32(step), f32(step + 1u)) / f32(STEPS);
            let ends = way * shares * select(shares, 2.0 - shares, ring < 0.0);
            let point = point_along(height, ray, (ends.x + ends.y) / 2.0);
            let medium = medium_at(point.w);
            let left = exp(-medium.extinction * (ends.y - ends.x));
            let scattered = passed * (medium.rayleigh + medium.mie) / medium.extinction * (1.0 - left);
            second += scattered * EVEN_PHASE * from_disc(point.w, dot(point.xyz, to_sun));
            returned += scattered;
            passed *= left;
        }
        let on_land = dot(point_along(height, ray, way).xyz, to_sun);
        second += passed * sky.land_albedo * from_disc(0.0, on_land) * (saturate(on_land) / PI * f32(ring < 0.0));
    }
    return vec4f(log2(max(second / (1.0 - returned), vec3f(1e-16))), 1.0);
}
