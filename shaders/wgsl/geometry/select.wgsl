// Turns the open leaves into clusters, indices and one indirect draw for each material, and notes
// which pages and mips the view wants.

#import common::view::view
#import geometry::cull::{eye_in_mesh, faces_away, in_frustum, is_occluded, place_box}
#import geometry::cut::refines
#import geometry::lists::{before, blocks, entries, first_entry_from, keep_within, load_entry, nodes, ordered, store_counts, sum_counts, totals}
#import geometry::page::{HEADER_WORDS, cluster_center, cluster_cone, cluster_metres_per_unit, cluster_part, cluster_reach, cluster_source, cluster_triangles, load_triangle}
#import geometry::phase::phase
#import geometry::tables::{ABSENT, DrawnCluster, Instance, Node, ONE_SIDED, STAND_IN, groups, instances, load_instance, meshes}

// The submitted items of one material.
struct Batch {
    first_position: u32,
    positions: u32,
    // The most triangles in any of their roots.
    root_triangles: u32,
}

struct DrawIndexed {
    index_count: u32,
    instance_count: u32,
    first_index: u32,
    base_vertex: i32,
    first_instance: u32,
}

@group(0) @binding(13) var<storage> batches: array<Batch>;
@group(0) @binding(14) var<storage> page_addresses: array<u32>;
// The bits of positive floats, which order as the floats do; 0 if unwanted. For each page, its largest
// error in pixels. Then for each material and set of texture coordinates, the
// most pixels that a unit of them covers.
@group(0) @binding(15) var<storage, read_write> requests: array<atomic<u32>>;
// Workgroup counts over this phase's clusters and over the positions after an overflow, then the
// wireframe's draw.
@group(0) @binding(16) var<storage, read_write> dispatches: array<vec4u, 3>;
@group(0) @binding(17) var<storage, read_write> drawn: array<DrawnCluster>;
@group(0) @binding(18) var<storage, read_write> indices: array<u32>;
// The early phase's and then the late one's.
@group(0) @binding(19) var<storage, read_write> draws: array<DrawIndexed>;
@group(0) @binding(20) var<storage, read_write> root_draws: array<vec4u>;
// For each instance, the stamp of the last frame in which one of its items found no room.
@group(0) @binding(21) var<storage, read_write> overflows: array<u32>;
// See `geometry/corner.wgsl`.
@group(0) @binding(22) var<storage> roots: array<vec2u>;

// A dispatch has at most 65,535 workgroups along an axis.
const DISPATCH_ROW: u32 = 32768u;

fn request(slot: u32, urgency: f32) {
    let bits = bitcast<u32>(min(urgency, 1e30));
    // Most requests repeat another, and reading does not contend as writing does.
    if bits > atomicLoad(&requests[slot]) {
        atomicMax(&requests[slot], bits);
    }
}

// The most pixels that a metre covers in the part of a box that is in view.
fn pixels_per_metre(placed: mat4x4f) -> f32 {
    let depths = vec4f(view.forward, 0.0) * placed;
    let gap = max(abs(placed[3].xyz) - abs(placed[0].xyz) - abs(placed[1].xyz) - abs(placed[2].xyz), vec3f(0.0));
    let depth = max(depths.w - dot(abs(depths.xyz), vec3f(1.0)), length(gap) * phase.corner_cosine);
    return 1.0 / max(phase.pixel_least, phase.pixel_per_metre * depth);
}

// The error in pixels while a leaf's page is missing. It counts from the box, as many spheres surround the eye.
fn page_urgency(instance: Instance, leaf: Node) -> f32 {
    let pixels = pixels_per_metre(place_box(instance, leaf.box_center, leaf.box_reach));
    return max(min(leaf.error, 1e18) * min(instance.scale * pixels, 1e18), 1e-18);
}

// The group that the view wants in a cluster's place, or ABSENT.
fn wanted_instead(instance: Instance, first_group: u32, header: u32) -> u32 {
    let source = cluster_source(header);
    if source != ABSENT && refines(instance, groups[first_group + source]) {
        return first_group + source;
    }
    return ABSENT;
}

// Returns the clusters and triangles that the leaf yields.
fn test_leaf(index: u32) -> vec2u {
    var entry = load_entry(index);
    var left = entry.open;
    entry.open = 0u;
    var counts = vec2u(0u);
    if left != 0u {
        let item = ordered[entry.position];
        let instance = load_instance(item.instance);
        let first_group = meshes[instance.mesh].first_group;
        let page = nodes[entry.node].first;
        let address = page_addresses[page];
        let wanted = refines(instance, groups[page]);
        if wanted {
            request(page, page_urgency(instance, nodes[entry.node]));
        }
        let eye = eye_in_mesh(instance);
        let first_header = address + nodes[entry.node].first_cluster * HEADER_WORDS;
        var pixels_per_unit = vec2f(0.0);
        for (left *= u32(wanted && address != ABSENT); left != 0u; left &= left - 1u) {
            let member = firstTrailingBit(left);
            let header = first_header + member * HEADER_WORDS;
            // A cluster stands in for its source group until that is both needed and resident.
            let finer = wanted_instead(instance, first_group, header);
            if cluster_part(header) != item.part || (finer != ABSENT && page_addresses[finer] != ABSENT) {
                continue;
            }
            let center = cluster_center(header);
            let reach = cluster_reach(header);
            let placed = place_box(instance, center, reach);
            if !in_frustum(placed) || ((phase.cone & item.flags & ONE_SIDED) != 0u && faces_away(eye, center, length(reach), cluster_cone(header))) {
                continue;
            }
            if is_occluded(placed) {
                entry.hidden |= 1u << member;
                continue;
            }
            entry.open |= 1u << member;
            counts += vec2u(1u, cluster_triangles(header));
            pixels_per_unit = max(pixels_per_unit, cluster_metres_per_unit(header) * (instance.scale * pixels_per_metre(placed)));
        }
        // A light's view makes do with the mips that the camera wants.
        pixels_per_unit *= f32(phase.shadow == 0u);
        request(phase.pages + item.material * 2u, pixels_per_unit.x);
        request(phase.pages + item.material * 2u + 1u, pixels_per_unit.y);
    }
    entries.rows[index] = entry;
    return counts;
}

@compute @workgroup_size(64)
fn test_clusters(@builtin(global_invocation_id) id: vec3u) {
    var counts = vec2u(0u);
    if id.x < entries.count {
        counts = test_leaf(id.x);
    }
    store_counts(id.x, counts);
}

@compute @workgroup_size(64)
fn sum_clusters(@builtin(local_invocation_index) lane: u32) {
    let total = sum_counts(lane);
    if lane == 0u {
        totals.clusters += total.x;
        totals.triangles += total.y;
        totals.early_clusters = totals.clusters_drawn;
        totals.early_triangles = totals.triangles_drawn;
        keep_within(total, vec2u(phase.cluster_room - totals.clusters_drawn, phase.triangle_room - totals.triangles_drawn));
        let kept = entries.yields;
        totals.clusters_drawn += kept.x;
        totals.triangles_drawn += kept.y;
        dispatches[0] = vec4u(min(kept.x, DISPATCH_ROW), (kept.x + DISPATCH_ROW - 1u) / DISPATCH_ROW, 1u, 0u);
        dispatches[1] = vec4u(blocks(phase.positions) * u32(totals.dropped != 0u), 1u, 1u, 0u);
        dispatches[2] = vec4u(totals.triangles_drawn * 6u, 1u, 0u, 0u);
    }
}

@compute @workgroup_size(64)
fn write_clusters(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= entries.count || entries.rows[id.x].open == 0u {
        return;
    }
    let entry = entries.rows[id.x];
    entries.rows[id.x].open = 0u;
    let index = ordered[entry.position].instance;
    let instance = load_instance(index);
    let page = nodes[entry.node].first;
    let first_header = page_addresses[page] + nodes[entry.node].first_cluster * HEADER_WORDS;
    var next = before(id.x) + vec2u(totals.early_clusters, totals.early_triangles);
    for (var left = entry.open; left != 0u; left &= left - 1u) {
        let header = first_header + firstTrailingBit(left) * HEADER_WORDS;
        let stands_in = wanted_instead(instance, meshes[instance.mesh].first_group, header) != ABSENT;
        drawn[next.x] = DrawnCluster(index, page + select(0u, STAND_IN, stands_in), header, next.y);
        next += vec2u(1u, cluster_triangles(header));
    }
}

@compute @workgroup_size(128)
fn write_indices(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    let slot = totals.early_clusters + id.y * DISPATCH_ROW + id.x;
    if slot >= totals.clusters_drawn {
        return;
    }
    let record = drawn[slot];
    if lane < cluster_triangles(record.header) {
        let corners = load_triangle(record.header, lane, load_instance(record.instance).handedness) + slot * 256u;
        let at = (record.first_triangle + lane) * 3u;
        indices[at] = corners.x;
        indices[at + 1u] = corners.y;
        indices[at + 2u] = corners.z;
    }
}

@compute @workgroup_size(64)
fn write_draws(@builtin(global_invocation_id) id: vec3u) {
    if id.x < phase.batches {
        let batch = batches[id.x];
        let first = before(first_entry_from(batch.first_position)).y;
        let count = before(first_entry_from(batch.first_position + batch.positions)).y - first;
        draws[phase.late * phase.batches + id.x] = DrawIndexed(count * 3u, 1u, (totals.early_triangles + first) * 3u, 0, 0u);
        root_draws[id.x] = vec4u(batch.root_triangles * 3u, batch.positions * u32(totals.dropped != 0u), 0u, batch.first_position + 1u);
    }
}

@compute @workgroup_size(64)
fn mark_overflows(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= phase.positions - totals.dropped && id.x < phase.positions && ordered[id.x].instance != ABSENT {
        overflows[ordered[id.x].instance] = phase.stamp;
    }
}

// Leaves in `ordered` every part of the instances that overflowed. A root of one part would not meet
// finer clusters of the next.
@compute @workgroup_size(64)
fn keep_overflows(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= phase.positions || ordered[id.x].instance == ABSENT {
        return;
    }
    let item = ordered[id.x];
    if overflows[item.instance] == phase.stamp {
        atomicAdd(&totals.root_triangles, roots[meshes[instances[item.instance].mesh].first_part + item.part].y);
    } else {
        ordered[id.x].instance = ABSENT;
    }
}
