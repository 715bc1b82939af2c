//! Imports glTF, FBX, OBJ, USD, PLY and STL files as one source model. Also reads IES light profiles
//! and `.cube` colour grades.
//!
//! Each format implements [`Importer`] in a folder, and registers itself there. [`import`] runs an
//! importer, which fills a [`ModelBuilder`].
//!
//! `docs/guides/importing.md` lists what is supported, the limits and how paths resolve.

mod axes;
mod builder;
mod cube;
mod error;
mod fbx;
mod gltf;
mod ies;
mod importer;
mod limits;
mod model;
mod obj;
mod off;
mod paths;
mod ply;
mod polygons;
mod registry;
mod stl;
mod ufbx_scene;
mod usd;
mod uv_sets;
mod words;

pub use builder::{LodThreshold, ModelBuilder};
pub use cube::import_grade;
pub use error::ImportError;
pub use fbx::FbxImporter;
pub use gltf::GltfImporter;
pub use ies::import_profile;
pub use importer::{Format, Importer, import};
pub use model::{Collider, ColliderKind, Files, Image, ImageSource, Mesh, Model};
pub use obj::ObjImporter;
pub use ply::PlyImporter;
pub use registry::Registration;
pub use stl::StlImporter;
pub use ufbx_scene::is_named_like_normal_map;
pub use usd::UsdImporter;

/// The version of the import step's code. Raise it whenever the same input gives a different
/// [`Model`]. Cache keys include it.
pub const RECIPE_VERSION: u32 = 17;

/// The exact versions of the libraries that affect a [`Model`]. Cache keys include this string.
pub const LIBRARIES: &str = "draco-core 2.3.3, earcut 0.4.12, glam 0.30.10, libm 0.2.16, meshopt 0.7.0, serde_json 1.0.157, ufbx 0.11.5";

/// The size limit, in bytes, of each buffer or material library that a model references. It is also
/// the default limit of the model's file.
pub const MAX_FILE_BYTES: u64 = limits::FILE_BYTES.max;
