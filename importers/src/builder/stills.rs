//! Gives each mesh that deforms a copy in its default pose, which is drawn like any static mesh.

use std::collections::BTreeMap;

use bytemuck::pod_collect_to_vec;
use cookhouse_formats::animation::Surface;
use cookhouse_formats::scene::Deform;
use glam::DAffine3;

use super::{Builder, push, ranges};
use crate::Mesh;
use crate::error::{Result, ensure};

impl Builder {
    pub(super) fn add_stills(&mut self) -> Result<()> {
        let to_model: Vec<DAffine3> = self.places.iter().map(|place| place.1).collect();
        let mut made = BTreeMap::new();
        for index in 0..self.model.nodes.len() {
            let Some(mut used) = self.model.nodes[index].mesh.take() else {
                continue;
            };
            if let Some(deform) = &used.deform {
                let pose = (
                    deform.mesh,
                    deform.skin,
                    pod_collect_to_vec::<_, u32>(&deform.weights),
                );
                used.mesh = match made.get(&pose) {
                    Some(&known) => known,
                    None => self.still(deform, &to_model).map_err(|error| {
                        error.within(format_args!(
                            "node {:?} in its default pose",
                            self.model.nodes[index].name
                        ))
                    })?,
                };
                made.insert(pose, used.mesh);
            }
            self.model.nodes[index].mesh = Some(used);
        }
        Ok(())
    }

    fn still(&mut self, deform: &Deform, to_model: &[DAffine3]) -> Result<u32> {
        ensure!(
            deform.weights.iter().all(|weight| weight.is_finite()),
            "a morph's weight is not finite"
        );
        let bound = &self.model.deformables[deform.mesh as usize].0;
        self.claim_geometry(bound.indices.len() / 3, bound.positions.len())?;
        let (bound, deformation) = &self.model.deformables[deform.mesh as usize];
        let mut surface = Surface {
            positions: pod_collect_to_vec(&bound.positions),
            normals: pod_collect_to_vec(&bound.normals),
            tangents: pod_collect_to_vec(&bound.tangents),
            triangles: pod_collect_to_vec(&bound.indices),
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
            ..bound.clone()
        };
        ranges::mend_mesh(&mut mesh)?;
        Ok(push(&mut self.model.meshes, mesh))
    }
}
