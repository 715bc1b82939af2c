//! `cook export`: a cut of the default scene or a texture, from the cooked bytes, as a file that other tools open.

mod containers;
mod decode;
mod field;
mod glb;
mod instances;
mod not_found;
mod obj;
mod pose;
mod surface;
mod texture;

use std::path::Path;

use anyhow::{Result, bail};
use cookhouse_formats::mesh::Tolerance;
use cookhouse_formats::pack::Pack;
use cookhouse_outputs::Guard;

pub(crate) use decode::{encode_png, linear_texels};
pub use field::{FIELDS, FieldReport, export_field};
use instances::Instances;
pub use pose::PoseTime;
pub use texture::export_texture;

/// The most triangles in an export, which keeps a GLB under its format's 4 GiB.
const MAX_TRIANGLES: u64 = 100_000_000;

/// The level of detail to export. A cut is one consistent selection of clusters from a mesh's hierarchy.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Detail {
    /// The coarsest cut within a tolerance.
    Within(Tolerance),
    /// The finest uniform cut that has at most this many triangles, or else the coarsest there is.
    Triangles(u64),
}

/// The result of a mesh export.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ExportReport {
    /// Triangles in the file.
    pub triangles: u64,
}

/// Writes the scene's triangles, in world space and its default pose, to a `.glb` or `.obj` file.
pub fn export_mesh(pack: &Pack, output: &Path, detail: Detail) -> Result<ExportReport> {
    export_posed_mesh(pack, output, detail, &PoseTime::default())
}

/// Like [`export_mesh`], but posed at a time in a clip. Skinned and morphed meshes then use one of their
/// discrete levels of detail.
pub fn export_posed_mesh(
    pack: &Pack,
    output: &Path,
    detail: Detail,
    pose_time: &PoseTime,
) -> Result<ExportReport> {
    let write_mesh = match crate::files::extension(output).as_str() {
        "glb" => glb::write,
        "obj" => obj::write,
        _ => bail!(
            "{}: a mesh export must end in .glb or .obj",
            output.display()
        ),
    };
    Guard::of_pack(pack).claim(output)?;
    let posed_nodes = pose::posed_nodes(pack, pose_time)?;
    let instances = Instances::new(pack, posed_nodes.as_deref())?;
    let tolerance = match detail {
        Detail::Within(tolerance) => tolerance,
        Detail::Triangles(max_triangles) => instances.finest_within(max_triangles),
    };
    let triangles = instances.count_triangles(tolerance);
    if triangles > MAX_TRIANGLES {
        let pack = pack.path().display();
        bail!(
            "{pack}: the cut has {triangles} triangles and the limit is {MAX_TRIANGLES}; pass --triangles or --error"
        );
    }
    let surfaces = instances.surfaces(tolerance)?;
    crate::files::write_file(output, |out| write_mesh(&surfaces, out))?;
    Ok(ExportReport { triangles })
}
