//! Exports a scene as one list of triangles in world space.

use std::path::Path;

use anyhow::{Result, bail};
use cookhouse_formats::pack::{Pack, Scene};
use cookhouse_outputs::Guard;

use super::detail::{Detail, check_triangle_limit};
use super::instances::Instances;
use super::pose::{self, PoseTime};
use super::{glb, obj};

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

/// The mesh indices in `scene` refer to the manifest of `pack`.
pub(super) fn export_flattened(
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
