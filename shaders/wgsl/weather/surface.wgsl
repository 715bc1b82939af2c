#define_import_path weather::surfaces

// Wetness, puddles and snow on surfaces under the open sky.

#import common::noise::vogel_disc
#import common::random::value_noise
#import common::view::pixel_footprint
#import ocean::light::apply_sea_wetness
#import ocean::state::sea
#import shading::surface::{ShadingPoint, Surface}
#import weather::shelter::{
    CASCADE_RATIO, SHELTER_TEXEL, cascade_coverage, cascade_exposure, weathering,
}

const SNOW_ALBEDO: vec3f = vec3f(0.86, 0.88, 0.91);

// Returns how exposed a point is in one cascade of the shelter map. The lookup is blurred, because
// rain and snow blow a little way under cover.
fn blurred_exposure(point: ShadingPoint, cascade: u32) -> f32 {
    let lift = point.normal * 0.5 + vec3f(0.0, 0.25, 0.0);
    var lifted = point.position + lift * (1.0 + 2.0 * pixel_footprint(point.position));
    // A wider texel would let a slope or a wall shelter itself, so the point moves away from those.
    // Level ground needs only room for the error of the cascade's coarser levels of detail.
    let widening = SHELTER_TEXEL * (pow(CASCADE_RATIO, f32(cascade)) - 1.0);
    let downhill = point.normal.xz;
    lifted += widening * 1.5 * vec3f(downhill.x, length(downhill), downhill.y);
    lifted.y += widening * 0.2;
    var sum = 0.0;
    for (var tap = 0u; tap < 4u; tap++) {
        let offset = vogel_disc(tap, 4u, vec2f(0.0, 0.5)) * 0.3;
        sum += cascade_exposure(lifted + vec3f(offset.x, 0.0, offset.y), cascade) / 4.0;
    }
    return sum;
}

// Returns how exposed a point is to rain and snow, by the finest cascades that cover it.
fn filtered_exposure(point: ShadingPoint) -> f32 {
    var exposure = 0.0;
    var uncovered = 1.0;
    for (var cascade = 0u; cascade < weathering.cascade_count && uncovered > 0.0; cascade++) {
        let weight = uncovered * cascade_coverage(point.position, cascade);
        if weight > 0.0 {
            exposure += weight * blurred_exposure(point, cascade);
            uncovered -= weight;
        }
    }
    return (exposure + uncovered) * f32(point.building == 0u);
}

// Applies rain and snow with WET, and the sea's wetness with SEA.
fn apply_weather(dry: Surface, point: ShadingPoint) -> Surface {
    var surface = dry;
#ifdef WET
    var exposure = filtered_exposure(point);
#ifdef SEA
    exposure *= smoothstep(0.0, 0.1 + 0.25 * sea.surf_height, point.position.y - sea.level);
#endif
    let noise_position = point.position + weathering.eye;
    // Each octave of the noise fades out before it is finer than a pixel.
    let octave_fades = saturate(1.5 - pixel_footprint(point.position) * vec2f(0.5, 4.0));
    let octaves = vec2f(value_noise(noise_position * 0.25), value_noise(noise_position * 2.0));
    let patches = 0.5 + dot(octaves - 0.5, vec2f(0.7, 0.3) * octave_fades);

    // A film of water reflects light back onto the surface, which darkens dark colours most (Lekner
    // and Dorf, 1988).
    let wet = weathering.wetness * exposure * smoothstep(-0.5, 0.0, point.normal.y);
    let darkening = 0.5 / (1.0 - 0.45 * surface.albedo);
    surface.albedo *= mix(vec3f(1.0), darkening, wet * (1.0 - surface.metallic));
    let levelness = smoothstep(0.99, 0.997, point.normal.y);
    let puddle = smoothstep(0.0, 0.06, 0.3 * wet - patches) * levelness * wet;
    let wet_roughness = mix(mix(surface.roughness, 0.45, wet), 0.06, puddle);
    surface.roughness = min(surface.roughness, wet_roughness);

    // Snow settles first on level surfaces, and never on steep ones.
    let flatness = smoothstep(0.35, 0.85, mix(surface.normal.y, point.normal.y, 0.5));
    let snow = smoothstep(0.0, 0.15, 1.15 * weathering.snow_cover * exposure * flatness - patches);
    surface.albedo = mix(surface.albedo, SNOW_ALBEDO, snow);
    surface.roughness = mix(surface.roughness, 0.8, snow);
    surface.metallic *= 1.0 - snow;
    surface.scattering *= 1.0 - snow;
    surface.layers.transmission *= 1.0 - snow;
    surface.normal = normalize(mix(surface.normal, point.normal, max(puddle, 0.75 * snow)));
#endif
#ifdef SEA
    surface = apply_sea_wetness(surface, point);
#endif
    return surface;
}
