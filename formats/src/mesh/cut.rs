//! Cuts through the DAG on the CPU. `shaders/wgsl/geometry/lod_selection.wgsl` makes the same
//! decision.
//!
//! A cut is the set of clusters that is drawn for one view. It covers the surface exactly once. A
//! group is refined if its simplification is too coarse for the view.

use glam::{DAffine3, DMat3, DVec3};

use super::{Cluster, Group, Mesh};
use crate::FormatError;
use crate::container::Source;

/// The error that a cut may have relative to the source: `metres + per_metre × distance from eye`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tolerance {
    /// The error allowed at any distance.
    pub metres: f64,
    /// The error allowed for each metre between the eye and a group's sphere.
    pub per_metre: f64,
    /// The eye, in the world.
    pub eye: DVec3,
}

impl Tolerance {
    /// The source's own triangles, even where simplifying them would cost nothing. Every error is
    /// above a negative tolerance, so every group is refined.
    pub const FULL: Self = Self::uniform(-1.0);

    /// The same error everywhere.
    pub const fn uniform(metres: f64) -> Self {
        Self {
            metres,
            per_metre: 0.0,
            eye: DVec3::ZERO,
        }
    }

    /// An error that grows with the distance from `eye`.
    pub const fn from_eye(eye: DVec3, per_metre: f64) -> Self {
        Self {
            metres: 0.0,
            per_metre,
            eye,
        }
    }

    /// Returns a predicate for whether a group must be drawn instead of its simplification, for a
    /// mesh placed at `to_world`. If it is true for a group, it is also true for that group's
    /// parents.
    pub fn refines(self, to_world: DAffine3) -> impl Fn(&Group) -> bool {
        let scale = max_scale(&to_world.matrix3);
        move |group| {
            let center = to_world.transform_point3(group.center.as_dvec3());
            let distance = (center.distance(self.eye) - f64::from(group.radius) * scale).max(0.0);
            group.is_root()
                || f64::from(group.error) * scale > self.metres + self.per_metre * distance
        }
    }
}

/// A bound on how much `matrix` stretches any vector; exact unless it shears.
pub fn max_scale(matrix: &DMat3) -> f64 {
    // Gershgorin's bound on the largest eigenvalue of MᵀM.
    let gram = (matrix.transpose() * *matrix).abs();
    (gram * DVec3::ONE).max_element().sqrt()
}

impl Mesh {
    /// Returns the number of triangles at full detail.
    pub fn triangles(&self) -> u64 {
        self.triangles_in_cut(|_| true)
    }

    /// Returns the number of triangles at the coarsest LOD.
    pub fn root_triangles(&self) -> u64 {
        self.triangles_in_cut(Group::is_root)
    }

    /// The triangles in the cut that `refines` picks, counted without reading a page.
    pub fn triangles_in_cut(&self, refines: impl Fn(&Group) -> bool) -> u64 {
        // Refining a group replaces its simplification with its own triangles.
        let added_triangles =
            |group: &Group| u64::from(group.triangles - group.simplified_triangles);
        self.groups
            .iter()
            .filter(|group| refines(group))
            .map(added_triangles)
            .sum()
    }

    /// The clusters in the cut that `refines` picks, in the order of their groups.
    pub fn cut(
        &self,
        source: &dyn Source,
        refines: impl Fn(&Group) -> bool,
    ) -> Result<Vec<Cluster>, FormatError> {
        let refined: Vec<bool> = self.groups.iter().map(refines).collect();
        let mut clusters = Vec::new();
        for id in self.group_ids().filter(|id| refined[id.index()]) {
            let page = self.read_page(source, id)?;
            clusters.extend(
                page.into_iter()
                    .filter(|cluster| cluster.source.is_none_or(|finer| !refined[finer.index()])),
            );
        }
        Ok(clusters)
    }
}
