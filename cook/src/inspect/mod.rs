//! `cook inspect`: summarises a pack's contents from its table and its headers.

mod headers;
mod summary;
mod table;
mod text;

use std::collections::BTreeMap;
use std::path::Path;

use cookhouse_formats::animation::Skeleton;
use cookhouse_formats::pack::{AssetKind, Library, Manifest, OpenOptions, Pack, Survey};
use cookhouse_formats::{FileError, FormatError};

use crate::files::{open_library, open_pack_file};

pub(crate) use headers::header_fields;
pub use summary::{
    AssetSummary, BaseSummary, ClipSummary, FontSummary, MeshSummary, PackSummary, ShapeSummary,
    SoundSummary, TerrainSummary, TextureSummary,
};
pub(crate) use table::NameTable;

/// Summarises a pack that is already linked.
pub fn inspect(pack: &Pack) -> Result<PackSummary, FileError> {
    summarise(pack.library(), pack.manifest(), |_| 1)
}

/// Summarises a `.pack` or `.cooked` file. Repeated placements are counted, and not expanded.
///
/// If a base (a pack that this one builds on) is absent, the summary has only the assets in this
/// file, and a warning.
pub fn inspect_file(path: &Path, options: &OpenOptions) -> Result<PackSummary, FileError> {
    let library = match open_library(path, &options.mounts) {
        Ok(library) => library,
        Err(error)
            if matches!(error.cause, FormatError::Unlinkable(_)) && options.scene.is_none() =>
        {
            return summarise_without_bases(path, &error);
        }
        Err(error) => return Err(error),
    };
    let inputs = match &options.scene {
        Some(name) => {
            let asset = library.resolve(name)?;
            if !matches!(asset.kind, AssetKind::Scene | AssetKind::Model) {
                // Linking fails here, with the same message that the player would give.
                return inspect(&Pack::link_named(&library, name)?);
            }
            vec![asset.id]
        }
        None => library.main().inputs().to_vec(),
    };
    let Survey { manifest, weights } = Survey::as_played(&library, &inputs)?;
    // Each repeat of a camera has a name of its own, which only linking gives it.
    let mut nodes = manifest.scene.nodes.iter().zip(&weights);
    if nodes.any(|(node, &weight)| node.camera.is_some() && weight > 1) {
        return inspect(&Pack::link(&library, &inputs)?);
    }
    summarise(&library, &manifest, |node| weights[node] as usize)
}

/// `weight_of` gives the number of nodes that a node of the manifest stands for.
fn summarise(
    library: &Library,
    manifest: &Manifest,
    weight_of: impl Fn(usize) -> usize,
) -> Result<PackSummary, FileError> {
    let scene = &manifest.scene;
    let mut summary = table::summarise(library);
    summary.linked = true;
    summary.materials = scene.materials.len();
    summary.skins = scene.skins.iter().map(|skin| skin.joints.len()).collect();
    summary.roles = scene.skeletons.iter().map(bone_names_by_role).collect();
    summary.guesses.clone_from(&manifest.guesses);
    for (index, node) in scene.nodes.iter().enumerate() {
        let weight = weight_of(index);
        summary.nodes += weight;
        if let Some(mesh_use) = &node.mesh {
            summary.instances += weight;
            summary.variants.extend(mesh_use.variants.keys().cloned());
        }
        if node.light.is_some() {
            summary.lights += weight;
        }
        if node.body.is_some() {
            summary.bodies += weight;
        }
        if node.camera.is_some() {
            summary.cameras.push(node.name.clone());
        }
    }
    for listed in manifest.assets() {
        let asset = library.resolve(&listed.library_name)?;
        summary.add_header(library, &asset, &listed.name)?;
    }
    Ok(summary)
}

fn summarise_without_bases(path: &Path, cause: &FileError) -> Result<PackSummary, FileError> {
    let library = Library::new(open_pack_file(path)?);
    let mut summary = table::summarise(&library);
    for asset in library.main().assets() {
        // An asset's bytes may be stored in the absent base, and then its header cannot be read.
        if asset.kind != AssetKind::Alias && library.artefact(asset.artefact.hash).is_some() {
            summary.add_header(&library, &asset, asset.label)?;
        }
    }
    let warning = format!("{cause}; only the assets of {} are listed", path.display());
    summary.warnings.push(warning);
    Ok(summary)
}

fn bone_names_by_role(skeleton: &Skeleton) -> BTreeMap<String, String> {
    let mut names = BTreeMap::new();
    for (role, &bone) in &skeleton.roles {
        if let Some(bone) = skeleton.bones.get(bone as usize) {
            names.insert(role.to_string(), bone.name.clone());
        }
    }
    names
}
