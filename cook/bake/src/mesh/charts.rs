//! Texture charts: where they meet, and how a triangle that has come to span two is put back in one.

use std::collections::HashMap;

use glam::Vec3;

use super::patch::Patch;

/// What must be equal for two vertices at one site to lie in the same chart: the material, the texture
/// coordinates and the tangent's handedness. Normals are left to the error metric, or a flat-shaded
/// mesh could never simplify.
fn chart_key<'a>(patch: &'a Patch, vertex: u32) -> (u32, &'a [i32], Option<i32>) {
    let (format, row) = (&patch.mesh.format, patch.row(vertex));
    let uv_end = 5 + 2 * usize::from(format.uv_sets);
    (patch.part(vertex), &row[5..uv_end], format.tangents.then(|| row[uv_end + 2]))
}

/// The vertices at sites where charts meet.
pub(super) fn seams(patch: &Patch) -> impl Iterator<Item = u32> {
    let plain = patch.mesh.part_count == 1 && patch.mesh.format.uv_sets == 0;
    let order = if plain { Vec::new() } else { patch.by_site() };
    let differ =
        |wedges: &&[(u32, u32)]| wedges[1..].iter().any(|w| chart_key(patch, w.1) != chart_key(patch, wedges[0].1));
    let on_seams = order.chunk_by(|a, b| a.0 == b.0).filter(differ).flatten();
    on_seams.map(|&(_, vertex)| vertex).collect::<Vec<_>>().into_iter()
}

/// Each vertex's chart, as a number that the vertices in it share.
fn charts(patch: &Patch, indices: &[u32]) -> Vec<u32> {
    fn root(links: &mut [u32], mut at: u32) -> u32 {
        while links[at as usize] != at {
            links[at as usize] = links[links[at as usize] as usize];
            at = links[at as usize];
        }
        at
    }
    let count = patch.vertices.len() as u32;
    let (mut links, mut firsts) = ((0..count).collect::<Vec<_>>(), HashMap::new());
    let alike = (0..count).map(|v| [v, *firsts.entry((patch.site(v), chart_key(patch, v))).or_insert(v)]);
    for [a, b] in alike.chain(indices.as_chunks().0.iter().flat_map(|&[a, b, c]| [[a, b], [b, c]])) {
        let [a, b] = [root(&mut links, a), root(&mut links, b)];
        links[a.max(b) as usize] = a.min(b);
    }
    (0..count).map(|vertex| root(&mut links, vertex)).collect()
}

/// Gives each triangle of `after` one chart of `before`, as a triangle across two would show all of the
/// image between them. A stray corner keeps its place and takes the attributes of the chart's nearest
/// vertex. Returns how far, at most, that slides the texture.
pub(super) fn mend(patch: &mut Patch, before: &[u32], after: &mut [u32]) -> f32 {
    let charts = charts(patch, before);
    let mut members: HashMap<u32, Vec<u32>> = HashMap::new();
    (0..).zip(&charts).for_each(|(vertex, &chart)| members.entry(chart).or_default().push(vertex));
    let (mut mended, mut slide) = (HashMap::new(), 0.0f32);
    for triangle in after.as_chunks_mut::<3>().0 {
        let own = triangle.map(|vertex| charts[vertex as usize]);
        let votes = |chart: &u32| (own.iter().filter(|&other| other == chart).count(), members[chart].len());
        let chart = own.into_iter().max_by_key(votes).unwrap_or(own[0]);
        for stray in triangle.iter_mut().filter(|vertex| charts[**vertex as usize] != chart) {
            *stray = *mended.entry((patch.site(*stray), chart)).or_insert_with(|| {
                let away = |vertex: u32| {
                    Vec3::from(patch.positions[vertex as usize]).distance(patch.positions[*stray as usize].into())
                };
                let nearest =
                    members[&chart].iter().copied().min_by(|&a, &b| away(a).total_cmp(&away(b))).unwrap_or(chart);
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
