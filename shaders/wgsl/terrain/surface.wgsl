#define_import_path terrain::surface

// Evaluates the terrain's surface at a pixel, for both render paths. The result depends only on the
// position, and not on which patch covers it.

#import common::color::hue_to_rgb
#import common::octahedral::normalize_or
#import common::view::{
    DEBUG_CLUSTERS, DEBUG_LEVELS, DEBUG_MORPH, DEBUG_RESIDENCY, pixel_footprint, view, view_ray,
}
#import shading::surface::{RECEIVES_SHADOWS, SHADOW_BIAS_SHIFT, Surface, matte_surface}
#import terrain::blend::{blend_layers, mix_ground_materials, random_pair}
#import terrain::pages::{CachedMaterial, sample_pages, wanted_page_level}
#import terrain::tiles::{
    TileLookup, anchor_from_eye, layer_weights, look_up_tiles, terrain, terrain_normal,
}

// The terrain's shading normal deviates more from its triangles than a mesh's normal does, so it
// has twice the shadow bias.
const GROUND_FLAGS: u32 = RECEIVES_SHADOWS + (32u << SHADOW_BIAS_SHIFT);

// Loose ground reflects less than a smooth dielectric.
const GROUND_SPECULAR: f32 = 0.35;

struct GroundPoint {
    local: vec3f,
    cells: vec2f,
    // The pixel covers this many metres.
    footprint: f32,
    // This is the longer axis of the pixel's footprint, in cells.
    major_axis: vec2f,
    lookup: TileLookup,
    normal: vec3f,
    // This is the level of the virtual texture that suits the pixel.
    page_level: f32,
    // Pages are projected from above and would be stretched on a cliff, so their weight falls
    // there.
    page_weight: f32,
}

// `local` is in metres from the anchor. The footprint is computed and not taken from derivatives,
// because neighbouring pixels may lie on other hills.
fn ground_point(local: vec3f, pixel: vec2f) -> GroundPoint {
    var ground: GroundPoint;
    let pixel_width = pixel_footprint(local + anchor_from_eye()) * exp2(view.mip_bias);
    ground.local = local;
    ground.cells = local.xz / terrain.cell;
    ground.lookup = look_up_tiles(ground.cells, 1.5 * pixel_width / terrain.cell);
    ground.normal = terrain_normal(ground.lookup);
    let ray = view_ray(pixel);
    let elongation = 1.0 / max(abs(dot(ray, ground.normal)), 0.03);
    let sideways = normalize_or(cross(ray, ground.normal), vec3f(1.0, 0.0, 0.0));
    ground.footprint = pixel_width * max(elongation / 4.0, 1.0);
    let major_cells = elongation * pixel_width / terrain.cell;
    ground.major_axis = cross(sideways, ground.normal).xz * major_cells;
#ifdef CACHED
    let footprint_cells = ground.footprint / terrain.cell;
    ground.page_level = min(wanted_page_level(ground.cells, footprint_cells), 30.0);
    ground.page_weight = smoothstep(0.6, 0.72, ground.normal.y);
#endif
    return ground;
}

fn debug_albedo(albedo: vec3f, patch_info: u32, ground: GroundPoint) -> vec3f {
    let unpacked = unpack4x8unorm(patch_info);
    switch view.debug_view {
        case DEBUG_LEVELS: {
            return mix(hue_to_rgb(2.0 / 3.0 - unpacked.x * 255.0 / 9.0), vec3f(1.0), 0.04) * 0.8;
        }
        case DEBUG_CLUSTERS: {
            let random = random_pair(vec2i(i32(patch_info & 0xffff00ffu), 0));
            return mix(hue_to_rgb(random.x), vec3f(1.0), 0.1) * (0.45 + 0.5 * random.y);
        }
        case DEBUG_MORPH: {
            return mix(vec3f(1.0, 0.8, 0.0), vec3f(0.1, 0.16, 0.3), unpacked.y);
        }
        case DEBUG_RESIDENCY: {
            let needed_level = max(log2(1.5 * ground.footprint / terrain.cell), 0.0);
            let is_too_coarse = ground.lookup.fine.z > needed_level;
            return select(vec3f(0.05, 0.7, 0.1), vec3f(0.9, 0.04, 0.03), is_too_coarse);
        }
        default: {
            return albedo;
        }
    }
}

// `patch_info` is as in `GroundVaryings`.
fn ground_surface(ground: GroundPoint, patch_info: u32) -> Surface {
    var cached: CachedMaterial;
#ifdef CACHED
    if ground.page_weight > 0.0 {
        cached = sample_pages(ground.cells, ground.page_level, ground.major_axis);
    }
#endif
    var material = cached.material;
    let cached_weight = cached.weight * ground.page_weight;
    if cached_weight < 0.999 {
        let uncached = blend_layers(ground.local, ground.normal, ground.lookup, ground.footprint);
        material = mix_ground_materials(uncached, material, cached_weight);
    }
    let normal_part = ground.normal * dot(ground.normal, material.bump);
    let normal = normalize(ground.normal + material.bump - normal_part);
    // The sky is occluded by other ground, which reflects some of the sky's light onwards.
    let sky_visibility = layer_weights(ground.lookup, 0u).x;
    let mean_albedo = dot(material.albedo, vec3f(0.333));
    let occlusion = sky_visibility / (1.0 - mean_albedo * (1.0 - sky_visibility) + 1e-4);
    let albedo = debug_albedo(material.albedo, patch_info, ground);
    var surface = matte_surface(albedo, normal, min(occlusion, 1.0));
    surface.roughness = material.roughness;
    surface.specular = GROUND_SPECULAR;
    return surface;
}
