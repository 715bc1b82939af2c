//! Box searches and clipping, which find the triangles that lie over each other.

use cookhouse_formats::proxy::BvhNode;
use glam::Vec3;

/// A triangle's normal, as long as twice its area.
pub(super) fn area_vector([a, b, c]: [Vec3; 3]) -> Vec3 {
    (b - a).cross(c - a)
}

/// The box around a triangle, with `margin` on every side.
pub(super) fn box_around([a, b, c]: [Vec3; 3], margin: f32) -> [Vec3; 2] {
    [a.min(b).min(c) - margin, a.max(b).max(c) + margin]
}

/// Builds a tree by halving the list of `boxes` again and again, without sorting it. It is quick to
/// build, and good where neighbours in the list lie close.
pub(super) fn tree_in_order(boxes: &[[Vec3; 2]]) -> Vec<BvhNode> {
    let mut tree = Vec::with_capacity(boxes.len() * 2);
    if !boxes.is_empty() {
        push_subtree(&mut tree, boxes, 0);
    }
    tree
}

/// Appends the nodes over `boxes`, whose items are numbered from `first_item`, and returns the box
/// around them.
fn push_subtree(tree: &mut Vec<BvhNode>, boxes: &[[Vec3; 2]], first_item: usize) -> [Vec3; 2] {
    let root = tree.len();
    let [mut min, mut max] = boxes[0];
    tree.push(BvhNode {
        min,
        skip: root as u32 + 1,
        max,
        item: first_item as u32,
    });
    if boxes.len() > 1 {
        let (left, right) = boxes.split_at(boxes.len() / 2);
        let [left_min, left_max] = push_subtree(tree, left, first_item);
        let [right_min, right_max] = push_subtree(tree, right, first_item + left.len());
        min = left_min.min(right_min);
        max = left_max.max(right_max);
        tree[root] = BvhNode {
            min,
            skip: tree.len() as u32,
            max,
            item: BvhNode::INNER,
        };
    }
    [min, max]
}

/// The space straight above and below a triangle, which is called its base.
pub(super) struct Prism {
    base: [Vec3; 3],
    /// The base's unit normal.
    normal: Vec3,
    /// For the side that starts at each corner of the base, a normal that points inwards.
    side_normals: [Vec3; 3],
}

impl Prism {
    pub(super) fn over(base: [Vec3; 3], normal: Vec3) -> Self {
        let [a, b, c] = base;
        Self {
            base,
            normal,
            side_normals: [
                normal.cross(b - a),
                normal.cross(c - b),
                normal.cross(a - c),
            ],
        }
    }

    /// The part of a triangle that lies inside (Sutherland and Hodgman, 1974), or `None` if it is
    /// all beyond one side.
    pub(super) fn clip(&self, [a, b, c]: [Vec3; 3]) -> Option<Overlap> {
        let distances = |origin: Vec3, normal: Vec3| {
            Vec3::new(
                (a - origin).dot(normal),
                (b - origin).dot(normal),
                (c - origin).dot(normal),
            )
        };
        let mut side_distances = [Vec3::ZERO; 3];
        for (side, to_side) in side_distances.iter_mut().enumerate() {
            *to_side = distances(self.base[side], self.side_normals[side]);
            if to_side.x <= 0.0 && to_side.y <= 0.0 && to_side.z <= 0.0 {
                return None;
            }
        }
        let mut overlap = Overlap {
            corners: [Vec3::ZERO; 8],
            count: 3,
            heights: distances(self.base[0], self.normal),
        };
        overlap.corners[..3].copy_from_slice(&Vec3::AXES);
        for to_side in side_distances {
            overlap.clip(to_side);
        }
        Some(overlap)
    }
}

/// The part of a triangle that lies inside a [`Prism`].
pub(super) struct Overlap {
    /// The polygon's corners, as barycentric coordinates in the triangle.
    corners: [Vec3; 8],
    count: usize,
    /// The heights of the triangle's three corners above the prism's base.
    heights: Vec3,
}

impl Overlap {
    /// Keeps what is in front of a plane, from which the triangle's corners have these distances.
    fn clip(&mut self, distances: Vec3) {
        let before = self.corners;
        let count = std::mem::take(&mut self.count);
        for (index, &from) in before[..count].iter().enumerate() {
            let to = before[if index + 1 == count { 0 } else { index + 1 }];
            let here = from.dot(distances);
            let there = to.dot(distances);
            if here > 0.0 {
                self.push(from);
            }
            if (here > 0.0) != (there > 0.0) {
                self.push(from.lerp(to, here / (here - there)));
            }
        }
    }

    fn push(&mut self, corner: Vec3) {
        // Three planes leave six corners at most, but rounding may add some that almost coincide
        // with others.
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
