#define_import_path ocean::light

// Light below the sea's surface. Radiance there is stored divided by the square of the index of
// refraction, which makes it the same on both sides.

#import common::view::pixel_footprint
#import ocean::shore::shallows_at
#import ocean::state::{
    CAUSTICS_LAYER, OFFSET_LAYER, SLOPE_LAYER, WATER_IOR, cascade_mip, cascade_uv, sample_sea_map,
    sea, smooth_ramp, water_fresnel,
}
#import shading::surface::{ShadingPoint, Surface}

// The sky's light travels this many metres for each metre that it descends.
const AMBIENT_SLANT: f32 = 1.2;

// Returns the metres of water above a relative position. It is negative in the air.
fn depth_below_surface(position: vec3f) -> f32 {
    var water_depth = sea.level - position.y;
#ifdef SEA_MAPS
    if abs(water_depth) < sea.max_crest_height {
        let shallows = shallows_at(position.xz, sea.surf_phase, 0.0);
        let long_wave = sample_sea_map(OFFSET_LAYER, cascade_uv(0u, position.xz), 0.0).y;
        let middle_wave = sample_sea_map(OFFSET_LAYER + 1u, cascade_uv(1u, position.xz), 0.0).y;
        let long_offset = shallows.gains.x * long_wave;
        let rise = shallows.displacement.y + long_offset + shallows.gains.y * middle_wave;
        water_depth +=
            rise * smooth_ramp(sea.max_crest_height, 0.7 * sea.max_crest_height, water_depth);
    }
#endif
    return water_depth;
}

// Returns the fraction of the sky's light that reaches a depth.
fn ambient_transmittance(water_depth: f32) -> vec3f {
    return exp(-sea.absorption * (AMBIENT_SLANT * max(water_depth, 0.0)));
}

// Returns the direction towards a directional light, as seen from below a level surface.
fn refract_into_water(to_light: vec3f) -> vec3f {
    let horizontal = to_light.xz / WATER_IOR;
    return vec3f(horizontal.x, sqrt(1.0 - dot(horizontal, horizontal)), horizontal.y);
}

// Returns the fraction of a directional light that reaches a depth.
fn direct_transmittance(to_light: vec3f, water_depth: f32) -> vec3f {
    let path_length = water_depth / refract_into_water(to_light).y;
    let fresnel = water_fresnel(saturate(to_light.y), WATER_IOR);
    return exp(-sea.absorption * path_length) * (1.0 - fresnel);
}

// Returns the fraction of a local light that reaches a point under water. The light is at `offset`
// from that point.
fn local_light_transmittance(offset: vec3f, water_depth: f32) -> vec3f {
    return exp(-sea.absorption * (length(offset) * water_depth / max(offset.y, water_depth)));
}

// Returns how much the waves focus a directional light at a point, averaged over `footprint`
// metres. The pattern of the shortest waves is reused for longer waves, because the spectrum is
// alike at all scales. Each wave focuses at a depth proportional to its length.
fn caustic_intensity(position: vec3f, to_light: vec3f, water_depth: f32, footprint: f32) -> f32 {
    var intensity = 1.0;
#ifdef SEA_MAPS
    let refracted = refract_into_water(to_light);
    let entry = position.xz + refracted.xz * (water_depth / refracted.y);
    let longer_uv = cascade_uv(1u, entry);
    let longer_waves = sample_sea_map(SLOPE_LAYER + 1u, longer_uv, cascade_mip(1u, footprint));
    let uv = cascade_uv(2u, entry - longer_waves.xy * (0.25 * min(water_depth, 8.0)));
    let blur = footprint + 0.008 * water_depth;
    let fine_strength = saturate(water_depth / 1.5) * smooth_ramp(9.0, 1.5, water_depth);
    let strengths = vec2f(fine_strength, smooth_ramp(1.0, 7.0, water_depth));
    let fine_uv = uv * 2.0 + vec2f(0.3, 0.6);
    let fine = sample_sea_map(CAUSTICS_LAYER, fine_uv, cascade_mip(2u, 2.0 * blur)).x;
    let coarse = sample_sea_map(CAUSTICS_LAYER, uv, cascade_mip(2u, blur)).x;
    // The surface is compressed at a crest, which acts as a converging lens.
    let lens = 1.0 + clamp(longer_waves.z * 0.2 * min(water_depth, 12.0), -0.6, 0.6);
    let fine_caustics = mix(1.0, fine, 0.8 * strengths.x);
    let coarse_caustics = mix(1.0, coarse, 0.85 * strengths.y);
    intensity = mix(1.0, fine_caustics * coarse_caustics * lens, sea.caustics);
#endif
    return intensity;
}

// Darkens a surface that the sea covers or has just left, and gives the latter a sheen.
fn apply_sea_wetness(dry: Surface, point: ShadingPoint) -> Surface {
    var surface = dry;
    let height = point.position.y - sea.level;
    if height < sea.max_crest_height && point.building == 0u {
        var highest = 0.02;
        var sheen = 0.0;
        var lowest = -0.02;
#ifdef SEA_MAPS
        if height > -sea.max_crest_height {
            let footprint = pixel_footprint(point.position);
            let shallows = shallows_at(point.position.xz, sea.surf_phase, footprint);
            let chop = 0.35 * length(shallows.gains * sea.heights);
            highest += max(0.22 * shallows.largest, chop);
            lowest -= max(0.37 * shallows.height, chop);
            let drying = exp2(-shallows.age * sea.period / 6.0);
            let washed = smooth_ramp(0.7 * shallows.height + 0.01, 0.55 * shallows.height, height);
            sheen = washed * drying;
        }
#endif
        // Water traps some of the light that leaves a surface, as a film does in
        // `weather/surface.wgsl`.
        let wet = smooth_ramp(1.2 * highest, 0.8 * highest, height);
        let darkening = 0.5 / (1.0 - 0.45 * surface.albedo);
        let diffuse = (1.0 - surface.metallic) * (1.0 - surface.layers.transmission);
        surface.albedo *= mix(vec3f(1.0), darkening, wet * diffuse);
        let wet_roughness = mix(mix(surface.roughness, 0.5, wet), 0.1, sheen);
        surface.roughness = min(surface.roughness, wet_roughness);
        surface.normal = normalize(mix(surface.normal, point.normal, 0.9 * sheen));
        // Under water, a dielectric hardly reflects.
        surface.specular *= smooth_ramp(lowest - 0.05, lowest, height);
    }
    return surface;
}
