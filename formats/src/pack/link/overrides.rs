//! Matches overrides to the nodes that their paths name, and applies them.
//!
//! `mod.rs` defines the linker's terms.

use std::collections::HashMap;

use super::template::Template;
use crate::pack::asset::Override;
use crate::scene::{Node, Transform, find_below};
use crate::text::unknown_name;

/// The overrides of one instance of a scene, by entry.
#[derive(Default)]
pub(super) struct EntryOverrides {
    /// The overrides that name an entry itself.
    direct: HashMap<u32, Vec<Override>>,
    /// The overrides that name something that an entry places. Their paths start from there.
    forwarded: HashMap<u32, Vec<Override>>,
}

impl EntryOverrides {
    pub(super) fn new(template: &Template, overrides: &[Override]) -> Result<Self, String> {
        let prefab = &template.prefab;
        let mut sorted = Self::default();
        for change in overrides {
            let path = change.path.as_str();
            let exact = template.entries_named(path);
            for &entry in exact {
                sorted.direct.entry(entry).or_default().push(change.clone());
            }
            if !exact.is_empty() {
                continue;
            }
            // An entry's own name may contain a slash, so the longest prefix that names an entry is
            // taken.
            let found = path.rmatch_indices('/').find_map(|(slash, _)| {
                let entry = *template.entries_named(&path[..slash]).first()?;
                Some((entry, &path[..slash], &path[slash + 1..]))
            });
            let Some((entry, head, rest)) = found else {
                let head = path.split('/').next().unwrap_or(path);
                let names = prefab.scene.nodes.iter().map(|node| node.name.as_str());
                let unknown = unknown_name("entry", head, names);
                return Err(format!("in `{}`, {unknown}", template.asset.name));
            };
            let placements = &prefab.placements;
            let placement = placements.binary_search_by_key(&entry, |placed| placed.node);
            if placement.is_err() {
                return Err(format!("`{head}` places nothing, so it has no `{rest}`"));
            }
            sorted.forwarded.entry(entry).or_default().push(Override {
                path: rest.into(),
                ..change.clone()
            });
        }
        Ok(sorted)
    }

    pub(super) fn direct(&self, entry: u32) -> &[Override] {
        self.direct.get(&entry).map_or(&[], Vec::as_slice)
    }

    pub(super) fn forwarded(&self, entry: u32) -> &[Override] {
        self.forwarded.get(&entry).map_or(&[], Vec::as_slice)
    }
}

/// Returns the index of the model's node that an override names.
pub(super) fn model_node(model: &Template, change: &Override) -> Result<usize, String> {
    let nodes = &model.prefab.scene.nodes;
    find_below(nodes, None, 0, &change.path).ok_or_else(|| {
        let names = nodes.iter().map(|node| node.name.as_str());
        let unknown = unknown_name("node", &change.path, names);
        format!("in `{}`, {unknown}", model.asset.name)
    })
}

/// The last value that any of `overrides` gives a field.
pub(super) fn last<T>(overrides: &[Override], field: impl Fn(&Override) -> Option<T>) -> Option<T> {
    overrides.iter().rev().find_map(field)
}

/// Applies an override's transform and light to a node.
pub(super) fn apply(change: &Override, node: &mut Node) -> Result<(), String> {
    if change.position.is_some() || change.rotation.is_some() || change.scale.is_some() {
        if node.flight.is_some() {
            return Err(format!(
                "`{}` follows a `path`, so it cannot be moved",
                change.path
            ));
        }
        let (scale, rotation, translation) = match node.transform {
            Transform::Trs {
                translation,
                rotation,
                scale,
            } => (scale, rotation, translation),
            Transform::Matrix(matrix) => matrix.to_scale_rotation_translation(),
        };
        node.transform = Transform::Trs {
            translation: change.position.unwrap_or(translation),
            rotation: change.rotation.unwrap_or(rotation),
            scale: change.scale.unwrap_or(scale),
        };
    }
    if change.color.is_some() || change.intensity.is_some() || change.range.is_some() {
        let Some(light) = &mut node.light else {
            return Err(format!(
                "`{}` is not a light, so it has no `color`, `intensity` or `range`",
                change.path
            ));
        };
        light.color = change.color.unwrap_or(light.color);
        light.intensity = change.intensity.unwrap_or(light.intensity);
        light.range = change.range.or(light.range);
    }
    Ok(())
}
