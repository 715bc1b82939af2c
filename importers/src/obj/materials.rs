//! Reads the materials that an OBJ file uses from its libraries, through ufbx.
//!
//! ufbx reads a library only for an OBJ file. It is given a stand-in, which has an object of one
//! triangle for each material.

use std::collections::BTreeSet;

use super::text::statements;
use super::{hash_signs, libraries};
use crate::builder::ModelBuilder;
use crate::error::Result;
use crate::model::Files;
use crate::ufbx_scene::{self, ExtraInfo};

/// Adds the materials to the model, and returns the index of each. `uses` has the text after each
/// `usemtl`, and `library_arguments` that after each `mtllib`.
pub(super) fn import(
    uses: &[&[u8]],
    library_arguments: &[String],
    files: &mut dyn Files,
    builder: &mut ModelBuilder,
) -> Result<Vec<u32>> {
    let mut text = b"v 0 0 0\n".to_vec();
    for name in uses {
        text.extend(b"usemtl ");
        text.extend(*name);
        // The space keeps a backslash at the end of the name from continuing the line.
        text.extend(b" \no stand-in\nf 1 1 1\n");
    }
    let names_with_signs: BTreeSet<String> = statements(&text)
        .filter(|statement| hash_signs::is_protected(statement.rest))
        .map(|statement| statement.name())
        .collect();
    let (mtl_text, libraries) =
        libraries::read(library_arguments, &names_with_signs, files, builder)?;
    hash_signs::restore_comments(&mut text, b"usemtl", |name| libraries.contains_key(name));

    let file_bytes = text.len() + mtl_text.len();
    let options = ufbx::LoadOpts {
        file_format: ufbx::FileFormat::Obj,
        obj_mtl_data: mtl_text.as_slice().into(),
        ..ufbx_scene::options(file_bytes)
    };
    let scene = ufbx_scene::load(&text, options)?;
    let extra_info = ExtraInfo {
        file_bytes,
        libraries,
    };
    ufbx_scene::import_materials(&scene, &extra_info, builder)
}
