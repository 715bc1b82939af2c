//! Exports one asset by its name, in the way that suits its kind.

use std::path::Path;

use anyhow::{Result, bail, ensure};
use cookhouse_formats::mesh::{Mesh, Tolerance};
use cookhouse_formats::pack::{AssetEntry, AssetKind, Library, Pack, Scene};
use cookhouse_formats::scene::{Material, MeshUse, Node, Transform};

use super::detail::Detail;
use super::flattened::export_flattened;
use super::report::AssetReport;
use super::texture::export_texture_asset;
use super::{PoseTime, gltf, raw};

/// How to export a scene, a model or a mesh. Other kinds of asset take only the default.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct AssetExport {
    /// The level of detail, which is the full detail by default.
    pub detail: Detail,
    /// Any pose but the default flattens the asset into one list of triangles, as
    /// [`super::export_posed_mesh`] does.
    pub pose_time: PoseTime,
}

impl Default for AssetExport {
    fn default() -> Self {
        Self {
            detail: Detail::Within(Tolerance::FULL),
            pose_time: PoseTime::default(),
        }
    }
}

/// Writes the asset called `name`, and links nothing but that asset.
///
/// A scene, a model or a mesh becomes a `.glb` file with nodes, materials and textures, or a flat
/// `.obj` file. A texture becomes a `.dds`, `.ktx2` or `.png` file. A script or a raw file is
/// written as it is, under any name.
pub fn export_asset(
    library: &Library,
    name: &str,
    output: &Path,
    options: &AssetExport,
) -> Result<AssetReport> {
    let asset = library.resolve(name)?;
    let pack_path = library.main().path().display();
    let description = format!("{pack_path}: `{}` is a {} asset", asset.name, asset.kind);
    let refuse_mesh_options = || {
        ensure!(
            *options == AssetExport::default(),
            "{description}, and --error, --triangles, --clip and --time are for a mesh"
        );
        Ok(())
    };
    let mut report = AssetReport::default();
    match asset.kind {
        AssetKind::Scene | AssetKind::Model => {
            let pack = Pack::link(library, &[asset.id])?;
            report = export_scene(&pack, &pack.manifest().scene, output, options)?;
        }
        AssetKind::Mesh => {
            let pack = Pack::link(library, &[asset.id])?;
            report = export_scene(&pack, &scene_of_mesh(library, &asset)?, output, options)?;
        }
        AssetKind::Texture => {
            refuse_mesh_options()?;
            let shape = export_texture_asset(library, &asset, output)?;
            report.summary = Some(format!("{}x{}", shape.width, shape.height));
        }
        AssetKind::Script | AssetKind::Raw => {
            refuse_mesh_options()?;
            raw::export(library, &asset, output)?;
        }
        _ => bail!(
            "{description}; only a scene, a model, a mesh, a texture, a script or a raw file can be exported"
        ),
    }
    Ok(report)
}

fn export_scene(
    pack: &Pack,
    scene: &Scene,
    output: &Path,
    options: &AssetExport,
) -> Result<AssetReport> {
    let AssetExport { detail, pose_time } = options;
    if crate::files::extension(output) == "glb" && *pose_time == PoseTime::default() {
        return gltf::export(pack, scene, output, *detail);
    }
    let report = export_flattened(pack, scene, output, *detail, pose_time)?;
    Ok(AssetReport {
        summary: Some(format!("{} triangles", report.triangles)),
        warnings: report.warnings(pack, *detail, pose_time),
    })
}

/// A scene that shows `asset`, which must be the first mesh of the linked pack. A mesh stores no
/// materials, as the nodes that use it supply them, so each submesh gets a plain one.
fn scene_of_mesh(library: &Library, asset: &AssetEntry) -> Result<Scene> {
    let (mesh, _) = library.read(asset, Mesh::open)?;
    let mut scene = Scene::default();
    for part in 0..mesh.parts {
        let mut material = Material::default();
        material.name = format!("part {part}");
        scene.materials.push(material);
    }
    let mut node = Node::new(asset.label, None, Transform::default());
    node.mesh = Some(MeshUse::new(0, (0..mesh.parts).collect()));
    scene.nodes.push(node);
    Ok(scene)
}
