//! Wavefront OBJ and MTL, through ufbx.
//!
//! ufbx reads one library, forgets the numbers of smoothing groups and reports no lines. A quick
//! pass over the text supplies these.

mod libraries;
mod outline;
mod smoothing;
mod text;

use crate::Files;
use crate::builder::Builder;
use crate::convert::{self, Extras};
use crate::error::Result;

pub(crate) fn import(bytes: &[u8], files: &mut dyn Files, builder: &mut Builder) -> Result<()> {
    let text = text::prepare(bytes)?;
    let outline = outline::read(&text)?;
    if outline.polygons == 0 {
        if outline.vertices > 0 {
            builder.warn("points and lines are left out");
        }
        return Ok(());
    }
    let (materials, libraries) = libraries::read(&outline.libraries, files, builder)?;
    let options = ufbx::LoadOpts {
        file_format: ufbx::FileFormat::Obj,
        obj_mtl_data: materials.as_slice().into(),
        // Groups are selections on one surface. As separate meshes they would crack apart when simplified.
        obj_merge_groups: true,
        ..convert::options(text.len() + materials.len())
    };
    let scene = convert::load(&text, options).map_err(|error| outline::bad_number(&text).unwrap_or(error))?;
    let normals = smoothing::normals(&scene, &outline.smoothing);
    convert::import(&scene, &Extras { file_bytes: text.len(), libraries, normals }, builder)
}
