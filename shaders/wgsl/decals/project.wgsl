#define_import_path decals::project

// Projected decals: images that are applied to every surface within a box.

#import common::color::HALF_MAX
#import common::view::{pixel_footprint, view, view_ray}
#import lighting::grid::{effect_words_address, froxels}
#import shading::brdf::clamped_sampler
#import shading::surface::Surface

struct Decal {
    // This maps a relative point to the box, whose inside runs from -1 to 1.
    to_box: mat3x4f,
    color: vec4f,
    // This points against the projection. A surface fades out as its cosine to this direction falls
    // to `min_cosine`.
    facing: vec3f,
    min_cosine: f32,
    // X is the roughness and Y the metalness. A negative value keeps the surface's value.
    roughness_metallic: vec2f,
    emission: f32,
    image: u32,
}

struct DecalTable {
    // Each froxel has some words of bits for the objects of effects (see `lighting/grid.wgsl`). The
    // decals' bits lie in this range of those words.
    first_word: u32,
    end_word: u32,
    rows: array<Decal>,
}

@group(0) @binding(117) var<storage> decals: DecalTable;
@group(0) @binding(118) var decal_images: texture_2d_array<f32>;

// Blends one decal over a surface. `box_position` is the point within the decal's box, and
// `footprint` is the width of the pixel on the surface, in metres.
fn blend_decal(
    base: Surface,
    decal: Decal,
    box_position: vec3f,
    normal: vec3f,
    footprint: f32,
) -> Surface {
    let box_scale = max(length(decal.to_box[0].xyz), length(decal.to_box[1].xyz));
    let texels = 0.5 * footprint * box_scale * f32(textureDimensions(decal_images).x);
    let mip = log2(texels) + view.mip_bias;
    let uv = box_position.xy * vec2f(0.5, -0.5) + 0.5;
    let texel = textureSampleLevel(decal_images, clamped_sampler, uv, decal.image, mip);
    let color = decal.color * texel;

    let alignment = (dot(normal, decal.facing) - decal.min_cosine) / (1.0 - decal.min_cosine);
    let angle_fade = saturate(4.0 * alignment);
    let depth_fade = saturate(10.0 - 10.0 * abs(box_position.z));
    let coverage = color.a * angle_fade * depth_fade;

    let weights = coverage * step(vec2f(0.0), decal.roughness_metallic);
    let roughness_metallic =
        mix(vec2f(base.roughness, base.metallic), decal.roughness_metallic, weights);
    let emission = min(color.rgb * decal.emission * view.exposure, vec3f(HALF_MAX));
    var surface = base;
    surface.albedo = mix(base.albedo, color.rgb, coverage);
    surface.roughness = roughness_metallic.x;
    surface.metallic = roughness_metallic.y;
    surface.emission = mix(base.emission, emission, coverage);
    surface.layers.transmission *= 1.0 - coverage;
    return surface;
}

// Applies the decals in a point's froxel. Without DECALS it returns the surface unchanged.
fn apply_decals(base: Surface, pixel: vec2f, position: vec3f, normal: vec3f) -> Surface {
    var surface = base;
#ifdef DECALS
    let address = effect_words_address(pixel, position) + decals.first_word;
    // Neighbouring pixels may have other decals, so the mip cannot come from derivatives.
    let n_dot_v = max(abs(dot(normal, view_ray(pixel))), 0.05);
    let footprint = pixel_footprint(position) * inverseSqrt(n_dot_v);
    for (var word = 0u; word < decals.end_word - decals.first_word; word++) {
        for (var pending = froxels[address + word]; pending != 0u; pending &= pending - 1u) {
            let decal = decals.rows[word * 32u + firstTrailingBit(pending)];
            let box_position = vec4f(position, 1.0) * decal.to_box;
            if any(abs(box_position) > vec3f(1.0)) {
                continue;
            }
            surface = blend_decal(surface, decal, box_position, normal, footprint);
        }
    }
#endif
    return surface;
}
