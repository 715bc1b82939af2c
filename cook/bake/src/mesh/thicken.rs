//! Keeps strands from thinning out. Simplifying narrows them and drops some, so the rest grow until
//! the area is restored.
//!
//! A convex body covers a quarter of its area on average (Cauchy), but a tube that has become a
//! ribbon covers nothing edge-on. Projected area that is still lost in some direction therefore
//! counts as an error, which grows with the square root of that area.
//!
//! `mesh/mod.rs` defines *patch* and *strand*.

use foldhash::HashMap;
use glam::Vec3;

use super::locks::Locks;
use super::overlap::area_vector;
use super::patch::Patch;
use super::strands::Curvature;

/// A loss of less than this fraction of the area is not compensated.
const NOTABLE_LOSS: f32 = 0.01;

/// In any one direction, this fraction of the projected area may be lost without counting as an
/// error.
const FREE_LOSS: f32 = 0.1;

/// Any further loss counts as an error `e`, such that the lost area is this fraction of `e²`.
const LOSS_PER_ERROR: f32 = 0.25;

/// A strand's radius grows by at most this many times itself in one round.
const MAX_GROWTH: f32 = 2.0;

/// A vertex moves at most this many times as far as a vertex of the mean radius does, as it may lie
/// where a strand meets a wall.
const MAX_ABOVE_MEAN: f32 = 3.0;

const BISECTION_STEPS: u32 = 10;

/// The area vectors of the triangles that touch a strand, with their vertices at `position`.
fn strand_vectors(patch: &Patch, indices: &[u32], position: impl Fn(u32) -> Vec3) -> Vec<Vec3> {
    let triangles = indices.as_chunks::<3>().0.iter();
    let on_strands =
        triangles.filter(|triangle| triangle.iter().any(|&vertex| patch.is_on_strand(vertex)));
    on_strands
        .map(|triangle| area_vector(triangle.map(&position)) / 2.0)
        .collect()
}

fn area(vectors: &[Vec3]) -> f32 {
    vectors.iter().map(|vector| vector.length()).sum()
}

/// The surface area and the projected areas of a group's strands before it is simplified.
pub(super) struct Coverage {
    area: f32,
    /// The area that is seen along each of [`directions`].
    projected: Vec<f32>,
}

/// The 13 axes through a cube's faces, edges and corners. They point to the cells after the centre
/// of a 3×3×3 grid.
fn directions() -> impl Iterator<Item = Vec3> {
    (14..27).map(|cell: i32| {
        Vec3::from([cell % 3, cell / 3 % 3, cell / 9].map(|step| step as f32 - 1.0)).normalize()
    })
}

impl Coverage {
    pub(super) fn of(patch: &Patch, indices: &[u32]) -> Self {
        let vectors = strand_vectors(patch, indices, |vertex| patch.position(vertex));
        let area_along = |direction: Vec3| {
            vectors
                .iter()
                .map(|vector| vector.dot(direction).abs())
                .sum::<f32>()
                / 2.0
        };
        Self {
            area: area(&vectors),
            projected: directions().map(area_along).collect(),
        }
    }

    /// The fraction of the area that `after` keeps.
    pub(super) fn area_fraction_kept_by(&self, after: &Self) -> f32 {
        after.area / self.area
    }

    /// The error of losing what `after` does not cover, when it has grown by `growth`.
    pub(super) fn error(&self, after: &Self, growth: f32) -> f32 {
        let pairs = self.projected.iter().zip(&after.projected);
        let lost = pairs
            .map(|(before, after)| before * (1.0 - FREE_LOSS) - after * growth)
            .fold(0.0, f32::max);
        (lost / LOSS_PER_ERROR).sqrt()
    }

    /// The error that `after` would have once it was thickened.
    pub(super) fn expected_error(&self, after: &Self) -> f32 {
        self.error(after, (self.area / after.area).clamp(1.0, 1.0 + MAX_GROWTH))
    }

    /// Moves the unlocked vertices of strands outwards until the strands in `after` have the area
    /// that `self` recorded. Returns the error of the result.
    pub(super) fn restore(&self, patch: &mut Patch, locks: &Locks, after: &mut [u32]) -> f32 {
        let mut longest_move = 0.0;
        if self.area_fraction_kept_by(&Self::of(patch, after)) < 1.0 - NOTABLE_LOSS {
            longest_move = self.thicken(patch, locks, after);
        }
        longest_move.max(self.error(&Self::of(patch, after), 1.0))
    }

    /// Finds the growth that restores the area by bisection, and applies it. Returns the longest
    /// move.
    fn thicken(&self, patch: &mut Patch, locks: &Locks, after: &mut [u32]) -> f32 {
        let (canonical_vertices, offsets) = unit_offsets(patch, locks, after);
        let offset_of = |vertex: u32| offsets[canonical_vertices[vertex as usize] as usize];
        let mut growth = 0.0;
        let mut too_much = MAX_GROWTH;
        for _ in 0..BISECTION_STEPS {
            let middle = f32::midpoint(growth, too_much);
            let grown = |vertex: u32| patch.position(vertex) + offset_of(vertex) * middle;
            if area(&strand_vectors(patch, after, grown)) <= self.area {
                growth = middle;
            } else {
                too_much = middle;
            }
        }
        let by_position_id: HashMap<u32, Vec3> = after
            .iter()
            .map(|&vertex| (patch.position_id(vertex), offset_of(vertex)))
            .collect();
        patch.displace(after, |position_id| by_position_id[&position_id] * growth)
    }
}

/// Returns each vertex's canonical vertex (the first at its position), and for each canonical
/// vertex the move that doubles its radius.
fn unit_offsets(patch: &Patch, locks: &Locks, indices: &[u32]) -> (Vec<u32>, Vec<Vec3>) {
    let canonical_vertices = patch.canonical_vertices();
    let mut curvatures = vec![Curvature::default(); canonical_vertices.len()];
    for &triangle in indices.as_chunks::<3>().0 {
        Curvature::add(
            &mut curvatures,
            triangle.map(|vertex| canonical_vertices[vertex as usize]),
            patch.corners(triangle),
        );
    }
    let can_grow = |vertex: u32| {
        patch.is_on_strand(vertex)
            && !locks.is_locked(patch.position_id(vertex))
            && curvatures[vertex as usize].radius().is_finite()
    };
    let mut area = 0.0;
    let mut gradient = 0.0;
    for vertex in (0..canonical_vertices.len() as u32).filter(|&vertex| can_grow(vertex)) {
        area += curvatures[vertex as usize].area;
        gradient += curvatures[vertex as usize].gradient.length();
    }
    let offset = |vertex: u32| {
        let curvature = &curvatures[vertex as usize];
        let radius = curvature.radius().min(area / gradient * MAX_ABOVE_MEAN);
        if can_grow(vertex) {
            curvature.gradient.normalize_or_zero() * radius
        } else {
            Vec3::ZERO
        }
    };
    let offsets = (0..canonical_vertices.len() as u32).map(offset).collect();
    (canonical_vertices, offsets)
}
