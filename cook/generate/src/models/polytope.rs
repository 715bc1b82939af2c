//! A convex solid that can be clipped by planes.

use glam::{DVec3, Vec3};

/// A cut keeps at least this far, in metres, from every corner, so that it leaves no sliver.
const CLEARANCE: f64 = 0.006;

#[derive(Clone)]
pub(super) struct Face {
    pub(super) normal: Vec3,
    /// The corners run anticlockwise from outside. Faces that meet have bit-identical corners.
    pub(super) corners: Vec<Vec3>,
}

#[derive(Clone)]
pub(super) struct Polytope {
    pub(super) faces: Vec<Face>,
}

impl Polytope {
    /// A box centred on the origin.
    pub(super) fn cuboid(half_extents: Vec3) -> Self {
        // Faces 0 to 2 look along +X, +Y and +Z, and faces 3 to 5 the opposite ways.
        let face = |i: usize| {
            let normal = Vec3::AXES[i % 3] * [1.0, -1.0][i / 3];
            let right = Vec3::AXES[(i + 1) % 3];
            let up = normal.cross(right);
            Face {
                normal,
                corners: [-right - up, right - up, right + up, up - right]
                    .map(|to| (normal + to) * half_extents)
                    .into(),
            }
        };
        Self {
            faces: (0..6).map(face).collect(),
        }
    }

    pub(super) fn corners(&self) -> impl Iterator<Item = Vec3> {
        self.faces
            .iter()
            .flat_map(|face| face.corners.iter().copied())
    }

    /// The support function: how far the solid extends along a direction.
    pub(super) fn support(&self, direction: Vec3) -> f32 {
        self.corners()
            .map(|corner| corner.dot(direction))
            .fold(f32::MIN, f32::max)
    }

    /// Removes what lies more than about `distance` along the unit `normal`, and caps the hole.
    pub(super) fn clip(&mut self, normal: Vec3, distance: f32) {
        let along_normal = |point: Vec3| DVec3::from(point).dot(normal.into());
        let mut distance = f64::from(distance);
        while self
            .corners()
            .any(|corner| (along_normal(corner) - distance).abs() < CLEARANCE)
        {
            distance += CLEARANCE;
        }
        let mut cap_edges = Vec::new();
        for face in &mut self.faces {
            if let Some(edge) = face.clip(|point| along_normal(point) - distance) {
                cap_edges.push(edge);
            }
        }
        self.faces.push(Face {
            normal,
            corners: chain_edges(&cap_edges),
        });
        self.faces.retain(|face| !face.corners.is_empty());
    }
}

#[derive(Clone, Copy)]
struct Edge {
    start: Vec3,
    end: Vec3,
}

impl Face {
    /// Keeps the part where `plane_distance` is negative (Sutherland and Hodgman, 1974). If the
    /// plane crosses the face, it returns the edge that the cap shares with the face.
    fn clip(&mut self, plane_distance: impl Fn(Vec3) -> f64) -> Option<Edge> {
        // Interpolating from the kept end gives both faces of an edge exactly the same point.
        let crossing = |kept: Vec3, removed: Vec3| {
            let t = plane_distance(kept) / (plane_distance(kept) - plane_distance(removed));
            kept.lerp(removed, t as f32)
        };
        let corners = std::mem::take(&mut self.corners);
        let mut entry = None;
        let mut exit = None;
        for (index, &from) in corners.iter().enumerate() {
            let to = corners[(index + 1) % corners.len()];
            let keeps_from = plane_distance(from) < 0.0;
            let keeps_to = plane_distance(to) < 0.0;
            if keeps_from {
                self.corners.push(from);
            }
            if keeps_from && !keeps_to {
                let point = crossing(from, to);
                self.corners.push(point);
                exit = Some(point);
            } else if !keeps_from && keeps_to {
                let point = crossing(to, from);
                self.corners.push(point);
                entry = Some(point);
            }
        }
        Some(Edge {
            start: entry?,
            end: exit?,
        })
    }
}

/// Joins unordered edges end to start, and returns the corners of the loop.
fn chain_edges(edges: &[Edge]) -> Vec<Vec3> {
    let mut corners = Vec::new();
    let mut next = edges.first();
    while let Some(edge) = next
        && corners.len() < edges.len()
    {
        corners.push(edge.start);
        next = edges.iter().find(|other| other.start == edge.end);
    }
    corners
}
