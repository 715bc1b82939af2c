//! Plans a scene's game: its scripts, which go into the manifest as text, and its sounds and fonts.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use cookhouse_authoring::WarningKind;
use cookhouse_authoring::scene_file::FontEntry;
use cookhouse_authoring::scene_file::{GameEntry, Reference};
use cookhouse_formats::game::{Game, Script};
use cookhouse_script::Sandbox;

use super::placeholders::BrokenSources;
use super::rules::ProjectRules;
use crate::build::report::BuildReport;
use crate::build::warnings::Warning;
use crate::sources::{find_scene_reference, intended_path};

const BYTE_ORDER_MARK: char = '\u{feff}';

pub(crate) struct PlannedGame {
    /// The game as the manifest stores it, with the text of its scripts.
    pub(crate) game: Game,
    pub(crate) sounds: Vec<PlannedSound>,
    pub(crate) fonts: Vec<PlannedFont>,
    pub(crate) scripts: Vec<ScriptLiterals>,
}

pub(crate) struct PlannedSound {
    pub(crate) name: String,
    pub(crate) path: PathBuf,
    /// Whether silence stands in for the file, which is then not read.
    pub(crate) is_placeholder: bool,
}

pub(crate) struct PlannedFont {
    pub(crate) name: String,
    /// Absent for the built-in font.
    pub(crate) path: Option<PathBuf>,
    /// The characters to bake besides ASCII.
    pub(crate) characters: String,
}

/// The contents of a script's string literals.
pub(crate) struct ScriptLiterals {
    pub(crate) path: PathBuf,
    /// The characters that the script may show, each with the first line that has it.
    pub(crate) characters: BTreeMap<char, usize>,
    /// The strings by which the script may refer to entities.
    pub(crate) strings: BTreeSet<String>,
}

impl PlannedGame {
    /// `entry` is the game as the scene file at `scene` declares it. Errors and warnings within the
    /// scripts go into `report`. `broken` is given when the build runs again with placeholders.
    pub(super) fn new(
        scene: &Path,
        entry: &GameEntry,
        broken: Option<&BrokenSources>,
        rules: &ProjectRules,
        report: &mut BuildReport,
    ) -> Result<Self> {
        let find = |source: &Reference| {
            find_scene_reference(&rules.tracker, scene, &source.path)
                .with_context(|| format!("line {}", source.line))
        };
        let mut game = entry.game.clone();
        let mut script_paths = Vec::new();
        for (source, version) in &entry.scripts {
            let path = find(source)?;
            let text = rules
                .read_text(&path)
                .with_context(|| format!("line {}: {}", source.line, source.path))?;
            let mut script = Script::default();
            script.name = source.path.clone();
            script.version = *version;
            script.text = text.trim_start_matches(BYTE_ORDER_MARK).into();
            game.scripts.push(script);
            script_paths.push(path);
        }
        let scripts = check_scripts(&game.scripts, script_paths, report);

        let mut sounds = Vec::new();
        for (name, source) in &entry.sounds {
            let found = find(source);
            let is_missing = found.is_err() && broken.is_some();
            let path = if is_missing {
                intended_path(scene, &source.path)
            } else {
                found?
            };
            sounds.push(PlannedSound {
                name: name.clone(),
                is_placeholder: is_missing
                    || broken.is_some_and(|broken| broken.has_file(&rules.tracker, &path)),
                path,
            });
        }
        let mut fonts = Vec::new();
        for FontEntry {
            name,
            source,
            characters,
        } in &entry.fonts
        {
            fonts.push(PlannedFont {
                name: name.clone(),
                path: Some(find(source)?),
                characters: characters.clone(),
            });
        }
        if fonts.is_empty() && game.shows_text() {
            fonts.push(PlannedFont {
                name: "default".into(),
                path: None,
                characters: String::new(),
            });
        }
        Ok(Self {
            game,
            sounds,
            fonts,
            scripts,
        })
    }

    /// Adds the characters that the game's texts and scripts contain.
    fn collect_characters(&self, characters: &mut BTreeSet<char>) {
        characters.extend(self.game.name.chars());
        for label in self
            .game
            .entities
            .iter()
            .filter_map(|entity| entity.label.as_ref())
        {
            characters.extend(label.text.chars());
        }
        for text in self
            .game
            .elements
            .iter()
            .filter_map(|element| element.text.as_ref())
        {
            characters.extend(text.chars());
        }
        for script in &self.game.scripts {
            characters.extend(script.text.chars());
        }
        // The literals also contain the characters that a script writes as escapes.
        for script in &self.scripts {
            characters.extend(script.characters.keys());
        }
    }
}

fn check_scripts(
    scripts: &[Script],
    paths: Vec<PathBuf>,
    report: &mut BuildReport,
) -> Vec<ScriptLiterals> {
    // The sandbox is only built if there is a script to check.
    let mut sandbox = None;
    let mut literals = Vec::new();
    for (script, path) in scripts.iter().zip(paths) {
        let findings = sandbox
            .get_or_insert_with(Sandbox::default)
            .check(&script.text);
        for error in &findings.errors {
            report.failed.push(format!("{}: {error}", path.display()));
        }
        for warning in &findings.warnings {
            report.raised.push(Warning::about(
                &path,
                WarningKind::Script,
                warning.to_string(),
            ));
        }
        literals.push(ScriptLiterals {
            path,
            characters: findings.characters,
            strings: findings.texts,
        });
    }
    literals
}

/// Gives every font the characters of every scene, as one scene's text may be shown in another's font.
/// `override_texts` are the texts that overrides give to labels.
pub(super) fn share_font_characters(games: Vec<&mut PlannedGame>, override_texts: &str) {
    let mut shared: BTreeSet<char> = override_texts.chars().collect();
    for game in &games {
        game.collect_characters(&mut shared);
    }
    for font in games.into_iter().flat_map(|game| &mut game.fonts) {
        let mut characters = shared.clone();
        characters.extend(font.characters.chars());
        font.characters = characters
            .into_iter()
            .filter(|character| !character.is_ascii())
            .collect();
    }
}
