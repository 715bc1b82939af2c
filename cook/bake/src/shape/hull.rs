//! Convex hulls of grid points, by Quickhull (Barber, Dobkin and Huhdanpaa, 1996).
//!
//! The arithmetic is exact, so coplanar and collinear points need no tolerance.

use std::collections::BTreeSet;

use glam::I64Vec3;

/// The points' spread along an axis is at most this, so that triple products fit 64 bits.
pub(super) const GRID: i64 = 1 << 19;

pub(super) struct Face {
    corners: [usize; 3],
    /// The outward normal, whose length is twice the area.
    pub(super) normal: I64Vec3,
    /// A point on the face.
    pub(super) anchor: I64Vec3,
    /// The points above the face that no earlier face has claimed.
    outside: Vec<usize>,
    /// The height and the index of the highest of those points.
    highest: (i64, usize),
}

impl Face {
    fn new(points: &[I64Vec3], corners: [usize; 3]) -> Self {
        let [a, b, c] = corners.map(|corner| points[corner]);
        Self {
            corners,
            normal: (b - a).cross(c - a),
            anchor: a,
            outside: Vec::new(),
            highest: (0, 0),
        }
    }

    /// Returns a point's height above the face, times the normal's length.
    fn height(&self, point: I64Vec3) -> i64 {
        self.normal.dot(point - self.anchor)
    }
}

pub(super) struct Hull {
    pub(super) faces: Vec<Face>,
}

impl Hull {
    /// The hull, or `None` if the points lie in a plane. The farthest point joins first, so a hull
    /// that stops at `max_corners` corners is close to the whole one.
    pub(super) fn of(points: &[I64Vec3], max_corners: usize) -> Option<Self> {
        let [a, b, c, d] = tetrahedron(points)?;
        let mut faces: Vec<Face> = [[a, b, c], [a, d, b], [b, d, c], [c, d, a]]
            .map(|corners| Face::new(points, corners))
            .into();
        assign_outside_points(&mut faces, points, 0..points.len());
        // A closed surface of triangles with V corners has 2V - 4 faces.
        while faces.len() / 2 + 2 < max_corners {
            let distance = |face: &Face| face.highest.0 as f64 / face.normal.as_dvec3().length();
            let expandable = faces.iter().filter(|face| !face.outside.is_empty());
            let Some(apex) = expandable
                .max_by(|a, b| distance(a).total_cmp(&distance(b)))
                .map(|face| face.highest.1)
            else {
                break;
            };
            let visible: Vec<Face> = faces
                .extract_if(.., |face| face.height(points[apex]) > 0)
                .collect();
            let mut edges = BTreeSet::new();
            for face in &visible {
                let [a, b, c] = face.corners;
                edges.extend([(a, b), (b, c), (c, a)]);
            }
            let first_new = faces.len();
            let horizon = edges
                .iter()
                .filter(|&&(from, to)| !edges.contains(&(to, from)));
            faces.extend(horizon.map(|&(from, to)| Face::new(points, [from, to, apex])));
            assign_outside_points(
                &mut faces[first_new..],
                points,
                visible.into_iter().flat_map(|face| face.outside),
            );
        }
        Some(Self { faces })
    }

    /// Returns the indices of the points that are corners of the hull.
    pub(super) fn corners(&self) -> BTreeSet<usize> {
        self.faces.iter().flat_map(|face| face.corners).collect()
    }

    pub(super) fn volume(&self) -> f64 {
        self.faces
            .iter()
            .map(|face| -face.height(self.faces[0].anchor) as f64)
            .sum::<f64>()
            / 6.0
    }
}

/// Gives each candidate to the first face that it lies above.
fn assign_outside_points(
    faces: &mut [Face],
    points: &[I64Vec3],
    candidates: impl Iterator<Item = usize>,
) {
    for index in candidates {
        if let Some(face) = faces.iter_mut().find(|face| face.height(points[index]) > 0) {
            face.outside.push(index);
            face.highest = face.highest.max((face.height(points[index]), index));
        }
    }
}

/// Four points far apart, with the last below the face of the first three.
fn tetrahedron(points: &[I64Vec3]) -> Option<[usize; 4]> {
    let best = |score: &dyn Fn(I64Vec3) -> i64| {
        (0..points.len()).max_by_key(|&index| score(points[index]))
    };
    let a = best(&|point| point.distance_squared(points[0]))?;
    let b = best(&|point| point.distance_squared(points[a]))?;
    let c = best(&|point| {
        (points[b] - points[a])
            .cross(point - points[a])
            .abs()
            .element_sum()
    })?;
    let base = Face::new(points, [a, b, c]);
    let d = best(&|point| base.height(point).abs())?;
    let height = base.height(points[d]);
    // Swapping two corners flips the face, which puts `d` below it.
    (height != 0).then_some(if height < 0 {
        [a, b, c, d]
    } else {
        [a, c, b, d]
    })
}
