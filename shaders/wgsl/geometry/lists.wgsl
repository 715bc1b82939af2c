#define_import_path geometry::lists

// The work list of selection. An item's position is its place in this frame's drawing order, which
// keeps each material together. Every step counts what each entry yields, sums the counts, and writes
// at the sums, so the list stays sorted by position.

#import geometry::phase::phase
#import geometry::scan::{SCAN_SIZE, capped_sum, scan}
#import geometry::tables::{Item, Node}

// A node of one item's hierarchy. Both masks have a bit for each of the node's members.
struct Entry {
    position: u32,
    node: u32,
    // To be tested, and after the test, those that passed.
    open: u32,
    // Those that last frame's depth hides. The late phase tests them again.
    hidden: u32,
}

struct List {
    count: u32,
    // The sum of the entries' counts.
    yields: vec2u,
    rows: array<Entry>,
}

struct Totals {
    // What the view wants, which may be more than there is room for.
    entries: u32,
    clusters: u32,
    triangles: u32,
    // What there was room for, and how much of that the early phase took.
    clusters_drawn: u32,
    triangles_drawn: u32,
    early_clusters: u32,
    early_triangles: u32,
    // How many positions, from the last one back, found no room. Their roots are drawn.
    dropped: u32,
    root_triangles: atomic<u32>,
}

@group(0) @binding(7) var<storage> nodes: array<Node>;
// The item at each position; its instance is ABSENT if it is not to be drawn.
@group(0) @binding(8) var<storage, read_write> ordered: array<Item>;
@group(0) @binding(9) var<storage, read_write> entries: List;
// A prefix sum is an entry here, within its workgroup, plus the sum of the workgroups before.
@group(0) @binding(10) var<storage, read_write> sums: array<vec2u>;
@group(0) @binding(11) var<storage, read_write> block_sums: array<vec2u>;
@group(0) @binding(12) var<storage, read_write> totals: Totals;

fn blocks(count: u32) -> u32 {
    return (count + SCAN_SIZE - 1u) / SCAN_SIZE;
}

// The entry as this phase sees it.
fn load_entry(index: u32) -> Entry {
    let entry = entries.rows[index];
    if phase.late != 0u {
        return Entry(entry.position, entry.node, entry.open | entry.hidden, 0u);
    }
    return entry;
}

// Every invocation of the workgroup must call this.
fn store_counts(index: u32, counts: vec2u) {
    let scanned = scan(index % SCAN_SIZE, counts);
    sums[index] = scanned.before;
    if index % SCAN_SIZE == 0u {
        block_sums[index / SCAN_SIZE] = scanned.total;
    }
}

// Run by one whole workgroup: turns the workgroups' sums into prefix sums, and returns the total.
fn sum_counts(lane: u32) -> vec2u {
    let count = blocks(entries.count);
    let start = min(lane * blocks(count), count);
    let end = min((lane + 1u) * blocks(count), count);
    var own = vec2u(0u);
    for (var block = start; block < end; block++) {
        own = capped_sum(own, block_sums[block]);
    }
    let scanned = scan(lane, own);
    var running = scanned.before;
    for (var block = start; block < end; block++) {
        let value = block_sums[block];
        block_sums[block] = running;
        running = capped_sum(running, value);
    }
    storageBarrier();
    return scanned.total;
}

// What the entries before this one yield.
fn before(index: u32) -> vec2u {
    if index >= entries.count {
        return entries.yields;
    }
    return capped_sum(block_sums[index / SCAN_SIZE], sums[index]);
}

// The first entry at this position or after it.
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

// Drops whole items from the end of the list until what the rest yield fits `room`.
fn keep_within(total: vec2u, room: vec2u) {
    entries.yields = total;
    if all(total <= room) {
        return;
    }
    var low = 0u;
    var high = entries.count;
    while high - low > 1u {
        let middle = (low + high) / 2u;
        if all(before(middle) <= room) {
            low = middle;
        } else {
            high = middle;
        }
    }
    let position = entries.rows[low].position;
    let kept = first_entry_from(position);
    totals.dropped = max(totals.dropped, phase.positions - position);
    entries.yields = before(kept);
    entries.count = kept;
}
