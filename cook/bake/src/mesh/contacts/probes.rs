//! Decides which components are overlays, by rays (*probes*) from a few of their triangles.
//! `mesh/mod.rs` defines *overlay*, *base* and *size*.
//!
//! A *close* overlay lies just in front of a surface that faces the same direction. A *loose* one
//! is an open component that is wound the other way, lies on a surface's back, or floats higher.
//! Leaves, hair and the panels of a machine do those things by chance, so a loose overlay must also
//! be flat, small beside its base, parallel to it, and not one of a stack.

use std::ops::ControlFlow;

use cookhouse_formats::proxy::BvhNode;
use glam::Vec3;

use super::scene::{Face, Scene};
use crate::mesh::overlap::{area_vector, box_around};

/// The gap between an overlay and its base is at most this fraction of the overlay's size.
const CLOSE_REACH: f32 = 1.0 / 20.0;

/// A loose overlay's gap may also be up to `LOOSE_REACH` metres, limited to the overlay's size and
/// to `LOOSE_BASE_FRACTION` of its base's size.
const LOOSE_REACH: f32 = 0.05;
const LOOSE_BASE_FRACTION: f32 = 1.0 / 64.0;

/// A loose overlay's base has at least this many times its size.
const LOOSE_BASE_RATIO: f32 = 4.0;

/// The mean of a loose overlay's normals is at least this long.
const LOOSE_FLATNESS: f32 = 0.9;

/// The minimum cosines between the planes of an overlay and its base.
const CLOSE_FACING: f32 = 0.7;
const LOOSE_FACING: f32 = 0.9;

/// A component is probed at up to this many triangles. A quarter of the probes must hit for a close
/// overlay, and half for a loose overlay.
const PROBES: u32 = 8;

/// A close overlay follows its base if most of its probes hit. A label with a thickness has half of
/// its probes on its back, so a quarter is enough if they hit within this fraction of its size.
const TIGHT_GAP: f32 = 1.0 / 100.0;

/// A ray that passes through more components of similar size than this is in foliage or hair.
const MAX_SIMILAR_HITS: u32 = 1;

/// Every triangle may be tested against this many probes. A wide floor needs more, and draws them
/// from a reserve that grows with the number of probes. That keeps the cost linear in a heap, where
/// every probe meets every triangle.
const TESTS_PER_FACE: usize = 64;
const RESERVE_TESTS_PER_PROBE: usize = 256;

/// The side of an overlay that its base is on.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Side {
    Back,
    Front,
}

impl Side {
    const BOTH: [Self; 2] = [Self::Back, Self::Front];

    /// The direction from the base to an overlay that has this `normal`.
    pub(super) fn up(self, normal: Vec3) -> Vec3 {
        match self {
            Self::Back => normal,
            Self::Front => -normal,
        }
    }
}

/// A body that lies on another.
#[derive(Clone, Copy)]
pub(super) struct Overlay {
    pub(super) side: Side,
    /// The smallest gap that any probe found.
    pub(super) gap: f32,
    pub(super) is_loose: bool,
    /// Whether it lies along its base. Two solids that merely intersect are close in a few places.
    pub(super) follows_base: bool,
}

/// A triangle that an overlay may lie on.
pub(super) struct Pairing {
    pub(super) base: usize,
    pub(super) overlay: usize,
    pub(super) side: Side,
    /// The cosine between the base's normal and the direction to the overlay. It is negative on the
    /// base's back.
    pub(super) cosine: f32,
}

impl Pairing {
    /// The widest gap at which this is a close overlay, if it can be one.
    pub(super) fn close_reach(&self, scene: &Scene) -> Option<f32> {
        let is_aligned = self.side == Side::Back && self.cosine >= CLOSE_FACING;
        (is_aligned && can_carry(scene, self.base, self.overlay))
            .then(|| close_reach(scene, self.overlay))
    }

    /// The widest gap at which this is a loose overlay, if it can be one.
    pub(super) fn loose_reach(&self, scene: &Scene) -> Option<f32> {
        let base = &scene.bodies[self.base];
        let overlay = &scene.bodies[self.overlay];
        let is_small = overlay.size * LOOSE_BASE_RATIO <= base.size;
        let cosine = if base.is_open {
            self.cosine.abs()
        } else {
            self.cosine
        };
        (overlay.is_open
            && is_small
            && cosine >= LOOSE_FACING
            && scene.are_paired(self.base, self.overlay))
        .then(|| loose_reach(scene, self.overlay, base.size))
    }
}

/// Whether `base` is large enough to carry `overlay`. Leaves and cards of hair lie on similar cards
/// by chance.
pub(super) fn can_carry(scene: &Scene, base: usize, overlay: usize) -> bool {
    let under = &scene.bodies[base];
    let over = &scene.bodies[overlay];
    scene.are_paired(base, overlay) && (under.is_major || under.size >= over.size * 2.0)
}

pub(super) fn close_reach(scene: &Scene, overlay: usize) -> f32 {
    scene.bodies[overlay].size * CLOSE_REACH
}

pub(super) fn loose_reach(scene: &Scene, overlay: usize, base_size: f32) -> f32 {
    let floor = (LOOSE_REACH * scene.metre)
        .min(scene.bodies[overlay].size)
        .min(base_size * LOOSE_BASE_FRACTION);
    close_reach(scene, overlay).max(floor)
}

/// A line through the middle of a triangle, along its normal.
struct Probe {
    body: usize,
    start: Vec3,
    normal: Vec3,
    /// How far the probe extends to the back and, from an open component, to the front.
    length: f32,
    /// On each side, the distance to the nearest base that would make a close overlay, and a loose
    /// one.
    close_gaps: [Option<f32>; 2],
    loose_gaps: [Option<f32>; 2],
    /// The number of components of similar size that the probe passes through.
    similar_hits: u32,
}

impl Probe {
    fn bounds(&self, scene: &Scene) -> [Vec3; 2] {
        let back = self.start - self.normal * self.length;
        let front = if scene.bodies[self.body].is_open {
            self.start + self.normal * self.length
        } else {
            self.start
        };
        [back.min(front), back.max(front)]
    }

    /// Returns the distance behind the probe's start at which it hits a triangle, and the cosine
    /// between their normals.
    fn intersect(&self, corners: [Vec3; 3]) -> Option<(f32, f32)> {
        let a = corners[0] - self.start;
        let b = corners[1] - self.start;
        let c = corners[2] - self.start;
        let turn = |from: Vec3, to: Vec3| from.cross(to - from).dot(self.normal);
        let turns = Vec3::new(turn(a, b), turn(b, c), turn(c, a));
        if turns.min_element() < 0.0 && turns.max_element() > 0.0 {
            return None;
        }
        let normal = area_vector(corners).try_normalize()?;
        let cosine = normal.dot(self.normal);
        // Surfaces that coincide, to the precision of their heights, have no order to keep.
        let noise = (self.start.abs() + a.abs()).dot(normal.abs()) * (2.0 * f32::EPSILON);
        let distance = -a.dot(normal) / cosine;
        (distance.abs() > noise && distance.abs() <= self.length).then_some((distance, cosine))
    }

    /// Records `face`, if the probe hits it.
    fn test(&mut self, scene: &Scene, face: &Face) {
        if face.body == self.body {
            return;
        }
        let Some((distance, cosine)) = self.intersect(face.corners) else {
            return;
        };
        let size_ratio = scene.bodies[face.body].size / scene.bodies[self.body].size;
        self.similar_hits += u32::from((0.5..2.0).contains(&size_ratio));
        let pairing = Pairing {
            base: face.body,
            overlay: self.body,
            side: if distance > 0.0 {
                Side::Back
            } else {
                Side::Front
            },
            cosine: cosine * distance.signum(),
        };
        let gap = distance.abs();
        if pairing.close_reach(scene).is_some_and(|reach| gap <= reach) {
            keep_min(&mut self.close_gaps[pairing.side as usize], gap);
        }
        if pairing.loose_reach(scene).is_some_and(|reach| gap <= reach) {
            keep_min(&mut self.loose_gaps[pairing.side as usize], gap);
        }
    }
}

fn keep_min(smallest: &mut Option<f32>, gap: f32) {
    *smallest = Some(smallest.map_or(gap, |known| known.min(gap)));
}

/// Spreads probes evenly over the triangles of each body. They are sorted by body.
fn place_probes(scene: &Scene) -> Vec<Probe> {
    let components = scene
        .placed
        .iter()
        .flat_map(|mesh| &mesh.topology.components);
    // A stride is the number of triangles from one probe to the next. It is odd, and at least 3.
    let strides: Vec<u32> = components
        .map(|component| component.triangles.div_ceil(PROBES).max(2) | 1)
        .collect();
    let largest = scene
        .bodies
        .iter()
        .map(|body| body.size)
        .fold(0.0, f32::max);
    let mut until_next = vec![0; scene.bodies.len()];
    let mut probes = Vec::new();
    scene.for_each_face(|Face { body, corners, .. }| {
        if until_next[body] > 0 {
            until_next[body] -= 1;
        } else if let Some(normal) = area_vector(corners).try_normalize() {
            let length = if scene.bodies[body].is_open {
                loose_reach(scene, body, largest)
            } else {
                close_reach(scene, body)
            };
            probes.push(Probe {
                body,
                start: corners.into_iter().sum::<Vec3>() / 3.0,
                normal,
                length,
                close_gaps: [None; 2],
                loose_gaps: [None; 2],
                similar_hits: 0,
            });
            until_next[body] = strides[body] - 1;
        }
    });
    probes.sort_by_key(|probe| probe.body);
    probes
}

/// Decides from the `probes` of one body whether it is an overlay with a base on this `side`.
fn classify(scene: &Scene, probes: &[Probe], side: Side) -> Option<Overlay> {
    let close = probes
        .iter()
        .filter_map(|probe| probe.close_gaps[side as usize]);
    let loose = probes
        .iter()
        .filter(|probe| probe.similar_hits <= MAX_SIMILAR_HITS)
        .filter_map(|probe| probe.loose_gaps[side as usize]);
    let is_close = close.clone().count() * 4 >= probes.len();
    let normals: Vec3 = probes.iter().map(|probe| probe.normal).sum();
    let is_flat = normals.length() >= probes.len() as f32 * LOOSE_FLATNESS;
    let is_loose = is_flat && loose.clone().count() * 2 >= probes.len();
    // Between its probes, an overlay whose gap is near the close reach may exceed that reach, so it
    // is treated as loose if it qualifies.
    let safe_gap = close_reach(scene, probes[0].body) / 2.0;
    if is_loose && (!is_close || loose.clone().any(|gap| gap > safe_gap)) {
        let gap = close.chain(loose).reduce(f32::min)?;
        Some(Overlay {
            side,
            gap,
            is_loose: true,
            follows_base: true,
        })
    } else if is_close {
        let tight_gap = scene.bodies[probes[0].body].size * TIGHT_GAP;
        let tight_hits = close.clone().filter(|&gap| gap <= tight_gap).count();
        let follows_base =
            close.clone().count() * 2 > probes.len() || tight_hits * 4 >= probes.len();
        let gap = close.reduce(f32::min)?;
        Some(Overlay {
            side,
            gap,
            is_loose: false,
            follows_base,
        })
    } else {
        None
    }
}

/// Classifies each body as an overlay or not, separately for its back and its front.
pub(super) fn find_overlays(scene: &Scene) -> Vec<[Option<Overlay>; 2]> {
    let mut probes = place_probes(scene);
    let boxes: Vec<_> = probes.iter().map(|probe| probe.bounds(scene)).collect();
    let tree = BvhNode::build(&boxes);
    let mut reserve_tests = probes.len() * RESERVE_TESTS_PER_PROBE;
    scene.for_each_face(|face| {
        let mut tests = 0;
        BvhNode::search(&tree, box_around(face.corners, 0.0), |index| {
            tests += 1;
            if tests > TESTS_PER_FACE {
                if reserve_tests == 0 {
                    return ControlFlow::Break(());
                }
                reserve_tests -= 1;
            }
            probes[index].test(scene, &face);
            ControlFlow::Continue(())
        });
    });
    let mut overlays = vec![[None; 2]; scene.bodies.len()];
    for of_body in probes.chunk_by(|a, b| a.body == b.body) {
        overlays[of_body[0].body] = Side::BOTH.map(|side| classify(scene, of_body, side));
    }
    overlays
}
