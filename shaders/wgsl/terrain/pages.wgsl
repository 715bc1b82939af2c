#define_import_path terrain::pages

// Reads the virtual texture that caches the blended layers.
// `player/render/src/geometry/terrain/pages.rs` decides which pages are in it.

#import terrain::blend::{GroundMaterial, mix_ground_materials}
#import terrain::tiles::{min_resident_level, terrain, tile_sampler}

// A slot of the atlas holds one page and a border on each side.
const PAGE_TEXELS: f32 = 128.0;
const PAGE_BORDER: f32 = 4.0;
const SLOT_TEXELS: f32 = 136.0;

// A pixel may use a page that is this many levels too coarse. Beyond that it blends the layers
// itself.
const MAX_FALLBACK_LEVELS: u32 = 2u;

// A page is filtered when it is made and again when it is read, so it is chosen this many levels
// finer.
const SHARPENING: f32 = 0.5;

// For each page of each level's window, this holds 1 plus its slot, or 0 if it is not resident.
@group(0) @binding(62) var<storage> page_table: array<u32>;
@group(0) @binding(63) var page_colors: texture_2d<f32>;
@group(0) @binding(64) var page_bumps: texture_2d<f32>;

// Returns how many of the finest cells one texel of a level spans.
fn texel_cells(level: u32) -> f32 {
    return terrain.page_texel * f32(1u << level);
}

// Returns the fractional level for a pixel that covers `footprint` cells.
fn wanted_page_level(cells: vec2f, footprint: f32) -> f32 {
    let by_footprint = log2(footprint / terrain.page_texel) - SHARPENING;
    let by_distance = min_resident_level(cells, PAGE_TEXELS * terrain.page_texel);
    return max(max(by_footprint, by_distance), 0.0);
}

// Returns a point's coordinates within a level's window, in pages.
fn page_coordinates(level: u32, cells: vec2f) -> vec2f {
    return terrain.page_windows[level].xy + cells / (PAGE_TEXELS * texel_cells(level));
}

// Returns the index in `page_table` of a point's page, or -1 outside the windows.
fn page_entry(level: u32, cells: vec2f) -> i32 {
    let page = vec2i(floor(page_coordinates(min(level, 19u), cells)));
    let is_within = level < terrain.page_levels && all(page >= vec2i(0))
        && all(page < vec2i(terrain.window));
    let index = (i32(level) * terrain.window + page.y) * terrain.window + page.x;
    return select(-1, index, is_within);
}

struct CachedMaterial {
    material: GroundMaterial,
    // This is 0 if no page is resident.
    weight: f32,
}

fn page_color(uv: vec2f) -> vec4f {
    return textureSampleLevel(page_colors, tile_sampler, uv, 0.0);
}

// Blends the finest resident pages. `major_axis` is the longer axis of the pixel's footprint, in
// cells.
fn sample_pages(cells: vec2f, ideal_level: f32, major_axis: vec2f) -> CachedMaterial {
    var out: CachedMaterial;
    let first_level = u32(ideal_level);
    for (
        var level = first_level;
        level <= first_level + MAX_FALLBACK_LEVELS && out.weight < 0.999;
        level++
    ) {
        let entry = page_entry(level, cells);
        let slot = page_table[max(entry, 0)];
        if entry >= 0 && slot != 0u {
            let slot_index = slot - 1u;
            let column = slot_index % terrain.atlas_side;
            let row = slot_index / terrain.atlas_side;
            let corner = vec2f(vec2u(column, row));
            let atlas_texels = f32(terrain.atlas_side) * SLOT_TEXELS;
            let in_page = fract(page_coordinates(level, cells)) * PAGE_TEXELS;
            let uv = (corner * SLOT_TEXELS + PAGE_BORDER + in_page) / atlas_texels;
            // Filter anisotropically with three taps, which stay within the border.
            let tap_texels = major_axis / (3.0 * texel_cells(level));
            let border_limit = min((PAGE_BORDER - 1.0) / max(length(tap_texels), 1e-6), 1.0);
            let tap_offset = tap_texels * border_limit / atlas_texels;
            let color_sum = page_color(uv - tap_offset) + page_color(uv)
                + page_color(uv + tap_offset);
            let color = color_sum / 3.0;
            let bump = textureSampleLevel(page_bumps, tile_sampler, uv, 0.0).xyz * 2.0 - 1.0;
            let weight = select(1.0, 1.0 - fract(ideal_level), level == first_level);
            let material = GroundMaterial(color.rgb, color.a, bump);
            let blended = mix_ground_materials(material, out.material, out.weight / weight);
            out = CachedMaterial(blended, weight);
        }
    }
    return out;
}
