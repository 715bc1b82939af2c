#define_import_path ocean::light

// Light below the surface. Radiance there is kept over the index squared, as it is then the same on both sides.

#import common::view::pixel_span
#import ocean::shore::shoal_at
#import ocean::state::{CAUSTICS, OFFSETS, SLOPES, WATER_INDEX, mip_for, ramp, read_map, sea, tile_place, water_fresnel}
#import shading::surface::{Site, Surface}

// The sky's light goes this many metres for each that it sinks.
const SLANT: f32 = 1.2;

// The metres of water over a relative position. It is negative in the air.
fn sunk_at(position: vec3f) -> f32 {
    var sunk = sea.level - position.y;
#ifdef SEA_MAPS
    if abs(sunk) < sea.reach {
        let shoal = shoal_at(position.xz, sea.turns, 0.0);
        let rise = shoal.lift.y + shoal.gains.x * read_map(OFFSETS, tile_place(0u, position.xz), 0.0).y
            + shoal.gains.y * read_map(OFFSETS + 1u, tile_place(1u, position.xz), 0.0).y;
        sunk += rise * ramp(sea.reach, 0.7 * sea.reach, sunk);
    }
#endif
    return sunk;
}

// The share of the sky's light that gets so deep.
fn ambient_below(sunk: f32) -> vec3f {
    return exp(-sea.absorption * (SLANT * max(sunk, 0.0)));
}

// The direction towards a distant light, from below a level surface.
fn bent(to_light: vec3f) -> vec3f {
    let flat = to_light.xz / WATER_INDEX;
    return vec3f(flat.x, sqrt(1.0 - dot(flat, flat)), flat.y);
}

// The share of a distant light that gets so deep.
fn direct_below(to_light: vec3f, sunk: f32) -> vec3f {
    return exp(-sea.absorption * (sunk / bent(to_light).y)) * (1.0 - water_fresnel(saturate(to_light.y), WATER_INDEX));
}

// The share of a lamp's light that gets to a position under water, from this offset.
fn lamp_below(offset: vec3f, sunk: f32) -> vec3f {
    return exp(-sea.absorption * (length(offset) * sunk / max(offset.y, sunk)));
}

// By how much the waves gather a distant light there, over `size` metres. The shortest waves' pattern also stands
// for that of others, as the spectrum is alike at all scales. Each wave focuses at a depth in step with its length.
fn focus(position: vec3f, to_light: vec3f, sunk: f32, size: f32) -> f32 {
    var gathered = 1.0;
#ifdef SEA_MAPS
    let way = bent(to_light);
    let entry = position.xz + way.xz * (sunk / way.y);
    let longer = read_map(SLOPES + 1u, tile_place(1u, entry), mip_for(1u, size));
    let at = tile_place(2u, entry - longer.xy * (0.25 * min(sunk, 8.0)));
    let blur = size + 0.008 * sunk;
    let shares = vec2f(saturate(sunk / 1.5) * ramp(9.0, 1.5, sunk), ramp(1.0, 7.0, sunk));
    let fine = read_map(CAUSTICS, at * 2.0 + vec2f(0.3, 0.6), mip_for(2u, 2.0 * blur)).x;
    let coarse = read_map(CAUSTICS, at, mip_for(2u, blur)).x;
    // A crest compresses the surface, and is a lens.
    let lens = 1.0 + clamp(longer.z * 0.2 * min(sunk, 12.0), -0.6, 0.6);
    gathered = mix(1.0, mix(1.0, fine, 0.8 * shares.x) * mix(1.0, coarse, 0.85 * shares.y) * lens, sea.caustics);
#endif
    return gathered;
}

// Darkens what the sea covers or has just left, and gives the latter a sheen.
fn washed(dry: Surface, site: Site) -> Surface {
    var surface = dry;
    let over = site.position.y - sea.level;
    if over < sea.reach && site.building == 0u {
        var highest = 0.02;
        var sheen = 0.0;
        var lowest = -0.02;
#ifdef SEA_MAPS
        if over > -sea.reach {
            let shoal = shoal_at(site.position.xz, sea.turns, pixel_span(site.position));
            let chop = 0.35 * length(shoal.gains * sea.heights);
            highest += max(0.22 * shoal.largest, chop);
            lowest -= max(0.37 * shoal.height, chop);
            sheen = ramp(0.7 * shoal.height + 0.01, 0.55 * shoal.height, over) * exp2(-shoal.age * sea.period / 6.0);
        }
#endif
        // Water keeps in some of the light that leaves a surface, as a film does in `weather/surface.wgsl`.
        let wet = ramp(1.2 * highest, 0.8 * highest, over);
        surface.albedo *= mix(vec3f(1.0), 0.5 / (1.0 - 0.45 * surface.albedo), wet * (1.0 - surface.metallic));
        surface.roughness = min(surface.roughness, mix(mix(surface.roughness, 0.5, wet), 0.1, sheen));
        surface.normal = normalize(mix(surface.normal, site.normal, 0.9 * sheen));
        // Against water, a dielectric hardly reflects.
        surface.specular *= ramp(lowest - 0.05, lowest, over);
    }
    return surface;
}
