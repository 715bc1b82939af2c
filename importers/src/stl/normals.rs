//! Gives CAD parts their normals.
//!
//! STL has only a normal for each facet, which would make curved surfaces look faceted. The normals that
//! the cook generates suit scans, but they would round off the 45° chamfers of a machined part.

use std::collections::HashMap;

use glam::Vec3;

/// The cosine of 31°. An edge that is sharper stays hard, so a cylinder of 12 sides is just smooth.
const CREASE_COSINE: f32 = 0.857;

/// Two unit normals that are closer than this belong to one plane.
const COPLANAR_DISTANCE: f32 = 1e-4;

/// In a CAD part, at least this fraction of the facets lie in the plane of the facet before them.
/// Tessellators write a part face by face, and split each strip of a cylinder in two.
const MIN_COPLANAR_FRACTION: f64 = 0.2;

/// Returns a normal for each corner, or `None` if the facets do not look like those of a CAD part.
/// `positions` has three corners for each facet.
pub(super) fn for_cad_part(positions: &[Vec3]) -> Option<Vec<[f32; 3]>> {
    let (facets, _) = positions.as_chunks::<3>();
    let facet_normals: Vec<Vec3> = facets
        .iter()
        .map(|&[a, b, c]| (b - a).cross(c - a).normalize_or_zero())
        .collect();
    let coplanar_count = facet_normals
        .array_windows()
        .filter(|&&[a, b]| a.distance(b) < COPLANAR_DISTANCE)
        .count();
    if (coplanar_count as f64) < MIN_COPLANAR_FRACTION * facets.len() as f64 {
        return None;
    }

    let mut groups = join_across_smooth_edges(positions, &facet_normals);
    let mut sums = vec![Vec3::ZERO; positions.len()];
    for (corner, &position) in positions.iter().enumerate() {
        let to_next = positions[next_corner(corner)] - position;
        let to_previous = positions[next_corner(next_corner(corner))] - position;
        // Weighting by area keeps a large flat face flat beside a narrow fillet. Weighting by angle
        // makes the result independent of how a face is split into facets.
        let area_normal = to_next.cross(to_previous);
        let angle = libm::atan2f(area_normal.length(), to_next.dot(to_previous));
        sums[groups.leader_of(corner)] += area_normal * angle;
    }
    let mut normals = Vec::with_capacity(positions.len());
    for corner in 0..positions.len() {
        normals.push(sums[groups.leader_of(corner)].normalize_or_zero().into());
    }
    Some(normals)
}

/// Groups the corners that meet at a position and have no hard edge between them.
fn join_across_smooth_edges(positions: &[Vec3], facet_normals: &[Vec3]) -> CornerGroups {
    let mut groups = CornerGroups {
        leaders: (0..positions.len()).collect(),
    };
    let bits = |corner: usize| positions[corner].to_array().map(f32::to_bits);
    // This has the corner at the start of each edge whose other side has not been seen yet.
    let mut open_edges = HashMap::new();
    for start in 0..positions.len() {
        let end = next_corner(start);
        // The neighbour runs along the shared edge in the opposite direction.
        let Some(neighbour) = open_edges.remove(&[bits(end), bits(start)]) else {
            open_edges.insert([bits(start), bits(end)], start);
            continue;
        };
        if facet_normals[start / 3].dot(facet_normals[neighbour / 3]) > CREASE_COSINE {
            groups.join(start, next_corner(neighbour));
            groups.join(end, neighbour);
        }
    }
    groups
}

/// The next corner of the same facet.
fn next_corner(corner: usize) -> usize {
    corner - corner % 3 + (corner + 1) % 3
}

/// Disjoint sets of corners, as a union-find forest with path halving.
struct CornerGroups {
    leaders: Vec<usize>,
}

impl CornerGroups {
    fn leader_of(&mut self, mut corner: usize) -> usize {
        while self.leaders[corner] != corner {
            self.leaders[corner] = self.leaders[self.leaders[corner]];
            corner = self.leaders[corner];
        }
        corner
    }

    fn join(&mut self, first: usize, second: usize) {
        let joining = self.leader_of(first);
        self.leaders[joining] = self.leader_of(second);
    }
}
