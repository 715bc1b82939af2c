#define_import_path terrain::pages

// Reads the cache of the blend. `player/render/src/terrain/pages.rs` decides what is in it.

#import terrain::blend::{Blended, mix_blended}
#import terrain::tiles::{landscape, level_in_reach, tile_sampler}

const PAGE: f32 = 128.0;
const BORDER: f32 = 4.0;
const SLOT: f32 = 136.0;

// A pixel takes a page up to this many levels too coarse, and else blends the layers itself.
const STAND_INS: u32 = 2u;

// A page is filtered as it is blended and again as it is read, so it is taken this many levels finer.
const SHARPENING: f32 = 0.5;

// For each page of each level's window: 1 more than its slot, or 0.
@group(0) @binding(62) var<storage> page_table: array<u32>;
@group(0) @binding(63) var page_colors: texture_2d<f32>;
@group(0) @binding(64) var page_bumps: texture_2d<f32>;

fn texel_cells(level: u32) -> f32 {
    return landscape.page_texel * f32(1u << level);
}

// The level, with a fraction, for a pixel that covers this many cells.
fn wanted_level(cells: vec2f, footprint: f32) -> f32 {
    return max(max(log2(footprint / landscape.page_texel) - SHARPENING, level_in_reach(cells, PAGE * landscape.page_texel)), 0.0);
}

// Within a level's window, in pages.
fn page_place(level: u32, cells: vec2f) -> vec2f {
    return landscape.page_windows[level].xy + cells / (PAGE * texel_cells(level));
}

// Its place in the table; below 0 outside the windows.
fn page_entry(level: u32, cells: vec2f) -> i32 {
    let page = vec2i(floor(page_place(min(level, 19u), cells)));
    let is_within = level < landscape.page_levels && all(page >= vec2i(0)) && all(page < vec2i(landscape.window));
    return select(-1, (i32(level) * landscape.window + page.y) * landscape.window + page.x, is_within);
}

struct Cached {
    blended: Blended,
    // 0 if no page is there.
    share: f32,
}

fn page_color(uv: vec2f) -> vec4f {
    return textureSampleLevel(page_colors, tile_sampler, uv, 0.0);
}

// `along` has the cells along the longer axis of the pixel.
fn sample_pages(cells: vec2f, wanted: f32, along: vec2f) -> Cached {
    var out: Cached;
    for (var level = u32(wanted); level <= u32(wanted) + STAND_INS && out.share < 0.999; level++) {
        let entry = page_entry(level, cells);
        let slot = page_table[max(entry, 0)];
        if entry >= 0 && slot != 0u {
            let corner = vec2f(vec2u((slot - 1u) % landscape.atlas_side, (slot - 1u) / landscape.atlas_side));
            let size = f32(landscape.atlas_side) * SLOT;
            let uv = (corner * SLOT + BORDER + fract(page_place(level, cells)) * PAGE) / size;
            // Three taps along the pixel, which stay within the border.
            let reach = along / (3.0 * texel_cells(level));
            let onward = reach * min((BORDER - 1.0) / max(length(reach), 1e-6), 1.0) / size;
            let color = (page_color(uv - onward) + page_color(uv) + page_color(uv + onward)) / 3.0;
            let bump = textureSampleLevel(page_bumps, tile_sampler, uv, 0.0).xyz * 2.0 - 1.0;
            let share = select(1.0, 1.0 - fract(wanted), level == u32(wanted));
            out = Cached(mix_blended(Blended(color.rgb, color.a, bump), out.blended, out.share / share), share);
        }
    }
    return out;
}
