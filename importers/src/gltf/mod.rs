//! Imports glTF 2, as JSON or as GLB.
//!
//! The JSON is parsed without validation. Each index and byte range is checked where it is used, so a
//! fault in something that the default scene does not use does not fail the import.

mod accessor;
mod animation;
mod buffers;
mod camera_light;
mod component;
mod compression;
mod container;
mod deformation;
mod extensions;
mod hierarchy;
mod layers;
mod lookup;
mod material;
mod mesh;
mod parameters;
mod pointer;
mod scene;
mod schema;
mod transform;

use crate::builder::ModelBuilder;
use crate::error::Result;
use crate::importer::Importer;
use crate::model::Files;
use crate::registry::Registration;

/// Imports glTF 2, as JSON or as GLB.
pub struct GltfImporter;

inventory::submit! { Registration::new(&GltfImporter, 10) }

impl Importer for GltfImporter {
    fn name(&self) -> &'static str {
        "glTF"
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["gltf", "glb"]
    }

    fn has_explicit_materials(&self) -> bool {
        true
    }

    fn import(
        &self,
        bytes: &[u8],
        files: &mut dyn Files,
        builder: &mut ModelBuilder,
    ) -> Result<()> {
        let (document, binary_chunk) = container::parse(bytes)?;
        extensions::check(&document, builder)?;
        let buffers = buffers::Buffers::new(&document, binary_chunk, files);
        scene::import(&document, &buffers, builder)
    }
}
