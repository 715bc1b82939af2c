//! A cooked mesh's stand-in for the rays of probe volumes.

use cookhouse_formats::FormatError;
use cookhouse_formats::mesh::{Group, Mesh, Vertex};
use cookhouse_formats::proxy::{Facet, Proxy};

use crate::{BakeError, Recipe};

/// The recipe of [`bake`].
pub const RECIPE: Recipe = Recipe {
    name: "proxy",
    version: 1,
    tools: "",
};

/// The cut strays by this share of the mesh's size, or by what its triangles force. Walls keep their places.
const ERROR: f32 = 1.0 / 2000.0;

const MOST_TRIANGLES: u64 = 16_384;

/// The triangles of the cut of a cooked mesh that strays by `share` of its size, or of the finest that has at most
/// `most`. Each has its part.
pub fn coarse_triangles(
    artefact: &[u8],
    share: f32,
    most: u64,
) -> Result<Vec<(u32, [Vertex; 3])>, FormatError> {
    let mesh = Mesh::open(&artefact)?;
    let refines = |error: f32| move |group: &Group| group.is_root() || group.error > error;
    // Groups are listed by falling error.
    let fitting = mesh
        .groups
        .partition_point(|group| mesh.triangles_in_cut(refines(group.error)) <= most);
    let is_whole = mesh.triangles() <= most;
    let forced = if is_whole {
        0.0
    } else {
        mesh.groups
            .get(fitting.saturating_sub(1))
            .map_or(0.0, |own| own.error)
    };
    let clusters = mesh.cut(
        &artefact,
        refines(forced.max(share * mesh.bounds[0].distance(mesh.bounds[1]))),
    )?;
    let lanes = mesh.format.lanes();
    let triangles = clusters.iter().flat_map(|cluster| {
        let vertex = |corner: u8| {
            mesh.format
                .vertex(&cluster.lanes[usize::from(corner) * lanes..][..lanes])
        };
        cluster
            .triangles
            .iter()
            .map(move |corners| (cluster.part, corners.map(vertex)))
    });
    Ok(triangles.collect())
}

/// The proxy of a cooked mesh.
pub fn bake(mesh: &[u8]) -> Result<Vec<u8>, BakeError> {
    let triangles = coarse_triangles(mesh, ERROR, MOST_TRIANGLES).map_err(BakeError::Mesh)?;
    let facet = |(part, [a, b, c]): (u32, [Vertex; 3])| Facet {
        corners: [a.position, b.position, c.position],
        part,
        color: ((a.color + b.color + c.color) * 85.0 + 0.5)
            .to_array()
            .map(|code| code as u8),
    };
    Ok(Proxy::of(triangles.into_iter().map(facet).collect()).write())
}
