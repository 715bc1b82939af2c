//! Approximate convex decomposition, after Mamou's V-HACD ("Volumetric Hierarchical Approximate Convex
//! Decomposition", 2016): cut the solid's voxels by planes where their hull holds the most air, then
//! merge the pieces that lose least by it.
//!
//! The final hulls come from the triangles clipped to each piece, so they follow the surface and not the voxels.

use std::collections::BTreeMap;

use glam::{DVec3, I64Vec3};
use rayon::prelude::*;

use super::hull::Hull;
use super::soup::{Soup, bounds, corner};
use super::voxels::{Voxels, slice};

/// A piece is convex enough when the air in its hull is at most the solid over this.
const SOLID_PER_AIR: i64 = 500;

/// Cutting makes this many times the pieces that are wanted, which leaves merging a choice.
const SURPLUS: usize = 3;

/// Planes tried along each axis, before the search closes in on the best.
const COARSE_PLANES: i64 = 6;

/// Hulls are built on a grid this much finer than the cells, so that a flat piece can be given a thickness.
const FINE: i64 = 8;

/// The first and the last cell of a box.
type Block = [I64Vec3; 2];

#[derive(Clone)]
struct Piece {
    /// Its cells are the solid ones in these.
    blocks: Vec<Block>,
    around: Block,
    /// The cells at the corners of its hull.
    corners: Vec<I64Vec3>,
    /// The empty cells whose centres lie within the hull of its cells' centres. A convex solid has none.
    air: i64,
}

/// For each convex piece, points whose hull it is.
pub(super) fn decompose(soup: &Soup, most: usize) -> Vec<Vec<DVec3>> {
    let voxels = Voxels::of(soup);
    let harmless = voxels.solid_cells() / SOLID_PER_AIR;
    let mut pieces: Vec<Piece> = Piece::within(&voxels, [I64Vec3::ZERO, voxels.size - 1])
        .into_iter()
        .collect();
    while pieces.len() < most * SURPLUS
        && let Some(worst) = (0..pieces.len())
            .max_by_key(|&at| pieces[at].air)
            .filter(|&at| pieces[at].air > harmless)
    {
        let halves = pieces.swap_remove(worst).cut(&voxels);
        pieces.extend(halves);
    }
    let pieces = merge(&voxels, pieces, most, harmless);
    let triangles: Vec<_> = soup
        .corners()
        .map(|triangle| triangle.map(|corner| voxels.in_cells(corner)))
        .collect();
    let cloud = |piece: &Piece| {
        piece
            .blocks
            .iter()
            .flat_map(|&block| outline(&voxels, &triangles, block))
            .collect()
    };
    pieces
        .par_iter()
        .map(cloud)
        .filter(|cloud: &Vec<DVec3>| !cloud.is_empty())
        .collect()
}

fn rows([low, high]: Block) -> impl Iterator<Item = I64Vec3> {
    (low.z..=high.z).flat_map(move |z| (low.y..=high.y).map(move |y| I64Vec3::new(low.x, y, z)))
}

impl Piece {
    /// The solid cells in a block, if there are any.
    fn within(voxels: &Voxels, block: Block) -> Option<Self> {
        let ends = |first: I64Vec3| {
            Some(
                voxels
                    .row(first, block[1].x + 1 - first.x)
                    .1?
                    .map(|x| first.with_x(x)),
            )
        };
        let cells: Vec<I64Vec3> = rows(block).filter_map(ends).flatten().collect();
        let piece = (!cells.is_empty()).then(|| Self::around(voxels, &cells))?;
        Some(Self {
            blocks: vec![piece.around],
            ..piece
        })
    }

    /// The hull of `cells`, without blocks.
    fn around(voxels: &Voxels, cells: &[I64Vec3]) -> Self {
        let around = cells.iter().fold([cells[0]; 2], |[low, high], &cell| {
            [low.min(cell), high.max(cell)]
        });
        let hull_with = |nudges: &[I64Vec3]| {
            let points: Vec<_> = cells
                .iter()
                .flat_map(|&cell| nudges.iter().map(move |&by| cell * FINE + by))
                .collect();
            let hull = Hull::of(&points, usize::MAX)?;
            Some((
                hull.corners()
                    .into_iter()
                    .map(|at| cells[at / nudges.len()])
                    .collect(),
                hull,
            ))
        };
        let (corners, hull) = hull_with(&[I64Vec3::ZERO])
            .or_else(|| hull_with(&[I64Vec3::ZERO, I64Vec3::X, I64Vec3::Y, I64Vec3::Z]))
            .expect("a tetrahedron is not flat");
        let air_in_row = |first: I64Vec3| {
            let mut from = first.x;
            let mut to = around[1].x;
            for face in &hull.faces {
                // A centre is on or below the face when `slope * x <= room`.
                let slope = face.normal.x * FINE;
                let room = face.normal.dot(face.anchor - first.with_x(0) * FINE);
                match slope.signum() {
                    _ if slope * from <= room && slope * to <= room => {}
                    1 => to = room.div_euclid(slope),
                    -1 => from = -room.div_euclid(-slope),
                    _ => return 0,
                }
                if from > to {
                    return 0;
                }
            }
            to + 1 - from - voxels.row(first.with_x(from), to + 1 - from).0
        };
        Self {
            blocks: Vec::new(),
            around,
            corners,
            air: rows(around).map(air_in_row).sum(),
        }
    }

    /// The two sides of the best plane. The piece has air, so it is more than one cell long.
    fn cut(&self, voxels: &Voxels) -> Vec<Self> {
        let [low, high] = self.around;
        let size = high - low + 1;
        let try_plane = |(axis, first): (usize, i64)| {
            let mut below = self.around;
            let mut above = self.around;
            (below[1][axis], above[0][axis]) = (first - 1, first);
            let sides = [below, above].map(|block| Self::within(voxels, block));
            let [a, b] = sides
                .each_ref()
                .map(|side| side.as_ref().map_or(0, |side| side.air));
            // The first cut through a ring or a cup frees no air. Even sides and long axes then decide.
            let cost = (10 * (a + b) + (a - b).abs()) * (11 * size.max_element() - size[axis]);
            ((cost, axis, first), sides)
        };
        let best_of = |planes: Vec<(usize, i64)>| {
            let inner = planes
                .into_par_iter()
                .filter(|&(axis, first)| low[axis] < first && first <= high[axis]);
            inner.map(try_plane).min_by_key(|tried| tried.0)
        };
        let stride = (size / COARSE_PLANES).max(I64Vec3::ONE);
        let along = |axis: usize| {
            (low[axis]..=high[axis])
                .step_by(stride[axis] as usize)
                .map(move |first| (axis, first))
        };
        let coarse = best_of((0..3).flat_map(along).collect());
        let fine = coarse.and_then(|((_, axis, first), _)| {
            best_of(
                (first + 1 - stride[axis]..first + stride[axis])
                    .map(|first| (axis, first))
                    .collect(),
            )
        });
        fine.into_iter()
            .flat_map(|(_, sides)| sides)
            .flatten()
            .collect()
    }

    fn joined(&self, other: &Self, voxels: &Voxels) -> Self {
        let both = Self::around(voxels, &[&self.corners[..], &other.corners].concat());
        Self {
            blocks: [&self.blocks[..], &other.blocks].concat(),
            ..both
        }
    }

    /// The empty layers of cells between two pieces' boxes.
    fn gap(&self, other: &Self) -> i64 {
        (self.around[0] - other.around[1])
            .max(other.around[0] - self.around[1])
            .max_element()
            - 1
    }
}

/// Joins pieces until there are `most`, and further while that leaves them convex enough.
fn merge(voxels: &Voxels, pieces: Vec<Piece>, most: usize, harmless: i64) -> Vec<Piece> {
    let mut next_id = pieces.len();
    let mut pieces: BTreeMap<usize, Piece> = pieces.into_iter().enumerate().collect();
    // The air in each pair's hull, for the pairs tried so far. Only neighbours are, while there are any.
    let mut tried: BTreeMap<(usize, usize), i64> = BTreeMap::new();
    loop {
        let pairs = || {
            pieces.iter().flat_map(|(&a, first)| {
                pieces
                    .range(a + 1..)
                    .map(move |(&b, second)| (a, b, first.gap(second)))
            })
        };
        let Some(nearest) = pairs().map(|pair| pair.2).min() else {
            break;
        };
        let new: Vec<_> = pairs()
            .filter(|&(a, b, gap)| gap <= 2 * nearest.max(0) && !tried.contains_key(&(a, b)))
            .collect();
        tried.par_extend(
            new.into_par_iter()
                .map(|(a, b, _)| ((a, b), pieces[&a].joined(&pieces[&b], voxels).air)),
        );
        let over = pieces.len() > most;
        let allowed = tried.iter().filter(|&(_, &air)| over || air <= harmless);
        let Some((&(a, b), _)) =
            allowed.min_by_key(|&((a, b), air)| air - pieces[a].air - pieces[b].air)
        else {
            break;
        };
        pieces.insert(next_id, pieces[&a].joined(&pieces[&b], voxels));
        next_id += 1;
        pieces.retain(|id, _| ![a, b].contains(id));
        tried
            .retain(|(first, second), _| pieces.contains_key(first) && pieces.contains_key(second));
    }
    pieces.into_values().collect()
}

/// The corners of the solid's part within a block, in metres: the clipped triangles', and the block's own.
fn outline(voxels: &Voxels, triangles: &[[DVec3; 3]], [first, last]: Block) -> Vec<DVec3> {
    let low = first.as_dvec3();
    let high = (last + 1).as_dvec3();
    let touches = |triangle: &&[DVec3; 3]| {
        let [least, most] = bounds(*triangle);
        least.cmplt(high).all() && most.cmpgt(low).all()
    };
    let clip = |triangle: &[DVec3; 3]| {
        (0..3).fold(triangle.to_vec(), |part, axis| {
            slice(&part, axis, low[axis], high[axis])
        })
    };
    let buried = (0..8)
        .map(|index| corner([low, high], index))
        .filter(|point| {
            (0..8).any(|index| voxels.is_inside(corner([point - 1.0, *point], index).as_i64vec3()))
        });
    triangles
        .iter()
        .filter(touches)
        .flat_map(clip)
        .chain(buried)
        .map(|point| voxels.in_metres(point))
        .collect()
}
