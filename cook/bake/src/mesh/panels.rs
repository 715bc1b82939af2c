//! Finds the borders of panels: the open pieces that a machine or a suit of armour is put together
//! from. A panel's border runs along the mesh's other pieces, so no other mesh continues there.

use std::ops::ControlFlow;

use cookhouse_formats::proxy::BvhNode;
use glam::Vec3;

use super::borders::Border;
use super::deviation::distance_to_triangle;
use super::overlap::{box_around, search};
use super::topology::Topology;

/// A panel has less than this fraction of its mesh's area. The layers of a tile have more.
const MAX_AREA_FRACTION: f32 = 0.25;

/// A border is sampled at up to this many points.
const SAMPLES: usize = 16;

/// A sample is covered if another major component lies within this fraction of its own
/// component's size. Smaller neighbours do not count, as grass may stand all along a tile's border.
const REACH: f32 = 1.0 / 8.0;

/// At least this fraction of a panel's samples are covered.
const MIN_COVERED_FRACTION: f32 = 0.75;

/// The search from one triangle ends after this many samples, which bounds the cost for slivers.
const MAX_SEARCH_HITS: u32 = 256;

/// A point of a border.
struct Sample {
    border: usize,
    position: Vec3,
    reach: f32,
    is_covered: bool,
}

/// Whether each of `borders` is a panel's.
pub(super) fn find(topology: &Topology, borders: &[Border]) -> Vec<bool> {
    let mut is_panel = vec![false; borders.len()];
    let mut samples = place_samples(topology, borders);
    if samples.is_empty() {
        return is_panel;
    }
    let bounds = |sample: &Sample| {
        [
            sample.position - sample.reach,
            sample.position + sample.reach,
        ]
    };
    let tree = BvhNode::build(&samples.iter().map(bounds).collect::<Vec<_>>());
    for triangle in topology.triangles() {
        let component = topology.component_of(triangle[0]);
        if !topology.components[component].is_major {
            continue;
        }
        let corners = topology.corners(triangle);
        let mut hits = 0;
        search(&tree, box_around(corners, 0.0), |index| {
            let sample = &mut samples[index];
            if !sample.is_covered && borders[sample.border].component != component {
                sample.is_covered = distance_to_triangle(sample.position, corners) <= sample.reach;
            }
            hits += 1;
            if hits < MAX_SEARCH_HITS {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        });
    }
    for of_border in samples.chunk_by(|a, b| a.border == b.border) {
        let covered = of_border.iter().filter(|sample| sample.is_covered).count();
        is_panel[of_border[0].border] =
            covered as f32 >= of_border.len() as f32 * MIN_COVERED_FRACTION;
    }
    is_panel
}

/// Spreads samples over the borders that would be locked unless they are panels'. The border of a
/// tile is never a panel's, however much stands beside it.
fn place_samples(topology: &Topology, borders: &[Border]) -> Vec<Sample> {
    let max_area = topology.area() * MAX_AREA_FRACTION;
    let mut samples = Vec::new();
    for (index, border) in borders.iter().enumerate() {
        let component = &topology.components[border.component];
        if !component.is_major
            || component.size * component.size >= max_area
            || border.is_of_tile(topology)
        {
            continue;
        }
        // The stride is even, so that it picks the starts of edges.
        let stride = border
            .points()
            .count()
            .div_ceil(SAMPLES)
            .next_multiple_of(2);
        samples.extend(border.points().step_by(stride).map(|point| Sample {
            border: index,
            position: topology.position(point),
            reach: component.size * REACH,
            is_covered: false,
        }));
    }
    samples
}
