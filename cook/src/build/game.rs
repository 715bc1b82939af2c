//! A scene's game: its scripts, which go into the manifest as text, and the sounds and fonts that are baked for it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};
use cookhouse_bake::{Recipe, font, sound};
use cookhouse_cache::Digest;
use cookhouse_formats::ContentHash;
use cookhouse_formats::game::{Game, Script};
use cookhouse_formats::scene_file::{GameEntry, Reference};
use cookhouse_script::Sandbox;
use serde::{Deserialize, Serialize};

use super::BuildReport;
use super::context::{Context, Next, Piece, piece};
use super::graph::{Outcome, Request};
use super::rules::ProjectRules;
use super::steps::{Cause, StepResult};
use super::task::Task;
use crate::Derivation;

/// A step's peak memory for each byte of its file, roughly: Vorbis packs tenfold.
pub(super) const MEMORY_PER_BYTE: u64 = 30;

/// What to make of a file.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) enum Medium {
    Sound,
    /// With the characters that it has besides ASCII.
    Font(String),
}

impl Medium {
    pub(super) fn recipe(&self) -> Recipe {
        if *self == Self::Sound {
            sound::RECIPE
        } else {
            font::RECIPE
        }
    }

    fn derivation(&self, content: Digest) -> Derivation {
        Derivation::new(self.recipe(), self).with("file", Some(content))
    }
}

/// A sound or a font. The default font has no file.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct MediumJob(pub(super) Option<PathBuf>, pub(super) Medium);

impl MediumJob {
    pub(super) fn step<'a>(self, context: &'a Context<'a>) -> Piece<'a, Outcome> {
        let label = self
            .0
            .as_ref()
            .map_or("the default font".into(), |path| path.display().to_string());
        let request = Request::Medium(self.clone());
        let own = label.clone();
        let Self(path, medium) = self;
        let finish = move |done: StepResult| Ok(Outcome::Made(request, own, done.into(), None));
        let default = || Digest(ContentHash::of(font::DEFAULT).0);
        piece(label.clone(), context.lookup(), 0, move || {
            let derivation = medium.derivation(
                path.as_ref()
                    .map_or_else(|| Ok(default()), |path| context.tracker.digest(path))?,
            );
            Ok(match context.cache.find(&derivation) {
                Some(done) => Next::Result(finish(done)?),
                None if context.dry_run => {
                    Next::Result(Outcome::Pending(label, Cause::Missing(derivation)))
                }
                None => {
                    let bytes = path
                        .as_ref()
                        .and_then(|path| path.metadata().ok())
                        .map_or(0, |file| file.len());
                    // The key comes from the very bytes that are baked, whatever was looked up.
                    let load = move || {
                        let built_in = || Ok((default(), font::DEFAULT.to_vec()));
                        let (content, bytes) = path
                            .as_ref()
                            .map_or_else(built_in, |path| context.tracker.read(path))?;
                        Ok((
                            medium.derivation(content),
                            Task::Medium(bytes.into(), medium),
                        ))
                    };
                    Next::Step(context.bake(label, bytes * MEMORY_PER_BYTE, load, finish))
                }
            })
        })
    }
}

pub(super) struct GameJob {
    /// With its scripts.
    pub(super) game: Game,
    /// Each with its name.
    pub(super) media: Vec<(String, MediumJob)>,
    pub(super) script_texts: Vec<ScriptText>,
}

/// What a script may show, and name.
pub(super) struct ScriptText {
    pub(super) path: PathBuf,
    /// Each with the first line that has it.
    pub(super) characters: BTreeMap<char, usize>,
    /// What it may name entities by.
    pub(super) texts: BTreeSet<String>,
}

impl GameJob {
    /// `scene` is the file that has `entry`. What is wrong in its scripts goes into the report.
    pub(super) fn new(
        scene: &Path,
        entry: &GameEntry,
        rules: &ProjectRules,
        report: &mut BuildReport,
    ) -> Result<Self> {
        let find = |source: &Reference| {
            rules
                .tracker
                .scene_file(scene, &source.path)
                .with_context(|| format!("line {}", source.line))
        };
        let mut game = entry.game.clone();
        for (source, version) in &entry.scripts {
            let mut script = Script::default();
            let text = rules
                .read_text(&find(source)?)
                .with_context(|| format!("line {}: {}", source.line, source.path))?;
            script.name = source.path.clone();
            script.version = *version;
            script.text = text.trim_start_matches('\u{feff}').into();
            game.scripts.push(script);
        }
        let mut sandbox = None;
        let mut script_texts = Vec::new();
        for (script, (source, _)) in game.scripts.iter().zip(&entry.scripts) {
            let path = find(source)?;
            let findings = sandbox
                .get_or_insert_with(Sandbox::default)
                .check(&script.text);
            report.failed.extend(
                findings
                    .errors
                    .iter()
                    .map(|fault| format!("{}: {fault}", path.display())),
            );
            report.warnings.extend(
                findings
                    .warnings
                    .iter()
                    .map(|fault| format!("{}: {fault}", path.display())),
            );
            script_texts.push(ScriptText {
                path,
                characters: findings.characters,
                texts: findings.texts,
            });
        }
        let font = |characters: &str| Medium::Font(characters.into());
        let sounds = entry
            .sounds
            .iter()
            .map(|(name, source)| (name, source, Medium::Sound));
        let named = sounds.chain(
            entry
                .fonts
                .iter()
                .map(|(name, source, more)| (name, source, font(more))),
        );
        let named = named.map(|(name, source, medium)| {
            Ok((name.clone(), MediumJob(Some(find(source)?), medium)))
        });
        let mut media = named.collect::<Result<Vec<_>>>()?;
        media.extend(
            (entry.fonts.is_empty() && game.shows_text())
                .then(|| ("default".into(), MediumJob(None, font("")))),
        );
        Ok(Self {
            game,
            media,
            script_texts,
        })
    }

    /// Those that the scene's texts and its scripts spell out.
    fn characters(&self) -> impl Iterator<Item = char> {
        let game = &self.game;
        let labels = game
            .entities
            .iter()
            .flat_map(|entity| &entity.label)
            .map(|label| &label.text);
        let elements = game.elements.iter().flat_map(|element| &element.text);
        let scripts = game.scripts.iter().map(|script| &script.text);
        let written = labels
            .chain(elements)
            .chain(scripts)
            .chain([&game.name])
            .flat_map(|text| text.chars());
        // These include the characters that a script writes as escapes.
        written.chain(
            self.script_texts
                .iter()
                .flat_map(|script| script.characters.keys().copied()),
        )
    }
}

/// Gives every font the characters of every scene, as one scene's text may be shown in another's font.
pub(super) fn share_characters(mut jobs: Vec<&mut GameJob>) {
    let shared: BTreeSet<char> = jobs.iter().flat_map(|job| job.characters()).collect();
    for (_, MediumJob(_, medium)) in jobs.iter_mut().flat_map(|job| &mut job.media) {
        if let Medium::Font(characters) = medium {
            let all: BTreeSet<char> = shared.iter().copied().chain(characters.chars()).collect();
            *characters = all
                .into_iter()
                .filter(|character| !character.is_ascii())
                .collect();
        }
    }
}
