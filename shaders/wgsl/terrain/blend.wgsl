#define_import_path terrain::blend

// The layers, blended by their weights and heights on a triplanar projection. `cook/bake/src/texture/gaussian.rs`
// prepares their maps for tiling and blending that preserves the histogram (Heitz and Neyret, 2018).

#import terrain::tiles::{Lookup, landscape, shares_at, tile_sampler}

struct Layer {
    color: vec3f,
    roughness: f32,
    // The anchor lies this fraction past a whole number of `repeats` of the maps.
    fraction: vec3f,
    // Repeats for each metre.
    frequency: f32,
    repeats: vec3i,
    // Below 0 if absent.
    map: i32,
    band_color: vec3f,
    band_frequency: f32,
    normal: i32,
    variation: f32,
}

@group(0) @binding(57) var<storage> ground_layers: array<Layer>;
@group(0) @binding(58) var ground_maps: texture_2d_array<f32>;
@group(0) @binding(59) var ground_tables: texture_2d_array<f32>;
@group(0) @binding(60) var ground_normals: texture_2d_array<f32>;
@group(0) @binding(61) var ground_sampler: sampler;

// A weight below this cannot win against any height.
const LEAST_WEIGHT: f32 = 0.02;

struct Blended {
    albedo: vec3f,
    roughness: f32,
    // Added to the ground's normal.
    bump: vec3f,
}

// A layer's colour and height, and its bump.
struct Texel {
    value: vec4f,
    bump: vec3f,
}

// Loops over these bits end early on a software rasteriser too, which runs both sides of every branch.
fn bits_of(flags: vec4<bool>) -> u32 {
    return dot(vec4u(flags), vec4u(1u, 2u, 4u, 8u));
}

fn random_pair(point: vec2i) -> vec2f {
    var bits = (bitcast<u32>(point.x) * 0x9e3779b1u) ^ (bitcast<u32>(point.y) * 0x85ebca6bu);
    bits = (bits ^ (bits >> 15u)) * 0x2c1b3c6du;
    return unpack2x16unorm((bits ^ (bits >> 13u)) * 0x297a2d39u);
}

// Two values from -1 to 1, which repeat after `period` squares, a power of two.
fn value_noise(point: vec2f, period: i32) -> vec2f {
    let low = vec2i(floor(point)) & vec2i(period - 1);
    let high = (low + 1) & vec2i(period - 1);
    let part = smoothstep(vec2f(0.0), vec2f(1.0), fract(point));
    let near = mix(random_pair(low), random_pair(vec2i(high.x, low.y)), part.x);
    return mix(near, mix(random_pair(vec2i(low.x, high.y)), random_pair(high), part.x), part.y) * 2.0 - 1.0;
}

// What of a feature is left where a pixel covers this share of it.
fn resolved(share: f32) -> f32 {
    return 1.0 - smoothstep(0.3, 1.0, share);
}

// A layer's maps in a plane, whose bump is along the image's right and down.
fn sample_plane(layer: Layer, uv: vec2f, repeats: vec2i, mip: f32) -> Texel {
    // Each corner of a lattice of triangles has a randomly offset copy.
    let part = fract(uv * 2.0);
    let square = vec2i(floor(uv * 2.0)) + repeats * 2;
    var weights = vec3f(1.0 - max(part.x, part.y), abs(part.x - part.y), min(part.x, part.y));
    weights = select(vec3f(1.0, 0.0, 0.0), normalize(weights * weights * weights), landscape.stochastic != 0u);
    var gaussian = vec4f(0.5);
    var slope = vec2f(0.0);
    for (var corner = 0u; corner < 3u; corner++) {
        if weights[corner] > 0.01 {
            let onward = select(vec2i(i32(corner / 2u)), select(vec2i(0, 1), vec2i(1, 0), part.x > part.y), corner == 1u);
            let at = uv + random_pair(square + onward) * f32(landscape.stochastic);
            // The weights' squares add up to 1, which keeps the variance.
            gaussian += (textureSampleLevel(ground_maps, ground_sampler, at, layer.map, mip) - 0.5) * weights[corner];
            if layer.normal >= 0 {
                slope += (textureSampleLevel(ground_normals, ground_sampler, at, layer.normal, mip).xy * 2.0 - 1.0) * weights[corner];
            }
        }
    }
    let row = (mip + 0.5) / f32(textureDimensions(ground_tables).y);
    let value = vec4f(
        textureSampleLevel(ground_tables, tile_sampler, vec2f(gaussian.r, row), layer.map, 0.0).r,
        textureSampleLevel(ground_tables, tile_sampler, vec2f(gaussian.g, row), layer.map, 0.0).g,
        textureSampleLevel(ground_tables, tile_sampler, vec2f(gaussian.b, row), layer.map, 0.0).b,
        textureSampleLevel(ground_tables, tile_sampler, vec2f(gaussian.a, row), layer.map, 0.0).a,
    );
    return Texel(value, vec3f(slope.x, -slope.y, 0.0));
}

// `planes` has the weights of those across X, Y and Z. Walls have the image upright.
fn sample_layer(layer: Layer, local: vec3f, planes: vec3f, footprint: f32) -> Texel {
    if layer.map < 0 {
        return Texel(vec4f(1.0, 1.0, 1.0, 0.5), vec3f(0.0));
    }
    let point = local * layer.frequency + layer.fraction;
    let mip = max(log2(footprint * layer.frequency * f32(textureDimensions(ground_maps).x)), 0.0);
    var sum: Texel;
    for (var left = bits_of(vec4f(planes, 0.0) > vec4f(0.0)); left != 0u; left &= left - 1u) {
        let axis = firstTrailingBit(left);
        let right = select(vec3i(1, 0, 0), vec3i(0, 0, 1), axis == 0u);
        let down = select(vec3i(0, -1, 0), vec3i(0, 0, 1), axis == 1u);
        let frame = mat2x3f(vec3f(right), vec3f(down));
        let own = sample_plane(layer, point * frame, vec2i(dot(layer.repeats, right), dot(layer.repeats, down)), mip);
        sum = Texel(sum.value + own.value * planes[axis], sum.bump + frame * own.bump.xy * planes[axis]);
    }
    return sum;
}

// A layer's colour, which drifts by `drift` and is banded by height.
fn tint(layer: Layer, height: f32, drift: vec2f, footprint: f32) -> vec3f {
    var color = layer.color;
    if layer.band_frequency > 0.0 {
        let level = height * layer.band_frequency + drift.x * 0.15;
        let size = footprint * layer.band_frequency;
        let bands = value_noise(vec2f(level, 0.0), 4096) * resolved(size)
            + 0.6 * value_noise(vec2f(level * 4.3, 7.0), 4096) * resolved(size * 4.3)
            + 0.4 * value_noise(vec2f(level * 17.1, 9.0), 4096) * resolved(size * 17.1);
        color = mix(color, layer.band_color, smoothstep(-0.5, 0.7, bands.x)) * (1.0 + 0.18 * bands.y);
    }
    return color * exp2(layer.variation * (drift.x + drift.y * vec3f(0.45, 0.0, -0.2)));
}

// `local` is in metres from the anchor, and a pixel covers `footprint` metres.
fn blend(local: vec3f, normal: vec3f, lookup: Lookup, footprint: f32) -> Blended {
    var planes = max(abs(normal) - 0.45, vec3f(0.0));
    planes = planes * planes / dot(planes, planes);
    let place = local.xz + landscape.noise_origin;
    let drift = 0.6 * value_noise(place / 128.0, 32) * resolved(footprint / 128.0)
        + 0.45 * value_noise(mat2x2f(1.0, 1.0, -1.0, 1.0) * place / 32.0, 128) * resolved(footprint / 23.0)
        + 0.35 * value_noise(mat2x2f(1.0, -2.0, 2.0, 1.0) * place / 16.0, 256) * resolved(footprint / 7.0);
    // From afar the heights within a pixel average out, and the weights blend more evenly.
    let sharpness = mix(6.0, 2.0, smoothstep(0.05, 1.0, footprint));
    var sum: Blended;
    var total = 1e-30;
    for (var first = 0u; first <= landscape.layers; first += 4u) {
        let shares = shares_at(lookup, first / 4u);
        let present = bits_of(shares > vec4f(min(LEAST_WEIGHT, 0.5 / f32(landscape.layers))));
        // The very first is the share of the sky.
        for (var left = present & ~u32(first == 0u); left != 0u; left &= left - 1u) {
            let share = shares[firstTrailingBit(left)];
            let layer = ground_layers[first + firstTrailingBit(left) - 1u];
            let texel = sample_layer(layer, local, planes, footprint);
            let weight = pow(share * (0.3 + texel.value.a), sharpness);
            let albedo = saturate(texel.value.rgb * tint(layer, local.y + landscape.anchor_high.y, drift, footprint));
            sum = Blended(sum.albedo + albedo * weight, sum.roughness + layer.roughness * weight, sum.bump + texel.bump * weight);
            total += weight;
        }
    }
    return Blended(sum.albedo / total, sum.roughness / total, sum.bump / total);
}

fn mix_blended(a: Blended, b: Blended, share: f32) -> Blended {
    return Blended(mix(a.albedo, b.albedo, share), mix(a.roughness, b.roughness, share), mix(a.bump, b.bump, share));
}
