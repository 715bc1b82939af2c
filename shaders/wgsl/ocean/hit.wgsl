#define_import_path ocean::hit

// The water that a pixel sees, and what its surface is like there.

#import common::view::{pixel_span, relative_position, view}
#import lighting::interiors::building_at
#import ocean::shore::{Shoal, shoal_at}
#import ocean::state::{SHORTEST, SLOPES, TAU, in_wind, mip_for, ramp, read_map, sea, sea_sampler, tile_place}

@group(0) @binding(98) var sea_hits: texture_2d<u32>;
// Lace and noise, both evenly distributed.
@group(0) @binding(94) var foam_map: texture_2d<f32>;

struct Hit {
    rest: vec2f,
    // 0 if there is no water.
    depth: f32,
    is_from_below: bool,
    motion: u32,
    position: vec3f,
}

// Interiors are dry.
fn hit_at(pixel: vec2f) -> Hit {
    let stored = textureLoad(sea_hits, vec2u(pixel), 0);
    let own = bitcast<vec3f>(stored.xyz);
    var hit = Hit(own.xy, abs(own.z), own.z < 0.0, stored.w, relative_position(pixel, max(abs(own.z), 1e-20)));
#ifdef INTERIORS
    hit.depth *= f32(building_at(pixel, hit.position, vec3f(0.0)) == 0u);
#endif
    return hit;
}

struct Water {
    // The rise along X and Z, and the variance of what the pixel does not resolve of it: along the wind, and across.
    slope: vec2f,
    variance: vec2f,
    // The share that foam covers, and how full of bubbles the water under it is.
    foam: f32,
    bubbles: f32,
    // Noise around 0, fine and broad.
    lumps: vec2f,
    // Less than 1 where the swash's edge frays.
    presence: f32,
    // Of the water here.
    depth: f32,
}

// From 0 to 1, with features of about size 1.
fn winding(at: vec2f) -> f32 {
    let inner = sin(TAU * vec2f(dot(at, vec2f(0.31, -0.83)), dot(at, vec2f(0.71, 0.23))));
    return 0.5 + dot(sin(TAU * vec2f(dot(at, vec2f(0.93, 0.37)), dot(at, vec2f(-0.41, 0.79))) + 1.4 * inner), vec2f(0.25));
}

// A cascade's slopes, compression and foam. Where its tile is small in the picture, and its waves are too low to be
// seen in relief, winding bands take it from other offsets. Their weights keep the variance, so no band shows.
fn cascade_at(cascade: u32, rest: vec2f, size: f32) -> vec4f {
    let at = tile_place(cascade, rest);
    let mip = mip_for(cascade, size);
    let texels = size / sea.texels[cascade] * select(1.0, 0.3, cascade == 0u);
    let band = 7.0 * ramp(0.35, 1.2, texels) * winding((rest + view.eye_high.xz) * (0.21 / (sea.side * sea.texels[cascade])));
    let share = ramp(0.3, 0.7, fract(band));
    let stride = vec2f(0.7548777, 0.5698403);
    var own = read_map(SLOPES + cascade, at + stride * floor(band + 0.5), mip);
    if share > 0.0 && share < 1.0 {
        let other = read_map(SLOPES + cascade, at + stride * (floor(band) + f32(fract(band) < 0.5)), mip);
        let lesser = min(share, 1.0 - share);
        own = mix(own, other, lesser) * vec4f(vec3f(inverseSqrt(1.0 - 2.0 * lesser * (1.0 - lesser))), 1.0);
    }
    return own * vec4f(vec3f(saturate(6.0 - mip)), 1.0);
}

fn unresolved(wavelength: f32) -> vec2f {
    let at = clamp(log2(wavelength / SHORTEST), 0.0, 14.99);
    return mix(sea.variances[u32(at)].xy, sea.variances[u32(at) + 1u].xy, fract(at));
}

// The foam of the surf: white water on a breaking face, and what each such wave has left behind. `ragged` is noise.
fn surf_foam(shoal: Shoal, ragged: f32) -> f32 {
    let lives = sea.period / sea.half_life;
    let white = shoal.breaking * ramp(0.03, 0.2, shoal.largest);
    let on_face = saturate((shoal.age - 1.0 + shoal.face) / shoal.face);
    // A wave starts to spill at its crest, and is white to its foot once it has broken.
    let start = 1.0 - white * (1.0 - 0.55 * ragged);
    let spilt = ramp(start, start + 0.2, on_face);
    let left = exp2(-shoal.age * lives * vec3f(7.0, 1.0, 0.25));
    return max(spilt, dot(left, vec3f(0.45, 0.34, 0.08))) * white;
}

fn read_foam(at: vec2f, metres: f32, size: f32) -> vec2f {
    return textureSampleLevel(foam_map, sea_sampler, at / metres, log2(max(400.0 * size / metres, 1.0))).xy;
}

// Breaks an amount of foam into lace whose mean is that amount. Old foam is thin as well as sparse. Each of the two
// patterns gives way to its mean before it is finer than a pixel.
fn lace(amount: f32, patterns: vec2f, size: f32) -> f32 {
    let shares = pow(vec2f(amount), vec2f(0.55, 0.17));
    let widths = min(shares, 1.0 - shares) * 0.95 + 1e-3;
    let cut = smoothstep(1.0 - shares - widths, 1.0 - shares + widths, patterns);
    let both = mix(cut, shares, smoothstep(vec2f(0.15, 0.03), vec2f(1.5, 0.3), vec2f(size)));
    return both.x * both.y * pow(amount, 0.28);
}

// `shallow` is the metres of water over what lies behind it.
fn water_at(hit: Hit, ray: vec3f, shallow: f32) -> Water {
    // A pixel's footprint is far longer than wide. Gathered frames resolve more of it.
    let size = pixel_span(hit.position) * inverseSqrt(max(abs(ray.y), 0.003)) * select(1.0, 0.7 * exp2(view.mip_bias), view.sample > 0.0);
    let shoal = shoal_at(hit.rest, sea.turns, size);
    // Too coarse for the waves, but it does not wrap.
    let place = hit.rest + view.eye_high.xz;
    // Gusts roughen the sea in patches.
    let gust = 0.7 + 0.6 * winding(place / 410.0);
    let gains = max(shoal.gains, vec3f(0.0, 0.0, 0.3) + vec3f(0.0, 0.2, 0.5) * shoal.breaking * ramp(0.0, 0.5, shoal.depth));
    let long = cascade_at(0u, hit.rest, size);
    let middle = cascade_at(1u, hit.rest, size);
    var sum = long.xyz * gains.x + middle.xyz * gains.y;
    if mip_for(2u, size) < 6.0 {
        sum += cascade_at(2u, hit.rest, size).xyz * gains.z;
    }
    // Ripples are the shortest waves again, five times smaller.
    if mip_for(2u, 5.0 * size) < 3.0 {
        let mip = mip_for(2u, 5.0 * size);
        sum += read_map(SLOPES + 2u, tile_place(2u, hit.rest) * 5.0, mip).xyz * (0.6 * gains.z * saturate(3.0 - mip));
    }
    var out = Water(shoal.slope + sum.xy / max(1.0 - sea.choppiness * sum.z, 0.5), unresolved(3.0 * size), 0.0, 0.0, vec2f(0.0), 1.0, shoal.depth);
    out.variance *= gains.z * gains.z * mix(1.0, gust, ramp(60.0, 20.0, size));

    // Foam gathers where shorter waves compress the surface.
    let crests = long.w * shoal.gains.x * clamp(1.0 + 6.0 * middle.z, 0.1, 1.9) + middle.w * shoal.gains.y;
    // A gale draws old foam out into streaks.
    let streaks = 0.25 * sea.whitecaps * shoal.gains.x;
    if crests + streaks + sea.foam * shoal.breaking > 0.002 {
        // The surf carries its foam to and fro. Both sizes divide the waves' period.
        let at = hit.rest + sea.origin - shoal.shoreward * (2.0 * shoal.height * shoal.crest);
        let broad = read_foam(at, 4096.0 / 179.0, size);
        let fine = read_foam(at + (broad.yx - 0.5) * vec2f(0.3, 0.1), 4096.0 / 877.0, size);
        let frayed = 0.04 * shoal.height * mix(broad.y, fine.y, 0.2) * shoal.breaking;
        out.presence = ramp(frayed - 0.004, frayed, shallow);
        let rim = ramp(0.04 * shoal.height + 1e-4, 0.0, shallow - frayed) * ramp(0.03, 0.2, shoal.largest) * 0.75;
        var amount = crests * (0.5 + broad.y) * saturate(1.0 + 2.0 * (sum.z - long.z));
        amount += sea.foam * max(surf_foam(shoal, mix(broad.y, fine.y, 0.4)) * (0.7 + 0.5 * broad.y), rim);
        if streaks > 0.002 {
            amount += streaks * 3.0 * pow(read_foam(in_wind(place) * vec2f(0.11, 1.0), 90.0, size).x, 2.0);
        }
        out.foam = lace(saturate(amount), vec2f(broad.x, fine.x), size);
        out.bubbles = saturate(amount);
        // Thick foam is lumpy.
        out.lumps = (vec2f(fine.y, broad.y) - 0.5) * out.foam;
    }
    return out;
}
