// Turns items into indirect draws. An item is one part of one instance, and items are sorted by
// material, so compacting in order leaves each material's triangles in one range.
//
// Items expand to candidate groups, candidates to clusters, clusters to indices. Each expansion
// counts, sums the counts, and writes at the sums.

#import geometry::cut::{allowed_error, exceeds, in_frustum, refines}
#import geometry::page::{ABSENT, Cluster, HEADER_WORDS, load_cluster, load_triangle}
#import geometry::scan::{SCAN_SIZE, capped_sum, scan}
#import geometry::tables::{DrawnCluster, Instance, groups, instances, meshes, place_sphere}

struct Item {
    instance: u32,
    part: u32,
}

struct Sizes {
    items: u32,
    batches: u32,
    candidate_room: u32,
    cluster_room: u32,
    triangle_room: u32,
}

// What the view wants, which may be more than there is room for.
struct Totals {
    candidates: u32,
    clusters: u32,
    triangles: u32,
    triangles_drawn: u32,
}

struct DrawIndexed {
    index_count: u32,
    instance_count: u32,
    first_index: u32,
    base_vertex: i32,
    first_instance: u32,
}

@group(0) @binding(5) var<uniform> sizes: Sizes;
@group(0) @binding(6) var<storage> items: array<Item>;
// Each batch's first item, and then the number of items.
@group(0) @binding(7) var<storage> batch_starts: array<u32>;
@group(0) @binding(8) var<storage> page_addresses: array<u32>;
// For each page, the bits of the largest ratio of its error to the error allowed; 0 if unwanted.
@group(0) @binding(9) var<storage, read_write> requests: array<atomic<u32>>;
// A prefix sum is an entry here, within its workgroup, plus the sum of the workgroups before.
@group(0) @binding(10) var<storage, read_write> item_sums: array<u32>;
@group(0) @binding(11) var<storage, read_write> candidate_sums: array<vec2u>;
// The workgroups' sums: the items' and then the candidates'.
@group(0) @binding(12) var<storage, read_write> block_sums: array<vec2u>;
@group(0) @binding(13) var<storage, read_write> totals: Totals;
// Workgroup counts over candidates and over clusters, then the wireframe's draw.
@group(0) @binding(14) var<storage, read_write> dispatches: array<vec4u, 3>;
@group(0) @binding(15) var<storage, read_write> drawn: array<DrawnCluster>;
@group(0) @binding(16) var<storage, read_write> indices: array<u32>;
@group(0) @binding(17) var<storage, read_write> draws: array<DrawIndexed>;

// A dispatch has at most 65,535 workgroups along an axis.
const DISPATCH_ROW: u32 = 32768u;

fn blocks(count: u32) -> u32 {
    return (count + SCAN_SIZE - 1u) / SCAN_SIZE;
}

fn candidate_count() -> u32 {
    return min(totals.candidates, sizes.candidate_room);
}

fn first_candidate(item: u32) -> u32 {
    if item >= sizes.items {
        return totals.candidates;
    }
    return block_sums[item / SCAN_SIZE].x + item_sums[item];
}

// The clusters and triangles that come before a candidate's.
fn before_candidate(candidate: u32) -> vec2u {
    if candidate >= candidate_count() {
        return vec2u(totals.clusters, totals.triangles);
    }
    return block_sums[blocks(sizes.items) + candidate / SCAN_SIZE] + candidate_sums[candidate];
}

// Replaces a run of block sums by their prefix sums, and returns the total.
fn sum_blocks(lane: u32, first: u32, count: u32) -> vec2u {
    let start = first + min(lane * blocks(count), count);
    let end = first + min((lane + 1u) * blocks(count), count);
    var own = vec2u(0u);
    for (var block = start; block < end; block++) {
        own = capped_sum(own, block_sums[block]);
    }
    let sums = scan(lane, own);
    var running = sums.before;
    for (var block = start; block < end; block++) {
        let value = block_sums[block];
        block_sums[block] = running;
        running = capped_sum(running, value);
    }
    return sums.total;
}

// How many of an instance's groups could be refined. Groups are sorted by falling error, and none is
// nearer than the mesh's sphere, so the rest need no test.
fn groups_to_test(instance: Instance) -> u32 {
    let mesh = meshes[instance.mesh];
    let sphere = place_sphere(instance, mesh.center, mesh.radius);
    let allowed = allowed_error(sphere);
    var low = 0u;
    var high = select(0u, mesh.group_count, in_frustum(sphere));
    while low < high {
        let middle = (low + high) / 2u;
        if exceeds(groups[mesh.first_group + middle].error, instance.scale, allowed) {
            low = middle + 1u;
        } else {
            high = middle;
        }
    }
    return low;
}

@compute @workgroup_size(64)
fn count_candidates(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    var count = 0u;
    if id.x < sizes.items {
        count = groups_to_test(instances[items[id.x].instance]);
    }
    let sums = scan(lane, vec2u(count, 0u));
    item_sums[id.x] = sums.before.x;
    if lane == 0u {
        block_sums[id.x / SCAN_SIZE] = sums.total;
    }
}

@compute @workgroup_size(64)
fn sum_candidates(@builtin(local_invocation_index) lane: u32) {
    let total = sum_blocks(lane, 0u, blocks(sizes.items)).x;
    if lane == 0u {
        totals.candidates = total;
        dispatches[0] = vec4u(blocks(min(total, sizes.candidate_room)), 1u, 1u, 0u);
    }
}

struct Candidate {
    item: Item,
    instance: Instance,
    first_group: u32,
    group: u32,
    // The view wants the group's page.
    wanted: bool,
    // The page's address, and its clusters; none unless it is wanted and resident.
    address: u32,
    clusters: u32,
}

fn find_candidate(index: u32) -> Candidate {
    var low = 0u;
    var high = sizes.items;
    while high - low > 1u {
        let middle = (low + high) / 2u;
        if first_candidate(middle) <= index {
            low = middle;
        } else {
            high = middle;
        }
    }
    let item = items[low];
    let instance = instances[item.instance];
    let first_group = meshes[instance.mesh].first_group;
    let id = first_group + index - first_candidate(low);
    let group = groups[id];
    let has_part = ((group.part_mask >> (item.part % 32u)) & 1u) != 0u;
    let wanted = has_part && refines(instance, group) && in_frustum(place_sphere(instance, group.center, group.radius));
    let address = page_addresses[id];
    return Candidate(item, instance, first_group, id, wanted, address, select(0u, group.clusters, wanted && address != ABSENT));
}

// A cluster stands in for its source group until that is both needed and resident.
fn is_drawn(candidate: Candidate, cluster: Cluster) -> bool {
    if cluster.part != candidate.item.part {
        return false;
    }
    if cluster.source != ABSENT {
        let finer = candidate.first_group + cluster.source;
        if page_addresses[finer] != ABSENT && refines(candidate.instance, groups[finer]) {
            return false;
        }
    }
    return in_frustum(place_sphere(candidate.instance, cluster.center, cluster.radius));
}

fn request(candidate: Candidate) {
    let group = groups[candidate.group];
    let allowed = allowed_error(place_sphere(candidate.instance, group.center, group.radius));
    let urgency = min(group.error, 1e18) * min(candidate.instance.scale / max(allowed, 1e-9), 1e18);
    // Positive floats order as their bits do.
    atomicMax(&requests[candidate.group], bitcast<u32>(max(urgency, 1e-18)));
}

@compute @workgroup_size(64)
fn count_clusters(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    var count = vec2u(0u);
    if id.x < candidate_count() {
        let candidate = find_candidate(id.x);
        if candidate.wanted {
            request(candidate);
        }
        for (var i = 0u; i < candidate.clusters; i++) {
            let cluster = load_cluster(candidate.address + i * HEADER_WORDS);
            if is_drawn(candidate, cluster) {
                count += vec2u(1u, cluster.triangles);
            }
        }
    }
    let sums = scan(lane, count);
    candidate_sums[id.x] = sums.before;
    if lane == 0u {
        block_sums[blocks(sizes.items) + id.x / SCAN_SIZE] = sums.total;
    }
}

@compute @workgroup_size(64)
fn sum_clusters(@builtin(local_invocation_index) lane: u32) {
    let total = sum_blocks(lane, blocks(sizes.items), blocks(candidate_count()));
    if lane == 0u {
        totals.clusters = total.x;
        totals.triangles = total.y;
        totals.triangles_drawn = min(total.y, sizes.triangle_room);
        let kept = min(total.x, sizes.cluster_room);
        dispatches[1] = vec4u(min(kept, DISPATCH_ROW), (kept + DISPATCH_ROW - 1u) / DISPATCH_ROW, 1u, 0u);
    }
}

@compute @workgroup_size(64)
fn write_clusters(@builtin(global_invocation_id) id: vec3u) {
    var next = before_candidate(id.x);
    let end = before_candidate(id.x + 1u).x;
    if next.x >= end {
        return;
    }
    let candidate = find_candidate(id.x);
    for (var i = 0u; i < candidate.clusters && next.x < end; i++) {
        let header = candidate.address + i * HEADER_WORDS;
        let cluster = load_cluster(header);
        if is_drawn(candidate, cluster) {
            if next.x < sizes.cluster_room {
                drawn[next.x] = DrawnCluster(candidate.item.instance, candidate.group, header, next.y);
            } else if next.x == sizes.cluster_room {
                totals.triangles_drawn = min(next.y, sizes.triangle_room);
            }
            next += vec2u(1u, cluster.triangles);
        }
    }
}

@compute @workgroup_size(128)
fn write_indices(@builtin(workgroup_id) workgroup_id: vec3u, @builtin(local_invocation_index) triangle: u32) {
    let slot = workgroup_id.y * DISPATCH_ROW + workgroup_id.x;
    if slot >= min(totals.clusters, sizes.cluster_room) {
        return;
    }
    let record = drawn[slot];
    let cluster = load_cluster(record.header);
    let at = record.first_triangle + triangle;
    if triangle < cluster.triangles && at < sizes.triangle_room {
        let corners = load_triangle(cluster, triangle) + slot * 256u;
        let wound = select(corners, corners.xzy, instances[record.instance].handedness < 0.0);
        indices[at * 3u] = wound.x;
        indices[at * 3u + 1u] = wound.y;
        indices[at * 3u + 2u] = wound.z;
    }
}

fn first_triangle_of_batch(batch: u32) -> u32 {
    return min(before_candidate(first_candidate(batch_starts[batch])).y, totals.triangles_drawn);
}

@compute @workgroup_size(64)
fn write_draws(@builtin(global_invocation_id) id: vec3u) {
    if id.x < sizes.batches {
        let first = first_triangle_of_batch(id.x);
        draws[id.x] = DrawIndexed((first_triangle_of_batch(id.x + 1u) - first) * 3u, 1u, first * 3u, 0, 0u);
    }
    if id.x == 0u {
        dispatches[2] = vec4u(totals.triangles_drawn * 6u, 1u, 0u, 0u);
    }
}
