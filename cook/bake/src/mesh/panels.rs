//! Finds the edges of panels that run along the mesh's other pieces. Panels are the open pieces
//! that a machine or a suit of armour is put together from.
//!
//! Such an edge is *covered*: the mesh's own surface lies just beyond it, so a gap there would show
//! that surface and not the background. It therefore need not be locked in case it meets a mesh of
//! another file.
//!
//! `mesh/mod.rs` defines *component*, *size* and *major*.

use std::ops::ControlFlow;

use cookhouse_formats::proxy::BvhNode;
use foldhash::HashMap;
use glam::Vec3;

use super::borders::Border;
use super::deviation::distance_to_triangle;
use super::overlap::box_around;
use super::topology::Topology;

/// A panel has less than this fraction of its mesh's area. The stacked surfaces of a tile of ground
/// have more.
const MAX_AREA_FRACTION: f32 = 0.25;

/// A probe's centre lies beyond its edge by this fraction of the panel's size.
const REACH: f32 = 1.0 / 8.0;

/// A probe's radius, as a fraction of its distance from the edge. It is under 1, so that the probe
/// misses a neighbour that ends where the panel does.
const PROBE_RADIUS: f32 = 0.95;

/// At least this fraction of a panel's edges are covered.
const MIN_COVERED_FRACTION: f32 = 0.5;

/// The search from one triangle ends after this many probes, which bounds the cost for slivers.
const MAX_SEARCH_HITS: u32 = 256;

/// A ball just beyond an edge, where a mesh that continued the surface would be.
struct Probe {
    component: usize,
    center: Vec3,
    radius: f32,
    /// Whether another major component passes through the ball. Smaller ones do not count, as grass
    /// may stand all along a tile's border.
    is_covered: bool,
}

/// Returns, for each edge of each of `borders`, whether it is a covered edge of a panel.
pub(super) fn covered_edges(topology: &Topology, borders: &[Border]) -> Vec<Vec<bool>> {
    let max_area = topology.area() * MAX_AREA_FRACTION;
    let mut probes = Vec::new();
    let mut edge_probes = Vec::new();
    for border in borders {
        let component = &topology.components[border.component];
        // The border of a tile is never a panel's, however much stands beside it.
        if component.is_major && component.area() < max_area && !border.is_of_tile(topology) {
            edge_probes.push(place_probes(topology, border, &mut probes));
        } else {
            edge_probes.push(Vec::new());
        }
    }
    test_probes(topology, &mut probes);

    let mut covered = Vec::new();
    for (border, probe_indices) in borders.iter().zip(edge_probes) {
        let of_border: Vec<bool> = probe_indices
            .iter()
            .map(|&probe| probes[probe].is_covered)
            .collect();
        let count = of_border.iter().filter(|&&is_covered| is_covered).count();
        let is_panel = count as f32 >= border.edges.len() as f32 * MIN_COVERED_FRACTION;
        covered.push(if is_panel {
            of_border
        } else {
            vec![false; border.edges.len()]
        });
    }
    covered
}

/// Appends a border's probes to `probes`, and returns the index of each edge's probe. Edges that
/// lie close together and face the same way share a probe.
fn place_probes(topology: &Topology, border: &Border, probes: &mut Vec<Probe>) -> Vec<usize> {
    let reach = topology.components[border.component].size * REACH;
    let mut probe_of_cell = HashMap::default();
    let mut edge_probes = Vec::with_capacity(border.edges.len());
    for &edge in &border.edges {
        let [from, to, inner] = topology.corners(edge);
        let middle = from.midpoint(to);
        let outward = (from - inner).reject_from(to - from).normalize_or_zero();
        let cell = (middle / reach).floor().as_ivec3();
        // Rounding gives one of 26 directions, so edges at right angles never share a probe.
        let direction = outward.round().as_ivec3();
        let probe = probe_of_cell.entry((cell, direction)).or_insert_with(|| {
            probes.push(Probe {
                component: border.component,
                center: middle + outward * reach,
                radius: reach * PROBE_RADIUS,
                is_covered: false,
            });
            probes.len() - 1
        });
        edge_probes.push(*probe);
    }
    edge_probes
}

/// Marks the probes that another major component passes through.
fn test_probes(topology: &Topology, probes: &mut [Probe]) {
    if probes.is_empty() {
        return;
    }
    let bounds = |probe: &Probe| [probe.center - probe.radius, probe.center + probe.radius];
    let tree = BvhNode::build(&probes.iter().map(bounds).collect::<Vec<_>>());
    for triangle in topology.triangles() {
        let component = topology.component_of(triangle[0]);
        if !topology.components[component].is_major {
            continue;
        }
        let corners = topology.corners(triangle);
        let mut hits = 0;
        BvhNode::search(&tree, box_around(corners, 0.0), |index| {
            let probe = &mut probes[index];
            if !probe.is_covered && probe.component != component {
                probe.is_covered = distance_to_triangle(probe.center, corners) <= probe.radius;
            }
            hits += 1;
            if hits < MAX_SEARCH_HITS {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        });
    }
}
