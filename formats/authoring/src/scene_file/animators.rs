//! `[[animator]]`, and the keys of a `[[model]]` that make it move.

use std::collections::BTreeMap;
use std::sync::Arc;

use cookhouse_formats::animation::{
    Animator, Character, ClipEvent, Feet, Layer, Spring, State, Transition, Travel,
};
use cookhouse_formats::scene::{Cloth, ClothWeights};
use cookhouse_formats::text::nearest;
use cookhouse_settings::CookSettings;
use cookhouse_settings::toml_file::{Lines, SettingsTable, TextError, settings};
use glam::DVec3;
use schemars::JsonSchema;
use serde::Deserialize;

use super::Reference;
use super::schema::{ModelEntry, Number, Triple};
use crate::settings_schema::CookSettingsSchema;
use crate::spanned::Spanned;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ClipsTable {
    source: Spanned<String>,
    rig: Option<Spanned<String>>,
    clip: Option<String>,
    name: Option<String>,
    #[schemars(with = "Option<CookSettingsSchema>")]
    cook: Option<SettingsTable>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct AnimatorTable {
    name: String,
    clips: Vec<ClipsTable>,
    parameters: BTreeMap<String, f64>,
    states: Vec<State>,
    transitions: Vec<Transition>,
    layers: Vec<Layer>,
    events: Vec<ClipEvent>,
    springs: Vec<Spring>,
    feet: Feet,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum ColorChannel {
    Red,
    Green,
    Blue,
    Alpha,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct ClothTable {
    node: Option<String>,
    reach: Number,
    weights: Option<ColorChannel>,
    pin: Option<Triple>,
}

/// Clips that an animator takes from another file.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct BorrowedClips {
    /// The file that has them.
    pub source: Reference,
    /// A model with the skeleton that they were made on, if the source is not bound in it.
    pub rig: Option<Reference>,
    /// Only this one is taken.
    pub clip: Option<String>,
    /// Only one is taken, the first unless `clip` says which, and it gets this name.
    pub name: Option<String>,
    /// Valid keys and values for [`CookSettings`], for those files.
    pub cook_settings: Vec<(String, String)>,
}

/// An `[[animator]]`, or the one that a model's `clip` stands for.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct AnimatorEntry {
    /// Its tables.
    pub animator: Animator,
    /// They come before a model's own.
    pub clips: Vec<BorrowedClips>,
}

/// The animators of one file so far.
#[derive(Default)]
pub(super) struct Animators {
    pub(super) list: Vec<AnimatorEntry>,
    named: BTreeMap<String, u32>,
    by_clip: BTreeMap<String, u32>,
}

impl Animators {
    pub(super) fn declare(
        &mut self,
        table: Spanned<AnimatorTable>,
        lines: &Lines,
    ) -> Result<(), TextError> {
        let span = table.span();
        let AnimatorTable {
            name,
            clips,
            parameters,
            states,
            transitions,
            layers,
            events,
            springs,
            feet,
        } = table.into_inner();
        if name.is_empty()
            || self
                .named
                .insert(name.clone(), self.list.len() as u32)
                .is_some()
        {
            return Err(lines.error(&span, "each animator needs a `name` of its own"));
        }
        let animator = Animator {
            name,
            parameters,
            states,
            transitions,
            layers,
            events,
            springs,
            feet,
        };
        animator
            .check()
            .map_err(|why| lines.error(&span, format!("animator `{}`: {why}", animator.name)))?;
        let borrowed = |ClipsTable {
                            source,
                            rig,
                            clip,
                            name,
                            cook,
                        }| {
            let source = Reference::of(&source, lines);
            let rig = rig.map(|rig| Reference::of(&rig, lines));
            let cook_settings = settings::<CookSettings>(cook.unwrap_or_default(), lines)?;
            Ok(BorrowedClips {
                source,
                rig,
                clip,
                name,
                cook_settings,
            })
        };
        self.list.push(AnimatorEntry {
            animator,
            clips: clips.into_iter().map(borrowed).collect::<Result<_, _>>()?,
        });
        Ok(())
    }

    /// The model's character, whose node is still to be given, and whether it moves that node.
    pub(super) fn character(
        &mut self,
        table: &mut ModelEntry,
    ) -> Result<Option<(Arc<Character>, bool)>, String> {
        let directed = table.route.is_some() || table.cues.is_some() || table.parameters.is_some();
        let animator = match (&table.animator, &table.clip) {
            (Some(_), Some(_)) => return Err("a model has `clip` or `animator`, not both".into()),
            (None, _) if directed => {
                return Err("`route`, `cues` and `parameters` need an `animator`".into());
            }
            (None, None) if table.phase.is_some() => {
                return Err("`phase` needs a `clip` or an `animator`".into());
            }
            (None, None) => return Ok(None),
            (None, Some(clip)) if clip.is_empty() => return Err("`clip` is empty".into()),
            (None, Some(clip)) => *self.by_clip.entry(clip.clone()).or_insert_with(|| {
                self.list.push(AnimatorEntry {
                    animator: Animator::looping(clip),
                    clips: Vec::new(),
                });
                self.list.len() as u32 - 1
            }),
            (Some(name), None) => *self.named.get(name).ok_or_else(|| {
                let hint = nearest(name, self.named.keys().map(String::as_str));
                format!("no animator is named `{name}`")
                    + &hint.map_or(String::new(), |own| format!("; the nearest is `{own}`"))
            })?,
        };
        let mut character = Character {
            node: 0,
            animator,
            phase: table.phase.map_or(0.0, |phase| phase.0),
            parameters: table.parameters.take().unwrap_or_default(),
            route: table.route.take().unwrap_or_default(),
            cues: table.cues.take().unwrap_or_default(),
        };
        let states = &self.list[animator as usize].animator.states;
        character.check(&self.list[animator as usize].animator)?;
        character.cues.sort_by(|a, b| a.at.total_cmp(&b.at));
        let travels = states
            .iter()
            .any(|state| state.ragdoll || state.motion != Travel::None);
        if !character.route.is_empty() && states.iter().all(|state| state.motion == Travel::None) {
            Err("a `route` needs a state whose `motion` is `stride` or `root`".into())
        } else if table.controller.is_some() && !character.route.is_empty() {
            Err("a model has a `controller` or a `route`, not both".into())
        } else if table.lods.is_some() {
            Err("an animated model cannot have `lods`; its levels of detail are cooked".into())
        } else if travels && table.body.is_some() {
            Err("a model whose animator moves it cannot have a `body`".into())
        } else {
            Ok(Some((character.into(), travels)))
        }
    }
}

/// With the name of the node whose meshes it is for. A pin's direction is still in the model's space.
pub(super) fn cloth(table: &ClothTable) -> Result<(Option<String>, Cloth), &'static str> {
    let weights = match (table.weights, table.pin) {
        (Some(channel), None) => ClothWeights::Channel(channel as u8),
        (None, Some(pin)) => ClothWeights::Pinned(
            DVec3::from(pin.0)
                .try_normalize()
                .ok_or("`pin` has no length")?
                .as_vec3(),
        ),
        _ => return Err("a cloth has one of `weights` and `pin`"),
    };
    let reach = Some(table.reach.0 as f32).filter(|reach| (0.001..=100.0).contains(reach));
    Ok((
        table.node.clone(),
        Cloth {
            reach: reach.ok_or("a cloth's `reach` is from 0.001 to 100 metres")?,
            weights,
        },
    ))
}
