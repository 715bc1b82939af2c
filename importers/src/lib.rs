//! Imports glTF, FBX and OBJ files as one source model. Also reads IES light profiles and `.cube` colour grades.
//!
//! `docs/guides/importing.md` lists what is supported, the limits and how paths resolve.

mod builder;
mod cube;
mod error;
mod fbx;
mod gltf;
mod ies;
mod limits;
mod model;
mod obj;
mod paths;
mod ufbx_scene;

use std::path::Path;

pub use cube::import_grade;
pub use error::ImportError;
pub use ies::import_profile;
pub use model::{Collider, ColliderKind, Files, Image, ImageSource, Mesh, Model};
pub use ufbx_scene::names_normals;

use builder::ModelBuilder;
use error::ensure;

/// Raise this whenever the same input gives a different [`Model`]. Cache keys include it.
pub const RECIPE_VERSION: u32 = 13;

/// The libraries that shape a [`Model`], at their exact versions. Cache keys include it.
pub const LIBRARIES: &str =
    "draco-core 2.3.3, glam 0.30.10, libm 0.2.16, meshopt 0.7.0, serde_json 1.0.157, ufbx 0.11.5";

/// The size limit, in bytes, of a model's file and of each buffer or material library that it names.
pub const MAX_FILE_BYTES: u64 = limits::FILE_BYTES.max;

/// A kind of model file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// glTF 2, as JSON or as GLB.
    Gltf,
    /// FBX, ASCII or binary.
    Fbx,
    /// Wavefront OBJ with its MTL libraries.
    Obj,
}

impl Format {
    /// The format that a path's extension names, in any letter case.
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "gltf" | "glb" => Some(Self::Gltf),
            "fbx" => Some(Self::Fbx),
            "obj" => Some(Self::Obj),
            _ => None,
        }
    }

    /// The format's usual name.
    pub fn name(self) -> &'static str {
        match self {
            Self::Gltf => "glTF",
            Self::Fbx => "FBX",
            Self::Obj => "OBJ",
        }
    }
}

/// Reads a model's default scene, with its skins, morphs and clips.
///
/// The result depends only on `bytes` and on what `files` returns. Image files are named, not read.
pub fn import(format: Format, bytes: &[u8], files: &mut dyn Files) -> Result<Model, ImportError> {
    limits::FILE_BYTES.check(bytes.len() as u64)?;
    ensure!(
        !bytes.starts_with(b"version https://git-lfs"),
        "the file is a Git LFS pointer; `git lfs pull` fetches the model"
    );
    let mut builder = ModelBuilder::default();
    match format {
        Format::Gltf => gltf::import(bytes, files, &mut builder)?,
        Format::Fbx => fbx::import(bytes, &mut builder)?,
        Format::Obj => obj::import(bytes, files, &mut builder)?,
    }
    builder.finish(files)
}
