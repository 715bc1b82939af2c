//! The points and faces of a mesh.

use std::ops::Range;

use glam::DVec3;

use crate::error::{Result, ensure};
use crate::usd::compose::Prim;

/// The indices by which a primvar finds its value at one corner of a face.
#[derive(Clone, Copy)]
pub(super) struct CornerIndex {
    pub(super) face: usize,
    pub(super) point: usize,
    /// This counts the corners of all faces.
    pub(super) corner: usize,
}

/// Polygons whose points are finite and whose indices are in range.
#[derive(Default)]
pub(super) struct Topology {
    pub(super) points: Vec<DVec3>,
    /// The point at each corner, face after face.
    pub(super) corner_points: Vec<usize>,
    /// Each face's corners.
    pub(super) faces: Vec<Range<usize>>,
    /// The faces that are not drawn.
    pub(super) holes: Vec<usize>,
    /// Whether the faces are wound clockwise.
    pub(super) is_left_handed: bool,
}

impl Topology {
    pub(super) fn read(prim: &Prim) -> Result<Self> {
        let coordinates = prim.array("points", 3)?;
        let points: Vec<DVec3> = coordinates
            .as_chunks()
            .0
            .iter()
            .copied()
            .map(DVec3::from_array)
            .collect();
        ensure!(
            points.iter().all(|point| point.is_finite()),
            "a vertex position is not finite"
        );
        let corner_points = read_indices(prim, "faceVertexIndices", points.len())?;

        let mut faces = Vec::new();
        let mut corner_count = 0_usize;
        for &count in prim.array("faceVertexCounts", 1)?.iter() {
            ensure!(count >= 0.0, "a face has {count} corners");
            let start = corner_count;
            corner_count = start.saturating_add(count as usize);
            faces.push(start..corner_count);
        }
        ensure!(
            corner_count == corner_points.len(),
            "`faceVertexCounts` adds up to {corner_count}, but `faceVertexIndices` has {} entries",
            corner_points.len()
        );
        Ok(Self {
            holes: read_indices(prim, "holeIndices", faces.len())?,
            is_left_handed: prim.text("orientation").as_deref() == Some("leftHanded"),
            points,
            corner_points,
            faces,
        })
    }

    pub(super) fn add_face(&mut self, points: &[usize]) {
        let start = self.corner_points.len();
        self.corner_points.extend_from_slice(points);
        self.faces.push(start..self.corner_points.len());
    }
}

/// Reads an attribute that holds indices into a list of `count` items.
pub(super) fn read_indices(prim: &Prim, name: &str, count: usize) -> Result<Vec<usize>> {
    to_indices(&prim.array(name, 1)?, count)
        .map_err(|error| error.context(format_args!("`{name}`")))
}

/// Checks and converts indices into a list of `count` items.
pub(super) fn to_indices(numbers: &[f64], count: usize) -> Result<Vec<usize>> {
    let mut indices = Vec::with_capacity(numbers.len());
    for &number in numbers {
        let index = number as usize;
        ensure!(
            index as f64 == number && index < count,
            "index {number} is out of range: there are {count} items"
        );
        indices.push(index);
    }
    Ok(indices)
}
