//! Wavefront OBJ and MTL, through ufbx.
//!
//! ufbx reads one library, forgets the numbers of smoothing groups and reports no lines. A quick
//! pass over the text supplies these.

mod dangling;
mod libraries;
mod mtl;
pub(crate) mod number_signs;
mod numbers;
mod outline;
mod smoothing;
mod text;

use crate::Files;
use crate::builder::Builder;
use crate::convert::{self, Extras};
use crate::error::Result;

pub(crate) fn import(bytes: &[u8], files: &mut dyn Files, builder: &mut Builder) -> Result<()> {
    let mut text = text::prepare(bytes)?;
    numbers::replace_commas(&mut text, outline::holds_coordinates)?;
    let outline = outline::read(&text)?;
    if outline.has_dangling_indices {
        dangling::drop_indices(&mut text, outline.counts, builder);
    }
    if outline.polygons == 0 {
        if outline.counts[0] > 0 {
            builder.warn("points and lines are left out");
        }
        return Ok(());
    }
    let (materials, libraries) = libraries::read(&outline, files, builder)?;
    let is_defined = |name: &str| libraries.contains_key(name);
    if !outline.names_with_signs.iter().all(|name| is_defined(name)) {
        number_signs::restore_comments(text.to_mut(), b"usemtl", is_defined);
    }
    let options = ufbx::LoadOpts {
        file_format: ufbx::FileFormat::Obj,
        obj_mtl_data: materials.as_slice().into(),
        // Groups are selections on one surface. As separate meshes they would crack apart when simplified.
        obj_merge_groups: true,
        ..convert::options(text.len() + materials.len())
    };
    let scene = convert::load(&text, options)
        .map_err(|error| outline::bad_number(&text).unwrap_or(error))?;
    let normals = smoothing::normals(&scene, &outline.smoothing);
    convert::import(
        &scene,
        &Extras {
            file_bytes: text.len(),
            libraries,
            normals,
        },
        builder,
    )
}
