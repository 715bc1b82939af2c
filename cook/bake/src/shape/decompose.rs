//! Approximate convex decomposition, after Mamou's V-HACD ("Volumetric Hierarchical Approximate
//! Convex Decomposition", 2016). The solid's voxels are split by planes where they are most
//! concave, and then the pairs of regions whose union adds the least concavity are merged.
//!
//! The final hulls come from the triangles clipped to each region, so they follow the surface and
//! not the voxels.

use std::collections::BTreeMap;

use glam::{DVec3, I64Vec3};
use rayon::prelude::*;

use super::hull::Hull;
use super::soup::{TriangleSoup, bounds, corner};
use super::voxels::{Voxels, clip_to_slab};

/// A region is convex enough when its concavity is at most the number of solid cells divided by
/// this.
const SOLID_CELLS_PER_CONCAVITY: i64 = 500;

/// Splitting makes this many times the regions that are wanted, which leaves merging a choice.
const OVERSPLIT: usize = 3;

/// The planes that are tried along each axis before the search closes in on the best.
const COARSE_PLANES: i64 = 6;

/// Hulls are built on a grid this much finer than the cells, so that a flat region can be given a
/// thickness.
const SUBDIVISIONS: i64 = 8;

/// A box of voxels, given by its minimum and maximum cell, inclusive.
type Block = [I64Vec3; 2];

/// A set of solid cells that will become one convex hull.
#[derive(Clone)]
struct Region {
    /// The region consists of the solid cells in these blocks.
    blocks: Vec<Block>,
    bounds: Block,
    /// The cells at the corners of its hull.
    corners: Vec<I64Vec3>,
    /// The number of empty cells whose centres lie within the hull of its cells' centres.
    concavity: i64,
}

/// Returns a set of points for each of at most `max_hulls` convex hulls.
pub(super) fn decompose(soup: &TriangleSoup, max_hulls: usize) -> Vec<Vec<DVec3>> {
    let voxels = Voxels::of(soup);
    let max_concavity = voxels.solid_cells() / SOLID_CELLS_PER_CONCAVITY;
    let mut regions = Vec::from_iter(Region::in_block(&voxels, [I64Vec3::ZERO, voxels.size - 1]));
    while regions.len() < max_hulls * OVERSPLIT
        && let Some(worst) = (0..regions.len()).max_by_key(|&index| regions[index].concavity)
        && regions[worst].concavity > max_concavity
    {
        let halves = regions.swap_remove(worst).split(&voxels);
        regions.extend(halves);
    }
    let regions = merge(&voxels, regions, max_hulls, max_concavity);
    let triangles: Vec<_> = soup
        .corners()
        .map(|triangle| triangle.map(|corner| voxels.in_cells(corner)))
        .collect();
    let region_points = |region: &Region| -> Vec<DVec3> {
        region
            .blocks
            .iter()
            .flat_map(|&block| points_in_block(&voxels, &triangles, block))
            .collect()
    };
    regions
        .par_iter()
        .map(region_points)
        .filter(|points| !points.is_empty())
        .collect()
}

/// Returns the first cell of each of a block's rows along X.
fn row_starts(block: Block) -> impl Iterator<Item = I64Vec3> {
    let [low, high] = block;
    (low.z..=high.z).flat_map(move |z| (low.y..=high.y).map(move |y| I64Vec3::new(low.x, y, z)))
}

/// Returns the hull of the cells' centres on the fine grid, and the cells at its corners.
fn hull_of_cells(cells: &[I64Vec3]) -> (Hull, Vec<I64Vec3>) {
    let try_hull = |offsets: &[I64Vec3]| {
        let points: Vec<_> = cells
            .iter()
            .flat_map(|&cell| {
                offsets
                    .iter()
                    .map(move |&offset| cell * SUBDIVISIONS + offset)
            })
            .collect();
        let hull = Hull::of(&points, usize::MAX)?;
        let corners = hull
            .corners()
            .into_iter()
            .map(|point| cells[point / offsets.len()])
            .collect();
        Some((hull, corners))
    };
    // If the cells lie in a plane, each is replaced by a small tetrahedron.
    try_hull(&[I64Vec3::ZERO])
        .or_else(|| try_hull(&[I64Vec3::ZERO, I64Vec3::X, I64Vec3::Y, I64Vec3::Z]))
        .expect("a tetrahedron is not flat")
}

/// Counts the empty cells within `hull`, in the row from `first` to `last_x`.
fn concavity_of_row(voxels: &Voxels, hull: &Hull, first: I64Vec3, last_x: i64) -> i64 {
    let mut from = first.x;
    let mut to = last_x;
    for face in &hull.faces {
        // A centre is on or below the face when `slope * x <= limit`.
        let slope = face.normal.x * SUBDIVISIONS;
        let limit = face
            .normal
            .dot(face.anchor - first.with_x(0) * SUBDIVISIONS);
        match slope.signum() {
            _ if slope * from <= limit && slope * to <= limit => {}
            1 => to = limit.div_euclid(slope),
            -1 => from = -limit.div_euclid(-slope),
            _ => return 0,
        }
        if from > to {
            return 0;
        }
    }
    let length = to + 1 - from;
    length - voxels.count_solid(first.with_x(from), length)
}

/// An axis-aligned plane between two layers of cells.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct SplitPlane {
    axis: usize,
    /// The first layer above the plane.
    layer: i64,
}

/// The result of trying one plane.
struct Split {
    plane: SplitPlane,
    cost: i64,
    sides: [Option<Region>; 2],
}

impl Region {
    /// Returns the solid cells in a block, if there are any.
    fn in_block(voxels: &Voxels, block: Block) -> Option<Self> {
        let length = block[1].x + 1 - block[0].x;
        // Only the ends of a row can be corners of the hull.
        let cells: Vec<I64Vec3> = row_starts(block)
            .filter_map(|first| voxels.solid_ends(first, length))
            .flatten()
            .collect();
        if cells.is_empty() {
            return None;
        }
        let mut region = Self::enclosing(voxels, &cells);
        region.blocks.push(region.bounds);
        Some(region)
    }

    /// Measures the hull of `cells`. The caller fills in the blocks.
    fn enclosing(voxels: &Voxels, cells: &[I64Vec3]) -> Self {
        let bounds = cells.iter().fold([cells[0]; 2], |[low, high], &cell| {
            [low.min(cell), high.max(cell)]
        });
        let (hull, corners) = hull_of_cells(cells);
        let concavity = row_starts(bounds)
            .map(|first| concavity_of_row(voxels, &hull, first, bounds[1].x))
            .sum();
        Self {
            blocks: Vec::new(),
            bounds,
            corners,
            concavity,
        }
    }

    /// Returns the two sides of the best plane. The region is concave, so it is more than one cell
    /// long and some plane divides it.
    fn split(&self, voxels: &Voxels) -> Vec<Self> {
        let [low, high] = self.bounds;
        let stride = ((high - low + 1) / COARSE_PLANES).max(I64Vec3::ONE);
        let mut coarse_planes = Vec::new();
        for axis in 0..3 {
            for layer in (low[axis]..=high[axis]).step_by(stride[axis] as usize) {
                coarse_planes.push(SplitPlane { axis, layer });
            }
        }
        let Some(coarse) = self.best_split(voxels, coarse_planes) else {
            return Vec::new();
        };
        let SplitPlane { axis, layer } = coarse.plane;
        let nearby_layers = layer + 1 - stride[axis]..layer + stride[axis];
        let fine_planes = nearby_layers
            .map(|layer| SplitPlane { axis, layer })
            .collect();
        match self.best_split(voxels, fine_planes) {
            Some(split) => split.sides.into_iter().flatten().collect(),
            None => Vec::new(),
        }
    }

    fn best_split(&self, voxels: &Voxels, planes: Vec<SplitPlane>) -> Option<Split> {
        let [low, high] = self.bounds;
        planes
            .into_par_iter()
            .filter(|plane| low[plane.axis] < plane.layer && plane.layer <= high[plane.axis])
            .map(|plane| self.try_split(voxels, plane))
            .min_by_key(|split| (split.cost, split.plane))
    }

    fn try_split(&self, voxels: &Voxels, plane: SplitPlane) -> Split {
        let mut below = self.bounds;
        let mut above = self.bounds;
        below[1][plane.axis] = plane.layer - 1;
        above[0][plane.axis] = plane.layer;
        let sides = [below, above].map(|block| Self::in_block(voxels, block));
        let [a, b] = sides
            .each_ref()
            .map(|side| side.as_ref().map_or(0, |side| side.concavity));
        // The first cut through a ring or a cup removes no concavity. The cost therefore also
        // prefers sides of equal concavity and cuts across long axes, each with about a tenth of
        // the weight.
        let size = self.bounds[1] - self.bounds[0] + 1;
        let imbalance = (a - b).abs();
        let short_axis_penalty = 11 * size.max_element() - size[plane.axis];
        let cost = (10 * (a + b) + imbalance) * short_axis_penalty;
        Split { plane, cost, sides }
    }

    fn union(&self, other: &Self, voxels: &Voxels) -> Self {
        let corners = [&self.corners[..], &other.corners].concat();
        Self {
            blocks: [&self.blocks[..], &other.blocks].concat(),
            ..Self::enclosing(voxels, &corners)
        }
    }

    /// Returns the number of empty layers of cells between two regions' bounds.
    fn gap(&self, other: &Self) -> i64 {
        let separation = (self.bounds[0] - other.bounds[1]).max(other.bounds[0] - self.bounds[1]);
        separation.max_element() - 1
    }
}

/// Merges regions until there are `max_hulls`, and further while that leaves them convex enough.
fn merge(
    voxels: &Voxels,
    regions: Vec<Region>,
    max_hulls: usize,
    max_concavity: i64,
) -> Vec<Region> {
    let mut next_id = regions.len();
    let mut regions: BTreeMap<usize, Region> = regions.into_iter().enumerate().collect();
    // This holds the concavity of each pair that has been tried.
    let mut tried: BTreeMap<(usize, usize), i64> = BTreeMap::new();
    while regions.len() > 1 {
        let mut pairs = nearest_pairs(&regions);
        pairs.retain(|pair| !tried.contains_key(pair));
        tried.par_extend(pairs.into_par_iter().map(|(a, b)| {
            let union = regions[&a].union(&regions[&b], voxels);
            ((a, b), union.concavity)
        }));
        let must_merge = regions.len() > max_hulls;
        let cheapest = tried
            .iter()
            .filter(|&(_, &concavity)| must_merge || concavity <= max_concavity)
            .min_by_key(|&((a, b), concavity)| {
                concavity - regions[a].concavity - regions[b].concavity
            });
        let Some((&(a, b), _)) = cheapest else { break };
        regions.insert(next_id, regions[&a].union(&regions[&b], voxels));
        next_id += 1;
        regions.remove(&a);
        regions.remove(&b);
        tried.retain(|(a, b), _| regions.contains_key(a) && regions.contains_key(b));
    }
    regions.into_values().collect()
}

/// Returns the pairs that touch or, if none do, those within twice the smallest gap.
fn nearest_pairs(regions: &BTreeMap<usize, Region>) -> Vec<(usize, usize)> {
    let mut gaps = Vec::new();
    for (&a, first) in regions {
        for (&b, second) in regions.range(a + 1..) {
            gaps.push(((a, b), first.gap(second)));
        }
    }
    let smallest = gaps.iter().map(|&(_, gap)| gap).min().unwrap_or(0);
    gaps.retain(|&(_, gap)| gap <= 2 * smallest.max(0));
    gaps.into_iter().map(|(pair, _)| pair).collect()
}

/// Returns the corners of the solid's part within a block, in metres. They are the corners of the
/// clipped triangles, and those of the block that lie inside the solid.
fn points_in_block(voxels: &Voxels, triangles: &[[DVec3; 3]], block: Block) -> Vec<DVec3> {
    let low = block[0].as_dvec3();
    let high = (block[1] + 1).as_dvec3();
    let mut points = Vec::new();
    for triangle in triangles {
        let [min, max] = bounds(triangle);
        if min.cmplt(high).all() && max.cmpgt(low).all() {
            let mut polygon = triangle.to_vec();
            for axis in 0..3 {
                polygon = clip_to_slab(&polygon, axis, low[axis], high[axis]);
            }
            points.extend(polygon);
        }
    }
    for index in 0..8 {
        let point = corner([low, high], index);
        let adjacent_cell = |index| corner([point - 1.0, point], index).as_i64vec3();
        if (0..8).map(adjacent_cell).any(|cell| voxels.is_inside(cell)) {
            points.push(point);
        }
    }
    points
        .into_iter()
        .map(|point| voxels.in_metres(point))
        .collect()
}
