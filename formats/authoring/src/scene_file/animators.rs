//! `[[animator]]`, and the keys of a `[[model]]` that make it move.

use std::collections::BTreeMap;

use cookhouse_formats::animation::{
    Animator, Character, ClipEvent, FootIk, Layer, RootMotionMode, Spring, State, Transition,
};
use cookhouse_formats::text::unknown_name;
use cookhouse_settings::CookSettings;
use cookhouse_settings::toml_file::{self, Lines, SettingsTable, TextError};
use schemars::JsonSchema;
use serde::Deserialize;

use super::tables::ModelTable;
use super::values::number_or;
use crate::reference::Reference;
use crate::settings_schema::CookSettingsSchema;
use crate::spanned::Spanned;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ClipsTable {
    /// The file whose clips are retargeted to the model.
    source: Spanned<String>,
    /// A model with the skeleton that the clips were authored on, if `source` is not in that
    /// skeleton's bind pose.
    rig: Option<Spanned<String>>,
    /// Imports only the clip of this name.
    clip: Option<String>,
    /// Imports one clip under this name. It is `clip`, or else the file's first.
    name: Option<String>,
    /// Cook settings for these files.
    #[schemars(with = "Option<CookSettingsSchema>")]
    cook: Option<SettingsTable>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct AnimatorTable {
    /// The name by which models refer to the animator.
    name: String,
    /// Clips from other files. They take precedence over a model's clips of the same names.
    clips: Vec<ClipsTable>,
    /// Each parameter's name and initial value. `speed` always exists, in metres per second.
    parameters: BTreeMap<String, f64>,
    /// The states of the machine, which starts in the first.
    states: Vec<State>,
    /// The transitions between states. The first whose conditions hold is taken.
    transitions: Vec<Transition>,
    /// Clips that play once on some bones, on top of the current state.
    layers: Vec<Layer>,
    /// Events that are sent when a clip passes a given time.
    events: Vec<ClipEvent>,
    /// Bones that trail behind their animation.
    springs: Vec<Spring>,
    /// How inverse kinematics adjusts the feet. The default is `lock`.
    feet: FootIk,
}

/// Clips that an animator takes from another file.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ImportedClips {
    /// The file that contains the clips.
    pub source: Reference,
    /// A model with the skeleton that the clips were authored on, if `source` is not in that
    /// skeleton's bind pose.
    pub rig: Option<Reference>,
    /// If given, only the clip of this name is imported.
    pub clip: Option<String>,
    /// If given, one clip is imported under this name: `clip`, or else the first.
    pub name: Option<String>,
    /// Validated [`CookSettings`] keys and values, which apply to `source` and `rig`.
    pub cook_settings: Vec<(String, String)>,
}

/// An `[[animator]]`, or the implicit animator of a model that loops a `clip`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct AnimatorEntry {
    /// The state machine.
    pub animator: Animator,
    /// Clips from other files. They take precedence over a model's clips.
    pub clips: Vec<ImportedClips>,
}

/// The animators that have been read from one file so far.
#[derive(Default)]
pub(super) struct Animators {
    pub(super) entries: Vec<AnimatorEntry>,
    by_name: BTreeMap<String, u32>,
    /// The index of the implicit animator that loops each clip, by the clip's name.
    by_clip: BTreeMap<String, u32>,
}

impl Animators {
    /// Checks and adds an `[[animator]]`.
    pub(super) fn declare(
        &mut self,
        table: Spanned<AnimatorTable>,
        lines: &Lines,
    ) -> Result<(), TextError> {
        let span = table.span();
        let table = table.into_inner();
        let index = self.entries.len() as u32;
        if table.name.is_empty() || self.by_name.insert(table.name.clone(), index).is_some() {
            return Err(lines.error(&span, "each animator needs a `name` of its own"));
        }
        let animator = Animator {
            name: table.name,
            parameters: table.parameters,
            states: table.states,
            transitions: table.transitions,
            layers: table.layers,
            events: table.events,
            springs: table.springs,
            feet: table.feet,
        };
        if let Err(why) = animator.check() {
            return Err(lines.error(&span, format!("animator `{}`: {why}", animator.name)));
        }
        let mut clips = Vec::new();
        for import in table.clips {
            let cook_table = import.cook.unwrap_or_default();
            clips.push(ImportedClips {
                source: Reference::new(&import.source, lines),
                rig: Reference::optional(&import.rig, lines),
                clip: import.clip,
                name: import.name,
                cook_settings: toml_file::settings::<CookSettings>(cook_table, lines)?,
            });
        }
        self.entries.push(AnimatorEntry { animator, clips });
        Ok(())
    }

    /// Whether the animator at `index` moves the node of the model that it animates.
    pub(super) fn moves_node(&self, index: u32) -> bool {
        self.entries[index as usize].animator.moves_node()
    }

    /// Returns the index of a model's animator. Models that loop the same `clip` share one.
    fn resolve(&mut self, table: &ModelTable) -> Result<Option<u32>, String> {
        let needs_animator =
            table.route.is_some() || table.cues.is_some() || table.parameters.is_some();
        match (&table.animator, &table.clip) {
            (Some(_), Some(_)) => Err("a model has `clip` or `animator`, not both".into()),
            (None, _) if needs_animator => {
                Err("`route`, `cues` and `parameters` need an `animator`".into())
            }
            (None, None) if table.phase.is_some() => {
                Err("`phase` needs a `clip` or an `animator`".into())
            }
            (None, None) => Ok(None),
            (None, Some(clip)) if clip.is_empty() => Err("`clip` is empty".into()),
            (None, Some(clip)) => {
                let index = self.by_clip.entry(clip.clone()).or_insert_with(|| {
                    self.entries.push(AnimatorEntry {
                        animator: Animator::looping(clip),
                        clips: Vec::new(),
                    });
                    self.entries.len() as u32 - 1
                });
                Ok(Some(*index))
            }
            (Some(name), None) => match self.by_name.get(name) {
                Some(&index) => Ok(Some(index)),
                None => Err(unknown_name(
                    "animator",
                    name,
                    self.by_name.keys().map(String::as_str),
                )),
            },
        }
    }

    /// Takes the animation keys out of a model's table, and returns them as a [`Character`] if the
    /// model is animated. Its `node` stays 0 until a pack's scene is linked.
    pub(super) fn character(
        &mut self,
        table: &mut ModelTable,
    ) -> Result<Option<Character>, String> {
        let Some(index) = self.resolve(table)? else {
            return Ok(None);
        };
        let mut character = Character {
            node: 0,
            animator: index,
            phase: number_or(table.phase, 0.0),
            parameters: table.parameters.take().unwrap_or_default(),
            route: table.route.take().unwrap_or_default(),
            cues: table.cues.take().unwrap_or_default(),
        };
        let animator = &self.entries[index as usize].animator;
        character.check(animator)?;
        character.cues.sort_by(|a, b| a.at.total_cmp(&b.at));

        let has_route = !character.route.is_empty();
        let can_walk = animator
            .states
            .iter()
            .any(|state| state.motion != RootMotionMode::None);
        if has_route && !can_walk {
            Err("a `route` needs a state whose `motion` is `stride` or `root`".into())
        } else if has_route && table.controller.is_some() {
            Err("a model has a `controller` or a `route`, not both".into())
        } else if table.lods.is_some() {
            Err("an animated model cannot have `lods`; its levels of detail are cooked".into())
        } else if self.moves_node(index) && table.body.is_some() {
            Err("a model whose animator moves it cannot have a `body`".into())
        } else {
            Ok(Some(character))
        }
    }
}
