//! Converts a scene that ufbx has loaded into the model. The OBJ importer uses it for materials only.

mod animation;
mod camera_light;
mod deformation;
mod extra_info;
mod extrapolation;
mod layers;
mod loading;
mod map_options;
mod material;
mod material_map;
mod mesh;
pub(crate) mod placeholder;
mod polygon;
mod scene;
mod texture;
mod vector;
mod weld;

pub(crate) use extra_info::{ExtraInfo, Library};
pub(crate) use loading::{load, options, thread_pool};
pub(crate) use scene::{import, import_materials};
pub use texture::is_named_like_normal_map;
