//! Finds the triangles that small components stand on.

use std::ops::ControlFlow;

use cookhouse_formats::proxy::BvhNode;

use super::scene::{MAX_SEARCH_HITS, Scene};
use super::table::Contacts;
use crate::mesh::overlap::box_around;

/// A component is small beside a mesh that is this many times as long. The surface under it must
/// then be stored as precisely as the component.
const SMALL_COMPONENT_RATIO: f32 = 512.0;

/// Adds the points of the triangles near small components to `Contacts::supports`, for each mesh.
pub(super) fn find(scene: &Scene, contacts: &mut [Contacts]) {
    let length =
        |body: usize| (scene.bodies[body].bounds[1] - scene.bodies[body].bounds[0]).max_element();
    let extents: Vec<f32> = scene
        .placed
        .iter()
        .map(|mesh| mesh.topology.extent() * mesh.scale)
        .collect();
    let widest = extents.iter().copied().fold(0.0, f32::max);
    let is_small = |body: usize, extent: f32| {
        length(body) > 0.0 && length(body) * SMALL_COMPONENT_RATIO < extent
    };
    let small: Vec<usize> = (0..scene.bodies.len())
        .filter(|&body| is_small(body, widest))
        .collect();
    if small.is_empty() {
        return;
    }
    let surroundings = |&body: &usize| {
        let [min, max] = scene.bodies[body].bounds;
        [min - length(body), max + length(body)]
    };
    let tree = BvhNode::build(&small.iter().map(surroundings).collect::<Vec<_>>());
    scene.for_each_face(|face| {
        let node = scene.bodies[face.body].node;
        // A small component is already stored as precisely as its own triangles need.
        if is_small(face.body, extents[node]) {
            return;
        }
        let mut shortest = f32::MAX;
        let mut tries = 0;
        BvhNode::search(&tree, box_around(face.corners, 0.0), |index| {
            if scene.are_paired(face.body, small[index]) && is_small(small[index], extents[node]) {
                shortest = shortest.min(length(small[index]));
            }
            tries += 1;
            if tries < MAX_SEARCH_HITS {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        });
        if shortest < f32::MAX {
            let mesh = &scene.placed[node];
            contacts[mesh.mesh]
                .supports
                .extend(face.points.map(|point| (point, shortest / mesh.scale)));
        }
    });
}
