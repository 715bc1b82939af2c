//! The components and triangles that are compared with each other, in one space.

use glam::Vec3;

use crate::mesh::placement::Placed;

/// A search from one triangle ends after this many boxes. That bounds the cost for long slivers.
pub(super) const MAX_SEARCH_HITS: u32 = 256;

/// Which bodies are compared with each other.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Pairs {
    OfDifferentComponents,
    OfDifferentNodes,
}

/// A component of a placed mesh.
pub(super) struct Body {
    /// The index in `Scene::placed` of the mesh that it belongs to.
    pub(super) node: usize,
    /// The square root of its area, in the scene's units.
    pub(super) size: f32,
    pub(super) is_major: bool,
    /// Whether it has a border, so that both of its sides may be seen.
    pub(super) is_open: bool,
    pub(super) bounds: [Vec3; 2],
}

/// A triangle of a placed mesh.
#[derive(Clone, Copy)]
pub(super) struct Face {
    pub(super) body: usize,
    pub(super) points: [u32; 3],
    pub(super) corners: [Vec3; 3],
}

pub(super) struct Scene<'a> {
    pub(super) placed: &'a [Placed<'a>],
    pairs: Pairs,
    /// The length of a metre, in the scene's units.
    pub(super) metre: f32,
    /// The components of one placed mesh after another.
    pub(super) bodies: Vec<Body>,
    /// For each placed mesh, the index of its first body.
    first_bodies: Vec<usize>,
}

impl<'a> Scene<'a> {
    pub(super) fn new(placed: &'a [Placed<'a>], pairs: Pairs, metre: f32) -> Self {
        let mut scene = Self {
            placed,
            pairs,
            metre,
            bodies: Vec::new(),
            first_bodies: Vec::new(),
        };
        for (node, mesh) in placed.iter().enumerate() {
            let first = scene.bodies.len();
            scene.first_bodies.push(first);
            for component in &mesh.topology.components {
                let size = component.size * mesh.scale;
                scene.bodies.push(Body {
                    node,
                    size,
                    is_major: component.is_major,
                    is_open: component.open_edges > 0,
                    bounds: [Vec3::MAX, Vec3::MIN],
                });
            }
            for (point, &position) in (0..).zip(&mesh.positions) {
                // A vertex that no triangle uses, or that is not its point's first, has no
                // component.
                if mesh.topology.component_of(point) < mesh.topology.components.len() {
                    let bounds =
                        &mut scene.bodies[first + mesh.topology.component_of(point)].bounds;
                    *bounds = [bounds[0].min(position), bounds[1].max(position)];
                }
            }
        }
        scene
    }

    pub(super) fn for_each_face(&self, mut visit: impl FnMut(Face)) {
        for (mesh, first) in self.placed.iter().zip(&self.first_bodies) {
            for points in mesh.topology.triangles() {
                visit(Face {
                    body: first + mesh.topology.component_of(points[0]),
                    points,
                    corners: mesh.corners(points),
                });
            }
        }
    }

    pub(super) fn are_paired(&self, a: usize, b: usize) -> bool {
        match self.pairs {
            Pairs::OfDifferentComponents => a != b,
            Pairs::OfDifferentNodes => self.bodies[a].node != self.bodies[b].node,
        }
    }
}
