//! Builds discrete levels of detail (LODs) for a deformable mesh. Each LOD has about half the
//! triangles of the one before.
//!
//! `mesh/mod.rs` defines *part*, *corner*, *guard*, *overlay*, *base* and *strand*.

use cookhouse_formats::animation::{Deformable, Level};
use cookhouse_formats::mesh::Vertex;
use foldhash::HashMap;
use glam::Vec3;

use super::bounds::join_boxes;
use super::dag::accumulate_error;
use super::guards::{Guard, Guards};
use super::methods::MAX_KEPT_FRACTION;
use super::reduce::{LOCK, PROTECT, SimplifyJob, extent};

/// The chain of LODs ends at this many triangles.
const MIN_TRIANGLES: usize = 32;

/// Overlays and their bases are locked only if they have at most this fraction of the vertices, or
/// a coated surface would have no LODs.
const MAX_LAYERED: f32 = 0.5;

/// Overlays that are not flat, such as sleeves and boots, are locked only while they and their
/// bases have at most this fraction of a level's corners. Clothes cover much of a character, so
/// locking them always would keep it at full detail until it is a few pixels tall.
const MAX_CLOTHED: f32 = 1.0 / 8.0;

/// The assumed distance by which two joints move a vertex apart, as a fraction of the mesh's size.
const JOINT_TRAVEL: f32 = 0.1;

/// Approximates how each vertex moves, with a translation and a rotation for each joint and a
/// direction for each morph, blended by the vertex's weights. Where that motion does not vary
/// linearly over the surface, a pose bends the surface, so the vertices there are kept.
fn motion(mesh: &Deformable, size: f32) -> Vec<Vec3> {
    // The R3 low-discrepancy sequence gives each joint and morph a different direction.
    let direction = |number: u32| {
        let turns = Vec3::new(0.819_172_5, 0.671_043_6, 0.549_700_5) * (number % 4096 + 1) as f32;
        (turns.fract() - 0.5).normalize_or(Vec3::X)
    };
    let [min, max] = join_boxes(mesh.surface.positions.iter().map(|&position| [position; 2]));
    let skinned = |vertex: usize| {
        let arm = mesh.surface.positions[vertex] - min.midpoint(max);
        let displacement =
            |joint| direction(joint) * (size * JOINT_TRAVEL) + direction(joint).cross(arm);
        mesh.deformation
            .influences_of(vertex)
            .iter()
            .map(|influence| displacement(influence.joint) * influence.weight)
            .sum()
    };
    let mut motion: Vec<Vec3> = (0..mesh.surface.positions.len()).map(skinned).collect();
    for (number, shape) in (0..).zip(
        mesh.deformation
            .morphs
            .iter()
            .flat_map(|morph| &morph.shapes),
    ) {
        for offset in shape.offsets.iter() {
            motion[offset.vertex as usize] += direction(number) * offset.position.length()
        }
    }
    motion
}

/// Returns the error up to which each vertex is locked. A chain creates no vertices, so it can
/// neither thicken a strand nor move a layer aside, and locks their vertices instead.
fn lock_sizes(guards: &Guards, vertices: usize) -> Vec<f32> {
    let guards: Vec<Guard> = (0..vertices as u32)
        .map(|vertex| guards.get(vertex).unwrap_or_default())
        .collect();
    let layered = guards
        .iter()
        .filter(|guard| guard.layering.is_some())
        .count();
    let locks_layers = layered as f32 <= guards.len() as f32 * MAX_LAYERED;
    let lock_size = |guard: &Guard| {
        let layer_size = match guard.layering {
            Some(layering) if locks_layers => layering.size,
            _ => 0.0,
        };
        guard.lock_size.max(guard.strand).max(layer_size)
    };
    guards.iter().map(lock_size).collect()
}

/// A deformable mesh's guards, indexed by its vertices.
pub(super) struct ChainGuards {
    /// The guards of borders, strands and flat overlays. Each holds until the error passes its
    /// size.
    pub(super) required: Guards,
    /// The guards of all overlays. They hold only while they cost few triangles.
    pub(super) optional: Guards,
}

/// Appends the coarser levels. `vertices` and `parts` are indexed by the mesh's vertices.
pub(super) fn add_levels(
    mesh: &mut Deformable,
    vertices: &[Vertex],
    parts: &[u32],
    guards: &ChainGuards,
) {
    let positions: Vec<[f32; 3]> = bytemuck::pod_collect_to_vec(&mesh.surface.positions);
    let motion = motion(mesh, extent(&positions));

    let seam_flags = seam_flags(vertices, parts, &motion);
    let uv_sets = if mesh.second_uvs.is_empty() {
        usize::from(!mesh.uvs.is_empty())
    } else {
        2
    };
    let indices = mesh.surface.triangles.as_flattened().to_vec();
    let mut job = SimplifyJob::new(
        &positions,
        indices,
        vertices,
        uv_sets,
        !mesh.colors.is_empty(),
        &motion,
    );
    let required_sizes = lock_sizes(&guards.required, vertices.len());
    let mut optional_sizes = lock_sizes(&guards.optional, vertices.len());
    let mut error = 0.0f32;
    let mut released = 0.0f32;
    while job.indices.len() > MIN_TRIANGLES * 3 {
        // Guards up to this size no longer apply.
        let ended = error.max(released);
        let is_optional =
            |vertex: usize| optional_sizes[vertex] > ended && required_sizes[vertex] <= ended;
        let corners = job.indices.iter().map(|&vertex| vertex as usize);
        let optional_corners = corners.filter(|&vertex| is_optional(vertex)).count();
        if optional_corners as f32 > job.indices.len() as f32 * MAX_CLOTHED {
            optional_sizes.fill(0.0);
        }
        let mut flags = seam_flags.clone();
        for (vertex, flag) in flags.iter_mut().enumerate() {
            if required_sizes[vertex].max(optional_sizes[vertex]) > ended {
                *flag |= LOCK;
            }
        }
        let result = job.collapse_edges(&flags);
        if job.kept_fraction(&result) > MAX_KEPT_FRACTION {
            // Too much is locked. The optional guards are dropped first, and then the smallest
            // required ones.
            if optional_sizes.iter().any(|&size| size > 0.0) {
                optional_sizes.fill(0.0);
                continue;
            }
            let sizes = job
                .indices
                .iter()
                .map(|&vertex| required_sizes[vertex as usize])
                .filter(|&lock_size| lock_size > ended);
            let Some(size) = guards
                .required
                .next_release(sizes.collect(), job.indices.len() / 3)
            else {
                break;
            };
            released = size;
            continue;
        }
        error = accumulate_error(error, result.error).max(released);
        push_level(mesh, &result.indices, parts, error);
        job.indices = result.indices;
    }
}

/// Protects the vertices at seams, and at positions whose vertices separate in some pose.
fn seam_flags(vertices: &[Vertex], parts: &[u32], motion: &[Vec3]) -> Vec<u8> {
    // Adding zero turns -0 into 0.
    let position_key = |vertex: usize| {
        (vertices[vertex].position + 0.0)
            .to_array()
            .map(f32::to_bits)
    };
    let are_alike = |a: usize, b: usize| {
        parts[a] == parts[b]
            && vertices[a].uvs == vertices[b].uvs
            && vertices[a].tangent.w == vertices[b].tangent.w
            && motion[a] == motion[b]
    };
    // For each position, this has the first vertex there and the flags of all of them.
    let mut by_position: HashMap<[u32; 3], (usize, u8)> = HashMap::default();
    for vertex in 0..vertices.len() {
        let (first, flags) = by_position
            .entry(position_key(vertex))
            .or_insert((vertex, 0));
        if !are_alike(*first, vertex) {
            *flags |= PROTECT;
        }
    }
    (0..vertices.len())
        .map(|vertex| by_position[&position_key(vertex)].1)
        .collect()
}

/// Appends a level, with its triangles sorted by part.
fn push_level(mesh: &mut Deformable, indices: &[u32], parts: &[u32], error: f32) {
    let mut triangles = indices.as_chunks::<3>().0.to_vec();
    triangles.sort_by_key(|triangle| parts[triangle[0] as usize]);
    let mut part_triangles = vec![0; mesh.parts.len()];
    for triangle in &triangles {
        part_triangles[parts[triangle[0] as usize] as usize] += 1;
    }
    mesh.levels.push(Level {
        error,
        parts: part_triangles,
    });
    mesh.surface.triangles.extend(triangles);
}
