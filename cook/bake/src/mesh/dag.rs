//! The rounds of grouping and simplifying.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use cookhouse_formats::mesh::{MAX_CLUSTER_TRIANGLES, MAX_GROUP_CLUSTERS, ROOT_ERROR};
use glam::{Vec3, Vec4};
use rayon::prelude::*;

use super::cluster::{self, Cluster, triangle_count};
use super::simplify::{Simplified, simplify};
use super::weld::Vertices;

/// A parent's error and radius exceed its children's by this factor, so that rounding on the GPU
/// cannot refine a child whose parent it does not refine.
const MARGIN: f32 = 1.0001;

/// Building ends when a round leaves more than this share of the triangles, which bounds the rounds.
const STALLED: f64 = 0.97;

/// A finished group.
pub(super) struct Group {
    pub(super) clusters: Vec<Cluster>,
    /// Centre and radius, in the mesh's space.
    pub(super) sphere: Vec4,
    pub(super) error: f32,
    pub(super) level: u32,
    pub(super) simplified_triangles: u32,
}

/// The groups in order of building: children before parents.
pub(super) fn build(mesh: &Vertices, mut pending: Vec<Cluster>) -> Vec<Group> {
    let mut site_positions = vec![[0.0; 3]; mesh.site_count()];
    (0..).zip(&mesh.sites).for_each(|(vertex, &site)| site_positions[site as usize] = mesh.grid_position(vertex));
    let owners = Owners::new(mesh);
    let mut done: Vec<Group> = Vec::new();
    let mut level = 0;
    while triangle_count(&pending) > MAX_CLUSTER_TRIANGLES {
        let before = triangle_count(&pending);
        let groups = cluster::group(mesh, &site_positions, std::mem::take(&mut pending));
        owners.assign(&groups);
        let attempt = |clusters: Vec<Cluster>| match simplify(mesh, &clusters, |vertex| owners.is_shared(vertex)) {
            Some(simplified) => Ok((finish(mesh, &done, clusters, Some(&simplified), level), simplified.clusters)),
            None => Err(clusters),
        };
        let results: Vec<_> = groups.into_par_iter().with_max_len(1).map(attempt).collect();
        for result in results {
            match result {
                Ok((group, coarser)) => {
                    let source = Some(done.len() as u32);
                    pending.extend(coarser.into_iter().map(|cluster| Cluster { source, ..cluster }));
                    done.push(group);
                }
                // Other neighbours in the next round may free what this group's border held.
                Err(clusters) => pending.extend(clusters),
            }
        }
        level += u32::from(triangle_count(&pending) < before);
        if triangle_count(&pending) as f64 > before as f64 * STALLED {
            break;
        }
    }
    while !pending.is_empty() {
        let clusters = pending.split_off(pending.len().saturating_sub(MAX_GROUP_CLUSTERS as usize));
        done.push(finish(mesh, &done, clusters, None, level));
    }
    done
}

/// Gives a group bounds and an error that cover everything below it.
fn finish(mesh: &Vertices, done: &[Group], clusters: Vec<Cluster>, into: Option<&Simplified>, level: u32) -> Group {
    let mut spheres = Vec::new();
    let mut inherited = 0.0f32;
    for cluster in &clusters {
        match cluster.source.map(|source| &done[source as usize]) {
            Some(finer) => {
                spheres.push(finer.sphere);
                inherited = inherited.max(finer.error);
            }
            None => spheres.extend(cluster.vertices.iter().map(|&v| mesh.format.position(mesh.row(v)).extend(0.0))),
        }
    }
    let error = into.map_or(ROOT_ERROR, |simplified| accumulate(inherited, simplified.error * mesh.format.step));
    let simplified_triangles = into.map_or(0, |simplified| triangle_count(&simplified.clusters) as u32);
    Group { clusters, sphere: enclose(&spheres), error, level, simplified_triangles }
}

/// The error against the source, given the error of the input and the error that one round added.
/// The two are about independent, so they add as squares.
fn accumulate(inherited: f32, added: f32) -> f32 {
    libm::hypotf(inherited, added) * MARGIN
}

fn enclose(spheres: &[Vec4]) -> Vec4 {
    let (stride, first) = (size_of::<Vec4>(), spheres.as_ptr().cast::<f32>());
    // SAFETY: a `Vec4` is four packed floats, so centres and radii both lie at this stride within
    // `spheres`, which is not empty.
    let bounds =
        unsafe { meshopt::ffi::meshopt_computeSphereBounds(first, spheres.len(), stride, first.add(3), stride) };
    let center = Vec3::from(bounds.center);
    // Far from the origin the centre is rounded coarsely, so the radius is measured from where it fell.
    let reach = |sphere: &Vec4| sphere.truncate().as_dvec3().distance(center.as_dvec3()) + f64::from(sphere.w);
    center.extend(spheres.iter().map(reach).fold(0.0, f64::max) as f32 * MARGIN)
}

/// Which group uses each position in this round. A position that two groups use is locked.
struct Owners<'a> {
    mesh: &'a Vertices,
    by_site: Vec<AtomicU32>,
}

impl<'a> Owners<'a> {
    const SHARED: u32 = u32::MAX;

    fn new(mesh: &'a Vertices) -> Self {
        Self { mesh, by_site: std::iter::repeat_with(AtomicU32::default).take(mesh.site_count()).collect() }
    }

    fn of(&self, vertex: u32) -> &AtomicU32 {
        &self.by_site[self.mesh.sites[vertex as usize] as usize]
    }

    fn assign(&self, groups: &[Vec<Cluster>]) {
        // Whichever group wins a contested position in the first pass, another sees that it lost.
        self.visit(groups, |owner, group| owner.store(group, Relaxed));
        self.visit(groups, |owner, group| {
            if owner.load(Relaxed) != group {
                owner.store(Self::SHARED, Relaxed);
            }
        });
    }

    fn visit(&self, groups: &[Vec<Cluster>], action: impl Fn(&AtomicU32, u32) + Sync) {
        groups.par_iter().enumerate().for_each(|(group, clusters)| {
            let vertices = clusters.iter().flat_map(|cluster| &cluster.vertices);
            vertices.for_each(|&vertex| action(self.of(vertex), group as u32));
        });
    }

    fn is_shared(&self, vertex: u32) -> bool {
        self.of(vertex).load(Relaxed) == Self::SHARED
    }
}
