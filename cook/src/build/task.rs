//! A step that makes an artefact, with all that it reads. It runs here, or travels to a remote worker.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use bytemuck::{cast_slice, pod_collect_to_vec};
use cookhouse_bake::mesh::{self, MeshParams};
use cookhouse_bake::shape::{self, Part, ShapeParams};
use cookhouse_bake::texture::{self, LayerParams, TextureParams};
use cookhouse_bake::{BakeError, Recipe, clip, lighting, proxy, terrain};
use cookhouse_cache::{Digest, Verdict};
use cookhouse_formats::ContentHash;
use cookhouse_formats::animation::{Clip, Deformation, Skeleton};
use cookhouse_importers::Mesh;
use serde::{Deserialize, Serialize};
use serde_bytes::{ByteBuf, Bytes};

use super::game::{MEMORY_PER_BYTE, Medium};
use crate::records::Derivation;

/// A skeleton that many steps read, and the hash that their keys name it by.
#[derive(Clone, Serialize, Deserialize)]
#[serde(from = "Skeleton", into = "Skeleton")]
pub(super) struct HashedSkeleton {
    pub(super) skeleton: Arc<Skeleton>,
    pub(super) digest: Digest,
}

impl From<Skeleton> for HashedSkeleton {
    fn from(skeleton: Skeleton) -> Self {
        let bytes = rmp_serde::to_vec(&skeleton).expect("a skeleton is plain data");
        Self {
            skeleton: skeleton.into(),
            digest: Digest(ContentHash::of(&bytes).0),
        }
    }
}

impl From<HashedSkeleton> for Skeleton {
    fn from(rigging: HashedSkeleton) -> Self {
        Arc::unwrap_or_clone(rigging.skeleton)
    }
}

/// A shape's peak memory for each byte of its meshes, roughly.
pub(super) const SHAPE_MEMORY_PER_BYTE: u64 = 20;

/// What to make of an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(super) enum ImageParams {
    Texture(TextureParams),
    Layer(LayerParams),
    Environment,
}

impl ImageParams {
    fn recipe(self) -> Recipe {
        match self {
            Self::Texture(_) | Self::Layer(_) => texture::recipe(),
            Self::Environment => lighting::RECIPE,
        }
    }

    pub(super) fn derivation(self, content: Digest) -> Derivation {
        Derivation::new(self.recipe(), &self).with("image", Some(content))
    }
}

/// The memory that baking an image takes. One that cannot be read takes none: its step soon fails.
pub(super) fn image_memory(file: &[u8]) -> u64 {
    cookhouse_bake::decoded_size(file).map_or(0, texture::working_memory)
}

#[derive(Serialize, Deserialize)]
pub(super) enum Task {
    Mesh(#[serde(with = "arrays")] Box<Mesh>, MeshParams),
    Deformable(#[serde(with = "arrays")] Box<Mesh>, Deformation, MeshParams),
    /// With the error that it may have.
    Clip(Box<Clip>, HashedSkeleton, Option<f32>),
    /// A cooked clip, its skeleton, the rig that stands in for that, and the skeleton that is to play it.
    Retarget(
        Box<Clip>,
        HashedSkeleton,
        Option<HashedSkeleton>,
        HashedSkeleton,
        Option<f32>,
    ),
    Image(ByteBuf, ImageParams),
    Medium(ByteBuf, Medium),
    Shape(Vec<ByteBuf>, Vec<Part>, ShapeParams),
    /// A cooked mesh.
    Proxy(ByteBuf),
    Terrain(Vec<ByteBuf>, terrain::Step),
}

/// A mesh as the bytes of its arrays. Its name shapes nothing, and stays behind.
mod arrays {
    use super::{Bytes, Deserialize, Mesh, Serialize, cast_slice, pod_collect_to_vec};

    pub(super) fn serialize<S: serde::Serializer>(
        mesh: &Mesh,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        let Mesh {
            name: _,
            positions,
            normals,
            tangents,
            uvs: [first, second],
            colors,
            indices,
            parts,
        } = mesh;
        let vertices = [
            cast_slice(positions),
            cast_slice(normals),
            cast_slice(tangents),
            cast_slice(colors),
        ];
        let rest = [
            cast_slice(first),
            cast_slice(second),
            cast_slice(indices),
            cast_slice(parts),
        ];
        [vertices, rest]
            .map(|arrays: [&[u8]; 4]| arrays.map(Bytes::new))
            .serialize(serializer)
    }

    pub(super) fn deserialize<'de, D: serde::Deserializer<'de>>(
        deserializer: D,
    ) -> Result<Box<Mesh>, D::Error> {
        let [
            [positions, normals, tangents, colors],
            [first, second, indices, parts],
        ] = <[[&Bytes; 4]; 2]>::deserialize(deserializer)?;
        Ok(Box::new(Mesh {
            name: String::new(),
            positions: pod_collect_to_vec(positions),
            normals: pod_collect_to_vec(normals),
            tangents: pod_collect_to_vec(tangents),
            uvs: [pod_collect_to_vec(first), pod_collect_to_vec(second)],
            colors: pod_collect_to_vec(colors),
            indices: pod_collect_to_vec(indices),
            parts: pod_collect_to_vec(parts),
        }))
    }
}

impl Task {
    fn recipe(&self) -> Recipe {
        match self {
            Self::Mesh(..) => mesh::RECIPE,
            Self::Deformable(..) => mesh::DEFORMABLE_RECIPE,
            Self::Clip(..) | Self::Retarget(..) => clip::RECIPE,
            Self::Image(_, recipe) => recipe.recipe(),
            Self::Medium(_, medium) => medium.recipe(),
            Self::Shape(..) => shape::RECIPE,
            Self::Proxy(_) => proxy::RECIPE,
            Self::Terrain(_, step) => step.recipe(),
        }
    }

    /// The memory that it takes at its peak, roughly.
    pub(super) fn memory(&self) -> u64 {
        match self {
            Self::Mesh(source, _) | Self::Deformable(source, ..) => mesh::working_memory(source),
            Self::Clip(..) | Self::Retarget(..) => 0,
            Self::Proxy(mesh) => mesh.len() as u64,
            Self::Image(file, _) => image_memory(file),
            Self::Medium(file, _) => file.len() as u64 * MEMORY_PER_BYTE,
            Self::Terrain(inputs, step) => {
                step.memory(inputs.iter().map(|input| input.len() as u64).sum())
            }
            Self::Shape(meshes, ..) => {
                meshes.iter().map(|mesh| mesh.len() as u64).sum::<u64>() * SHAPE_MEMORY_PER_BYTE
            }
        }
    }

    pub(super) fn run(self) -> Result<Vec<u8>, BakeError> {
        match self {
            Self::Mesh(source, params) => mesh::bake(*source, &params),
            Self::Deformable(source, moves, params) => {
                Ok(mesh::bake_deformable(&source, &moves, &params))
            }
            Self::Clip(source, rigging, error) => Ok(clip::bake(&source, &rigging.skeleton, error)),
            Self::Retarget(cooked, source, rig, target, error) => {
                let rig = rig.as_ref().map(|rig| &*rig.skeleton);
                clip::bake_retargeted(&cooked, &source.skeleton, rig, &target.skeleton, error)
            }
            Self::Image(file, ImageParams::Texture(params)) => texture::bake(&file, params),
            Self::Image(file, ImageParams::Layer(params)) => texture::bake_layer(&file, params),
            Self::Image(file, ImageParams::Environment) => lighting::environment(&file),
            Self::Proxy(mesh) => proxy::bake(&mesh),
            Self::Medium(file, Medium::Sound) => cookhouse_bake::sound::bake(file.into_vec()),
            Self::Medium(file, Medium::Font(characters)) => {
                cookhouse_bake::font::bake(&file, &characters)
            }
            Self::Terrain(inputs, step) => {
                step.bake(inputs.into_iter().map(ByteBuf::into_vec).collect())
            }
            Self::Shape(meshes, parts, params) => shape::bake(
                &meshes
                    .into_iter()
                    .map(ByteBuf::into_vec)
                    .collect::<Vec<_>>(),
                &parts,
                &params,
            ),
        }
    }

    /// What a worker's processor must have, in the words of the Remote Execution API's platform lexicon.
    pub(super) fn instruction_sets(&self) -> Vec<&'static str> {
        let base = if cfg!(target_arch = "aarch64") {
            "arm-a64"
        } else {
            "x86-64"
        };
        [base]
            .into_iter()
            .chain(self.recipe().tools.ends_with("avx2").then_some("x86-avx2"))
            .collect()
    }

    /// The input of [`work`]: the recipe that the key names, and the task.
    pub(super) fn encode(&self) -> Vec<u8> {
        rmp_serde::to_vec_named(&(format!("{:?}", self.recipe()), self)).expect("it is plain data")
    }
}

/// Does a remote worker's part of one step, and returns the exit status. A program that sends steps to an
/// executor must call this when it is started as `PROGRAM work INPUT OUTPUT`.
pub fn work(input: &Path, output: &Path) -> Result<u8> {
    let read = || {
        Ok::<_, anyhow::Error>(rmp_serde::from_slice::<(String, Task)>(&std::fs::read(
            input,
        )?)?)
    };
    let (wanted, task) =
        read().with_context(|| format!("cannot read the step in {}", input.display()))?;
    let own = format!("{:?}", task.recipe());
    ensure!(
        own == wanted,
        "this worker would make other bytes: it has {own}, and the key names {wanted}"
    );
    // The cook that asked runs a step that fails again, and reports the cause with the file's name.
    let Ok(Ok(artefact)) = std::panic::catch_unwind(move || task.run()) else {
        return Ok(Verdict::BadInput as u8);
    };
    cookhouse_outputs::Guard::of_files(vec![input.to_owned()]).claim(output)?;
    crate::export::write_file(output, |out| out.write_all(&artefact))?;
    Ok(Verdict::Done as u8)
}
