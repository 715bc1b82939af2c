//! Finds the triangles that small pieces stand on.

use std::ops::ControlFlow;

use cookhouse_formats::proxy::Branch;

use super::scene::Scene;
use super::{Contacts, MOST_TRIES};
use crate::mesh::overlap::{box_around, search};

/// A piece is small beside a mesh that is this many times as long. What it stands on must then be as precise as it.
const SMALL_PIECE_RATIO: f32 = 512.0;

/// Adds to the supports of each mesh.
pub(super) fn find(scene: &Scene, contacts: &mut [Contacts]) {
    let length =
        |body: usize| (scene.bodies[body].bounds[1] - scene.bodies[body].bounds[0]).max_element();
    let extents: Vec<f32> = scene
        .placed
        .iter()
        .map(|mesh| mesh.topology.extent() * mesh.scale)
        .collect();
    let widest = extents.iter().copied().fold(0.0, f32::max);
    let is_small =
        |body: usize, extent: f32| length(body) > 0.0 && length(body) * SMALL_PIECE_RATIO < extent;
    let small: Vec<usize> = (0..scene.bodies.len())
        .filter(|&body| is_small(body, widest))
        .collect();
    if small.is_empty() {
        return;
    }
    let surroundings = |&body: &usize| {
        let [least, most] = scene.bodies[body].bounds;
        [least - length(body), most + length(body)]
    };
    let tree = Branch::tree(&small.iter().map(surroundings).collect::<Vec<_>>());
    scene.for_each_face(|face| {
        let node = scene.bodies[face.body].node;
        // A small piece has its own precision.
        if is_small(face.body, extents[node]) {
            return;
        }
        let mut shortest = f32::MAX;
        let mut tries = 0;
        search(&tree, box_around(face.corners, 0.0), |index| {
            if scene.are_paired(face.body, small[index]) && is_small(small[index], extents[node]) {
                shortest = shortest.min(length(small[index]));
            }
            tries += 1;
            if tries < MOST_TRIES {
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
