//! Splits a smooth, dense surface into clusters by cutting it in two again and again.
//!
//! That is several times as fast as growing each cluster from a seed, and fills clusters evenly. It
//! ignores how triangles connect, so it does not suit a mesh of many small pieces.

use cookhouse_formats::mesh::{MAX_CLUSTER_TRIANGLES, MAX_CLUSTER_VERTICES};
use glam::{Mat3A, Vec3A};

use super::clusters::Cluster;

/// The direction of a cut is estimated from about this many triangles.
const SAMPLES: usize = 48;

const NO_PLACE: u16 = u16::MAX;

struct Bisector<'a> {
    part: u32,
    positions: &'a [[f32; 3]],
    /// Each vertex's place in the cluster that is being made.
    places: Vec<u16>,
    clusters: Vec<Cluster>,
}

/// A triangle, after its distance along the latest cut's normal.
type Keyed = (f32, [u32; 3]);

/// Returns clusters with the vertex numbers of `triangles`.
pub(super) fn bisect(part: u32, triangles: &[[u32; 3]], positions: &[[f32; 3]]) -> Vec<Cluster> {
    let mut bisector = Bisector {
        part,
        positions,
        places: vec![NO_PLACE; positions.len()],
        clusters: Vec::new(),
    };
    let mut keyed: Vec<Keyed> = triangles.iter().map(|&triangle| (0.0, triangle)).collect();
    bisector.split(&mut keyed);
    bisector.clusters
}

impl Bisector<'_> {
    fn position(&self, vertex: u32) -> Vec3A {
        self.positions[vertex as usize].into()
    }

    fn split(&mut self, triangles: &mut [Keyed]) {
        let cluster_count = triangles.len().div_ceil(MAX_CLUSTER_TRIANGLES);
        if cluster_count == 1 && self.try_cluster(triangles) {
            return;
        }
        let axis = self.longest_axis(triangles);
        let distance = |vertex: u32| {
            let [x, y, z] = self.positions[vertex as usize];
            x * axis.x + y * axis.y + z * axis.z
        };
        // Sorting by the farthest corner keeps the triangles round a vertex together. The cut then
        // follows a chain of edges, where sorting by centres would leave a row of teeth.
        for (key, [a, b, c]) in triangles.iter_mut() {
            *key = distance(*a).max(distance(*b)).max(distance(*c));
        }
        let shares = cluster_count.max(2);
        let middle = triangles.len() * (shares / 2) / shares;
        triangles.select_nth_unstable_by(middle, |a, b| {
            a.0.total_cmp(&b.0).then_with(|| a.1.cmp(&b.1))
        });
        let (near, far) = triangles.split_at_mut(middle);
        self.split(near);
        self.split(far);
    }

    /// The direction in which the triangles spread most, by power iteration.
    fn longest_axis(&self, triangles: &[Keyed]) -> Vec3A {
        let samples = triangles.iter().step_by(triangles.len().div_ceil(SAMPLES));
        let points: Vec<Vec3A> = samples.map(|(_, [a, ..])| self.position(*a)).collect();
        let mean = points.iter().sum::<Vec3A>() / points.len() as f32;
        let mut covariance = Mat3A::ZERO;
        for point in points {
            let offset = point - mean;
            covariance += Mat3A::from_cols(offset * offset.x, offset * offset.y, offset * offset.z);
        }
        let variances = Vec3A::new(
            covariance.x_axis.x,
            covariance.y_axis.y,
            covariance.z_axis.z,
        );
        let mut axis = Vec3A::AXES[variances.max_position()];
        for _ in 0..4 {
            axis = covariance * axis;
            axis /= axis.abs().max_element().max(f32::MIN_POSITIVE);
        }
        axis
    }

    /// Makes a cluster of these triangles, unless they have too many vertices.
    fn try_cluster(&mut self, triangles: &[Keyed]) -> bool {
        let mut vertices = Vec::with_capacity(triangles.len());
        let mut local_triangles = vec![[0; 3]; triangles.len()];
        for (local, (_, triangle)) in local_triangles.iter_mut().zip(triangles) {
            for (corner, &vertex) in local.iter_mut().zip(triangle) {
                let place = &mut self.places[vertex as usize];
                if *place == NO_PLACE {
                    *place = vertices.len() as u16;
                    vertices.push(vertex);
                }
                *corner = *place as u8;
            }
        }
        for &vertex in &vertices {
            self.places[vertex as usize] = NO_PLACE;
        }
        let fits = vertices.len() <= MAX_CLUSTER_VERTICES;
        if fits {
            self.clusters.push(Cluster {
                part: self.part,
                source: None,
                vertices,
                triangles: local_triangles,
            });
        }
        fits
    }
}
