//! The tasks that bake meshes, collision shapes, proxies and terrain.

use cookhouse_bake::mesh::{self, MeshParams};
use cookhouse_bake::shape::{self, Part, ShapeParams};
use cookhouse_bake::{BakeError, Recipe, proxy, terrain};
use cookhouse_formats::animation::Deformation;
use cookhouse_importers::Mesh;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::mesh_serde;
use super::task::Task;

#[derive(Serialize, Deserialize)]
pub(crate) struct MeshTask {
    #[serde(with = "mesh_serde")]
    pub(crate) mesh: Mesh,
    pub(crate) params: MeshParams,
}

impl Task for MeshTask {
    const NAME: &'static str = "Mesh";

    fn recipe(&self) -> Recipe {
        mesh::RECIPE
    }

    fn run(self) -> Result<Vec<u8>, BakeError> {
        mesh::bake(self.mesh, &self.params)
    }
}

/// Bakes a mesh that has a skin or morph targets.
#[derive(Serialize, Deserialize)]
pub(crate) struct DeformableTask {
    #[serde(with = "mesh_serde")]
    pub(crate) mesh: Mesh,
    pub(crate) deformation: Deformation,
    pub(crate) params: MeshParams,
}

impl Task for DeformableTask {
    const NAME: &'static str = "Deformable";

    fn recipe(&self) -> Recipe {
        mesh::DEFORMABLE_RECIPE
    }

    fn run(self) -> Result<Vec<u8>, BakeError> {
        Ok(mesh::bake_deformable(
            &self.mesh,
            &self.deformation,
            &self.params,
        ))
    }
}

/// Bakes a collision shape from cooked meshes.
#[derive(Serialize, Deserialize)]
pub(crate) struct ShapeTask {
    pub(crate) meshes: Vec<ByteBuf>,
    pub(crate) parts: Vec<Part>,
    pub(crate) params: ShapeParams,
}

impl Task for ShapeTask {
    const NAME: &'static str = "Shape";

    fn recipe(&self) -> Recipe {
        shape::RECIPE
    }

    fn run(self) -> Result<Vec<u8>, BakeError> {
        let meshes: Vec<Vec<u8>> = self.meshes.into_iter().map(ByteBuf::into_vec).collect();
        shape::bake(&meshes, &self.parts, &self.params)
    }
}

/// Bakes the coarse version of a cooked mesh that probe volumes trace rays against.
#[derive(Serialize, Deserialize)]
pub(crate) struct ProxyTask {
    pub(crate) mesh: ByteBuf,
}

impl Task for ProxyTask {
    const NAME: &'static str = "Proxy";

    fn recipe(&self) -> Recipe {
        proxy::RECIPE
    }

    fn run(self) -> Result<Vec<u8>, BakeError> {
        proxy::bake(&self.mesh)
    }
}

/// Bakes one part of a terrain.
#[derive(Serialize, Deserialize)]
pub(crate) struct TerrainTask {
    /// The artefact of the part that this one is made from, if there is one, and then the source files.
    pub(crate) inputs: Vec<ByteBuf>,
    pub(crate) params: terrain::Step,
}

impl Task for TerrainTask {
    const NAME: &'static str = "Terrain";

    fn recipe(&self) -> Recipe {
        self.params.recipe()
    }

    fn run(self) -> Result<Vec<u8>, BakeError> {
        self.params
            .bake(self.inputs.into_iter().map(ByteBuf::into_vec).collect())
    }
}
