#define_import_path terrain::surface

// The ground's surface at a pixel, for both paths. It follows from the place alone, whichever patch covers it.

#import common::color::rainbow
#import common::view::{DEBUG_CLUSTERS, DEBUG_LEVELS, DEBUG_MORPH, DEBUG_RESIDENCY, pixel_span, view, view_ray}
#import common::octahedral::unit_or
#import shading::surface::{BIAS_SHIFT, Layers, RECEIVES, Surface}
#import terrain::blend::{Blended, blend, mix_blended, random_pair}
#import terrain::pages::{Cached, sample_pages, wanted_level}
#import terrain::tiles::{Lookup, anchor_from_eye, landscape, look_up, normal_at, shares_at}

// Its shading normal strays further from its triangles than a mesh's, so it has twice the bias.
const GROUND_MARKS: u32 = RECEIVES + (32u << BIAS_SHIFT);

// Loose ground reflects less than a smooth dielectric.
const GROUND_SPECULAR: f32 = 0.35;

struct Spot {
    local: vec3f,
    cells: vec2f,
    // Metres.
    footprint: f32,
    // The cells along the longer axis of the pixel.
    along: vec2f,
    lookup: Lookup,
    normal: vec3f,
    // The level of pages that suits it, and their share: seen from above, they would be stretched on a cliff.
    page_level: f32,
    page_share: f32,
}

// `local` is in metres from the anchor. A pixel's footprint is worked out, and not taken from its neighbours,
// which may lie on other hills.
fn spot_of(local: vec3f, pixel: vec2f) -> Spot {
    var spot: Spot;
    let span = pixel_span(local + anchor_from_eye()) * exp2(view.mip_bias);
    spot.local = local;
    spot.cells = local.xz / landscape.cell;
    spot.lookup = look_up(spot.cells, 1.5 * span / landscape.cell);
    spot.normal = normal_at(spot.lookup);
    let ray = view_ray(pixel);
    let stretch = 1.0 / max(abs(dot(ray, spot.normal)), 0.03);
    let sideways = unit_or(cross(ray, spot.normal), vec3f(1.0, 0.0, 0.0));
    spot.footprint = span * max(stretch / 4.0, 1.0);
    spot.along = cross(sideways, spot.normal).xz * (stretch * span / landscape.cell);
#ifdef CACHED
    spot.page_level = min(wanted_level(spot.cells, spot.footprint / landscape.cell), 30.0);
    spot.page_share = smoothstep(0.6, 0.72, spot.normal.y);
#endif
    return spot;
}

fn debug_albedo(albedo: vec3f, bytes: u32, spot: Spot) -> vec3f {
    let own = unpack4x8unorm(bytes);
    switch view.debug {
        case DEBUG_LEVELS: {
            return mix(rainbow(2.0 / 3.0 - own.x * 255.0 / 9.0), vec3f(1.0), 0.04) * 0.8;
        }
        case DEBUG_CLUSTERS: {
            let random = random_pair(vec2i(i32(bytes & 0xffff00ffu), 0));
            return mix(rainbow(random.x), vec3f(1.0), 0.1) * (0.45 + 0.5 * random.y);
        }
        case DEBUG_MORPH: {
            return mix(vec3f(1.0, 0.8, 0.0), vec3f(0.1, 0.16, 0.3), own.y);
        }
        case DEBUG_RESIDENCY: {
            return select(vec3f(0.05, 0.7, 0.1), vec3f(0.9, 0.04, 0.03), spot.lookup.fine.z > max(log2(1.5 * spot.footprint / landscape.cell), 0.0));
        }
        default: {
            return albedo;
        }
    }
}

// `own` describes the patch, as in `GroundVaryings`.
fn ground_surface(spot: Spot, own: u32) -> Surface {
    var cached: Cached;
#ifdef CACHED
    if spot.page_share > 0.0 {
        cached = sample_pages(spot.cells, spot.page_level, spot.along);
    }
#endif
    var blended = cached.blended;
    if cached.share * spot.page_share < 0.999 {
        blended = mix_blended(blend(spot.local, spot.normal, spot.lookup, spot.footprint), blended, cached.share * spot.page_share);
    }
    let normal = normalize(spot.normal + blended.bump - spot.normal * dot(spot.normal, blended.bump));
    // What hides the sky is ground, which passes some of its light on.
    let open = shares_at(spot.lookup, 0u).x;
    let occlusion = open / (1.0 - dot(blended.albedo, vec3f(0.333)) * (1.0 - open) + 1e-4);
    return Surface(debug_albedo(blended.albedo, own, spot), normal, blended.roughness, 0.0, GROUND_SPECULAR, 0.0, min(occlusion, 1.0), vec3f(0.0), Layers());
}
