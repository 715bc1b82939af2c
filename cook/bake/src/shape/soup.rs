//! The triangles that a shape is made from: a cut of each mesh's DAG, placed in the body's space.

use std::collections::HashMap;

use cookhouse_formats::mesh::{Mesh, Tolerance};
use glam::{BVec3, DVec3};

use super::jolt::{check_size, shape_error};
use super::params::{Part, ShapeParams};
use crate::BakeError;

/// Jolt's triangle IDs have too few bits for a mesh much larger than this.
const MAX_TRIANGLES: u64 = 20_000_000;

/// Triangles that share their corners wherever those coincide, which Jolt needs to find inner
/// edges.
#[derive(Default)]
pub(super) struct TriangleSoup {
    pub(super) points: Vec<DVec3>,
    pub(super) triangles: Vec<[u32; 3]>,
}

impl TriangleSoup {
    pub(super) fn corners(&self) -> impl Iterator<Item = [DVec3; 3]> {
        self.triangles
            .iter()
            .map(|triangle| triangle.map(|corner| self.points[corner as usize]))
    }
}

/// Returns the minimum and maximum corners of the box around `points`.
pub(super) fn bounds<'a>(points: impl IntoIterator<Item = &'a DVec3>) -> [DVec3; 2] {
    points
        .into_iter()
        .fold([DVec3::MAX, DVec3::MIN], |[low, high], &point| {
            [low.min(point), high.max(point)]
        })
}

/// Returns one of the eight corners of a box.
pub(super) fn corner(bounds: [DVec3; 2], index: usize) -> DVec3 {
    let [low, high] = bounds;
    DVec3::select(
        BVec3::new(index & 1 != 0, index & 2 != 0, index & 4 != 0),
        high,
        low,
    )
}

/// A cooked mesh, and the artefact from which its clusters are read.
struct SourceMesh<'a> {
    mesh: Mesh,
    bytes: &'a [u8],
}

/// Returns the tolerance in metres for a shape of this size, where the settings give none.
fn default_tolerance(size: DVec3) -> f64 {
    (size.max_element() / 500.0).clamp(0.001, 0.02)
}

/// Cuts the meshes' DAGs at the shape's tolerance, and welds the results.
pub(super) struct SoupBuilder<'a> {
    meshes: Vec<SourceMesh<'a>>,
    tolerance: Tolerance,
    /// The centre of all parts. The positions of extracted triangles are relative to it.
    pub(super) origin: DVec3,
}

impl<'a> SoupBuilder<'a> {
    pub(super) fn new(
        artefacts: &'a [Vec<u8>],
        parts: &[Part],
        params: &ShapeParams,
    ) -> Result<Self, BakeError> {
        let mut meshes = Vec::new();
        for artefact in artefacts {
            let bytes = artefact.as_slice();
            let mesh = Mesh::open(&bytes).map_err(shape_error)?;
            meshes.push(SourceMesh { mesh, bytes });
        }
        let mut corners = Vec::new();
        for part in parts {
            let mesh_bounds = meshes[part.mesh]
                .mesh
                .bounds
                .map(|corner| corner.as_dvec3());
            corners.extend(
                (0..8).map(|index| part.to_body.transform_point3(corner(mesh_bounds, index))),
            );
        }
        let [low, high] = bounds(&corners);
        check_size(high - low)?;
        let metres = params
            .tolerance
            .map_or(default_tolerance(high - low), f64::from);
        let tolerance = Tolerance::uniform(metres / f64::from(params.enlargement));
        let count = |part: &Part| {
            meshes[part.mesh]
                .mesh
                .triangles_in_cut(tolerance.refines(part.to_body))
        };
        let triangles: u64 = parts.iter().map(count).sum();
        if triangles > MAX_TRIANGLES {
            let limit = format!("the limit is {MAX_TRIANGLES}; raise `collision.tolerance`");
            return Err(shape_error(format!(
                "its cut has {triangles} triangles and {limit}"
            )));
        }
        Ok(Self {
            meshes,
            tolerance,
            origin: low.midpoint(high),
        })
    }

    pub(super) fn cut(&self, parts: &[Part]) -> Result<TriangleSoup, BakeError> {
        let mut soup = TriangleSoup::default();
        let mut point_indices = HashMap::new();
        for part in parts {
            let SourceMesh { mesh, bytes } = &self.meshes[part.mesh];
            // A mirroring transform reverses the winding.
            let winding = if part.to_body.matrix3.determinant() < 0.0 {
                [0, 2, 1]
            } else {
                [0, 1, 2]
            };
            for cluster in mesh
                .cut(bytes, self.tolerance.refines(part.to_body))
                .map_err(shape_error)?
            {
                let weld = |vertex| {
                    let position = mesh.format.position(vertex).as_dvec3();
                    let point = part.to_body.transform_point3(position) - self.origin;
                    let key = point.to_array().map(f64::to_bits);
                    *point_indices.entry(key).or_insert_with(|| {
                        soup.points.push(point);
                        soup.points.len() as u32 - 1
                    })
                };
                let indices: Vec<u32> = cluster
                    .lanes
                    .chunks_exact(mesh.format.lanes())
                    .map(weld)
                    .collect();
                soup.triangles.extend(
                    cluster.triangles.iter().map(|triangle| {
                        winding.map(|corner| indices[usize::from(triangle[corner])])
                    }),
                );
            }
        }
        if soup.triangles.is_empty() {
            Err(shape_error("no triangle has any area"))
        } else {
            Ok(soup)
        }
    }
}
