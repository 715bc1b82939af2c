//! Finds a mesh's open borders, and decides which of them may continue in a mesh of another file,
//! as the borders of a tile of ground do.
//!
//! `mesh/mod.rs` defines *point*, *component*, *size* and *major*.

use std::collections::BTreeMap;

use foldhash::HashMap;
use glam::Vec3;

use super::bounds::join_boxes;
use super::sets::DisjointSets;
use super::topology::Topology;

/// A tile's ground spans at least `GROUND_SPAN` of its mesh's bounds along two axes, and covers at
/// least `GROUND_AREA` of that face of the bounds.
const GROUND_SPAN: f32 = 0.5;
const GROUND_AREA: f32 = 1.0 / 8.0;

/// Ground is told from a panel of a vehicle's hull by two things. The flat area that its border
/// encloses is at least `LEVEL_GROUND` of its surface area, and it spans at least
/// `LEVEL_GROUND_SPAN` of the bounds.
const LEVEL_GROUND: f32 = 0.8;
const LEVEL_GROUND_SPAN: f32 = 0.75;

/// A point lies on its mesh's box if it is within this fraction of the longest side.
const ON_BOX: f32 = 1.0 / 16_384.0;

/// A border counts as cut off at the mesh's box only if it spans at least this fraction of the
/// box's second longest side. The end of a wire is shorter.
const MIN_CUT: f32 = 1.0 / 16.0;

/// A connected run of open edges.
pub(super) struct Border {
    pub(super) component: usize,
    /// Each edge's two points, and then the third point of its triangle.
    pub(super) edges: Vec<[u32; 3]>,
    bounds: [Vec3; 2],
}

impl Border {
    /// Returns the size of the border's bounding box.
    pub(super) fn sides(&self) -> Vec3 {
        self.bounds[1] - self.bounds[0]
    }

    /// Whether the border may be the edge of a tile, and not that of a leaf or a scrap.
    pub(super) fn may_be_shared(&self, topology: &Topology) -> bool {
        let component = &topology.components[self.component];
        if component.is_major {
            return true;
        }
        // Cards and blades have no inner vertices. They may all stand on one side of the box, but
        // do not cross it.
        let has_inner_vertices = component.triangles > component.open_edges;
        if has_inner_vertices {
            self.spans_mesh(topology, GROUND_SPAN) || self.box_sides_reached(topology) >= 1
        } else {
            self.box_sides_reached(topology) >= 2
        }
    }

    /// Whether the border is cut off at the mesh's box, or surrounds level ground that spans the
    /// mesh.
    pub(super) fn is_of_tile(&self, topology: &Topology) -> bool {
        let from_corner = |point: u32| topology.position(point) - self.bounds[0];
        let fan = self
            .edges
            .iter()
            .map(|&[from, to, _]| from_corner(from).cross(from_corner(to)));
        let enclosed_area = fan.sum::<Vec3>().length() / 2.0;
        let size = topology.components[self.component].size;
        let is_level = enclosed_area >= size * size * LEVEL_GROUND;
        (is_level && self.spans_mesh(topology, LEVEL_GROUND_SPAN))
            || self.box_sides_reached(topology) >= 1
    }

    /// Whether the border spans this `fraction` of the mesh as seen along some axis, regardless of
    /// any geometry above it.
    fn spans_mesh(&self, topology: &Topology, fraction: f32) -> bool {
        let mesh_sides = topology.bounds[1] - topology.bounds[0];
        let size = topology.components[self.component].size;
        let spans = |axis: usize| self.sides()[axis] > mesh_sides[axis] * fraction;
        [[0, 1], [1, 2], [2, 0]].into_iter().any(|[u, v]| {
            spans(u) && spans(v) && size * size >= mesh_sides[u] * mesh_sides[v] * GROUND_AREA
        })
    }

    /// Counts the sides of the mesh's bounding box that contain an edge of this border, where its
    /// component is cut off.
    fn box_sides_reached(&self, topology: &Topology) -> usize {
        let mesh_sides = topology.bounds[1] - topology.bounds[0];
        let middle_side =
            mesh_sides.element_sum() - mesh_sides.min_element() - mesh_sides.max_element();
        if self.sides().max_element() < middle_side * MIN_CUT {
            return 0;
        }
        let tolerance = topology.extent() * ON_BOX;
        let [min, max] = topology.components[self.component].bounds;
        let mut reached = 0;
        // A component that lies flat in a side does not end there.
        for axis in (0..3).filter(|&axis| max[axis] - min[axis] > tolerance) {
            for corner in topology.bounds {
                let is_on_side = |&point: &u32| {
                    (topology.position(point)[axis] - corner[axis]).abs() <= tolerance
                };
                reached += usize::from(
                    self.edges
                        .iter()
                        .any(|edge| edge[..2].iter().all(is_on_side)),
                );
            }
        }
        reached
    }
}

/// Groups the open edges into connected borders.
pub(super) fn find(topology: &Topology) -> impl Iterator<Item = Border> {
    // Each edge is joined to the first edge that shares an end point with it.
    let mut first_edges = HashMap::default();
    let mut sets = DisjointSets::new(topology.open_edges.len());
    for (edge, &[from, to, _]) in (0..).zip(&topology.open_edges) {
        for point in [from, to] {
            sets.join(edge, *first_edges.entry(point).or_insert(edge));
        }
    }
    let mut runs: BTreeMap<u32, Vec<[u32; 3]>> = BTreeMap::new();
    for (index, &edge) in (0..).zip(&topology.open_edges) {
        runs.entry(sets.find(index)).or_default().push(edge);
    }
    runs.into_values().map(|edges| {
        let points = edges.iter().flat_map(|edge| &edge[..2]);
        Border {
            component: topology.component_of(edges[0][0]),
            bounds: join_boxes(points.map(|&point| [topology.position(point); 2])),
            edges,
        }
    })
}
