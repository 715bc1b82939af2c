//! `cook export`: the default scene, a texture or one named asset, from the cooked bytes, as a file that other tools open.

mod asset;
mod containers;
mod cut;
mod decode;
mod field;
mod glb;
mod glb_file;
mod gltf;
mod instances;
mod not_found;
mod obj;
mod pose;
mod raw;
mod surface;
mod texture;

use std::path::Path;

use anyhow::{Result, bail};
use cookhouse_formats::mesh::Tolerance;
use cookhouse_formats::pack::{Pack, Scene};
use cookhouse_outputs::Guard;

pub use asset::{AssetExport, AssetReport, export_asset};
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

impl Detail {
    /// The tolerance that selects this detail. `count_triangles` gives the size of a tolerance's cut.
    fn tolerance(self, count_triangles: impl Fn(Tolerance) -> u64) -> Tolerance {
        let max_triangles = match self {
            Self::Within(tolerance) => return tolerance,
            Self::Triangles(max_triangles) => max_triangles,
        };
        if count_triangles(Tolerance::FULL) <= max_triangles {
            return Tolerance::FULL;
        }
        // Positive floats sort as their bits do, so this bisection is exact.
        let mut low = 0;
        let mut high = f64::MAX.to_bits();
        while low < high {
            let middle = low.midpoint(high);
            if count_triangles(Tolerance::uniform(f64::from_bits(middle))) <= max_triangles {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        Tolerance::uniform(f64::from_bits(high))
    }

    /// The warning for an export of `triangles` that exceeds this detail's budget.
    fn budget_warning(self, triangles: u64) -> Option<String> {
        matches!(self, Self::Triangles(max) if triangles > max)
            .then(|| format!("the coarsest cut has {triangles} triangles"))
    }
}

/// The result of a mesh export.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ExportReport {
    /// Triangles in the file.
    pub triangles: u64,
}

impl ExportReport {
    /// What a user should be told about this result of [`export_posed_mesh`] with these arguments.
    pub fn warnings(&self, pack: &Pack, detail: Detail, pose_time: &PoseTime) -> Vec<String> {
        let mut warnings = Vec::new();
        if pack.manifest().scene.terrain.is_some() {
            warnings.push(
                "a mesh export leaves out the terrain and its props; --field writes its heights"
                    .into(),
            );
        }
        if pose_time.time.is_some() && pack.manifest().clips.is_empty() {
            warnings.push("there is no clip, so --time changes nothing".into());
        }
        warnings.extend(detail.budget_warning(self.triangles));
        warnings
    }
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
    export_flattened(pack, &pack.manifest().scene, output, detail, pose_time)
}

/// `scene` indexes the lists of `pack`.
fn export_flattened(
    pack: &Pack,
    scene: &Scene,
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
    let instances = Instances::new(pack, scene, posed_nodes.as_deref())?;
    let tolerance = detail.tolerance(|tolerance| instances.count_triangles(tolerance));
    let triangles = instances.count_triangles(tolerance);
    check_triangle_limit(pack, triangles)?;
    let surfaces = instances.surfaces(tolerance)?;
    crate::files::write_file(output, |out| write_mesh(&surfaces, out))?;
    Ok(ExportReport { triangles })
}

fn check_triangle_limit(pack: &Pack, triangles: u64) -> Result<()> {
    if triangles > MAX_TRIANGLES {
        let pack = pack.path().display();
        bail!(
            "{pack}: the cut has {triangles} triangles and the limit is {MAX_TRIANGLES}; pass --triangles or --error"
        );
    }
    Ok(())
}
