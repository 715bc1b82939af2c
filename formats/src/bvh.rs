//! A bounding volume hierarchy that is stored depth first, and so is walked without a stack.

use std::ops::ControlFlow;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

/// Items are sorted into this many bins on each axis, and a split lies between two bins.
const BINS: usize = 12;

/// Beyond this depth, a node's items are split into equal halves, so that no input can overflow the
/// call stack.
const MAX_SAH_DEPTH: u32 = 40;

/// A node of the hierarchy. Its descendants follow it.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct BvhNode {
    /// The minimum corner of the bounding box.
    pub min: Vec3,
    /// The index of the first node after its descendants, where a ray that misses it goes on.
    pub skip: u32,
    /// The maximum corner of the bounding box.
    pub max: Vec3,
    /// The index of a leaf's item, or [`Self::INNER`].
    pub item: u32,
}

type Bounds = [Vec3; 2];

const EMPTY: Bounds = [Vec3::INFINITY, Vec3::NEG_INFINITY];

impl BvhNode {
    /// The value of `item` for an inner node.
    pub const INNER: u32 = u32::MAX;

    /// A tree with a leaf for each of these boxes, by the binned surface area heuristic (Wald,
    /// 2007).
    pub fn build(boxes: &[[Vec3; 2]]) -> Vec<Self> {
        let mut items = Vec::from_iter(0..boxes.len() as u32);
        let mut tree = Vec::new();
        if !items.is_empty() {
            build_subtree(&mut tree, &mut items, boxes, 0);
        }
        tree
    }

    /// Calls `visit` with the item of each leaf of `tree` that touches a box, until it breaks.
    #[inline]
    pub fn search(
        tree: &[Self],
        [min, max]: [Vec3; 2],
        mut visit: impl FnMut(usize) -> ControlFlow<()>,
    ) {
        let mut index = 0;
        while let Some(node) = tree.get(index) {
            let touches = node.min.x <= max.x
                && node.max.x >= min.x
                && node.min.y <= max.y
                && node.max.y >= min.y
                && node.min.z <= max.z
                && node.max.z >= min.z;
            if !touches {
                index = node.skip as usize;
                continue;
            }
            if node.item != Self::INNER && visit(node.item as usize).is_break() {
                return;
            }
            index += 1;
        }
    }
}

fn union(a: Bounds, b: Bounds) -> Bounds {
    [a[0].min(b[0]), a[1].max(b[1])]
}

/// Returns the box around some points.
pub(crate) fn bounds_of(points: impl IntoIterator<Item = Vec3>) -> Bounds {
    points
        .into_iter()
        .map(|point| [point; 2])
        .fold(EMPTY, union)
}

/// Appends the subtree over `items`, which index `boxes`.
fn build_subtree(tree: &mut Vec<BvhNode>, items: &mut [u32], boxes: &[Bounds], depth: u32) {
    let index = tree.len();
    let [min, max] = items
        .iter()
        .map(|&item| boxes[item as usize])
        .fold(EMPTY, union);
    let is_leaf = items.len() == 1;
    let item = if is_leaf { items[0] } else { BvhNode::INNER };
    tree.push(BvhNode {
        min,
        skip: 0,
        max,
        item,
    });
    if !is_leaf {
        let split = if depth < MAX_SAH_DEPTH {
            partition(items, boxes)
        } else {
            None
        };
        let (left, right) = items.split_at_mut(split.unwrap_or(items.len() / 2));
        build_subtree(tree, left, boxes, depth + 1);
        build_subtree(tree, right, boxes, depth + 1);
    }
    tree[index].skip = tree.len() as u32;
}

/// Some items and the box around them.
#[derive(Clone, Copy)]
struct Bin {
    count: usize,
    bounds: Bounds,
}

impl Bin {
    const EMPTY: Self = Self {
        count: 0,
        bounds: EMPTY,
    };

    fn merge(self, other: Self) -> Self {
        Self {
            count: self.count + other.count,
            bounds: union(self.bounds, other.bounds),
        }
    }

    /// The surface area heuristic: the number of items times half of the box's area.
    fn cost(self) -> f32 {
        let size = self.bounds[1] - self.bounds[0];
        self.count as f32 * (size.x * size.y + size.y * size.z + size.z * size.x)
    }
}

#[derive(Clone, Copy)]
struct Split {
    cost: f32,
    axis: usize,
    first_right_bin: usize,
    left_count: usize,
}

/// Orders items into the two groups that cost least, and returns the first group's length. Returns
/// `None` if no plane separates them.
fn partition(items: &mut [u32], boxes: &[Bounds]) -> Option<usize> {
    // The sum of the corners is twice the centre, and sorts in the same order.
    let center = |item: u32| boxes[item as usize][0] + boxes[item as usize][1];
    let [min, max] = bounds_of(items.iter().map(|&item| center(item)));
    let bin_of = |item, axis: usize| {
        let fraction = (center(item) - min) / (max - min);
        ((fraction[axis] * BINS as f32) as usize).min(BINS - 1)
    };
    let mut best: Option<Split> = None;
    for axis in 0..3 {
        let mut bins = [Bin::EMPTY; BINS];
        for &item in &*items {
            let bin = &mut bins[bin_of(item, axis)];
            bin.count += 1;
            bin.bounds = union(bin.bounds, boxes[item as usize]);
        }
        for first_right_bin in 1..BINS {
            let (left, right) = bins.split_at(first_right_bin);
            let left = left.iter().copied().fold(Bin::EMPTY, Bin::merge);
            let right = right.iter().copied().fold(Bin::EMPTY, Bin::merge);
            let cost = left.cost() + right.cost();
            if left.count > 0 && right.count > 0 && best.is_none_or(|best| cost < best.cost) {
                best = Some(Split {
                    cost,
                    axis,
                    first_right_bin,
                    left_count: left.count,
                });
            }
        }
    }
    let best = best?;
    items.sort_by_key(|&item| bin_of(item, best.axis) >= best.first_right_bin);
    Some(best.left_count)
}
