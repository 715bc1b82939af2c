//! `cook export`: a cut of the default scene or a texture, from the cooked bytes, as a file that other tools open.

mod field;
mod glb;
mod obj;
mod pose;
mod surfaces;
mod texture;

use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail};
use cookhouse_formats::mesh::Tolerance;
use cookhouse_formats::pack::Pack;
use cookhouse_formats::text::nearest;
use cookhouse_outputs::Guard;

pub use field::{FIELDS, FieldReport, export_field};
pub use pose::Moment;
use surfaces::Instances;
pub use texture::export_texture;
pub(crate) use texture::linear_texels;
pub(crate) use texture::png;

/// The most triangles in an export, which keeps a GLB under its format's 4 GiB.
const MAX_TRIANGLES: u64 = 100_000_000;

/// Which cut to export.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Detail {
    /// The coarsest cut within a tolerance.
    Within(Tolerance),
    /// The finest uniform cut that has at most this many triangles, or else the coarsest there is.
    Triangles(u64),
}

/// What an export wrote.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ExportReport {
    /// Triangles in the file.
    pub triangles: u64,
}

/// Writes the scene's triangles, in world space and its default pose, to a `.glb` or `.obj` file.
pub fn export_mesh(pack: &Pack, output: &Path, detail: Detail) -> Result<ExportReport> {
    export_posed_mesh(pack, output, detail, &Moment::default())
}

/// As [`export_mesh`], at a moment of a clip. Meshes that deform then take a level of their chain.
pub fn export_posed_mesh(
    pack: &Pack,
    output: &Path,
    detail: Detail,
    moment: &Moment,
) -> Result<ExportReport> {
    let format = match crate::extension(output).as_str() {
        "glb" => glb::write,
        "obj" => obj::write,
        _ => bail!(
            "{}: a mesh export must end in .glb or .obj",
            output.display()
        ),
    };
    Guard::of_pack(pack).claim(output)?;
    let posed = pose::nodes(pack, moment)?;
    let instances = Instances::of(pack, posed.as_deref())?;
    let tolerance = match detail {
        Detail::Within(tolerance) => tolerance,
        Detail::Triangles(most) => instances.finest_within(most),
    };
    let triangles = instances.triangles(tolerance);
    if triangles > MAX_TRIANGLES {
        let pack = pack.path().display();
        bail!(
            "{pack}: the cut has {triangles} triangles and the limit is {MAX_TRIANGLES}; pass --triangles or --error"
        );
    }
    let surfaces = instances.surfaces(tolerance)?;
    write_file(output, |out| format(&surfaces, out)).map(|()| ExportReport { triangles })
}

pub(crate) fn write_file(
    output: &Path,
    write: impl FnOnce(&mut dyn Write) -> std::io::Result<()>,
) -> Result<()> {
    cookhouse_outputs::write(output, write)
        .with_context(|| format!("cannot write {}", output.display()))
}

/// The error for a name that is none of `names`.
fn no_such<'a>(
    pack: &Pack,
    what: &str,
    name: &str,
    names: impl IntoIterator<Item = &'a str>,
) -> anyhow::Error {
    let hint = nearest(name, names).map_or("the pack has none".into(), |nearest| {
        format!("the nearest is `{nearest}`")
    });
    anyhow!(
        "{}: no {what} is named `{name}`; {hint}",
        pack.path().display()
    )
}
