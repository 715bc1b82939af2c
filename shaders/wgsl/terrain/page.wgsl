// Blends the layers into pages of the atlas, one instance for each.

#import terrain::blend::blend
#import terrain::pages::{BORDER, SLOT}
#import terrain::tiles::{Lookup, TILE, height_at, landscape, local_position, normal_at, texel_in, within_tile}

struct PageJob {
    // In the finest cells from the anchor.
    corner: vec2f,
    slot: vec2u,
    // The tile that it lies in.
    tile: vec2i,
    level: u32,
    // The finest cells along one of its texels.
    texel: f32,
}

@group(0) @binding(1) var<storage> page_jobs: array<PageJob>;

struct Corner {
    @builtin(position) clip: vec4f,
    @location(0) @interpolate(flat) job: u32,
}

struct Targets {
    @location(0) color: vec4f,
    @location(1) bump: vec4f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) job: u32) -> Corner {
    let corner = page_jobs[job].slot + ((vec2u(0x32u, 0x2cu) >> vec2u(index)) & vec2u(1u));
    return Corner(vec4f((vec2f(corner) / f32(landscape.atlas_side) * 2.0 - 1.0) * vec2f(1.0, -1.0), 0.0, 1.0), job);
}

@fragment
fn fragment(in: Corner) -> Targets {
    let job = page_jobs[in.job];
    let cells = job.corner + (in.clip.xy - vec2f(job.slot) * SLOT - BORDER) * job.texel;
    let within = within_tile(job.level, job.tile, cells);
    let low = min(vec2i(within), vec2i(TILE - 1));
    let part = within - vec2f(low);
    let first = height_at(job.level, job.tile, low);
    let second = height_at(job.level, job.tile, low + select(vec2i(0, 1), vec2i(1, 0), part.x >= part.y));
    let height = first + (second - first) * max(part.x, part.y) + (height_at(job.level, job.tile, low + 1) - second) * min(part.x, part.y);
    let texel = texel_in(job.level, job.tile, cells);
    let lookup = Lookup(texel, texel, 1.0);
    let blended = blend(local_position(cells, height), normal_at(lookup), lookup, job.texel * landscape.cell);
    return Targets(vec4f(blended.albedo, blended.roughness), vec4f(blended.bump * 0.5 + 0.5, 1.0));
}
