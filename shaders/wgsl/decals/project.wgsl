#define_import_path decals::project

// Images that are projected through boxes onto whatever lies within them.

#import common::color::HALF_MAX
#import common::view::{pixel_span, view, view_ray}
#import lighting::grid::{froxel_at, froxels, grid}
#import shading::brdf::clamped_sampler
#import shading::surface::Surface

struct Decal {
    // A relative point times this lies from -1 to 1 if it is within the box.
    to_box: mat3x4f,
    color: vec4f,
    // Against the projection, and the cosine to that at which it has faded out.
    facing: vec3f,
    least_cosine: f32,
    // Roughness and metal; below 0 to leave them as they are.
    finish: vec2f,
    glow: f32,
    image: u32,
}

@group(0) @binding(117) var<storage> decals: array<Decal>;
@group(0) @binding(118) var decal_images: texture_2d_array<f32>;

fn decalled(under: Surface, pixel: vec2f, position: vec3f, normal: vec3f) -> Surface {
    var surface = under;
#ifdef DECALS
    let first = froxel_at(pixel, position) + grid.probe_words;
    // Neighbouring pixels may have other decals, so the mip comes from the geometry.
    let span = pixel_span(position) * inverseSqrt(max(abs(dot(normal, view_ray(pixel))), 0.05));
    for (var word = 0u; word < grid.words - grid.probe_words; word++) {
        for (var left = froxels[first + word]; left != 0u; left &= left - 1u) {
            let decal = decals[word * 32u + firstTrailingBit(left)];
            let point = vec4f(position, 1.0) * decal.to_box;
            if any(abs(point) > vec3f(1.0)) {
                continue;
            }
            let texels = 0.5 * span * max(length(decal.to_box[0].xyz), length(decal.to_box[1].xyz)) * f32(textureDimensions(decal_images).x);
            let uv = point.xy * vec2f(0.5, -0.5) + 0.5;
            let color = decal.color * textureSampleLevel(decal_images, clamped_sampler, uv, decal.image, log2(texels) + view.mip_bias);
            let turned = (dot(normal, decal.facing) - decal.least_cosine) / (1.0 - decal.least_cosine);
            let share = color.a * saturate(4.0 * turned) * saturate(10.0 - 10.0 * abs(point.z));
            let finish = mix(vec2f(surface.roughness, surface.metallic), decal.finish, share * step(vec2f(0.0), decal.finish));
            surface.albedo = mix(surface.albedo, color.rgb, share);
            surface.roughness = finish.x;
            surface.metallic = finish.y;
            surface.emission = mix(surface.emission, min(color.rgb * decal.glow * view.exposure, vec3f(HALF_MAX)), share);
            surface.layers.transmission *= 1.0 - share;
        }
    }
#endif
    return surface;
}
