//! What a scene says to the game layer, and the sounds and fonts that it plays with.
//!
//! `docs/games.md` and the pages that it links are the reference. Scene files and packs hold these very types.

mod constraint;
mod element;
mod entity;
mod font;
mod input;
mod rig;
mod sound;

pub use constraint::{Constraint, ConstraintKind, Motor};
pub use element::{Align, Anchor, Element, Theme};
pub use entity::{Bus, Controller, Entity, Label, Source};
pub use font::{Font, Glyph};
pub use input::{Actions, Binding, Bindings, Control, default_actions};
pub use rig::CameraRig;
pub use sound::Sound;

use serde::{Deserialize, Serialize};

use crate::scene::{Motion, Node};
use crate::text::unknown;

/// A script's text.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Script {
    /// Its file, as the scene names it. Errors and saved games call it so.
    pub name: String,
    /// Of the state that it saves.
    pub version: u32,
    /// In Rhai.
    pub text: String,
}

/// Everything that a scene declares for the game layer.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Game {
    /// Names the folder of its saved games and settings.
    pub name: String,
    /// The loudness of the synthesised wind, which is silent at 0.
    pub wind: f32,
    /// What every element inherits.
    pub theme: Theme,
    /// In the order of their nodes.
    pub entities: Vec<Entity>,
    /// Between bodies.
    pub constraints: Vec<Constraint>,
    /// Each replaces the default action of its name.
    pub actions: Actions,
    /// Parents come first.
    pub elements: Vec<Element>,
    /// They run in this order.
    pub scripts: Vec<Script>,
}

fn need(holds: bool, otherwise: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(otherwise.into()) }
}

/// The names that a game's tables may use.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub struct Names<'a> {
    pub nodes: &'a [Node],
    pub sounds: &'a [&'a str],
    pub fonts: &'a [&'a str],
    /// Says why an element cannot control the player setting with this key.
    pub check_setting: fn(&str) -> Result<(), String>,
}

impl Names<'_> {
    fn among(what: &str, name: &str, all: &[&str]) -> Result<(), String> {
        all.contains(&name)
            .then_some(())
            .ok_or_else(|| unknown(what, name, all.iter().copied()))
    }

    fn node(&self, name: &str) -> Result<usize, String> {
        let names = || self.nodes.iter().map(|node| node.name.as_str());
        names()
            .position(|own| own == name && !name.is_empty())
            .ok_or_else(|| unknown("entry", name, names()))
    }
}

impl Game {
    /// Whether it can show any text, and so needs a font.
    pub fn shows_text(&self) -> bool {
        let is_played =
            |own: &Entity| own.label.is_some() || own.controller.is_some() || own.rig.is_some();
        !self.elements.is_empty() || self.entities.iter().any(is_played)
    }

    /// Adds another scene file's, whose nodes start at `first`.
    pub fn join(&mut self, other: Self, first: u32) {
        if !other.name.is_empty() {
            self.name = other.name;
        }
        (self.wind, self.theme) = (self.wind.max(other.wind), other.theme.over(&self.theme));
        self.entities
            .extend(other.entities.into_iter().map(|own| Entity {
                node: first + own.node,
                ..own
            }));
        self.constraints.extend(other.constraints);
        self.actions.extend(other.actions);
        self.elements.extend(other.elements);
        self.scripts.extend(other.scripts);
    }

    /// Says what is wrong with its own values.
    pub fn check_head(&self, names: Names) -> Result<(), String> {
        let is_plain = |letter: char| letter.is_alphanumeric() || " -_'".contains(letter);
        need(
            self.name.len() <= 100 && self.name.chars().all(is_plain),
            "a game's `name` is letters, digits, spaces and dashes",
        )?;
        need((0.0..=4.0).contains(&self.wind), "`wind` is from 0 to 4")?;
        self.theme.check(names)
    }

    /// Says what is wrong with any of it.
    pub fn check(&self, names: Names) -> Result<(), String> {
        self.check_head(names)?;
        let is_in_order = self.entities.is_sorted_by(|a, b| a.node < b.node);
        need(
            is_in_order
                && self
                    .entities
                    .iter()
                    .all(|own| (own.node as usize) < names.nodes.len()),
            "an entity has no node",
        )?;
        for entity in self.entities.iter() {
            entity.check(names)?;
        }
        let motion = |node: usize| names.nodes[node].body.map(|body| body.motion);
        for constraint in self.constraints.iter() {
            constraint.check(names, &motion)?;
        }
        (0..self.elements.len())
            .try_for_each(|index| self.elements[index].check(&self.elements[..index], names))
    }
}

/// How the body at a node moves, if it has one.
pub type Motions<'a> = &'a dyn Fn(usize) -> Option<Motion>;
