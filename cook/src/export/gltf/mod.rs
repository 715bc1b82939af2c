//! Writes a linked scene as a GLB that keeps its nodes, materials, textures, skins and clips.
//!
//! Each of the scene's nodes has the same index in the file. Nodes that only glTF needs follow them.

mod animations;
mod camera_light;
mod detail;
mod document;
mod geometry;
mod images;
mod materials;
mod meshes;
mod nodes;
mod omissions;
mod skins;
mod transform;

use std::path::Path;

use anyhow::Result;
use cookhouse_formats::pack::{Pack, Scene};
use cookhouse_outputs::Guard;

use super::detail::{Detail, check_triangle_limit};
use super::instances::Instances;
use super::report::AssetReport;
use animations::Clips;
use detail::SharedMeshes;
use document::Document;

/// The mesh, texture and clip indices in `scene` refer to the manifest of `pack`.
pub(super) fn export(
    pack: &Pack,
    scene: &Scene,
    output: &Path,
    detail: Detail,
) -> Result<AssetReport> {
    Guard::of_pack(pack).claim(output)?;
    // Passing the nodes as a pose loads the meshes that deform.
    let instances = Instances::new(pack, scene, Some(&scene.nodes))?;
    let shared = SharedMeshes::new(&instances);
    let tolerance = detail.tolerance(|tolerance| shared.placed_triangles(tolerance));
    check_triangle_limit(pack, shared.stored_triangles(tolerance))?;

    let clips = Clips::read(pack, scene)?;
    let mut document = Document::default();
    omissions::note_scene(&mut document, scene);
    nodes::add(&mut document, scene, &clips.animated_nodes());
    meshes::add(&mut document, pack, &shared, tolerance)?;
    skins::add(&mut document, &instances);
    animations::add(&mut document, &instances, &clips);

    let triangles = shared.placed_triangles(tolerance);
    let summary = format!(
        "{triangles} triangles, {} nodes, {} meshes, {} materials, {} images, {} clips",
        document.nodes.len(),
        document.count("meshes"),
        document.count("materials"),
        document.count("images"),
        document.count("animations"),
    );
    let mut warnings = Vec::from_iter(document.omission_warning());
    warnings.extend(detail.budget_warning(triangles));
    crate::files::write_file(output, |out| document.write(out))?;
    Ok(AssetReport {
        summary: Some(summary),
        warnings,
    })
}
