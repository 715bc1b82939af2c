//! The tables of the game layer, and the keys that give an entry its components.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::Path;

use cookhouse_formats::game::{Bindings, Constraint, Element, Entity, Game, Names, Theme};
use cookhouse_formats::scene::Transform;
use cookhouse_settings::toml_file::{Lines, TextError};
use schemars::JsonSchema;
use serde::Deserialize;

use super::link::Entry;
use super::{Reference, SceneFile};
use crate::spanned::Spanned;

/// The most copies that an entry keeps to be spawned.
const MOST_SPARES: u32 = 10_000;

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct GameTable {
    name: String,
    wind: f32,
    theme: Theme,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct SoundTable {
    source: Spanned<String>,
    name: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct FontTable {
    source: Spanned<String>,
    name: Option<String>,
    #[serde(default)]
    characters: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct ScriptTable {
    source: Spanned<String>,
    version: Option<std::num::NonZeroU16>,
}

/// What a file says to the game layer, and the files that this names.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct GameEntry {
    /// Without its scripts.
    pub game: Game,
    /// Each with its name.
    pub sounds: Vec<(String, Reference)>,
    /// Each with its name, and the characters that it has besides the usual ones.
    pub fonts: Vec<(String, Reference, String)>,
    /// Each with its version.
    pub scripts: Vec<(Reference, u32)>,
}

pub(super) struct Tables {
    pub(super) game: Option<Spanned<GameTable>>,
    pub(super) sounds: Vec<SoundTable>,
    pub(super) fonts: Vec<FontTable>,
    pub(super) scripts: Vec<ScriptTable>,
    pub(super) constraints: Vec<Spanned<Constraint>>,
    pub(super) elements: Vec<Spanned<Element>>,
    pub(super) input: BTreeMap<Spanned<String>, Bindings>,
}

/// Makes an entry a recipe, which stands nowhere itself and keeps copies to be spawned.
pub(super) fn keep_spares(entry: &mut Entry, count: u32) -> Result<(), &'static str> {
    if entry.node.name.is_empty() || !entry.copies.is_empty() || !(1..=MOST_SPARES).contains(&count)
    {
        return Err("`spares` is from 1 to 10,000, for a model that has a `name` and no `scatter`");
    }
    entry.entity.recipe = Some(entry.node.name.clone());
    entry.copies = vec![(Transform::default(), entry.models[0].tint); count as usize];
    Ok(())
}

/// Absent if the file says nothing to the game layer. `entities` are those of the scene's nodes, with their spans.
pub(super) fn game(
    Tables {
        game,
        sounds,
        fonts,
        scripts,
        constraints,
        elements,
        input,
    }: Tables,
    entities: Vec<(Entity, Range<usize>)>,
    scene: &SceneFile,
    lines: &Lines,
) -> Result<Option<GameEntry>, TextError> {
    let rows = [
        sounds.len(),
        fonts.len(),
        scripts.len(),
        constraints.len(),
        elements.len(),
        input.len(),
        entities.len(),
    ];
    if game.is_none() && rows == [0; 7] {
        return Ok(None);
    }
    let mut seen = BTreeSet::new();
    let mut named = |what: &'static str, source: &Spanned<String>, name: Option<String>| {
        let stem = || {
            Path::new(&source.get_ref().replace('\\', "/"))
                .file_stem()
                .unwrap_or_default()
                .to_string_lossy()
                .into()
        };
        let name: String = name.unwrap_or_else(stem);
        let twice = || lines.error(&source.span(), format!("another {what} is named `{name}`"));
        seen.insert((what, name.clone()))
            .then(|| (name.clone(), Reference::of(source, lines)))
            .ok_or_else(twice)
    };
    let sounds: Vec<_> = sounds
        .into_iter()
        .map(|own| named("sound", &own.source, own.name))
        .collect::<Result<_, _>>()?;
    let fonts = fonts.into_iter().map(|own| {
        named("font", &own.source, own.name).map(|(name, source)| (name, source, own.characters))
    });
    let fonts: Vec<_> = fonts.collect::<Result<_, _>>()?;
    let script = |own: ScriptTable| {
        let (_, source) = named("script", &own.source, Some(own.source.get_ref().clone()))?;
        Ok((
            source,
            own.version.map_or(1, |version| version.get().into()),
        ))
    };
    let scripts = scripts.into_iter().map(script).collect::<Result<_, _>>()?;

    let sound_names: Vec<&str> = sounds.iter().map(|own| own.0.as_str()).collect();
    let font_names: Vec<&str> = fonts.iter().map(|own| own.0.as_str()).collect();
    let names = Names {
        nodes: &scene.nodes,
        sounds: &sound_names,
        fonts: &font_names,
        check_setting: cookhouse_settings::check_controllable,
    };
    let (span, GameTable { name, wind, theme }) =
        game.map_or_else(Default::default, |own| (own.span(), own.into_inner()));
    let mut game = Game {
        name,
        wind,
        theme,
        ..Game::default()
    };
    game.check_head(names)
        .map_err(|why| lines.error(&span, why))?;
    for (entity, span) in entities {
        entity.check(names).map_err(|why| lines.error(&span, why))?;
        game.entities.push(entity);
    }
    let motions: BTreeMap<_, _> = scene
        .models
        .iter()
        .filter_map(|own| Some((own.node as usize, own.body?.motion)))
        .collect();
    for own in constraints {
        own.get_ref()
            .check(names, &|node| motions.get(&node).copied())
            .map_err(|why| lines.error(&own.span(), why))?;
        game.constraints.push(own.into_inner());
    }
    for own in elements {
        own.get_ref()
            .check(&game.elements, names)
            .map_err(|why| lines.error(&own.span(), why))?;
        game.elements.push(own.into_inner());
    }
    for (name, Bindings(bindings)) in input {
        if name.get_ref().is_empty()
            || !name
                .get_ref()
                .chars()
                .all(|letter| letter.is_alphanumeric() || letter == '_')
        {
            return Err(lines.error(&name.span(), "an action's name is letters, digits and `_`"));
        }
        game.actions.insert(name.into_inner(), bindings);
    }
    Ok(Some(GameEntry {
        game,
        sounds,
        fonts,
        scripts,
    }))
}
