//! Gives each mesh that deforms a copy in its default pose, which is drawn like any static mesh.

use std::collections::BTreeMap;

use bytemuck::pod_collect_to_vec;
use cookhouse_formats::animation::Surface;
use cookhouse_formats::scene::Deform;
use glam::DAffine3;

use super::{ModelBuilder, push, validate};
use crate::Mesh;
use crate::error::{Result, ensure};

impl ModelBuilder {
    pub(super) fn add_default_pose_meshes(&mut self) -> Result<()> {
        let to_model: Vec<DAffine3> = self
            .placements
            .iter()
            .map(|placement| placement.node_to_model)
            .collect();
        let mut mesh_by_pose = BTreeMap::new();
        for index in 0..self.model.nodes.len() {
            let Some(mut mesh_use) = self.model.nodes[index].mesh.take() else {
                continue;
            };
            if let Some(deform) = &mesh_use.deform {
                // Nodes with the same mesh, skin and weights share one copy. The weights are compared as bits.
                let pose = (
                    deform.mesh,
                    deform.skin,
                    pod_collect_to_vec::<_, u32>(&deform.weights),
                );
                mesh_use.mesh = match mesh_by_pose.get(&pose) {
                    Some(&mesh) => mesh,
                    None => self.add_posed_mesh(deform, &to_model).map_err(|error| {
                        error.context(format_args!(
                            "node {:?} in its default pose",
                            self.model.nodes[index].name
                        ))
                    })?,
                };
                mesh_by_pose.insert(pose, mesh_use.mesh);
            }
            self.model.nodes[index].mesh = Some(mesh_use);
        }
        Ok(())
    }

    /// Adds a skinned and morphed copy of a mesh, and returns its index.
    fn add_posed_mesh(&mut self, deform: &Deform, to_model: &[DAffine3]) -> Result<u32> {
        ensure!(
            deform.weights.iter().all(|weight| weight.is_finite()),
            "a morph's weight is not finite"
        );
        let bind_mesh = &self.model.deformables[deform.mesh as usize].0;
        self.count_geometry(bind_mesh.indices.len() / 3, bind_mesh.positions.len())?;
        let (bind_mesh, deformation) = &self.model.deformables[deform.mesh as usize];
        let mut surface = Surface {
            positions: pod_collect_to_vec(&bind_mesh.positions),
            normals: pod_collect_to_vec(&bind_mesh.normals),
            tangents: pod_collect_to_vec(&bind_mesh.tangents),
            triangles: pod_collect_to_vec(&bind_mesh.indices),
        };
        let joints = deform.skin.map_or(Vec::new(), |skin| {
            self.model.skins[skin as usize].matrices(to_model)
        });
        surface.deform(deformation, &deform.weights, &joints);
        let mut mesh = Mesh {
            positions: pod_collect_to_vec(&surface.positions),
            normals: pod_collect_to_vec(&surface.normals),
            tangents: pod_collect_to_vec(&surface.tangents),
            indices: surface.triangles.into_flattened(),
            ..bind_mesh.clone()
        };
        validate::sanitize_mesh(&mut mesh)?;
        Ok(push(&mut self.model.meshes, mesh))
    }
}
