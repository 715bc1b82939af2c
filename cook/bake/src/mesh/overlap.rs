//! Which triangles lie over which.

use std::ops::ControlFlow;

use cookhouse_formats::proxy::Branch;
use glam::Vec3;

/// A triangle's normal, as long as twice its area.
pub(super) fn area_vector([a, b, c]: [Vec3; 3]) -> Vec3 {
    (b - a).cross(c - a)
}

/// The box around a triangle, with `margin` on every side.
pub(super) fn box_around([a, b, c]: [Vec3; 3], margin: f32) -> [Vec3; 2] {
    [a.min(b).min(c) - margin, a.max(b).max(c) + margin]
}

/// Calls `visit` with the item of each leaf of `tree` that touches a box, until it breaks.
pub(super) fn search(
    tree: &[Branch],
    [least, most]: [Vec3; 2],
    mut visit: impl FnMut(usize) -> ControlFlow<()>,
) {
    let mut at = 0;
    while let Some(branch) = tree.get(at) {
        if !(branch.min.cmple(most) & branch.max.cmpge(least)).all() {
            at = branch.skip as usize;
            continue;
        }
        if branch.item != Branch::INNER && visit(branch.item as usize).is_break() {
            return;
        }
        at += 1;
    }
}

/// The part of a triangle that lies straight above or below another.
pub(super) struct Overlap {
    /// The polygon's corners, as barycentric coordinates.
    corners: [Vec3; 8],
    count: usize,
    /// The heights of the triangle's own corners above the other's plane.
    heights: Vec3,
}

impl Overlap {
    /// Clips `triangle` to the prism over `base`, whose unit normal is `normal` (Sutherland and Hodgman, 1974).
    pub(super) fn of(triangle: [Vec3; 3], base: [Vec3; 3], normal: Vec3) -> Self {
        let distances =
            |from: Vec3, along: Vec3| Vec3::from(triangle.map(|corner| (corner - from).dot(along)));
        let mut overlap = Self {
            corners: [Vec3::ZERO; 8],
            count: 3,
            heights: distances(base[0], normal),
        };
        overlap.corners[..3].copy_from_slice(&Vec3::AXES);
        for edge in 0..3 {
            let inward = normal.cross(base[(edge + 1) % 3] - base[edge]);
            overlap.clip(distances(base[edge], inward));
        }
        overlap
    }

    /// Keeps what is in front of a plane, from which the triangle's corners have these distances.
    fn clip(&mut self, distances: Vec3) {
        let before = self.corners;
        let count = std::mem::take(&mut self.count);
        for (index, &from) in before[..count].iter().enumerate() {
            let to = before[(index + 1) % count];
            let [here, there] = [from, to].map(|weights| weights.dot(distances));
            if here > 0.0 {
                self.push(from);
            }
            if (here > 0.0) != (there > 0.0) {
                self.push(from.lerp(to, here / (here - there)));
            }
        }
    }

    fn push(&mut self, corner: Vec3) {
        // Three planes leave six corners at most, but rounding may add some that all but coincide with others.
        if self.count < self.corners.len() {
            self.corners[self.count] = corner;
            self.count += 1;
        }
    }

    /// Each corner's barycentric coordinates, and its height above the base.
    pub(super) fn corners(&self) -> impl Iterator<Item = (Vec3, f32)> {
        self.corners[..self.count]
            .iter()
            .map(|&weights| (weights, weights.dot(self.heights)))
    }
}
