//! The game data in a scene, and its sounds and fonts.
//!
//! `docs/guides/games.md` and the pages that it links are the reference. Scene files and packs
//! store these same types.

mod constraint;
mod element;
mod entity;
mod font;
mod input;
mod names;
mod rig;
mod sound;

pub use constraint::{Constraint, ConstraintKind, Motor};
pub use element::{Align, Anchor, Element, Theme};
pub use entity::{Bus, Controller, Entity, Label, Source};
pub use font::{Font, Glyph};
pub use input::{Actions, Binding, Bindings, Control, default_actions};
pub use names::{Motions, Names, NodeNames};
pub use rig::CameraRig;
pub use sound::Sound;

use serde::{Deserialize, Serialize};

use crate::check::{ensure, ensure_within};

/// A script's text.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Script {
    /// The script's [`scope`](Self::scope), followed by its path as the scene file writes it.
    /// Errors and saved games use this name.
    pub name: String,
    /// The names that the script had before its file was renamed, which older saved games use.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub former_names: Vec<String>,
    /// The prefix of the names in the placed scene that the script belongs to, such as `hall/`. It
    /// is empty in a scene that is played itself. Linking fills it in.
    #[serde(skip)]
    pub scope: String,
    /// The version of the state that the script saves.
    pub version: u32,
    /// The Rhai source. It is an asset of its own, which linking fills in.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub text: String,
}

/// Everything that a scene declares for the game layer.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Game {
    /// The game's name, which is also the folder name of its saved games and settings.
    pub name: String,
    /// The loudness of the synthesised wind, which is silent at 0.
    pub wind: f32,
    /// The theme that every element inherits.
    pub theme: Theme,
    /// The nodes' components, in the order of their nodes.
    pub entities: Vec<Entity>,
    /// The joints between bodies.
    pub constraints: Vec<Constraint>,
    /// The game's bindings. Each replaces the default action of the same name.
    pub actions: Actions,
    /// The interface's elements, parents first.
    pub elements: Vec<Element>,
    /// The scripts, in the order in which they run.
    pub scripts: Vec<Script>,
}

impl Game {
    /// Whether the game can show any text, and so needs a font.
    pub fn shows_text(&self) -> bool {
        // A controller or a camera rig can take input, and a game that takes input has a pause
        // menu.
        let needs_text = |entity: &Entity| {
            entity.label.is_some() || entity.controller.is_some() || entity.rig.is_some()
        };
        !self.elements.is_empty() || self.entities.iter().any(needs_text)
    }

    /// The components of a node, if it has any.
    pub fn entity(&self, node: u32) -> Option<&Entity> {
        let index = self
            .entities
            .binary_search_by_key(&node, |entity| entity.node);
        Some(&self.entities[index.ok()?])
    }

    /// Whether the copies of this node of a prefab are a pool of spares, which are inactive until a
    /// script spawns them.
    pub fn is_pool(&self, node: u32) -> bool {
        self.entity(node)
            .is_some_and(|entity| entity.prefab.is_some())
    }

    /// Validates the name, the wind volume and the theme.
    pub fn check_globals(&self, names: Names) -> Result<(), String> {
        let is_plain = |letter: char| letter.is_alphanumeric() || " -_'".contains(letter);
        ensure(
            self.name.len() <= 100 && self.name.chars().all(is_plain),
            "a game's `name` must be letters, digits, spaces and dashes",
        )?;
        ensure_within(self.wind, 0.0..=4.0, "`wind` must be from 0 to 4")?;
        self.theme.check(names)
    }

    /// Validates all of the game data.
    pub fn check(&self, names: Names) -> Result<(), String> {
        self.check_globals(names)?;
        let is_in_order = self.entities.is_sorted_by(|a, b| a.node < b.node);
        ensure(
            is_in_order
                && self
                    .entities
                    .iter()
                    .all(|entity| (entity.node as usize) < names.nodes.list.len()),
            "an entity has no node",
        )?;
        for entity in &self.entities {
            entity.check(names)?;
        }
        let motion = |node: usize| names.nodes.list[node].body.map(|body| body.motion);
        for constraint in &self.constraints {
            constraint.check(names, &motion)?;
        }
        for (index, element) in self.elements.iter().enumerate() {
            element.check(&self.elements[..index], names)?;
        }
        Ok(())
    }
}
