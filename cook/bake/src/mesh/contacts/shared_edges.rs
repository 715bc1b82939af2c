//! Finds the open edges that two meshes of a model both have.

use foldhash::HashMap;

use super::table::Contacts;
use crate::mesh::placement::Placed;

/// The ends of edges that lie within one cell of this size, in metres, are the same.
const SHARED_CELL: f32 = 1.0 / 4096.0;

/// Adds the ends of the shared edges to `Contacts::shared`, for each mesh.
pub(super) fn find(placed: &[Placed], contacts: &mut [Contacts]) {
    // This gives the sorted cells of an edge's ends, and the cell of its triangle's third corner.
    let cells = |mesh: &Placed, edge: [u32; 3]| {
        let [a, b, inner] = edge.map(|point| {
            (mesh.positions[point as usize] / SHARED_CELL)
                .round()
                .as_i64vec3()
                .to_array()
        });
        ([a.min(b), a.max(b)], inner)
    };
    let mut first_users = HashMap::default();
    for (node, mesh) in placed.iter().enumerate() {
        for &edge in &mesh.topology.open_edges {
            let (ends, inner) = cells(mesh, edge);
            let (other, other_edge) = *first_users.entry(ends).or_insert((node, edge));
            // A copy of the same triangle, such as a leaf's back, does not continue the surface.
            if other != node && cells(&placed[other], other_edge).1 != inner {
                contacts[mesh.mesh].shared.extend(&edge[..2]);
                contacts[placed[other].mesh].shared.extend(&other_edge[..2]);
            }
        }
    }
}
