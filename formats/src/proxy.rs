//! A mesh's stand-in for rays: a coarse cut in a tree of boxes, which is walked without a stack.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::FormatError;
use crate::container::{Kind, Source, pod_table};
use crate::error::require;

const KIND: Kind = Kind {
    name: "proxy",
    magic: *b"CKPX",
    version: 1,
};

/// A split is chosen among this many planes on each axis.
const BINS: usize = 12;

/// Below this depth the tree is split in halves, so that no input makes it deeper than the call stack.
const DEEPEST: u32 = 40;

/// A box of a tree. Its descendants follow it.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Branch {
    /// The least corner.
    pub min: Vec3,
    /// The place of the first box that is not among them.
    pub skip: u32,
    /// The greatest corner.
    pub max: Vec3,
    /// What a leaf holds, or [`Self::INNER`].
    pub item: u32,
}

type Corners = [Vec3; 2];

const EMPTY: Corners = [Vec3::INFINITY, Vec3::NEG_INFINITY];

fn join([least, most]: Corners, [min, max]: Corners) -> Corners {
    [least.min(min), most.max(max)]
}

impl Branch {
    /// The item of a box that is no leaf.
    pub const INNER: u32 = u32::MAX;

    /// A tree with a leaf for each of these boxes, by the binned surface area heuristic (Wald, 2007).
    pub fn tree(boxes: &[[Vec3; 2]]) -> Vec<Self> {
        let mut items = Vec::from_iter(0..boxes.len() as u32);
        let mut tree = Vec::new();
        if !items.is_empty() {
            grow(&mut tree, &mut items, boxes, 0);
        }
        tree
    }
}

fn grow(tree: &mut Vec<Branch>, items: &mut [u32], boxes: &[Corners], depth: u32) {
    let at = tree.len();
    let [min, max] = items
        .iter()
        .map(|&item| boxes[item as usize])
        .fold(EMPTY, join);
    tree.push(Branch {
        min,
        skip: 0,
        max,
        item: if let [only] = *items {
            only
        } else {
            Branch::INNER
        },
    });
    if items.len() > 1 {
        let middle = Some(&mut *items)
            .filter(|_| depth < DEEPEST)
            .and_then(|items| split(items, boxes));
        let halves = items.split_at_mut(middle.unwrap_or(items.len() / 2));
        for half in <[_; 2]>::from(halves) {
            grow(tree, half, boxes, depth + 1);
        }
    }
    tree[at].skip = tree.len() as u32;
}

/// Orders items into the two groups that cost least, and returns the first one's length.
fn split(items: &mut [u32], boxes: &[Corners]) -> Option<usize> {
    let center = |item: u32| boxes[item as usize][0] + boxes[item as usize][1];
    let [least, most] = items
        .iter()
        .map(|&item| [center(item); 2])
        .fold(EMPTY, join);
    let bin = |item, axis: usize| {
        ((((center(item) - least) / (most - least))[axis] * BINS as f32) as usize).min(BINS - 1)
    };
    let mut best: Option<(f32, usize, usize, usize)> = None;
    for axis in 0..3 {
        let mut bins = [(0, EMPTY); BINS];
        for &item in &*items {
            let own = &mut bins[bin(item, axis)];
            *own = (own.0 + 1, join(own.1, boxes[item as usize]));
        }
        let side = |range: Range<usize>| {
            let (count, [min, max]) = bins[range]
                .iter()
                .fold((0, EMPTY), |all, own| (all.0 + own.0, join(all.1, own.1)));
            let size = max - min;
            (
                count,
                count as f32 * (size.x * size.y + size.y * size.z + size.z * size.x),
            )
        };
        for plane in 1..BINS {
            let below = side(0..plane);
            let above = side(plane..BINS);
            if below.0 > 0 && above.0 > 0 && best.is_none_or(|(cost, ..)| below.1 + above.1 < cost)
            {
                best = Some((below.1 + above.1, axis, plane, below.0));
            }
        }
    }
    let (_, axis, plane, count) = best?;
    items.sort_by_key(|&item| bin(item, axis) >= plane);
    Some(count)
}

/// A triangle.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Facet {
    /// Anticlockwise.
    pub corners: [Vec3; 3],
    /// It picks the material.
    pub part: u32,
    /// The mean of its vertices' linear colours.
    pub color: [u8; 4],
}

/// A cooked proxy.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Proxy {
    /// In the mesh's space.
    #[serde(with = "pod_table")]
    pub facets: Vec<Facet>,
    /// Its leaves index those.
    #[serde(with = "pod_table")]
    pub tree: Vec<Branch>,
}

impl Proxy {
    /// Puts triangles into a tree.
    pub fn of(facets: Vec<Facet>) -> Self {
        let boxes = facets.iter().map(|facet| {
            facet
                .corners
                .map(|corner| [corner; 2])
                .into_iter()
                .fold(EMPTY, join)
        });
        Self {
            tree: Branch::tree(&boxes.collect::<Vec<_>>()),
            facets,
        }
    }

    /// The artefact.
    pub fn write(&self) -> Vec<u8> {
        KIND.write(self, Vec::new())
    }

    /// Reads and checks it. Every walk through its tree ends.
    pub fn open(source: &dyn Source) -> Result<Self, FormatError> {
        let (proxy, _): (Self, _) = KIND.open(source)?;
        let is_sound = |(at, own): (usize, &Branch)| {
            (at + 1..=proxy.tree.len()).contains(&(own.skip as usize))
                && (own.item == Branch::INNER || (own.item as usize) < proxy.facets.len())
        };
        require(
            proxy.tree.iter().enumerate().all(is_sound),
            "a proxy's tree names what it does not have",
        )?;
        Ok(proxy)
    }
}
