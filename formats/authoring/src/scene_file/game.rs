//! The tables of the game layer.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::Path;

use cookhouse_formats::game::{
    Bindings, Constraint, Element, Entity, Game, Names, NodeNames, Theme,
};
use cookhouse_formats::scene::{Motion, Node, Transform};
use cookhouse_settings::toml_file::{Lines, TextError};
use schemars::JsonSchema;
use serde::Deserialize;

use super::placement::Placement;
use crate::reference::Reference;
use crate::spanned::Spanned;

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct GameTable {
    /// The title of the menu, and the name of the game's folders.
    name: String,
    /// The volume of the synthesised wind. If absent, it is silent.
    wind: f32,
    /// The theme that every interface element inherits.
    theme: Theme,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct SoundTable {
    /// The sound file.
    source: Spanned<String>,
    /// The name by which the sound is played. The default is the file's name without its extension.
    name: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct FontTable {
    /// The font file.
    source: Spanned<String>,
    /// The name by which themes and labels choose the font. The default is the file's name without
    /// its extension.
    name: Option<String>,
    /// The characters to cook besides the usual ones.
    #[serde(default)]
    characters: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct ScriptTable {
    /// The script file.
    source: Spanned<String>,
    /// The version of the state that the script saves.
    version: Option<std::num::NonZeroU16>,
}

/// A scene file's game data, and the files that it refers to.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct GameEntry {
    /// The game, without its scripts, which the cook reads from their files.
    pub game: Game,
    /// Each sound's name and file.
    pub sounds: Vec<(String, Reference)>,
    /// The fonts, of which the first is the default.
    pub fonts: Vec<FontEntry>,
    /// Each script's file and the version of the state that it saves.
    pub scripts: Vec<(Reference, u32)>,
}

/// A checked `[[font]]`.
#[derive(Clone, Debug, PartialEq)]
pub struct FontEntry {
    /// The name by which themes and labels choose it.
    pub name: String,
    /// The font file.
    pub source: Reference,
    /// The characters to cook besides the usual ones.
    pub characters: String,
}

/// The tables of a scene file that describe the game.
pub(super) struct GameTables {
    pub(super) game: Option<Spanned<GameTable>>,
    pub(super) sounds: Vec<SoundTable>,
    pub(super) fonts: Vec<FontTable>,
    pub(super) scripts: Vec<ScriptTable>,
    pub(super) constraints: Vec<Spanned<Constraint>>,
    pub(super) elements: Vec<Spanned<Element>>,
    pub(super) input: BTreeMap<Spanned<String>, Bindings>,
    /// The nodes' components, each with the byte range of its table.
    pub(super) entities: Vec<(Entity, Range<usize>)>,
}

impl GameTables {
    fn is_empty(&self) -> bool {
        self.game.is_none()
            && self.sounds.is_empty()
            && self.fonts.is_empty()
            && self.scripts.is_empty()
            && self.constraints.is_empty()
            && self.elements.is_empty()
            && self.input.is_empty()
            && self.entities.is_empty()
    }
}

/// Checks the game's tables. Returns `None` if the file has none.
pub(super) fn game(
    tables: GameTables,
    nodes: &[Node],
    models: &[Placement],
    lines: &Lines,
) -> Result<Option<GameEntry>, TextError> {
    if tables.is_empty() {
        return Ok(None);
    }
    let mut entry = referenced_files(&tables, lines)?;
    let sound_names: Vec<&str> = entry.sounds.iter().map(|(name, _)| name.as_str()).collect();
    let font_names: Vec<&str> = entry.fonts.iter().map(|font| font.name.as_str()).collect();
    let known_nodes = nodes_with_stand_ins(&tables, nodes, models);
    let names = Names {
        nodes: &NodeNames::new(&known_nodes),
        sounds: &sound_names,
        fonts: &font_names,
        check_setting: cookhouse_settings::check_controllable,
    };

    let game = &mut entry.game;
    if let Some(table) = tables.game {
        let span = table.span();
        let table = table.into_inner();
        game.name = table.name;
        game.wind = table.wind;
        game.theme = table.theme;
        game.check_globals(names)
            .map_err(|why| lines.error(&span, why))?;
    }
    for (entity, span) in tables.entities {
        entity.check(names).map_err(|why| lines.error(&span, why))?;
        game.entities.push(entity);
    }
    let motions: BTreeMap<_, _> = models
        .iter()
        .filter_map(|model| Some((model.node as usize, model.body?.motion)))
        .collect();
    let motion_at = |node| {
        // An index past the file's nodes is a stand-in, whose body is not known yet. Any joint
        // accepts a dynamic one.
        if node >= nodes.len() {
            return Some(Motion::Dynamic);
        }
        motions.get(&node).copied()
    };
    for table in tables.constraints {
        table.check(lines, |constraint| constraint.check(names, &motion_at))?;
        game.constraints.push(table.into_inner());
    }
    for table in tables.elements {
        table.check(lines, |element| element.check(&game.elements, names))?;
        game.elements.push(table.into_inner());
    }
    for (name, Bindings(bindings)) in tables.input {
        name.check(lines, |name| check_action_name(name))?;
        game.actions.insert(name.into_inner(), bindings);
    }
    Ok(Some(entry))
}

/// Returns the file's nodes, followed by stand-ins for the nodes that it cannot see. A joint or a
/// camera rig may name a copy of a model (`crate.2`) or a node in a placed file (`house/Door`).
/// Whether that node exists is known only once a pack's scene is linked, so each such name gets a
/// stand-in that passes the checks here.
fn nodes_with_stand_ins<'a>(
    tables: &GameTables,
    entries: &'a [Node],
    models: &[Placement],
) -> Cow<'a, [Node]> {
    let mut wanted: Vec<&String> = Vec::new();
    for constraint in &tables.constraints {
        wanted.push(&constraint.get_ref().body);
        wanted.extend(&constraint.get_ref().to);
    }
    for rig in tables.entities.iter().flat_map(|(entity, _)| &entity.rig) {
        wanted.extend(&rig.anchor);
        wanted.extend(&rig.aim);
    }
    let mut nodes = Cow::Borrowed(entries);
    for name in wanted {
        let is_within = |placement: &Placement| {
            let entry = &entries[placement.node as usize].name;
            let rest = name.strip_prefix(entry.as_str()).unwrap_or_default();
            !entry.is_empty() && rest.starts_with(['/', '.'])
        };
        if name.contains(['/', '.']) && models.iter().any(is_within) {
            let stand_in = Node::new(name.clone(), None, Transform::default());
            nodes.to_mut().push(stand_in);
        }
    }
    nodes
}

fn check_action_name(name: &str) -> Result<(), &'static str> {
    let is_allowed = |letter: char| letter.is_alphanumeric() || letter == '_';
    if name.is_empty() || !name.chars().all(is_allowed) {
        return Err("an action's name must be letters, digits and `_`");
    }
    Ok(())
}

/// Returns an entry with only the sounds, fonts and scripts. No two of a kind may share a name.
fn referenced_files(tables: &GameTables, lines: &Lines) -> Result<GameEntry, TextError> {
    let mut seen = BTreeSet::new();
    let mut register = |kind: &'static str, name: &str, source: &Spanned<String>| {
        if seen.insert((kind, name.to_owned())) {
            Ok(Reference::new(source, lines))
        } else {
            Err(lines.error(&source.span(), format!("another {kind} is named `{name}`")))
        }
    };
    let mut entry = GameEntry::default();
    for sound in &tables.sounds {
        let name = name_or_stem(&sound.name, sound.source.get_ref());
        let source = register("sound", &name, &sound.source)?;
        entry.sounds.push((name, source));
    }
    for font in &tables.fonts {
        let name = name_or_stem(&font.name, font.source.get_ref());
        let source = register("font", &name, &font.source)?;
        entry.fonts.push(FontEntry {
            name,
            source,
            characters: font.characters.clone(),
        });
    }
    for script in &tables.scripts {
        let source = register("script", script.source.get_ref(), &script.source)?;
        let version = script.version.map_or(1, |version| version.get().into());
        entry.scripts.push((source, version));
    }
    Ok(entry)
}

/// Returns the name that is written, or else the file's name without its extension.
fn name_or_stem(name: &Option<String>, path: &str) -> String {
    if let Some(name) = name {
        return name.clone();
    }
    let path = path.replace('\\', "/");
    let stem = Path::new(&path).file_stem().unwrap_or_default();
    stem.to_string_lossy().into_owned()
}
