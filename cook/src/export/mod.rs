//! `cook export`: a cut of the default scene, from the cooked bytes, as a file that other tools open.

mod glb;
mod obj;
mod surfaces;

use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::{Context, Result, bail};
use cookhouse_cache::write_by_rename;
use cookhouse_formats::mesh::Tolerance;
use cookhouse_formats::pack::Pack;

use surfaces::Instances;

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

/// Writes the scene's triangles, in world space, to a `.glb` or `.obj` file.
pub fn export_mesh(pack: &Pack, output: &Path, detail: Detail) -> Result<ExportReport> {
    let format = match crate::extension(output).as_str() {
        "glb" => glb::write,
        "obj" => obj::write,
        _ => bail!("{}: a mesh export must end in .glb or .obj", output.display()),
    };
    let instances = Instances::of(pack)?;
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
    let write = |file: &mut std::fs::File| {
        let mut out = BufWriter::new(file);
        format(&surfaces, &mut out)?;
        out.flush()
    };
    write_by_rename(output, write).with_context(|| format!("cannot write {}", output.display()))?;
    Ok(ExportReport { triangles })
}
