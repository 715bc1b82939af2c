//! A source mesh seen corner by corner, with missing normals and tangents generated.

use std::cell::LazyCell;
use std::sync::Mutex;

use cookhouse_formats::mesh::Vertex;
use cookhouse_importers::Mesh;
use glam::{Vec2, Vec3, Vec4};
use meshopt::TangentOptions;
use rayon::prelude::*;

use super::hubs::Batches;
use super::indexing::{adapter, renumber};
use super::params::MeshParams;
use super::topology::Topology;

const POINTS_PER_TASK: usize = 1 << 13;

pub(super) struct Corners<'a> {
    source: &'a Mesh,
    /// A generated normal for each corner. It is empty if the source has all its normals.
    normals: Vec<[f32; 3]>,
    /// A generated tangent for each corner. It is empty if the source has all its tangents, or if
    /// none are needed.
    tangents: Vec<[f32; 4]>,
    pub(super) has_tangents: bool,
}

fn unit_vector(values: &[f32]) -> Option<Vec3> {
    Vec3::from_slice(values).try_normalize()
}

fn any_missing<const N: usize>(directions: &[[f32; N]]) -> bool {
    directions.is_empty()
        || directions
            .par_iter()
            .any(|values| unit_vector(values).is_none())
}

/// The normals of the triangles with these corners.
fn generate_normals(source: &Mesh, corners: &[u32], crease: f32) -> Vec<[f32; 3]> {
    let mut indices: Vec<u32> = corners
        .iter()
        .map(|&corner| source.indices[corner as usize])
        .collect();
    let vertices = renumber(&mut indices);
    let positions: Vec<_> = vertices
        .iter()
        .map(|&vertex| source.positions[vertex as usize])
        .collect();
    meshopt::generate_normals(Some(&indices), &adapter(&positions), crease, 0.0)
}

/// Generates a value for each corner, on every core. A value depends on the triangles round its
/// point, so each task takes a range of points with all of their triangles.
fn generate_by_points<T: Copy + Default + Send>(
    topology: &Topology,
    generate: impl Fn(&[u32]) -> Vec<T> + Sync,
) -> Vec<T> {
    let task_of = |point: u32| point as usize / POINTS_PER_TASK;
    let mut tasks = vec![Vec::new(); topology.points.len().div_ceil(POINTS_PER_TASK)];
    for (triangle, points) in (0u32..).zip(topology.triangles()) {
        for point in points {
            let triangles = &mut tasks[task_of(point)];
            if triangles.last() != Some(&triangle) {
                triangles.push(triangle);
            }
        }
    }
    let indices = &topology.source.indices;
    let values = Mutex::new(vec![T::default(); indices.len()]);
    tasks
        .into_par_iter()
        .enumerate()
        .with_max_len(1)
        .for_each(|(task, triangles)| {
            if triangles.is_empty() {
                return;
            }
            let corners: Vec<u32> = triangles
                .into_iter()
                .flat_map(|triangle| 3 * triangle..3 * triangle + 3)
                .collect();
            let generated = generate(&corners);
            let mut values = values.lock().expect("no task panics with the lock");
            for (corner, value) in corners.into_iter().zip(generated) {
                if task_of(topology.points[indices[corner as usize] as usize]) == task {
                    values[corner as usize] = value;
                }
            }
        });
    values.into_inner().expect("no task panics with the lock")
}

/// Generates normals for a mesh with hubs, which are vertices that very many triangles share (see
/// `hubs.rs`). The sectors of a hub that lie within the crease angle of their mean take that mean.
fn normals_in_batches(source: &Mesh, batches: &Batches, crease: f32) -> Vec<[f32; 3]> {
    let mut normals = batches.generate(|corners| generate_normals(source, corners, crease));
    for hub in batches.at_hubs.chunk_by(|a, b| a.0 == b.0) {
        let sum: Vec3 = hub
            .iter()
            .map(|&(_, corner)| Vec3::from(normals[corner as usize]))
            .sum();
        let mean = sum.normalize_or_zero();
        for &(_, corner) in hub {
            if mean.dot(normals[corner as usize].into()) > libm::cosf(crease) {
                normals[corner as usize] = mean.into();
            }
        }
    }
    normals
}

impl<'a> Corners<'a> {
    pub(super) fn new(topology: &Topology<'a>, params: &MeshParams) -> Self {
        let source = topology.source;
        let mut corners = Self {
            source,
            normals: Vec::new(),
            tangents: Vec::new(),
            has_tangents: false,
        };
        let batches = LazyCell::new(|| Batches::of(topology));
        if any_missing(&source.normals) {
            let crease = params.settings.crease_degrees.to_radians();
            corners.normals = match &*batches {
                Some(batches) => normals_in_batches(source, batches, crease),
                None => {
                    generate_by_points(topology, |batch| generate_normals(source, batch, crease))
                }
            };
        }
        let uvs = params
            .tangent_uv_set
            .and_then(|set| source.uvs.get(usize::from(set)));
        if let Some(uvs) = uvs.filter(|uvs| !uvs.is_empty()) {
            corners.has_tangents = true;
            if any_missing(&source.tangents) {
                corners.tangents = match &*batches {
                    Some(batches) => {
                        batches.generate(|batch| corners.generate_tangents(uvs, batch))
                    }
                    None => {
                        generate_by_points(topology, |batch| corners.generate_tangents(uvs, batch))
                    }
                };
            }
        }
        corners
    }

    /// MikkTSpace tangents, which normal maps are baked against, for the triangles with these
    /// corners.
    fn generate_tangents(&self, uvs: &[[f32; 2]], corners: &[u32]) -> Vec<[f32; 4]> {
        let vertices = || {
            corners
                .par_iter()
                .map(|&corner| self.source.indices[corner as usize] as usize)
        };
        let positions: Vec<_> = vertices()
            .map(|vertex| self.source.positions[vertex])
            .collect();
        let normals: Vec<_> = corners
            .par_iter()
            .map(|&corner| self.normal(corner as usize).into())
            .collect();
        // The tools that bake normal maps work with V running up the image.
        let uvs: Vec<_> = vertices()
            .map(|vertex| [uvs[vertex][0], -uvs[vertex][1]])
            .collect();
        meshopt::generate_tangents(None, &positions, &normals, &uvs, TangentOptions::Compatible)
    }

    fn normal(&self, corner: usize) -> Vec3 {
        let given = self
            .source
            .normals
            .get(self.source.indices[corner] as usize)
            .and_then(|n| unit_vector(n));
        given
            .or_else(|| unit_vector(self.normals.get(corner)?))
            .unwrap_or(Vec3::Y)
    }

    /// Whether two corners of one source vertex were given the same generated values.
    pub(super) fn agree(&self, a: usize, b: usize) -> bool {
        self.normals.get(a) == self.normals.get(b) && self.tangents.get(a) == self.tangents.get(b)
    }

    pub(super) fn vertex(&self, corner: usize) -> Vertex {
        let source = self.source;
        let index = self.source.indices[corner] as usize;
        let given_tangent = source
            .tangents
            .get(index)
            .filter(|tangent| unit_vector(&tangent[..]).is_some());
        Vertex {
            position: source.positions[index].into(),
            normal: self.normal(corner),
            uvs: source
                .uvs
                .each_ref()
                .map(|set| set.get(index).map_or(Vec2::ZERO, |&uv| uv.into())),
            tangent: given_tangent
                .or(self.tangents.get(corner))
                .map_or(Vec4::X, |&tangent| tangent.into()),
            color: source
                .colors
                .get(index)
                .map_or(Vec4::ONE, |&color| color.into()),
        }
    }
}
