//! Finds a plan's placeholders, and removes whatever refers into them.

use std::collections::BTreeSet;

use cookhouse_authoring::scene_file::{Placement, SceneFile};

use super::plan::{Placed, Plan};

impl Plan {
    /// The names of the models, scenes and sounds that have placeholders.
    pub(crate) fn placeholder_names(&self) -> BTreeSet<String> {
        let mut names = BTreeSet::new();
        for model in self.models.iter().filter(|model| model.is_placeholder()) {
            names.insert(model.name.to_string());
        }
        for sound in self.games().flat_map(|game| &game.sounds) {
            if sound.is_placeholder {
                names.insert(self.namer.name(&sound.path).to_string());
            }
        }
        names
    }

    /// Removes from the scenes whatever refers to the contents of a model or a scene that a
    /// placeholder cube has replaced.
    pub(super) fn drop_references_into_placeholders(&mut self) {
        // For each scene so far, whether there is a placeholder in it at any depth.
        let mut has_placeholders = Vec::new();
        for index in 0..self.scenes.len() {
            let search = PathSearch {
                plan: self,
                has_placeholders: &has_placeholders,
            };
            let scene = &self.scenes[index];
            let is_affected = scene.placed.iter().any(|&placed| search.holds(placed));
            let mut placements = Vec::new();
            for (placement, &placed) in scene.file.models.iter().zip(&scene.placed) {
                placements.push(search.cleaned(index, placement, placed));
            }
            let mut attachments = scene.file.attachments.clone();
            attachments.retain(|(node, path)| {
                let parent = scene.file.nodes[*node as usize].parent;
                !parent.is_some_and(|parent| search.enters_from_node(index, parent, path))
            });

            let file = &mut self.scenes[index].file;
            file.models = placements;
            file.attachments = attachments;
            has_placeholders.push(is_affected);
        }
    }
}

/// Follows the paths of overrides and attachments through placed scenes.
struct PathSearch<'a> {
    plan: &'a Plan,
    has_placeholders: &'a [bool],
}

impl PathSearch<'_> {
    /// Whether a model is a placeholder, or a scene has one in it at any depth.
    fn holds(&self, placed: Placed) -> bool {
        match placed {
            Placed::Model(model) => self.plan.models[model].is_placeholder(),
            Placed::Scene(scene) => self.has_placeholders[scene],
        }
    }

    /// Returns a placement without the options that a placeholder cannot take.
    fn cleaned(&self, scene: usize, placement: &Placement, placed: Placed) -> Placement {
        let mut placement = placement.clone();
        let overrides = placement.overrides.iter();
        let kept = overrides.filter(|change| !self.enters(placed, &change.path));
        placement.overrides = kept.cloned().collect();
        if let Some(character) = &placement.character {
            let sources = &self.plan.scenes[scene].clip_sources[character.animator as usize];
            let mut files = sources
                .iter()
                .flat_map(|source| source.rig.into_iter().chain([source.model]));
            if files.any(|model| self.holds(Placed::Model(model))) {
                placement.character = None;
            }
        }
        if matches!(placed, Placed::Model(_)) && self.holds(placed) {
            placement.tint = [1.0; 3];
            placement.overlays = Default::default();
            placement.finishes = Default::default();
            placement.hidden = Default::default();
            placement.cloth = Default::default();
            placement.character = None;
        }
        placement
    }

    /// Whether a path into a model or a scene may lead into a placeholder.
    fn enters(&self, placed: Placed, path: &str) -> bool {
        let Placed::Scene(scene) = placed else {
            return self.holds(placed);
        };
        let file = &self.plan.scenes[scene].file;
        if !self.holds(placed) || entry_named(file, path).is_some() {
            return false;
        }
        let (head, rest) = path.split_once('/').unwrap_or((path, ""));
        match entry_named(file, head) {
            Some(node) => self.enters_from_node(scene, node, rest),
            // An attachment's path may skip generations, so it may start within the placeholder.
            None => true,
        }
    }

    /// Like [`Self::enters`], for a path into whatever a scene places at `node`.
    fn enters_from_node(&self, scene: usize, node: u32, path: &str) -> bool {
        let scene = &self.plan.scenes[scene];
        let placements = &scene.file.models;
        let first = placements.partition_point(|placement| placement.node < node);
        let end = placements.partition_point(|placement| placement.node <= node);
        let mut placed = scene.placed[first..end].iter();
        placed.any(|&placed| self.enters(placed, path))
    }
}

fn entry_named(file: &SceneFile, name: &str) -> Option<u32> {
    let index = file.nodes.iter().position(|node| node.name == name)?;
    Some(index as u32)
}
