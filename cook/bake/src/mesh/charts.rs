//! Texture charts (UV islands), and the seams where they meet.
//!
//! `mesh/mod.rs` defines *patch*, *part*, *wedge*, *row* and *lane*.

use super::components;
use super::patch::Patch;

/// A row starts with three lanes of position and two of normal.
pub(super) const POSITION_AND_NORMAL_LANES: usize = 5;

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

/// Returns a label for each vertex: the lowest vertex index in its connected surface of one
/// material.
pub(super) fn surfaces(patch: &Patch, indices: &[u32]) -> Vec<u32> {
    components::label(patch, indices, |vertex| {
        (patch.position_id(vertex), patch.part(vertex))
    })
}

/// The chart that most of a triangle's corners lie in.
pub(super) fn chart_of(charts: &[u32], triangle: [u32; 3]) -> u32 {
    let [a, b, c] = triangle.map(|vertex| charts[vertex as usize]);
    if b == c { b } else { a }
}
