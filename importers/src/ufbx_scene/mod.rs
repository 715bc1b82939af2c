//! Converts a scene that ufbx has loaded into the model. The FBX and OBJ importers share this code.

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
pub(crate) use loading::{load, options};
pub(crate) use scene::import;
pub use texture::is_named_like_normal_map;
pub(crate) use vector::to_dvec3;
