//! A convex solid that planes cut pieces from.

use glam::{DVec3, Vec3};

/// A cut keeps at least this far, in metres, from every corner, so that it leaves no sliver.
const CLEARANCE: f64 = 0.006;

#[derive(Clone)]
pub(super) struct Face {
    pub(super) normal: Vec3,
    /// Anticlockwise from outside. Faces that meet have the same bits for their corners.
    pub(super) corners: Vec<Vec3>,
}

#[derive(Clone)]
pub(super) struct Polytope {
    pub(super) faces: Vec<Face>,
}

impl Polytope {
    /// A box round the origin.
    pub(super) fn cuboid(half: Vec3) -> Self {
        let face = |i: usize| {
            let normal = Vec3::AXES[i % 3] * [1.0, -1.0][i / 3];
            let right = Vec3::AXES[(i + 1) % 3];
            let up = normal.cross(right);
            Face {
                normal,
                corners: [-right - up, right - up, right + up, up - right]
                    .map(|to| (normal + to) * half)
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

    /// How far it reaches in a direction.
    pub(super) fn reach(&self, direction: Vec3) -> f32 {
        self.corners()
            .map(|corner| corner.dot(direction))
            .fold(f32::MIN, f32::max)
    }

    /// Removes what lies more than about `distance` along the unit `normal`.
    pub(super) fn cut(&mut self, normal: Vec3, distance: f32) {
        let along = |point: Vec3| DVec3::from(point).dot(normal.into());
        let mut distance = f64::from(distance);
        while self
            .corners()
            .any(|corner| (along(corner) - distance).abs() < CLEARANCE)
        {
            distance += CLEARANCE;
        }
        let beyond = |point: Vec3| along(point) - distance;
        let crossing = |kept: Vec3, lost: Vec3| {
            kept.lerp(lost, (beyond(kept) / (beyond(kept) - beyond(lost))) as f32)
        };
        // The new face's edges, each from where an old face comes back in to where it had left.
        let mut edges = Vec::new();
        for face in &mut self.faces {
            let old = std::mem::take(&mut face.corners);
            let mut edge = [None; 2];
            for (&from, &to) in old.iter().zip(old.iter().cycle().skip(1)) {
                match (beyond(from) < 0.0, beyond(to) < 0.0) {
                    (true, true) => face.corners.push(from),
                    (true, false) => face
                        .corners
                        .extend([from, *edge[1].insert(crossing(from, to))]),
                    (false, true) => face.corners.push(*edge[0].insert(crossing(to, from))),
                    (false, false) => {}
                }
            }
            edges.extend(edge[0].zip(edge[1]));
        }
        let next =
            |&(_, end): &(Vec3, Vec3)| edges.iter().copied().find(|&(start, _)| start == end);
        let corners = std::iter::successors(edges.first().copied(), next)
            .take(edges.len())
            .map(|(start, _)| start);
        self.faces.push(Face {
            normal,
            corners: corners.collect(),
        });
        self.faces.retain(|face| !face.corners.is_empty());
    }
}
