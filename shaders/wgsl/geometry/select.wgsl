// Turns the open leaves of the work list into clusters, indices and one indirect draw for each
// material. It also records which pages and texture mips the view needs, for streaming.
// `lists.wgsl` defines "item", "position" and "open".

#import common::view::view
#import geometry::cull::{eye_in_mesh_space, in_frustum, is_backfacing, is_occluded, transform_box}
#import geometry::lists::{
    entries, first_entry_from, load_entry, nodes, ordered_items, output_offset, store_counts,
    sum_counts, totals, truncate_to_fit, workgroup_count,
}
#import geometry::lod_selection::needs_refinement
#import geometry::page::{
    HEADER_WORDS, cluster_center, cluster_cone, cluster_half_size, cluster_metres_per_unit,
    cluster_part, cluster_source_group, cluster_triangle_count, load_triangle,
}
#import geometry::phase::phase
#import geometry::tables::{
    ABSENT, CLUSTER_INDEX_STRIDE, DrawnCluster, HierarchyNode, Instance, OCCLUSION_CULLED,
    ONE_SIDED, STAND_IN, groups, instances, load_instance, meshes,
}

// The submitted items of one material.
struct Batch {
    first_position: u32,
    positions: u32,
    // This is the largest number of root triangles that any of the items has.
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
// Streaming requests are positive floats, whose bits order as the floats do. 0 means not needed.
// First comes each page's largest error in pixels. Then, for each material and set of texture
// coordinates, comes the largest number of pixels that one UV unit covers.
@group(0) @binding(15) var<storage, read_write> requests: array<atomic<u32>>;
// These indirect arguments are for `write_indices`, for the overflow passes and for the wireframe.
@group(0) @binding(16) var<storage, read_write> dispatches: array<vec4u, 3>;
@group(0) @binding(17) var<storage, read_write> drawn_clusters: array<DrawnCluster>;
@group(0) @binding(18) var<storage, read_write> indices: array<u32>;
// The early phase's draws come first, and then the late phase's.
@group(0) @binding(19) var<storage, read_write> draws: array<DrawIndexed>;
@group(0) @binding(20) var<storage, read_write> root_draws: array<vec4u>;
// For each instance, this holds the stamp of the last frame in which one of its items did not fit.
@group(0) @binding(21) var<storage, read_write> overflows: array<u32>;
// See `geometry/vertex_pulling.wgsl`.
@group(0) @binding(22) var<storage> root_triangle_table: array<vec2u>;

// A dispatch has at most 65,535 workgroups along an axis, so a larger one is split into rows of
// this many.
const DISPATCH_ROW: u32 = 32768u;

fn raise_request(slot: u32, priority: f32) {
    let bits = bitcast<u32>(min(priority, 1e30));
    // Most requests are duplicates, and an atomic read causes less contention than an atomic write.
    if bits > atomicLoad(&requests[slot]) {
        atomicMax(&requests[slot], bits);
    }
}

// Returns an upper bound on the pixels that a metre covers in the visible part of a box.
fn pixels_per_metre(box: mat4x4f) -> f32 {
    let depths = vec4f(view.forward, 0.0) * box;
    let outside = abs(box[3].xyz) - abs(box[0].xyz) - abs(box[1].xyz) - abs(box[2].xyz);
    let to_box = max(outside, vec3f(0.0));
    let nearest_depth = depths.w - dot(abs(depths.xyz), vec3f(1.0));
    let depth = max(nearest_depth, length(to_box) * phase.corner_cosine);
    return 1.0 / max(phase.min_pixel_metres, phase.pixel_per_metre * depth);
}

// Returns the error in pixels that shows while a leaf's page is missing. The distance is measured
// to the leaf's box and not to its bounding sphere, because many of the spheres contain the eye.
fn page_priority(instance: Instance, leaf: HierarchyNode) -> f32 {
    let pixels = pixels_per_metre(transform_box(instance, leaf.box_center, leaf.box_half_size));
    return max(min(leaf.error, 1e18) * min(instance.scale * pixels, 1e18), 1e-18);
}

// Returns the finer group that should replace a cluster, or ABSENT if the cluster is fine enough.
fn wanted_finer_group(instance: Instance, first_group: u32, header: u32) -> u32 {
    let source = cluster_source_group(header);
    if source != ABSENT && needs_refinement(instance, groups[first_group + source]) {
        return first_group + source;
    }
    return ABSENT;
}

// Culls a leaf's clusters, and returns the numbers of clusters and triangles that remain.
fn test_leaf(index: u32) -> vec2u {
    var entry = load_entry(index);
    var pending = entry.open;
    entry.open = 0u;
    var counts = vec2u(0u);
    if pending != 0u {
        let item = ordered_items[entry.position];
        let instance = load_instance(item.instance);
        let first_group = meshes[instance.mesh].first_group;
        let page = nodes[entry.node].first;
        let address = page_addresses[page];
        let is_wanted = needs_refinement(instance, groups[page]);
        if is_wanted {
            raise_request(page, page_priority(instance, nodes[entry.node]));
        }
        let mesh_eye = eye_in_mesh_space(instance);
        let first_header = address + nodes[entry.node].first_cluster * HEADER_WORDS;
        var pixels_per_unit = vec2f(0.0);
        pending *= u32(is_wanted && address != ABSENT);
        for (; pending != 0u; pending &= pending - 1u) {
            let member = firstTrailingBit(pending);
            let header = first_header + member * HEADER_WORDS;
            // A cluster is drawn in place of its source group until that group is both needed and
            // resident.
            let finer = wanted_finer_group(instance, first_group, header);
            let is_replaced = finer != ABSENT && page_addresses[finer] != ABSENT;
            if cluster_part(header) != item.part || is_replaced {
                continue;
            }
            let center = cluster_center(header);
            let half_size = cluster_half_size(header);
            let box = transform_box(instance, center, half_size);
            let culls_backfaces = (phase.cone_culling & item.flags & ONE_SIDED) != 0u;
            let cone = cluster_cone(header);
            let radius = length(half_size);
            if !in_frustum(box)
                || (culls_backfaces && is_backfacing(mesh_eye, center, radius, cone))
            {
                continue;
            }
            if (item.flags & OCCLUSION_CULLED) != 0u && is_occluded(box) {
                entry.hidden |= 1u << member;
                continue;
            }
            entry.open |= 1u << member;
            counts += vec2u(1u, cluster_triangle_count(header));
            let pixels_per_mesh_unit = instance.scale * pixels_per_metre(box);
            let uv_density = cluster_metres_per_unit(header) * pixels_per_mesh_unit;
            pixels_per_unit = max(pixels_per_unit, uv_density);
        }
        // A light's view requests no mips, and uses the mips that the camera needs.
        pixels_per_unit *= f32(phase.is_shadow_view == 0u);
        raise_request(phase.page_count + item.material * 2u, pixels_per_unit.x);
        raise_request(phase.page_count + item.material * 2u + 1u, pixels_per_unit.y);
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
        let free_clusters = phase.cluster_capacity - totals.clusters_drawn;
        let free_triangles = phase.triangle_capacity - totals.triangles_drawn;
        truncate_to_fit(total, vec2u(free_clusters, free_triangles));
        let fitted = entries.output_counts;
        totals.clusters_drawn += fitted.x;
        totals.triangles_drawn += fitted.y;
        let dispatch_rows = (fitted.x + DISPATCH_ROW - 1u) / DISPATCH_ROW;
        dispatches[0] = vec4u(min(fitted.x, DISPATCH_ROW), dispatch_rows, 1u, 0u);
        let overflow_groups = workgroup_count(phase.item_count) * u32(totals.dropped != 0u);
        dispatches[1] = vec4u(overflow_groups, 1u, 1u, 0u);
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
    let instance_index = ordered_items[entry.position].instance;
    let instance = load_instance(instance_index);
    let page = nodes[entry.node].first;
    let first_header = page_addresses[page] + nodes[entry.node].first_cluster * HEADER_WORDS;
    var next = output_offset(id.x) + vec2u(totals.early_clusters, totals.early_triangles);
    for (var pending = entry.open; pending != 0u; pending &= pending - 1u) {
        let header = first_header + firstTrailingBit(pending) * HEADER_WORDS;
        let first_group = meshes[instance.mesh].first_group;
        let stands_in = wanted_finer_group(instance, first_group, header) != ABSENT;
        let group = page + select(0u, STAND_IN, stands_in);
        drawn_clusters[next.x] = DrawnCluster(instance_index, group, header, next.y);
        next += vec2u(1u, cluster_triangle_count(header));
    }
}

// One workgroup writes the indices of one cluster, with a thread for each triangle.
@compute @workgroup_size(128)
fn write_indices(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    let slot = totals.early_clusters + id.y * DISPATCH_ROW + id.x;
    if slot >= totals.clusters_drawn {
        return;
    }
    let cluster = drawn_clusters[slot];
    if lane < cluster_triangle_count(cluster.header) {
        let handedness = load_instance(cluster.instance).handedness;
        let first_vertex = slot * CLUSTER_INDEX_STRIDE;
        let corners = load_triangle(cluster.header, lane, handedness) + first_vertex;
        let first_index = (cluster.first_triangle + lane) * 3u;
        indices[first_index] = corners.x;
        indices[first_index + 1u] = corners.y;
        indices[first_index + 2u] = corners.z;
    }
}

@compute @workgroup_size(64)
fn write_draws(@builtin(global_invocation_id) id: vec3u) {
    if id.x < phase.batch_count {
        let batch = batches[id.x];
        let first_triangle = output_offset(first_entry_from(batch.first_position)).y;
        let end_position = batch.first_position + batch.positions;
        let triangle_count = output_offset(first_entry_from(end_position)).y - first_triangle;
        let first_index = (totals.early_triangles + first_triangle) * 3u;
        let slot = phase.is_late * phase.batch_count + id.x;
        draws[slot] = DrawIndexed(triangle_count * 3u, 1u, first_index, 0, 0u);
        let root_instances = batch.positions * u32(totals.dropped != 0u);
        let first_instance = batch.first_position + 1u;
        root_draws[id.x] = vec4u(batch.root_triangles * 3u, root_instances, 0u, first_instance);
    }
}

// Marks every instance that has an item which did not fit.
@compute @workgroup_size(64)
fn mark_overflows(@builtin(global_invocation_id) id: vec3u) {
    let is_dropped = id.x >= phase.item_count - totals.dropped && id.x < phase.item_count;
    if is_dropped && ordered_items[id.x].instance != ABSENT {
        overflows[ordered_items[id.x].instance] = phase.frame_stamp;
    }
}

// Keeps in `ordered_items` only the instances that overflowed, with all their submeshes. Drawing
// only one submesh at its coarsest LOD would leave cracks against finer clusters of the next.
@compute @workgroup_size(64)
fn keep_overflows(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= phase.item_count || ordered_items[id.x].instance == ABSENT {
        return;
    }
    let item = ordered_items[id.x];
    if overflows[item.instance] == phase.frame_stamp {
        let part = meshes[instances[item.instance].mesh].first_part + item.part;
        atomicAdd(&totals.root_triangles, root_triangle_table[part].y);
    } else {
        ordered_items[id.x].instance = ABSENT;
    }
}
