//! Builds the coarse copy of a cooked mesh that probe volumes trace their rays against.

use cookhouse_formats::FormatError;
use cookhouse_formats::mesh::{Group, Mesh, Vertex};
use cookhouse_formats::proxy::{Proxy, ProxyTriangle};

use crate::{BakeError, Recipe};

/// The recipe of [`bake`].
pub const RECIPE: Recipe = Recipe {
    name: "proxy",
    version: 2,
    tools: "",
};

/// The proxy's error as a fraction of the mesh's size, unless the triangle limit forces more. It is
/// small enough for walls to stay in place.
const RELATIVE_ERROR: f32 = 1.0 / 2000.0;

const MAX_TRIANGLES: u64 = 16_384;

/// One triangle of a simplified mesh.
#[derive(Clone, Copy, Debug)]
pub struct CoarseTriangle {
    /// The index of the mesh part that the triangle belongs to.
    pub part: u32,
    /// The decoded vertices.
    pub corners: [Vertex; 3],
}

/// Returns the triangles of a cut through a cooked mesh's DAG, which is the set of clusters that is
/// drawn at one error. The cut's error is `relative_error` times the mesh's size, or more if that
/// is needed to stay within `max_triangles`.
pub fn coarse_triangles(
    artefact: &[u8],
    relative_error: f32,
    max_triangles: u64,
) -> Result<Vec<CoarseTriangle>, FormatError> {
    let mesh = Mesh::open(&artefact)?;
    let refines = |error: f32| move |group: &Group| group.is_root() || group.error > error;
    // Groups are listed by falling error.
    let fitting_groups = mesh
        .groups
        .partition_point(|group| mesh.triangles_in_cut(refines(group.error)) <= max_triangles);
    let fits_whole = mesh.triangles() <= max_triangles;
    let forced_error = if fits_whole {
        0.0
    } else {
        mesh.groups
            .get(fitting_groups.saturating_sub(1))
            .map_or(0.0, |group| group.error)
    };
    let size = mesh.bounds[0].distance(mesh.bounds[1]);
    let error = forced_error.max(relative_error * size);
    let clusters = mesh.cut(&artefact, refines(error))?;
    let lanes = mesh.format.lanes();
    let mut triangles = Vec::new();
    for cluster in clusters.iter() {
        let vertex = |corner: u8| {
            let first_lane = usize::from(corner) * lanes;
            mesh.format.vertex(&cluster.lanes[first_lane..][..lanes])
        };
        triangles.extend(cluster.triangles.iter().map(|corners| CoarseTriangle {
            part: cluster.part,
            corners: corners.map(vertex),
        }));
    }
    Ok(triangles)
}

/// Builds the ray-tracing proxy of a cooked mesh.
pub fn bake(mesh: &[u8]) -> Result<Vec<u8>, BakeError> {
    let triangles =
        coarse_triangles(mesh, RELATIVE_ERROR, MAX_TRIANGLES).map_err(BakeError::Mesh)?;
    Ok(Proxy::of(triangles.iter().map(to_facet).collect()).write())
}

/// Keeps a triangle's positions, and reduces its vertex colours to their mean.
fn to_facet(triangle: &CoarseTriangle) -> ProxyTriangle {
    let [a, b, c] = triangle.corners;
    // The factor of 255 / 3 averages the corners and scales the result to a byte.
    let color = (a.color + b.color + c.color) * 85.0 + 0.5;
    ProxyTriangle {
        corners: [a.position, b.position, c.position],
        part: triangle.part,
        color: color.to_array().map(|value| value as u8),
    }
}
