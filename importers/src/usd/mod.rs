//! Imports Universal Scene Description: text and binary layers, and USDZ packages.
//!
//! The data flows through these modules in turn:
//!
//! 1. `assets` fetches files and the members of packages.
//! 2. `text` and `binary` read one file into the specs of `layer`.
//! 3. `compose` combines the specs of all layers into the prims of a stage.
//! 4. `scene` and `shading` convert the prims to the model's nodes, meshes and materials.

mod assets;
mod binary;
mod compose;
mod layer;
mod list_op;
mod location;
mod package;
mod path;
mod scene;
mod shading;
mod text;
mod value;

use crate::builder::ModelBuilder;
use crate::error::Result;
use crate::importer::Importer;
use crate::model::Files;
use crate::registry::Registration;
use assets::Assets;
use compose::Stage;

const EXTENSIONS: [&str; 4] = ["usd", "usda", "usdc", "usdz"];

/// Imports USD stages. The file's contents, and not its extension, say which form it has.
pub struct UsdImporter;

inventory::submit! { Registration::new(&UsdImporter, 34) }

impl Importer for UsdImporter {
    fn name(&self) -> &'static str {
        "USD"
    }

    fn extensions(&self) -> &'static [&'static str] {
        &EXTENSIONS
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
        let stage = Stage::open(Assets::new(bytes, files), builder)?;
        scene::import(stage)
    }
}
