//! Imports Wavefront OBJ and MTL.
//!
//! The geometry is parsed here, in blocks of lines that run in parallel. ufbx reads the materials.

mod block;
mod geometry;
mod hash_signs;
mod libraries;
mod materials;
mod mesh;
mod mtl;
mod numbers;
mod objects;
mod prepare;
mod smoothing;
mod text;

use crate::builder::ModelBuilder;
use crate::error::Result;
use crate::importer::Importer;
use crate::model::Files;
use crate::registry::Registration;
use objects::Objects;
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
        numbers::replace_commas(&mut text, block::holds_coordinates)?;
        let geometry = block::parse_all(&text)?;
        geometry.omissions.warn(builder);
        if geometry.polygon_ends.is_empty() {
            if !geometry.positions.is_empty() {
                builder.warn("points and lines are left out");
            }
            return Ok(());
        }
        let objects = Objects::of(&geometry);
        let materials = materials::import(&objects.materials, &geometry.libraries, files, builder)?;
        mesh::add_all(&geometry, &objects.objects, &materials, builder)
    }
}
