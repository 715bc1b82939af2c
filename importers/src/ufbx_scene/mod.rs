//! Converts a scene that ufbx has loaded into the model. The FBX and OBJ importers share this code.

mod animation;
mod camera_light;
mod deformation;
mod layers;
mod map_options;
mod material;
mod material_map;
mod mesh;
pub(crate) mod placeholder;
mod polygon;
mod scene;
mod sweep;
mod texture;
mod weld;

use std::collections::BTreeMap;

use glam::DVec3;
use ufbx::{AllocatorOpts, ErrorType, LoadOpts, SceneRoot};

pub(crate) use scene::import;
pub use texture::is_named_like_normal_map;

use crate::error::{ImportError, Result};
use crate::limits;

/// Information about a file and its libraries that ufbx does not keep.
#[derive(Default)]
pub(crate) struct ExtraInfo {
    /// The file's size, which limits the memory for baking its animations.
    pub(crate) file_bytes: usize,
    /// The library that defines each material, by the material's name.
    pub(crate) libraries: BTreeMap<String, Library>,
    /// The normal of each polygon corner that its smoothing group implies, by the mesh's index.
    pub(crate) normals: BTreeMap<u32, Vec<[f32; 3]>>,
}

/// An MTL file.
#[derive(Clone, Default)]
pub(crate) struct Library {
    /// Its folder relative to the model's, with the closing separator.
    pub(crate) folder: String,
    /// Blender gives different meanings to `Ns`, `map_Ns`, `map_refl` and `-bm`.
    pub(crate) is_from_blender: bool,
}

fn allocator(file_bytes: usize) -> AllocatorOpts {
    AllocatorOpts {
        memory_limit: limits::parser_memory(file_bytes),
        ..Default::default()
    }
}

/// The options that both formats share. External files stay off, so ufbx opens nothing itself.
pub(crate) fn options<'a>(file_bytes: usize) -> LoadOpts<'a> {
    LoadOpts {
        temp_allocator: allocator(file_bytes),
        result_allocator: allocator(file_bytes),
        load_external_files: false,
        node_depth_limit: limits::NESTING.max as u32,
        // The default clamps a bad index, which would misread silently.
        index_error_handling: ufbx::IndexErrorHandling::NoIndex,
        // The default depends on the operating system.
        path_separator: b'/',
        ..Default::default()
    }
}

/// Parses a file, and rewords ufbx's errors for users.
pub(crate) fn load(bytes: &[u8], options: LoadOpts) -> Result<SceneRoot> {
    ufbx::load_memory(bytes, options).map_err(|error| {
        ImportError::new(match error.type_ {
            ErrorType::TruncatedFile | ErrorType::EmptyFile | ErrorType::Io => {
                "the file is cut off".to_owned()
            }
            ErrorType::MemoryLimit => "the file claims more data than its size can hold".to_owned(),
            ErrorType::OutOfMemory => {
                "there is not enough memory for what the file claims to hold".to_owned()
            }
            ErrorType::NodeDepthLimit => {
                format!(
                    "the nodes form a cycle or nest deeper than the limit of {}",
                    limits::NESTING.max
                )
            }
            _ if error.description.starts_with("Cyclic") => "the nodes form a cycle".to_owned(),
            // For most faults, ufbx says no more than that it failed.
            _ => format!(
                "a record is damaged or an index is out of range (ufbx: {})",
                error.description
            ),
        })
    })
}

pub(crate) fn to_dvec3(value: ufbx::Vec3) -> DVec3 {
    DVec3::new(value.x, value.y, value.z)
}
