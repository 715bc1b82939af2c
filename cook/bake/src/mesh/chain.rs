//! A plain chain of levels for a mesh that deforms. Each has about half the triangles of the one before.

use std::collections::HashMap;

use cookhouse_formats::animation::{Deformable, Level};
use cookhouse_formats::mesh::Vertex;
use glam::Vec3;

use super::bounds::join_boxes;
use super::dag::accumulate;
use super::guards::{Guard, Guards};
use super::reduce::{Job, LOCK, PROTECT, extent};
use super::simplify::WORTHWHILE;

/// The chain ends at this many triangles.
const FEWEST_TRIANGLES: usize = 32;

/// Layers are held only if they have at most this share of the vertices, or a clothed figure would have no levels.
const MOST_LAYERED: f32 = 0.5;

/// How far two joints are taken to carry a vertex apart, as a share of the mesh's size.
const JOINT_TRAVEL: f32 = 0.1;

/// A stand-in for how each vertex moves: a shift and a turn for each joint and a direction for each morph,
/// blended by the vertex's weights. Where it does not vary linearly, a pose bends the surface, so the
/// vertices there are kept.
fn motion(mesh: &Deformable, size: f32) -> Vec<Vec3> {
    let direction = |number: u32| {
        let turns = Vec3::new(0.819_172_5, 0.671_043_6, 0.549_700_5) * (number % 4096 + 1) as f32;
        (turns.fract() - 0.5).normalize_or(Vec3::X)
    };
    let [least, most] = join_boxes(mesh.surface.positions.iter().map(|&position| [position; 2]));
    let skinned = |vertex: usize| {
        let arm = mesh.surface.positions[vertex] - least.midpoint(most);
        let carry = |joint| direction(joint) * (size * JOINT_TRAVEL) + direction(joint).cross(arm);
        mesh.deformation
            .influences_of(vertex)
            .iter()
            .map(|pull| carry(pull.joint) * pull.weight)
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

/// For each vertex, the error up to which it stays. A chain makes no vertices, so it can neither thicken a strand nor
/// move a layer aside, and holds those instead.
fn holds(guards: &Guards, vertices: usize) -> Vec<f32> {
    let guards: Vec<Guard> = (0..vertices as u32)
        .map(|vertex| guards.get(vertex).unwrap_or_default())
        .collect();
    let layered = guards
        .iter()
        .filter(|guard| guard.layering.is_some())
        .count();
    let holds_layers = layered as f32 <= guards.len() as f32 * MOST_LAYERED;
    let hold = |guard: &Guard| {
        let layer = guard
            .layering
            .filter(|_| holds_layers)
            .map_or(0.0, |layering| layering.size);
        guard.hold.max(guard.strand).max(layer)
    };
    guards.iter().map(hold).collect()
}

/// Appends the coarser levels. `vertices`, `parts` and the numbers in `guards` are those of the mesh's vertices.
pub(super) fn add_levels(
    mesh: &mut Deformable,
    vertices: &[Vertex],
    parts: &[u32],
    guards: &Guards,
) {
    let positions: Vec<[f32; 3]> = bytemuck::pod_collect_to_vec(&mesh.surface.positions);
    let motion = motion(mesh, extent(&positions));

    // Seams stay where they are, and so do places where vertices part in some pose.
    let place = |vertex: usize| {
        (vertices[vertex].position + 0.0)
            .to_array()
            .map(f32::to_bits)
    };
    let side = |vertex: usize| {
        (
            parts[vertex],
            vertices[vertex].uvs,
            vertices[vertex].tangent.w,
            motion[vertex],
        )
    };
    let mut sites: HashMap<[u32; 3], (usize, u8)> = HashMap::new();
    for vertex in 0..vertices.len() {
        let (first, flags) = sites.entry(place(vertex)).or_insert((vertex, 0));
        *flags |= if side(*first) == side(vertex) {
            0
        } else {
            PROTECT
        };
    }
    let flags: Vec<u8> = (0..vertices.len())
        .map(|vertex| sites[&place(vertex)].1)
        .collect();

    let uv_sets = if mesh.second_uvs.is_empty() {
        usize::from(!mesh.uvs.is_empty())
    } else {
        2
    };
    let indices = mesh.surface.triangles.as_flattened().to_vec();
    let mut job = Job::new(
        &positions,
        indices,
        vertices,
        (uv_sets, !mesh.colors.is_empty()),
        &motion,
    );
    let holds = holds(guards, vertices.len());
    let mut error = 0.0f32;
    let mut released = 0.0f32;
    while job.indices.len() > FEWEST_TRIANGLES * 3 {
        let ended = error.max(released);
        let locked = |(&flags, &hold): (&u8, &f32)| if hold > ended { flags | LOCK } else { flags };
        let result = job.collapse_edges(&flags.iter().zip(&holds).map(locked).collect::<Vec<_>>());
        if job.keeps(&result) > WORTHWHILE {
            let sizes = job
                .indices
                .iter()
                .map(|&vertex| holds[vertex as usize])
                .filter(|&hold| hold > ended);
            let Some(size) = guards.next_release(sizes.collect(), job.indices.len() / 3) else {
                break;
            };
            released = size;
            continue;
        }
        let (indices, added) = result;
        let mut triangles = indices.as_chunks::<3>().0.to_vec();
        triangles.sort_by_key(|triangle| parts[triangle[0] as usize]);
        let mut counts = vec![0; mesh.parts.len()];
        for triangle in triangles.iter() {
            counts[parts[triangle[0] as usize] as usize] += 1;
        }
        error = accumulate(error, added).max(released);
        job.indices = indices;
        mesh.levels.push(Level {
            error,
            parts: counts,
        });
        mesh.surface.triangles.extend(triangles);
    }
}
