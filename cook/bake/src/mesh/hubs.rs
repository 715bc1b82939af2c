//! Hubs: vertices that very many triangles share, such as the centre of a fan.
//!
//! Meshoptimizer compares each triangle at a vertex with every other, when it generates normals or
//! tangents and when it builds clusters. That is quadratic at a hub, so meshoptimizer is given only
//! one *sector* of a hub at a time, which is a few of the triangles around it.

use super::topology::Topology;

/// The maximum number of triangles at a point when normals or tangents are generated.
const MAX_POINT_VALENCE: u32 = 256;

/// The maximum number of triangles at a vertex when clusters are built.
const MAX_VERTEX_VALENCE: u32 = 64;

/// The number of times that each of `count` numbers occurs.
fn valences(count: usize, corners: impl Iterator<Item = u32>) -> Vec<u32> {
    let mut valences = vec![0; count];
    for corner in corners {
        valences[corner as usize] += 1;
    }
    valences
}

/// A mesh's triangles in batches, each of which has all the triangles around some of the points
/// that are not hubs.
pub(super) struct Batches {
    /// Each batch's source corners, three for each triangle.
    corners: Vec<Vec<u32>>,
    /// For each source corner, the batch that gives its value.
    batch_of_corner: Vec<u32>,
    /// The pairs of a hub and a source corner at it, sorted.
    pub(super) at_hubs: Vec<(u32, u32)>,
}

impl Batches {
    /// Returns `None` if the mesh has no hub.
    pub(super) fn of(topology: &Topology) -> Option<Self> {
        let valences = valences(topology.points.len(), topology.triangles().flatten());
        let is_hub = |point: u32| valences[point as usize] > MAX_POINT_VALENCE;
        if !(0..valences.len() as u32).any(is_hub) {
            return None;
        }

        // Points that touch no hub are in batch 0.
        let mut batch_of_point = vec![0; valences.len()];
        let mut load = 0;
        let mut next_batch = |triangles: u32| {
            load += u64::from(triangles);
            1 + (load / u64::from(MAX_POINT_VALENCE)) as u32
        };
        for triangle in topology
            .triangles()
            .filter(|triangle| triangle.iter().copied().any(is_hub))
        {
            for point in triangle {
                if !is_hub(point) && batch_of_point[point as usize] == 0 {
                    batch_of_point[point as usize] = next_batch(valences[point as usize]);
                }
            }
        }

        let mut batches = Self {
            corners: Vec::new(),
            batch_of_corner: Vec::new(),
            at_hubs: Vec::new(),
        };
        for (first, triangle) in (0..).step_by(3).zip(topology.triangles()) {
            let rim = triangle.into_iter().find(|&point| !is_hub(point));
            let sector = rim.map_or_else(|| next_batch(1), |point| batch_of_point[point as usize]);
            for (corner, point) in (first..).zip(triangle) {
                let batch = if is_hub(point) {
                    sector
                } else {
                    batch_of_point[point as usize]
                };
                batches.add(batch, first);
                batches.batch_of_corner.push(batch);
                if is_hub(point) {
                    batches.at_hubs.push((point, corner));
                }
            }
        }
        batches.at_hubs.sort_unstable();
        Some(batches)
    }

    /// Adds the triangle whose first corner is `first`, unless it is there.
    fn add(&mut self, batch: u32, first: u32) {
        if self.corners.len() <= batch as usize {
            self.corners.resize(batch as usize + 1, Vec::new());
        }
        let corners = &mut self.corners[batch as usize];
        if corners.last() != Some(&(first + 2)) {
            corners.extend(first..first + 3);
        }
    }

    /// A value for each source corner, where `generate` gives one for each corner of a batch. The
    /// values are those that the whole mesh would give, except at a hub, where they are those of a
    /// sector.
    pub(super) fn generate<T: Copy + Default>(
        &self,
        generate: impl Fn(&[u32]) -> Vec<T>,
    ) -> Vec<T> {
        let mut values = vec![T::default(); self.batch_of_corner.len()];
        for (batch, corners) in (0..)
            .zip(&self.corners)
            .filter(|(_, corners)| !corners.is_empty())
        {
            for (&corner, value) in corners.iter().zip(generate(corners)) {
                if self.batch_of_corner[corner as usize] == batch {
                    values[corner as usize] = value;
                }
            }
        }
        values
    }
}

/// Gives each corner at a hub a vertex of its own, numbered from `vertex_count` up. Returns the hub
/// of each new vertex.
pub(super) fn split(indices: &mut [u32], vertex_count: usize) -> Vec<u32> {
    let valences = valences(vertex_count, indices.iter().copied());
    let mut hubs = Vec::new();
    for index in indices
        .iter_mut()
        .filter(|index| valences[**index as usize] > MAX_VERTEX_VALENCE)
    {
        hubs.push(*index);
        *index = (vertex_count + hubs.len() - 1) as u32;
    }
    hubs
}
