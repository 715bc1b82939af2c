#define_import_path terrain::blend

// Blends the terrain's layers by their weights and heights, on a triplanar projection. Their maps
// are tiled stochastically, with the histogram-preserving blending of Heitz and Neyret (2018).
// `cook/bake/src/texture/gaussian.rs` prepares the maps for that.

#import common::color::linear_from_srgb
#import terrain::tiles::{TileLookup, layer_weights, terrain, tile_sampler}

struct Layer {
    color: vec3f,
    roughness: f32,
    // The anchor (see `tiles.wgsl`) lies at the texture coordinates `repeats + fraction`. The whole
    // part is kept as integers, so that the fraction stays precise.
    fraction: vec3f,
    // The maps repeat this many times in a metre.
    frequency: f32,
    repeats: vec3i,
    // This indexes `ground_maps`, as `normal` indexes `ground_normals`. Each is negative if the
    // layer has no such map.
    map: i32,
    band_color: vec3f,
    band_frequency: f32,
    normal: i32,
    variation: f32,
    // This indexes the map's inverse histogram in `ground_tables`. It is negative for pixel art,
    // whose map holds sRGB values.
    table: i32,
}

@group(0) @binding(57) var<storage> ground_layers: array<Layer>;
@group(0) @binding(58) var ground_maps: texture_2d_array<f32>;
@group(0) @binding(59) var ground_tables: texture_2d_array<f32>;
@group(0) @binding(60) var ground_normals: texture_2d_array<f32>;
@group(0) @binding(61) var ground_sampler: sampler;

// A layer with a weight below this cannot show in the height blend, whatever its height.
const MIN_WEIGHT: f32 = 0.02;

struct GroundMaterial {
    albedo: vec3f,
    roughness: f32,
    // This is added to the ground's normal.
    bump: vec3f,
}

// A layer's colour and height, and its bump.
struct LayerSample {
    // RGB is the layer's colour, and alpha is its height.
    value: vec4f,
    bump: vec3f,
}

// Packs four flags into bits. A loop over set bits skips work even on a software rasteriser, which
// runs both sides of every branch.
fn to_bitmask(flags: vec4<bool>) -> u32 {
    return dot(vec4u(flags), vec4u(1u, 2u, 4u, 8u));
}

// Hashes a point to two numbers from 0 to 1.
fn random_pair(point: vec2i) -> vec2f {
    var bits = (bitcast<u32>(point.x) * 0x9e3779b1u) ^ (bitcast<u32>(point.y) * 0x85ebca6bu);
    bits = (bits ^ (bits >> 15u)) * 0x2c1b3c6du;
    return unpack2x16unorm((bits ^ (bits >> 13u)) * 0x297a2d39u);
}

// Returns two values from -1 to 1, which repeat after `period` cells. That must be a power of two.
fn value_noise_pair(point: vec2f, period: i32) -> vec2f {
    let low = vec2i(floor(point)) & vec2i(period - 1);
    let high = (low + 1) & vec2i(period - 1);
    let fade = smoothstep(vec2f(0.0), vec2f(1.0), fract(point));
    let top = mix(random_pair(low), random_pair(vec2i(high.x, low.y)), fade.x);
    let bottom = mix(random_pair(vec2i(low.x, high.y)), random_pair(high), fade.x);
    return mix(top, bottom, fade.y) * 2.0 - 1.0;
}

// Fades out a feature as the pixel's footprint, measured in the feature's size, nears 1.
fn detail_fade(footprint: f32) -> f32 {
    return 1.0 - smoothstep(0.3, 1.0, footprint);
}

// Maps a Gaussian value back to the layer's histogram, for all four channels at one coordinate.
fn inverse_histogram(layer: Layer, gaussian: f32, row: f32) -> vec4f {
    return textureSampleLevel(ground_tables, tile_sampler, vec2f(gaussian, row), layer.table, 0.0);
}

// Samples a layer's maps in one plane. The bump is along the image's right and down directions.
fn sample_plane(layer: Layer, uv: vec2f, repeats: vec2i, mip: f32) -> LayerSample {
    // Each corner of a lattice of triangles has a copy of the maps, at a random offset.
    let in_cell = fract(uv * 2.0);
    let cell = vec2i(floor(uv * 2.0)) + repeats * 2;
    var weights = vec3f(
        1.0 - max(in_cell.x, in_cell.y),
        abs(in_cell.x - in_cell.y),
        min(in_cell.x, in_cell.y),
    );
    let sharpened = normalize(weights * weights * weights);
    // Shifted copies of pixel art would blend into colours that it does not have.
    let is_pixel_art = layer.table < 0;
    let is_stochastic = terrain.stochastic != 0u && !is_pixel_art;
    weights = select(vec3f(1.0, 0.0, 0.0), sharpened, is_stochastic);
    var gaussian = vec4f(0.5);
    var slope = vec2f(0.0);
    for (var corner = 0u; corner < 3u; corner++) {
        if weights[corner] > 0.01 {
            let middle_corner = select(vec2i(0, 1), vec2i(1, 0), in_cell.x > in_cell.y);
            let corner_offset = select(vec2i(i32(corner / 2u)), middle_corner, corner == 1u);
            let shifted_uv = uv + random_pair(cell + corner_offset) * f32(is_stochastic);
            // The weights' squares add up to 1, which keeps the variance.
            let texel = textureSampleLevel(ground_maps, ground_sampler, shifted_uv, layer.map, mip);
            gaussian += (texel - 0.5) * weights[corner];
            if layer.normal >= 0 {
                let normal_texel = textureSampleLevel(
                    ground_normals,
                    ground_sampler,
                    shifted_uv,
                    layer.normal,
                    mip,
                ).xy;
                slope += (normal_texel * 2.0 - 1.0) * weights[corner];
            }
        }
    }
    let bump = vec3f(slope.x, -slope.y, 0.0);
    if is_pixel_art {
        return LayerSample(vec4f(linear_from_srgb(gaussian.rgb), gaussian.a), bump);
    }
    let row = (mip + 0.5) / f32(textureDimensions(ground_tables).y);
    let value = vec4f(
        inverse_histogram(layer, gaussian.r, row).r,
        inverse_histogram(layer, gaussian.g, row).g,
        inverse_histogram(layer, gaussian.b, row).b,
        inverse_histogram(layer, gaussian.a, row).a,
    );
    return LayerSample(value, bump);
}

// Samples a layer on the planes across X, Y and Z. On walls the image is upright.
fn sample_layer(layer: Layer, local: vec3f, plane_weights: vec3f, footprint: f32) -> LayerSample {
    if layer.map < 0 {
        return LayerSample(vec4f(1.0, 1.0, 1.0, 0.5), vec3f(0.0));
    }
    let point = local * layer.frequency + layer.fraction;
    let footprint_texels = footprint * layer.frequency * f32(textureDimensions(ground_maps).x);
    let mip = max(log2(footprint_texels), 0.0);
    var sum: LayerSample;
    let used_planes = to_bitmask(vec4f(plane_weights, 0.0) > vec4f(0.0));
    for (var pending = used_planes; pending != 0u; pending &= pending - 1u) {
        let axis = firstTrailingBit(pending);
        let right = select(vec3i(1, 0, 0), vec3i(0, 0, 1), axis == 0u);
        let down = select(vec3i(0, -1, 0), vec3i(0, 0, 1), axis == 1u);
        let frame = mat2x3f(vec3f(right), vec3f(down));
        let repeats = vec2i(dot(layer.repeats, right), dot(layer.repeats, down));
        let sample = sample_plane(layer, point * frame, repeats, mip);
        sum.value += sample.value * plane_weights[axis];
        sum.bump += frame * sample.bump.xy * plane_weights[axis];
    }
    return sum;
}

// Returns a layer's colour, varied by large-scale noise and banded by height like rock strata.
fn layer_tint(layer: Layer, height: f32, variation: vec2f, footprint: f32) -> vec3f {
    var color = layer.color;
    if layer.band_frequency > 0.0 {
        let stratum = height * layer.band_frequency + variation.x * 0.15;
        let size = footprint * layer.band_frequency;
        let bands = value_noise_pair(vec2f(stratum, 0.0), 4096) * detail_fade(size)
            + 0.6 * value_noise_pair(vec2f(stratum * 4.3, 7.0), 4096) * detail_fade(size * 4.3)
            + 0.4 * value_noise_pair(vec2f(stratum * 17.1, 9.0), 4096) * detail_fade(size * 17.1);
        let band_weight = smoothstep(-0.5, 0.7, bands.x);
        color = mix(color, layer.band_color, band_weight) * (1.0 + 0.18 * bands.y);
    }
    return color * exp2(layer.variation * (variation.x + variation.y * vec3f(0.45, 0.0, -0.2)));
}

// Returns three octaves of noise that hide the tiling from afar.
fn macro_variation(position: vec2f, footprint: f32) -> vec2f {
    let coarse = value_noise_pair(position / 128.0, 32);
    let medium = value_noise_pair(mat2x2f(1.0, 1.0, -1.0, 1.0) * position / 32.0, 128);
    let fine = value_noise_pair(mat2x2f(1.0, -2.0, 2.0, 1.0) * position / 16.0, 256);
    return 0.6 * coarse * detail_fade(footprint / 128.0)
        + 0.45 * medium * detail_fade(footprint / 23.0)
        + 0.35 * fine * detail_fade(footprint / 7.0);
}

// `local` is in metres from the anchor, and a pixel covers `footprint` metres.
fn blend_layers(local: vec3f, normal: vec3f, lookup: TileLookup, footprint: f32) -> GroundMaterial {
    var plane_weights = max(abs(normal) - 0.45, vec3f(0.0));
    plane_weights = plane_weights * plane_weights / dot(plane_weights, plane_weights);
    let noise_position = local.xz + terrain.noise_origin;
    let variation = macro_variation(noise_position, footprint);
    // From afar the heights within a pixel average out, and the weights blend more evenly.
    let sharpness = mix(6.0, 2.0, smoothstep(0.05, 1.0, footprint));
    var sum: GroundMaterial;
    var total_weight = 1e-30;
    for (var first_channel = 0u; first_channel <= terrain.layers; first_channel += 4u) {
        let weights = layer_weights(lookup, first_channel / 4u);
        let threshold = min(MIN_WEIGHT, 0.5 / f32(terrain.layers));
        let present = to_bitmask(weights > vec4f(threshold));
        // The first channel is the sky's visibility, and not a layer.
        for (
            var pending = present & ~u32(first_channel == 0u);
            pending != 0u;
            pending &= pending - 1u
        ) {
            let layer_weight = weights[firstTrailingBit(pending)];
            let layer = ground_layers[first_channel + firstTrailingBit(pending) - 1u];
            let texel = sample_layer(layer, local, plane_weights, footprint);
            let weight = pow(layer_weight * (0.3 + texel.value.a), sharpness);
            let world_height = local.y + terrain.anchor_high.y;
            let layer_color = layer_tint(layer, world_height, variation, footprint);
            let albedo = saturate(texel.value.rgb * layer_color);
            sum.albedo += albedo * weight;
            sum.roughness += layer.roughness * weight;
            sum.bump += texel.bump * weight;
            total_weight += weight;
        }
    }
    return GroundMaterial(
        sum.albedo / total_weight,
        sum.roughness / total_weight,
        sum.bump / total_weight,
    );
}

fn mix_ground_materials(a: GroundMaterial, b: GroundMaterial, t: f32) -> GroundMaterial {
    return GroundMaterial(
        mix(a.albedo, b.albedo, t),
        mix(a.roughness, b.roughness, t),
        mix(a.bump, b.bump, t),
    );
}
