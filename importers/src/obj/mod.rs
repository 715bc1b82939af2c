//! Imports Wavefront OBJ and MTL through ufbx.
//!
//! ufbx reads only one material library, drops smoothing group numbers and reports no line numbers. A quick
//! pass over the text supplies these.

mod dangling;
mod hash_signs;
mod libraries;
mod mtl;
mod numbers;
mod prepare;
mod prescan;
mod smoothing;
mod text;

use crate::builder::ModelBuilder;
use crate::error::Result;
use crate::importer::Importer;
use crate::model::Files;
use crate::registry::Registration;
use crate::ufbx_scene::{self, ExtraInfo};
use prepare::prepare;

/// Imports Wavefront OBJ with its MTL libraries.
pub struct ObjImporter;

inventory::submit! { Registration::new(&ObjImporter, 30) }

impl Importer for ObjImporter {
    fn name(&self) -> &'static str {
        "OBJ"
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["obj"]
    }

    fn has_explicit_materials(&self) -> bool {
        false
    }

    fn import(
        &self,
        bytes: &[u8],
        files: &mut dyn Files,
        builder: &mut ModelBuilder,
    ) -> Result<()> {
        let mut text = prepare(bytes)?;
        numbers::replace_commas(&mut text, prescan::holds_coordinates)?;
        let prescan = prescan::read(&text)?;
        if prescan.has_dangling_indices {
            dangling::drop_indices(&mut text, prescan.counts, builder);
        }
        if prescan.polygons == 0 {
            if prescan.counts[prescan::POSITIONS] > 0 {
                builder.warn("points and lines are left out");
            }
            return Ok(());
        }
        let (mtl_text, libraries) = libraries::read(&prescan, files, builder)?;
        let is_defined = |name: &str| libraries.contains_key(name);
        if !prescan.names_with_signs.iter().all(|name| is_defined(name)) {
            hash_signs::restore_comments(text.to_mut(), b"usemtl", is_defined);
        }
        let options = ufbx::LoadOpts {
            file_format: ufbx::FileFormat::Obj,
            obj_mtl_data: mtl_text.as_slice().into(),
            // OBJ's `g` groups are selections of faces on one surface. As separate meshes they
            // would crack apart when simplified.
            obj_merge_groups: true,
            ..ufbx_scene::options(text.len() + mtl_text.len())
        };
        let scene = ufbx_scene::load(&text, options)
            .map_err(|error| prescan::find_invalid_number(&text).unwrap_or(error))?;
        let normals = smoothing::normals(&scene, &prescan.smoothing);
        ufbx_scene::import(
            &scene,
            &ExtraInfo {
                file_bytes: text.len(),
                libraries,
                normals,
            },
            builder,
        )
    }
}
