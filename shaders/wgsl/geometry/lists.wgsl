#define_import_path geometry::lists

// The work list of cluster selection. An "item" is one submesh of one instance. Its "position" is
// its index in this frame's draw order, which keeps each material together. Every step is a stream
// compaction: it counts each entry's outputs, takes the prefix sum, and writes at those offsets. So
// the list stays sorted by position.

#import geometry::phase::phase
#import geometry::scan::{SCAN_SIZE, exclusive_scan, saturating_add}
#import geometry::tables::{DrawItem, HierarchyNode}

// A node of one item's hierarchy. Both masks have a bit for each of the node's "members": its
// children, or a leaf's clusters. A member is "open" while it is still to be visited.
struct Entry {
    position: u32,
    node: u32,
    // These members are still to be tested. After the test, they are those that passed.
    open: u32,
    // The previous frame's depth occludes these members. The late phase tests them again.
    hidden: u32,
}

struct WorkList {
    count: u32,
    // This is the sum of all the entries' output counts.
    output_counts: vec2u,
    rows: array<Entry>,
}

struct Totals {
    // The numbers of entries, clusters and triangles that the view needs, which may exceed the
    // buffers' capacities.
    entries: u32,
    clusters: u32,
    triangles: u32,
    // These count what fitted into the buffers, and how much of that the early phase drew.
    clusters_drawn: u32,
    triangles_drawn: u32,
    early_clusters: u32,
    early_triangles: u32,
    // This many positions at the end of the draw order did not fit. Their root clusters, the
    // coarsest LOD, are drawn instead.
    dropped: u32,
    root_triangles: atomic<u32>,
}

@group(0) @binding(7) var<storage> nodes: array<HierarchyNode>;
// This holds the item in each position. Its instance is ABSENT if it is not to be drawn.
@group(0) @binding(8) var<storage, read_write> ordered_items: array<DrawItem>;
@group(0) @binding(9) var<storage, read_write> entries: WorkList;
// An entry's prefix sum is its sum within its workgroup, plus the sum of the earlier workgroups.
@group(0) @binding(10) var<storage, read_write> prefix_sums: array<vec2u>;
@group(0) @binding(11) var<storage, read_write> block_sums: array<vec2u>;
@group(0) @binding(12) var<storage, read_write> totals: Totals;

fn workgroup_count(count: u32) -> u32 {
    return (count + SCAN_SIZE - 1u) / SCAN_SIZE;
}

// Loads an entry. The late phase reopens the members that the early phase found occluded.
fn load_entry(index: u32) -> Entry {
    let entry = entries.rows[index];
    if phase.is_late != 0u {
        return Entry(entry.position, entry.node, entry.open | entry.hidden, 0u);
    }
    return entry;
}

// Stores the prefix sums within a workgroup. Every invocation of the workgroup must call this.
fn store_counts(index: u32, counts: vec2u) {
    let scanned = exclusive_scan(index % SCAN_SIZE, counts);
    prefix_sums[index] = scanned.prefix;
    if index % SCAN_SIZE == 0u {
        block_sums[index / SCAN_SIZE] = scanned.total;
    }
}

// Turns the workgroups' sums into prefix sums and returns the total. One whole workgroup runs this.
fn sum_counts(lane: u32) -> vec2u {
    let block_count = workgroup_count(entries.count);
    let blocks_per_lane = workgroup_count(block_count);
    let start = min(lane * blocks_per_lane, block_count);
    let end = min((lane + 1u) * blocks_per_lane, block_count);
    var lane_sum = vec2u(0u);
    for (var block = start; block < end; block++) {
        lane_sum = saturating_add(lane_sum, block_sums[block]);
    }
    let scanned = exclusive_scan(lane, lane_sum);
    var running = scanned.prefix;
    for (var block = start; block < end; block++) {
        let value = block_sums[block];
        block_sums[block] = running;
        running = saturating_add(running, value);
    }
    storageBarrier();
    return scanned.total;
}

// Returns the sum of the output counts of the entries before this one.
fn output_offset(index: u32) -> vec2u {
    if index >= entries.count {
        return entries.output_counts;
    }
    return saturating_add(block_sums[index / SCAN_SIZE], prefix_sums[index]);
}

// Finds the first entry at or after a position, by binary search.
fn first_entry_from(position: u32) -> u32 {
    var low = 0u;
    var high = entries.count;
    while low < high {
        let middle = (low + high) / 2u;
        if entries.rows[middle].position < position {
            low = middle + 1u;
        } else {
            high = middle;
        }
    }
    return low;
}

// Drops whole items from the end of the list until the remaining output fits `capacity`.
fn truncate_to_fit(total: vec2u, capacity: vec2u) {
    entries.output_counts = total;
    if all(total <= capacity) {
        return;
    }
    var low = 0u;
    var high = entries.count;
    while high - low > 1u {
        let middle = (low + high) / 2u;
        if all(output_offset(middle) <= capacity) {
            low = middle;
        } else {
            high = middle;
        }
    }
    let position = entries.rows[low].position;
    let kept_count = first_entry_from(position);
    totals.dropped = max(totals.dropped, phase.item_count - position);
    entries.output_counts = output_offset(kept_count);
    entries.count = kept_count;
}
