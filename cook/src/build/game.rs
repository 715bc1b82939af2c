//! A scene's game: its scripts, which go into the manifest as text, and the sounds and fonts that are baked for it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};
use cookhouse_bake::{Recipe, font, sound};
use cookhouse_cache::Digest;
use cookhouse_formats::ContentHash;
use cookhouse_formats::game::{Game, Script};
use cookhouse_formats::scene_file::{GameEntry, Reference};
use serde::{Deserialize, Serialize};

use super::context::{Context, Next, Piece, piece};
use super::graph::{Outcome, Request};
use super::rules::Rules;
use super::steps::{Cause, Done};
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
        if *self == Self::Sound { sound::RECIPE } else { font::RECIPE }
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
        let label = self.0.as_ref().map_or("the default font".into(), |path| path.display().to_string());
        let (request, own, Self(path, medium)) = (Request::Medium(self.clone()), label.clone(), self);
        let finish = move |done: Done| Ok(Outcome::Made(request, own, done.into(), None));
        let default = || Digest(ContentHash::of(font::DEFAULT).0);
        piece(label.clone(), context.lookup(), 0, move || {
            let derivation =
                medium.derivation(path.as_ref().map_or_else(|| Ok(default()), |path| context.witness.digest(path))?);
            Ok(match context.tiers.find(&derivation) {
                Some(done) => Next::Result(finish(done)?),
                None if context.dry_run => Next::Result(Outcome::Pending(label, Cause::Missing(derivation))),
                None => {
                    let bytes = path.as_ref().and_then(|path| path.metadata().ok()).map_or(0, |file| file.len());
                    // The key comes from the very bytes that are baked, whatever was looked up.
                    let load = move || {
                        let built_in = || Ok((default(), font::DEFAULT.to_vec()));
                        let (content, bytes) =
                            path.as_ref().map_or_else(built_in, |path| context.witness.read(path))?;
                        Ok((medium.derivation(content), Task::Medium(bytes.into(), medium)))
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
}

impl GameJob {
    /// `scene` is the file that has `entry`. Its fonts get every character that it or its scripts spell out.
    pub(super) fn new(scene: &Path, entry: &GameEntry, rules: &Rules) -> Result<Self> {
        let find = |source: &Reference| {
            rules.witness.scene_file(scene, &source.path).with_context(|| format!("line {}", source.line))
        };
        let mut game = entry.game.clone();
        for (source, version) in &entry.scripts {
            let mut script = Script::default();
            let text =
                rules.read_text(&find(source)?).with_context(|| format!("line {}: {}", source.line, source.path))?;
            (script.name, script.version, script.text) =
                (source.path.clone(), *version, text.trim_start_matches('\u{feff}').into());
            game.scripts.push(script);
        }
        let labels = game.entities.iter().flat_map(|entity| &entity.label).map(|label| &label.text);
        let texts = game
            .elements
            .iter()
            .flat_map(|own| &own.text)
            .chain(labels)
            .chain(game.scripts.iter().map(|own| &own.text));
        let spelt: BTreeSet<char> = texts.chain([&game.name]).flat_map(|text| text.chars()).collect();
        let font = |more: &str| {
            let all: BTreeSet<char> = spelt.iter().copied().chain(more.chars()).filter(|own| !own.is_ascii()).collect();
            Medium::Font(all.into_iter().collect())
        };
        let sounds = entry.sounds.iter().map(|(name, source)| (name, source, Medium::Sound));
        let named = sounds.chain(entry.fonts.iter().map(|(name, source, more)| (name, source, font(more))));
        let named = named.map(|(name, source, medium)| Ok((name.clone(), MediumJob(Some(find(source)?), medium))));
        let mut media = named.collect::<Result<Vec<_>>>()?;
        media.extend(
            (entry.fonts.is_empty() && game.shows_text()).then(|| ("default".into(), MediumJob(None, font("")))),
        );
        Ok(Self { game, media })
    }
}
