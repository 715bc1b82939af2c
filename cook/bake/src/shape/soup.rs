//! The triangles that a shape is made from: a cut of each mesh's DAG, placed in the body's space.

use std::collections::HashMap;

use cookhouse_formats::mesh::{Mesh, Tolerance};
use glam::{BVec3, DVec3};

use super::{Part, ShapeParams, check_size, refused};
use crate::BakeError;

/// Jolt numbers a mesh's triangles in too few bits for many more.
const MAX_TRIANGLES: u64 = 20_000_000;

/// Triangles that share their corners wherever those coincide, which Jolt needs to find inner edges.
#[derive(Default)]
pub(super) struct Soup {
    pub(super) points: Vec<DVec3>,
    pub(super) triangles: Vec<[u32; 3]>,
}

impl Soup {
    pub(super) fn corners(&self) -> impl Iterator<Item = [DVec3; 3]> {
        self.triangles
            .iter()
            .map(|triangle| triangle.map(|corner| self.points[corner as usize]))
    }
}

/// The least and the greatest corner of the box around `points`.
pub(super) fn bounds<'a>(points: impl IntoIterator<Item = &'a DVec3>) -> [DVec3; 2] {
    points
        .into_iter()
        .fold([DVec3::MAX, DVec3::MIN], |[low, high], &point| {
            [low.min(point), high.max(point)]
        })
}

/// One of the eight corners of a box.
pub(super) fn corner([low, high]: [DVec3; 2], index: usize) -> DVec3 {
    DVec3::select(
        BVec3::new(index & 1 != 0, index & 2 != 0, index & 4 != 0),
        high,
        low,
    )
}

pub(super) struct Cutter<'a> {
    meshes: Vec<(Mesh, &'a [u8])>,
    tolerance: Tolerance,
    /// The middle of all parts, which every cut is relative to.
    pub(super) origin: DVec3,
}

impl<'a> Cutter<'a> {
    pub(super) fn new(
        artefacts: &'a [Vec<u8>],
        parts: &[Part],
        params: &ShapeParams,
    ) -> Result<Self, BakeError> {
        let open = |bytes: &'a Vec<u8>| {
            Ok((
                Mesh::open(&bytes.as_slice()).map_err(refused)?,
                bytes.as_slice(),
            ))
        };
        let meshes = artefacts
            .iter()
            .map(open)
            .collect::<Result<Vec<_>, BakeError>>()?;
        let mut corners = Vec::new();
        for part in parts {
            let own = meshes[part.mesh].0.bounds.map(|corner| corner.as_dvec3());
            corners.extend((0..8).map(|index| part.to_body.transform_point3(corner(own, index))));
        }
        let [low, high] = bounds(&corners);
        check_size(high - low)?;
        let metres = params.tolerance.map_or(
            ((high - low).max_element() / 500.0).clamp(0.001, 0.02),
            f64::from,
        );
        let tolerance = Tolerance::uniform(metres / f64::from(params.enlargement));
        let count = |part: &Part| {
            meshes[part.mesh]
                .0
                .triangles_in_cut(tolerance.refines(part.to_body))
        };
        let triangles: u64 = parts.iter().map(count).sum();
        if triangles > MAX_TRIANGLES {
            let limit = format!("the limit is {MAX_TRIANGLES}; raise `collision.tolerance`");
            return Err(refused(format!(
                "its cut has {triangles} triangles and {limit}"
            )));
        }
        Ok(Self {
            meshes,
            tolerance,
            origin: low.midpoint(high),
        })
    }

    pub(super) fn cut(&self, parts: &[Part]) -> Result<Soup, BakeError> {
        let mut soup = Soup::default();
        let mut known = HashMap::new();
        for part in parts {
            let (mesh, bytes) = &self.meshes[part.mesh];
            let order = if part.to_body.matrix3.determinant() < 0.0 {
                [0, 2, 1]
            } else {
                [0, 1, 2]
            };
            for cluster in mesh
                .cut(bytes, self.tolerance.refines(part.to_body))
                .map_err(refused)?
            {
                let number = |row| {
                    let point = part
                        .to_body
                        .transform_point3(mesh.format.position(row).as_dvec3())
                        - self.origin;
                    *known
                        .entry(point.to_array().map(f64::to_bits))
                        .or_insert_with(|| {
                            soup.points.push(point);
                            soup.points.len() as u32 - 1
                        })
                };
                let numbers: Vec<u32> = cluster
                    .lanes
                    .chunks_exact(mesh.format.lanes())
                    .map(number)
                    .collect();
                soup.triangles.extend(
                    cluster
                        .triangles
                        .iter()
                        .map(|t| order.map(|at| numbers[usize::from(t[at])])),
                );
            }
        }
        if soup.triangles.is_empty() {
            Err(refused("no triangle has any area"))
        } else {
            Ok(soup)
        }
    }
}
