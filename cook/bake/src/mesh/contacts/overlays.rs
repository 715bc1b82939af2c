//! Lists the points of overlays, and of the triangles that they cover.
//!
//! `mesh/mod.rs` defines *overlay* and *base*, and `probes.rs` defines *close* and *loose*. A
//! *body* is a component of a placed mesh, and an overlay's *reach* is the widest gap at which it
//! still lies on its base.

use std::ops::ControlFlow;

use cookhouse_formats::proxy::BvhNode;
use glam::Vec3;

use super::probes::{Overlay, Pairing, Side, can_carry, close_reach, find_overlays, loose_reach};
use super::scene::{Face, MAX_SEARCH_HITS, Scene};
use super::table::{Contacts, Layer};
use crate::mesh::flatness::{NormalTensor, ROUGHLY_FLAT};
use crate::mesh::overlap::{Prism, area_vector, box_around};

/// A triangle of an overlay.
struct OverlayFace {
    face: Face,
    overlay: Overlay,
    /// The unit vector from the base towards the overlay.
    up: Vec3,
}

impl OverlayFace {
    /// Returns the box in which this triangle's base may lie.
    fn swept_box(&self, scene: &Scene) -> [Vec3; 2] {
        let reach = if self.overlay.is_loose {
            loose_reach(scene, self.face.body, f32::MAX)
        } else {
            close_reach(scene, self.face.body)
        };
        let sweep = self.up * reach;
        let [min, max] = box_around(self.face.corners, 0.0);
        [min.min(min - sweep), max.max(max - sweep)]
    }

    /// Whether part of this triangle lies within reach over `base`, whose unit normal is `normal`.
    fn lies_over(&self, scene: &Scene, base: &Face, normal: Vec3) -> bool {
        let pairing = Pairing {
            base: base.body,
            overlay: self.face.body,
            side: self.overlay.side,
            cosine: self.up.dot(normal),
        };
        let mut reach = pairing.close_reach(scene);
        if self.overlay.is_loose {
            reach = pairing.loose_reach(scene).or(reach);
        }
        let Some(reach) = reach else {
            return false;
        };
        let Some(overlap) = Prism::over(base.corners, normal).clip(self.face.corners) else {
            return false;
        };
        overlap
            .corners()
            .map(|(_, height)| height * pairing.cosine.signum())
            .any(|height| height > 0.0 && height <= reach)
    }

    /// Whether this triangle would lie on the back of a base with this `normal`.
    fn is_behind(&self, normal: Vec3) -> bool {
        self.overlay.is_loose && self.up.dot(normal) < 0.0
    }

    /// Adds the points of `face`, which is this triangle or one that it covers.
    fn record(&self, scene: &Scene, face: &Face, is_above: bool, contacts: &mut [Contacts]) {
        let mesh = &scene.placed[scene.bodies[face.body].node];
        let layer = |point| Layer {
            point,
            is_above,
            is_overlay: face.body == self.face.body,
            gap: self.overlay.gap / mesh.scale,
            size: scene.bodies[self.face.body].size / mesh.scale,
        };
        contacts[mesh.mesh].layers.extend(face.points.map(layer));
    }
}

/// Whether each body is roughly flat.
fn flat_bodies(scene: &Scene) -> Vec<bool> {
    let mut tensors = vec![NormalTensor::EMPTY; scene.bodies.len()];
    scene.for_each_face(|face| tensors[face.body].add_triangle(face.corners));
    tensors
        .iter()
        .map(|tensor| tensor.has_flatness(ROUGHLY_FLAT))
        .collect()
}

/// Which overlays are looked for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shapes {
    /// Markings, badges and plates.
    Flat,
    /// Also coatings, sleeves and labels that go round their base.
    Any,
}

/// Adds the points of overlays and of their bases to `Contacts::layers`, for each mesh.
pub(super) fn find(scene: &Scene, shapes: Shapes, contacts: &mut [Contacts]) {
    let mut overlays = find_overlays(scene);
    if overlays.as_flattened().iter().all(Option::is_none) {
        return;
    }
    for (sides, is_flat) in overlays.iter_mut().zip(flat_bodies(scene)) {
        let is_wanted =
            |overlay: &Overlay| is_flat || (shapes == Shapes::Any && overlay.follows_base);
        *sides = sides.map(|side| side.filter(is_wanted));
    }
    let mut covers = Vec::new();
    scene.for_each_face(|face| {
        for overlay in overlays[face.body].into_iter().flatten() {
            let up = overlay
                .side
                .up(area_vector(face.corners).normalize_or_zero());
            let cover = OverlayFace { face, overlay, up };
            cover.record(scene, &face, overlay.side == Side::Back, contacts);
            covers.push(cover);
        }
    });
    let boxes: Vec<_> = covers.iter().map(|cover| cover.swept_box(scene)).collect();
    let tree = BvhNode::build(&boxes);
    scene.for_each_face(|base| {
        let Some(normal) = area_vector(base.corners).try_normalize() else {
            return;
        };
        for cover in nearest_covers(scene, &covers, &tree, &base, normal)
            .into_iter()
            .flatten()
        {
            cover.record(scene, &base, cover.is_behind(normal), contacts);
        }
    });
}

/// Returns the overlay triangles nearest to the front and to the back of `base`. If the search
/// reaches `MAX_SEARCH_HITS`, `base` is assumed to be covered.
fn nearest_covers<'a>(
    scene: &Scene,
    covers: &'a [OverlayFace],
    tree: &[BvhNode],
    base: &Face,
    normal: Vec3,
) -> [Option<&'a OverlayFace>; 2] {
    let mut nearest: [Option<&OverlayFace>; 2] = [None; 2];
    let mut tries = 0;
    BvhNode::search(tree, box_around(base.corners, 0.0), |index| {
        let cover = &covers[index];
        let known = &mut nearest[usize::from(cover.is_behind(normal))];
        let is_closer = known.is_none_or(|known| cover.overlay.gap < known.overlay.gap);
        if is_closer && cover.lies_over(scene, base, normal) {
            *known = Some(cover);
        }
        tries += 1;
        if tries < MAX_SEARCH_HITS {
            return ControlFlow::Continue(());
        }
        if can_carry(scene, base.body, cover.face.body) {
            known.get_or_insert(cover);
        }
        ControlFlow::Break(())
    });
    nearest
}
