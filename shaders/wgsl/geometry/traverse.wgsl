// Walks down the submitted items' hierarchies, one rank a round, until only leaves are open.

#import geometry::cull::{in_frustum, is_occluded, place_box}
#import geometry::cut::{allowed_error, exceeds}
#import geometry::lists::{Entry, List, before, blocks, entries, keep_within, load_entry, nodes, ordered, store_counts, sum_counts, totals}
#import geometry::phase::phase
#import geometry::tables::{ABSENT, CASTS, FAR_FIRST, Item, load_instance, meshes, place, place_sphere}

// Up to 64 neighbouring items of one material, as the CPU submits them.
struct Slot {
    // A bit for each of them that is submitted.
    members: vec2u,
    first_item: u32,
    first_position: u32,
}

@group(0) @binding(13) var<storage> slots: array<Slot>;
@group(0) @binding(14) var<storage> items: array<Item>;
@group(0) @binding(15) var<storage, read_write> next_entries: List;
@group(0) @binding(16) var<storage, read_write> next_dispatch: vec4u;

// A node is opened a little early, so that rounding cannot close one above a group that refines.
const SLACK: f32 = 1.001;

// The slots in each row of their dispatch. Empty ones fill up the last of several rows.
const SLOT_ROW: u32 = 4096u;

var<workgroup> sort_keys: array<u32, 64>;

@compute @workgroup_size(64)
fn open_items(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    let slot = slots[id.y * SLOT_ROW + id.x];
    var key = ABSENT;
    var item: Item;
    var top = 0u;
    if ((slot.members[lane / 32u] >> (lane % 32u)) & 1u) != 0u {
        item = items[slot.first_item + lane];
        let instance = load_instance(item.instance);
        top = meshes[instance.mesh].top;
        let placed = place_box(instance, nodes[top].box_center, nodes[top].box_reach);
        // Positive floats order as their bits do.
        let away = bitcast<u32>(length(placed[3].xyz)) & 0x7fffffffu;
        key = select(away * phase.front_to_back, 0x7fffffffu - away, (item.flags & FAR_FIRST) != 0u);
        let lod_distance = length(place(instance, instance.lod_center) - phase.camera);
        let is_left_out = phase.shadow != 0u && (item.flags & CASTS) == 0u;
        if is_left_out || lod_distance < instance.lod_near || lod_distance >= instance.lod_far || !in_frustum(placed) {
            item.instance = ABSENT;
        }
    }
    sort_keys[lane] = key;
    workgroupBarrier();
    if key != ABSENT {
        var position = slot.first_position;
        for (var other = 0u; other < 64u; other++) {
            position += u32(sort_keys[other] < key + u32(other < lane));
        }
        ordered[position] = item;
        entries.rows[position] = Entry(position, top, u32(item.instance != ABSENT), 0u);
    }
}

fn test_children(tested: Entry) -> Entry {
    let item = ordered[tested.position];
    let instance = load_instance(item.instance);
    let parent = nodes[tested.node];
    let scale = instance.scale * SLACK;
    let least_allowed = allowed_error(place_sphere(instance, parent.center, parent.radius));
    var entry = Entry(tested.position, tested.node, 0u, tested.hidden);
    for (var left = tested.open; left != 0u; left &= left - 1u) {
        let member = firstTrailingBit(left);
        let child = nodes[parent.first + member];
        // Errors fall from child to child.
        if !exceeds(child.error, scale, least_allowed) {
            break;
        }
        let has_part = ((child.part_mask >> (item.part % 32u)) & 1u) != 0u;
        let placed = place_box(instance, child.box_center, child.box_reach);
        if has_part && exceeds(child.error, scale, allowed_error(place_sphere(instance, child.center, child.radius))) && in_frustum(placed) {
            if !is_occluded(placed) {
                entry.open |= 1u << member;
            } else if phase.late == 0u {
                entry.hidden |= 1u << member;
            }
        }
    }
    return entry;
}

fn is_leaf(entry: Entry) -> bool {
    return nodes[entry.node].first_cluster != ABSENT;
}

// An entry yields its open children, and itself while it has hidden ones. A leaf waits for the others.
@compute @workgroup_size(64)
fn test_nodes(@builtin(global_invocation_id) id: vec3u) {
    var count = 0u;
    if id.x < entries.count {
        var entry = load_entry(id.x);
        count = u32((entry.open | entry.hidden) != 0u);
        if entry.open != 0u && !is_leaf(entry) {
            entry = test_children(entry);
            count = countOneBits(entry.open) + u32(entry.hidden != 0u);
        }
        entries.rows[id.x] = entry;
    }
    store_counts(id.x, vec2u(count, 0u));
}

@compute @workgroup_size(64)
fn sum_nodes(@builtin(local_invocation_index) lane: u32) {
    let total = sum_counts(lane);
    if lane == 0u {
        totals.entries = max(totals.entries, total.x);
        keep_within(total, vec2u(phase.entry_room, 0u));
        next_entries.count = entries.yields.x;
        next_dispatch = vec4u(blocks(entries.yields.x), 1u, 1u, 0u);
    }
}

@compute @workgroup_size(64)
fn write_nodes(@builtin(global_invocation_id) id: vec3u) {
    var next = before(id.x).x;
    if next == before(id.x + 1u).x {
        return;
    }
    let entry = entries.rows[id.x];
    if is_leaf(entry) {
        next_entries.rows[next] = entry;
        return;
    }
    for (var left = entry.open; left != 0u; left &= left - 1u) {
        let child = nodes[entry.node].first + firstTrailingBit(left);
        next_entries.rows[next] = Entry(entry.position, child, nodes[child].members, 0u);
        next++;
    }
    if entry.hidden != 0u {
        next_entries.rows[next] = Entry(entry.position, entry.node, 0u, entry.hidden);
    }
}
