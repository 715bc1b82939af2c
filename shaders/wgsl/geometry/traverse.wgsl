// Walks down the hierarchies of the submitted items, one level in each round, until only leaves are
// open. Each round runs `test_nodes`, `sum_nodes` and `write_nodes`. `lists.wgsl` defines "item",
// "member" and "open".

#import geometry::cull::{in_frustum, is_occluded, transform_box}
#import geometry::lists::{
    Entry, WorkList, entries, load_entry, nodes, ordered_items, output_offset, store_counts,
    sum_counts, totals, truncate_to_fit, workgroup_count,
}
#import geometry::lod_selection::{allowed_error, error_exceeds}
#import geometry::phase::phase
#import geometry::tables::{
    ABSENT, CASTS_SHADOWS, DrawItem, OCCLUSION_CULLED, SORT_BACK_TO_FRONT, load_instance, meshes,
    transform_point, transform_sphere,
}

// Up to 64 neighbouring items of one material, as the CPU submits them. A chunk is also called a
// slot.
struct ItemChunk {
    // This has a bit for each of the items that is submitted.
    member_mask: vec2u,
    first_item: u32,
    first_position: u32,
}

@group(0) @binding(13) var<storage> slots: array<ItemChunk>;
@group(0) @binding(14) var<storage> items: array<DrawItem>;
@group(0) @binding(15) var<storage, read_write> next_entries: WorkList;
@group(0) @binding(16) var<storage, read_write> next_dispatch: vec4u;

// The error test for nodes is slightly looser than that for groups, so that rounding cannot cull
// the ancestor of a group that must be drawn.
const ERROR_SLACK: f32 = 1.001;

// The dispatch has this many slots in a row. If it has several rows, empty slots pad the last.
const SLOT_ROW: u32 = 4096u;

var<workgroup> sort_keys: array<u32, 64>;

const MAX_KEY: u32 = 0x7fffffffu;

// Culls whole instances, sorts each slot's items by distance, and starts the work list.
@compute @workgroup_size(64)
fn cull_instances(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    let slot = slots[id.y * SLOT_ROW + id.x];
    var key = ABSENT;
    var item: DrawItem;
    var root = 0u;
    if ((slot.member_mask[lane / 32u] >> (lane % 32u)) & 1u) != 0u {
        item = items[slot.first_item + lane];
        let instance = load_instance(item.instance);
        root = meshes[instance.mesh].root_node;
        let box = transform_box(instance, nodes[root].box_center, nodes[root].box_half_size);
        // Positive floats order as their bits do.
        let distance_key = bitcast<u32>(length(box[3].xyz)) & MAX_KEY;
        let back_to_front = (item.flags & SORT_BACK_TO_FRONT) != 0u;
        key = select(distance_key * phase.front_to_back, MAX_KEY - distance_key, back_to_front);
        let lod_distance = length(transform_point(instance, instance.lod_center) - phase.camera);
        let is_not_a_caster = phase.casters_only != 0u && (item.flags & CASTS_SHADOWS) == 0u;
        let is_too_near = lod_distance < instance.lod_near;
        let is_too_far = lod_distance >= instance.lod_far;
        if is_not_a_caster || is_too_near || is_too_far || !in_frustum(box) {
            item.instance = ABSENT;
        }
    }
    sort_keys[lane] = key;
    workgroupBarrier();
    if key != ABSENT {
        // An item's rank is the number of smaller keys. Ties go to the lower lane.
        var position = slot.first_position;
        for (var other = 0u; other < 64u; other++) {
            position += u32(sort_keys[other] < key + u32(other < lane));
        }
        ordered_items[position] = item;
        entries.rows[position] = Entry(position, root, u32(item.instance != ABSENT), 0u);
    }
}

// Tests a node's open children against the error bound, the frustum and the depth pyramid.
fn test_children(tested: Entry) -> Entry {
    let item = ordered_items[tested.position];
    let instance = load_instance(item.instance);
    let parent = nodes[tested.node];
    let scale = instance.scale * ERROR_SLACK;
    let min_allowed_error = allowed_error(transform_sphere(instance, parent.center, parent.radius));
    var entry = Entry(tested.position, tested.node, 0u, tested.hidden);
    for (var pending = tested.open; pending != 0u; pending &= pending - 1u) {
        let member = firstTrailingBit(pending);
        let child = nodes[parent.first + member];
        // The children are sorted by falling error, so no later one can pass.
        if !error_exceeds(child.error, scale, min_allowed_error) {
            break;
        }
        let has_part = ((child.part_mask >> (item.part % 32u)) & 1u) != 0u;
        let box = transform_box(instance, child.box_center, child.box_half_size);
        let child_sphere = transform_sphere(instance, child.center, child.radius);
        let is_needed = has_part && error_exceeds(child.error, scale, allowed_error(child_sphere));
        if is_needed && in_frustum(box) {
            if (item.flags & OCCLUSION_CULLED) == 0u || !is_occluded(box) {
                entry.open |= 1u << member;
            } else if phase.is_late == 0u {
                entry.hidden |= 1u << member;
            }
        }
    }
    return entry;
}

fn is_leaf(entry: Entry) -> bool {
    return nodes[entry.node].first_cluster != ABSENT;
}

// An entry outputs its open children, and itself while it has occluded ones. A leaf outputs itself,
// so that it stays in the list until the deeper branches have reached their leaves.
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
        truncate_to_fit(total, vec2u(phase.entry_capacity, 0u));
        next_entries.count = entries.output_counts.x;
        next_dispatch = vec4u(workgroup_count(entries.output_counts.x), 1u, 1u, 0u);
    }
}

@compute @workgroup_size(64)
fn write_nodes(@builtin(global_invocation_id) id: vec3u) {
    var next = output_offset(id.x).x;
    if next == output_offset(id.x + 1u).x {
        return;
    }
    let entry = entries.rows[id.x];
    if is_leaf(entry) {
        next_entries.rows[next] = entry;
        return;
    }
    for (var pending = entry.open; pending != 0u; pending &= pending - 1u) {
        let child = nodes[entry.node].first + firstTrailingBit(pending);
        next_entries.rows[next] = Entry(entry.position, child, nodes[child].member_mask, 0u);
        next++;
    }
    if entry.hidden != 0u {
        next_entries.rows[next] = Entry(entry.position, entry.node, 0u, entry.hidden);
    }
}
