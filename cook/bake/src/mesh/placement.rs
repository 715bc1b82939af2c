//! A model's meshes at the nodes that draw them. A *placement* is one mesh with the transform of
//! one such node. Placements are compared with each other to find where meshes touch.

use cookhouse_formats::mesh::max_scale;
use cookhouse_formats::scene::world_transforms;
use cookhouse_importers::Model;
use glam::{DAffine3, Vec3};

use super::topology::Topology;

/// Each mesh is compared at its first node, and at further nodes while those add up to no more
/// triangles than this.
const MAX_REPEATED_TRIANGLES: usize = 1 << 19;

/// The meshes to compare, each with its transform to model space.
pub(super) fn choose_placements(model: &Model) -> Vec<(usize, DAffine3)> {
    let triangles = |mesh: usize| model.meshes[mesh].indices.len() / 3;
    let mut is_placed = vec![false; model.meshes.len()];
    let mut placements = Vec::new();
    let mut repeats = Vec::new();
    for (node, to_world) in model.nodes.iter().zip(world_transforms(&model.nodes)) {
        if let Some(used) = node.mesh.as_ref().filter(|used| used.is_finest()) {
            let is_repeat = std::mem::replace(&mut is_placed[used.mesh as usize], true);
            let list = if is_repeat {
                &mut repeats
            } else {
                &mut placements
            };
            list.push((used.mesh as usize, to_world));
        }
    }
    repeats.sort_by_key(|&(mesh, _)| triangles(mesh));
    let mut repeated = 0;
    for (mesh, to_world) in repeats {
        repeated += triangles(mesh);
        if repeated <= MAX_REPEATED_TRIANGLES {
            placements.push((mesh, to_world));
        }
    }
    placements
}

/// A mesh at one node.
pub(super) struct Placed<'a> {
    pub(super) mesh: usize,
    pub(super) topology: &'a Topology<'a>,
    /// Each source vertex's position after the node's transform.
    pub(super) positions: Vec<Vec3>,
    pub(super) scale: f32,
    is_mirrored: bool,
}

impl<'a> Placed<'a> {
    pub(super) fn new(mesh: usize, topology: &'a Topology<'a>, transform: DAffine3) -> Self {
        let transformed = |&position: &[f32; 3]| {
            transform
                .transform_point3(Vec3::from(position).as_dvec3())
                .as_vec3()
        };
        Self {
            mesh,
            topology,
            positions: topology.source.positions.iter().map(transformed).collect(),
            scale: max_scale(&transform.matrix3) as f32,
            is_mirrored: transform.matrix3.determinant() < 0.0,
        }
    }

    /// A triangle's corners in anticlockwise order, even if the node mirrors the mesh.
    pub(super) fn corners(&self, [a, b, c]: [u32; 3]) -> [Vec3; 3] {
        let [b, c] = if self.is_mirrored { [c, b] } else { [b, c] };
        [
            self.positions[a as usize],
            self.positions[b as usize],
            self.positions[c as usize],
        ]
    }
}
