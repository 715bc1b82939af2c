//! The names of the assets that steps cook. A step is reported under the name that assembly gives its result.

use std::collections::HashMap;

use super::model::ModelRecord;
use super::planning::{AssetName, PlannedModel, PlannedScene, TerrainPart};

/// The settings that can change a mesh's bytes.
const MESH_SETTINGS: &[&str] = &["mesh.", "material.udim"];

/// The settings that can change a clip's bytes.
const CLIP_SETTINGS: &[&str] = &["animation."];

/// The settings that can change a material, or which textures it has.
const MATERIAL_SETTINGS: &[&str] = &[
    "material.alpha",
    "material.opacity_channel",
    "material.sides",
    "material.vertex_colors",
    "material.shading",
    "material.udim",
    "emission.lights",
    "texture.",
];

/// The name of each entry in a [`ModelRecord`]'s lists.
#[derive(Default)]
pub(super) struct ModelNames {
    pub(super) meshes: Vec<AssetName>,
    pub(super) deformables: Vec<AssetName>,
    /// Only the names of embedded images are used. They lack the qualifiers, such as `?normal`,
    /// that each material slot adds.
    pub(super) images: Vec<AssetName>,
    pub(super) materials: Vec<AssetName>,
    pub(super) clips: Vec<AssetName>,
}

impl ModelNames {
    pub(super) fn new(planned: &PlannedModel, record: &ModelRecord) -> Self {
        let mut parts = PartNames::default();
        let mut next = |folder: &str, label: &str, settings: &[&str]| {
            let name = planned.name.part(parts.next(folder, label));
            name.with(planned.variation.within(settings))
        };
        let mut names = Self::default();
        // Meshes choose their names first, as only theirs have no prefix such as `material/`.
        for (label, _) in &record.meshes {
            let folder = if label.is_empty() { "mesh" } else { "" };
            names.meshes.push(next(folder, label, MESH_SETTINGS));
        }
        for (label, _) in &record.deformables {
            names
                .deformables
                .push(next("deformable", label, MESH_SETTINGS));
        }
        for (label, _) in &record.images {
            names.images.push(next("texture", label, &[]));
        }
        for material in &record.materials {
            names
                .materials
                .push(next("material", &material.name, MATERIAL_SETTINGS));
        }
        for label in record.clip_names() {
            names.clips.push(next("clip", label, CLIP_SETTINGS));
        }
        names
    }
}

/// Names the shapes of one model at one scale. Each entry of `moving_nodes` is the name of the node
/// that a shape moves with, or `None` for the shape of everything else.
pub(super) fn shape_names(
    planned: &PlannedModel,
    qualifiers: &[String],
    moving_nodes: &[Option<&str>],
) -> Vec<AssetName> {
    let moving_names: Vec<&str> = moving_nodes.iter().copied().flatten().collect();
    let mut parts = PartNames::default();
    let mut names = Vec::new();
    for node in moving_nodes {
        let mut name = planned
            .name
            .part(parts.next("shape", node.unwrap_or_default()))
            .with(planned.variation.within(MESH_SETTINGS))
            .with(planned.variation.within(&["collision."]))
            .with(qualifiers);
        if node.is_none() && !moving_names.is_empty() {
            name = name.with([format!("without={}", moving_names.join(","))]);
        }
        names.push(name);
    }
    names
}

/// The name of a clip of `source` that `target` plays as `label`.
pub(super) fn retargeted_clip_name(
    target: &PlannedModel,
    source: &PlannedModel,
    label: &str,
) -> AssetName {
    target
        .name
        .part(format!("clip/{label}"))
        .with([format!("from={}", source.name.file())])
        .with(target.variation.within(CLIP_SETTINGS))
}

/// A font holds the characters that its scene shows, so it is a part of the scene.
pub(super) fn font_name(scene: &PlannedScene, label: &str) -> AssetName {
    scene.name.part(format!("font/{label}"))
}

pub(super) fn terrain_name(scene: &PlannedScene, part: TerrainPart) -> AssetName {
    scene.name.part(format!("terrain/{}", part.name()))
}

/// Makes the names of one file's parts unique, by adding `~2`, `~3` and so on to those that repeat.
#[derive(Default)]
struct PartNames {
    counts: HashMap<String, u32>,
}

impl PartNames {
    /// The name is `folder/label`, or whichever of the two is not empty.
    fn next(&mut self, folder: &str, label: &str) -> String {
        let wanted = match (folder, label) {
            ("", only) | (only, "") => only.to_owned(),
            _ => format!("{folder}/{label}"),
        };
        let mut name = wanted.clone();
        while self.counts.contains_key(&name) {
            let count = self.counts.entry(wanted.clone()).or_default();
            *count += 1;
            name = format!("{wanted}~{count}");
        }
        self.counts.insert(name.clone(), 1);
        name
    }
}
