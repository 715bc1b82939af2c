//! Texture charts: where they meet, and how a triangle that has come to span two is put back in one.

use std::collections::HashMap;

use glam::Vec3;

use super::patch::Patch;
use super::pieces;

/// What must be equal for two vertices at one site to lie in the same chart: the material, the texture
/// coordinates and the tangent's handedness. Normals are left to the error metric, or a flat-shaded
/// mesh could never simplify.
fn chart_key<'a>(patch: &'a Patch, vertex: u32) -> (u32, &'a [i32], Option<i32>) {
    let format = &patch.mesh.format;
    let row = patch.row(vertex);
    let uv_end = 5 + 2 * usize::from(format.uv_sets);
    (
        patch.part(vertex),
        &row[5..uv_end],
        format.tangents.then(|| row[uv_end + 2]),
    )
}

/// The vertices at sites where charts meet.
pub(super) fn seams(patch: &Patch) -> impl Iterator<Item = u32> {
    let plain = patch.mesh.part_count == 1 && patch.mesh.format.uv_sets == 0;
    let order = if plain { Vec::new() } else { patch.by_site() };
    let differ = |wedges: &&[(u32, u32)]| {
        wedges[1..]
            .iter()
            .any(|w| chart_key(patch, w.1) != chart_key(patch, wedges[0].1))
    };
    let on_seams = order.chunk_by(|a, b| a.0 == b.0).filter(differ).flatten();
    on_seams
        .map(|&(_, vertex)| vertex)
        .collect::<Vec<_>>()
        .into_iter()
}

/// Each vertex's chart, as the number of its first vertex.
pub(super) fn charts(patch: &Patch, indices: &[u32]) -> Vec<u32> {
    pieces::joined(patch, indices, |vertex| {
        (patch.site(vertex), chart_key(patch, vertex))
    })
}

/// The chart that most of a triangle's corners lie in.
pub(super) fn chart_of(charts: &[u32], triangle: [u32; 3]) -> u32 {
    let [a, b, c] = triangle.map(|vertex| charts[vertex as usize]);
    if b == c { b } else { a }
}

/// Gives each triangle of `after` one of the `charts`, as a triangle across two would show all of the
/// image between them. A stray corner keeps its place and takes the attributes of the chart's nearest
/// vertex. Returns how far, at most, that slides the texture.
pub(super) fn mend(patch: &mut Patch, charts: &[u32], after: &mut [u32]) -> f32 {
    let mut members: HashMap<u32, Vec<u32>> = HashMap::new();
    for (vertex, &chart) in (0..).zip(charts) {
        members.entry(chart).or_default().push(vertex);
    }
    let mut mended = HashMap::new();
    let mut slide = 0.0f32;
    for triangle in after.as_chunks_mut::<3>().0 {
        let chart = chart_of(charts, *triangle);
        for stray in triangle
            .iter_mut()
            .filter(|vertex| charts[**vertex as usize] != chart)
        {
            *stray = *mended
                .entry((patch.site(*stray), chart))
                .or_insert_with(|| {
                    let away = |vertex: u32| {
                        Vec3::from(patch.positions[vertex as usize])
                            .distance(patch.positions[*stray as usize].into())
                    };
                    let nearest = members[&chart]
                        .iter()
                        .copied()
                        .min_by(|&a, &b| away(a).total_cmp(&away(b)))
                        .unwrap_or(chart);
                    slide = slide.max(away(nearest));
                    if patch.site(nearest) == patch.site(*stray) {
                        return nearest;
                    }
                    let mut vertex = patch.copy(nearest);
                    vertex.site = patch.site(*stray);
                    // The position and the normal.
                    vertex.row[..5].copy_from_slice(&patch.row(*stray)[..5]);
                    patch.add(vertex)
                });
        }
    }
    slide
}
