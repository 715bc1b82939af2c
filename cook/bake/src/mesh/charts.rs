//! Texture charts (UV islands): where they meet, and how a triangle that has come to span two is
//! put back in one.
//!
//! `mesh/mod.rs` defines *patch*, *part*, *wedge*, *row* and *lane*.

use std::collections::HashMap;

use super::components;
use super::patch::Patch;

/// A row starts with three lanes of position and two of normal.
const POSITION_AND_NORMAL_LANES: usize = 5;

#[derive(PartialEq, Eq, Hash)]
struct ChartKey<'a> {
    part: u32,
    uvs: &'a [i32],
    handedness: Option<i32>,
}

/// Returns the attributes that must be equal for two vertices at one welded position to lie in the
/// same chart: the material, the texture coordinates and the tangent's handedness. Normals are left
/// to the error metric, or a flat-shaded mesh could never simplify.
fn chart_key<'a>(patch: &'a Patch, vertex: u32) -> ChartKey<'a> {
    let format = &patch.mesh.format;
    let row = patch.row(vertex);
    let uv_end = POSITION_AND_NORMAL_LANES + 2 * usize::from(format.uv_sets);
    ChartKey {
        part: patch.part(vertex),
        uvs: &row[POSITION_AND_NORMAL_LANES..uv_end],
        handedness: format.tangents.then(|| row[uv_end + 2]),
    }
}

/// The vertices at welded positions where charts meet.
pub(super) fn seams(patch: &Patch) -> Vec<u32> {
    let mut on_seams = Vec::new();
    if patch.mesh.part_count == 1 && patch.mesh.format.uv_sets == 0 {
        return on_seams;
    }
    for wedges in patch.by_position_id().chunk_by(|a, b| a.0 == b.0) {
        let (_, first) = wedges[0];
        if wedges[1..]
            .iter()
            .any(|&(_, vertex)| chart_key(patch, vertex) != chart_key(patch, first))
        {
            on_seams.extend(wedges.iter().map(|&(_, vertex)| vertex));
        }
    }
    on_seams
}

/// Returns a label for each vertex: the lowest vertex index in its chart.
pub(super) fn charts(patch: &Patch, indices: &[u32]) -> Vec<u32> {
    components::label(patch, indices, |vertex| {
        (patch.position_id(vertex), chart_key(patch, vertex))
    })
}

/// The chart that most of a triangle's corners lie in.
pub(super) fn chart_of(charts: &[u32], triangle: [u32; 3]) -> u32 {
    let [a, b, c] = triangle.map(|vertex| charts[vertex as usize]);
    if b == c { b } else { a }
}

/// Puts each of the simplified triangles, `after`, into a single chart, as a triangle across two
/// charts would show all of the image between them. A stray corner keeps its place and takes the
/// attributes of the chart's nearest vertex. Returns how far, at most, that slides the texture.
pub(super) fn repair_spanning_triangles(
    patch: &mut Patch,
    charts: &[u32],
    after: &mut [u32],
) -> f32 {
    let mut members: HashMap<u32, Vec<u32>> = HashMap::new();
    for (vertex, &chart) in (0..).zip(charts) {
        members.entry(chart).or_default().push(vertex);
    }
    let mut replacements = HashMap::new();
    let mut max_slide = 0.0f32;
    for triangle in after.as_chunks_mut::<3>().0 {
        let chart = chart_of(charts, *triangle);
        for corner in triangle {
            let stray = *corner;
            if charts[stray as usize] == chart {
                continue;
            }
            *corner = *replacements
                .entry((patch.position_id(stray), chart))
                .or_insert_with(|| {
                    let distance =
                        |vertex: u32| patch.position(vertex).distance(patch.position(stray));
                    let nearest = members[&chart]
                        .iter()
                        .copied()
                        .min_by(|&a, &b| distance(a).total_cmp(&distance(b)))
                        .unwrap_or(chart);
                    max_slide = max_slide.max(distance(nearest));
                    with_attributes_of(patch, stray, nearest)
                });
        }
    }
    max_slide
}

/// Returns a vertex with the position and the normal of `stray`, and the other attributes of
/// `donor`.
fn with_attributes_of(patch: &mut Patch, stray: u32, donor: u32) -> u32 {
    if patch.position_id(donor) == patch.position_id(stray) {
        return donor;
    }
    let mut vertex = patch.copy(donor);
    vertex.position_id = patch.position_id(stray);
    vertex.row[..POSITION_AND_NORMAL_LANES]
        .copy_from_slice(&patch.row(stray)[..POSITION_AND_NORMAL_LANES]);
    patch.add(vertex)
}
