// Blends the layers into pages of the virtual texture's atlas, with one instance for each page.

#import common::math::quad_corner
#import terrain::blend::blend_layers
#import terrain::pages::{PAGE_BORDER, SLOT_TEXELS}
#import terrain::tiles::{
    TILE_CELLS, TileLookup, height_at, local_position, position_in_tile, terrain, terrain_normal,
    tile_uv, triangle_height,
}

struct PageJob {
    // The page's corner, measured from the anchor in the finest cells.
    corner: vec2f,
    slot: vec2u,
    // This is the tile that the page lies in.
    tile: vec2i,
    level: u32,
    // One of the page's texels spans this many of the finest cells.
    texel: f32,
}

@group(0) @binding(1) var<storage> page_jobs: array<PageJob>;

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) @interpolate(flat) job: u32,
}

struct Targets {
    @location(0) color: vec4f,
    @location(1) bump: vec4f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) job: u32) -> Varyings {
    let corner = page_jobs[job].slot + quad_corner(index);
    let ndc = (vec2f(corner) / f32(terrain.atlas_side) * 2.0 - 1.0) * vec2f(1.0, -1.0);
    return Varyings(vec4f(ndc, 0.0, 1.0), job);
}

@fragment
fn fragment(in: Varyings) -> Targets {
    let job = page_jobs[in.job];
    let cells = job.corner + (in.clip.xy - vec2f(job.slot) * SLOT_TEXELS - PAGE_BORDER) * job.texel;
    let in_tile = position_in_tile(job.level, job.tile, cells);
    // Interpolate the height on the cell's triangle.
    let low = min(vec2i(in_tile), vec2i(TILE_CELLS - 1));
    let in_cell = in_tile - vec2f(low);
    let first = height_at(job.level, job.tile, low);
    let middle_corner = select(vec2i(0, 1), vec2i(1, 0), in_cell.x >= in_cell.y);
    let second = height_at(job.level, job.tile, low + middle_corner);
    let third = height_at(job.level, job.tile, low + 1);
    let height = triangle_height(first, second, third, in_cell);
    let texel = tile_uv(job.level, job.tile, cells);
    let lookup = TileLookup(texel, texel, 1.0);
    let local = local_position(cells, height);
    let material = blend_layers(local, terrain_normal(lookup), lookup, job.texel * terrain.cell);
    let encoded_bump = material.bump * 0.5 + 0.5;
    return Targets(vec4f(material.albedo, material.roughness), vec4f(encoded_bump, 1.0));
}
