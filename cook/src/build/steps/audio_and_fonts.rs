//! Bakes the sounds and the fonts of each scene's game.

use std::path::{Path, PathBuf};

use anyhow::Result;
use cookhouse_bake::{font, sound};
use cookhouse_cache::Digest;
use cookhouse_formats::ContentHash;

use super::artefacts::{PlanOrder, Requester, request_key};
use super::bake::{self, Bake, LoadedTask};
use super::context::Context;
use super::state::{BuildGraph, BuildState};
use crate::build::asset_names::font_name;
use crate::build::planning::silent_wav;
use crate::build::tasks::{FontTask, SoundTask};
use crate::records::Derivation;

/// A bake's peak memory for each byte of its file, roughly. Vorbis compresses tenfold.
const MEMORY_PER_BYTE: u64 = 30;

pub(super) fn add_steps<'a>(state: &mut BuildState<'a>, graph: &mut BuildGraph<'a>) {
    for (index, scene) in state.plan.scenes.iter().enumerate() {
        let Some(game) = &scene.game else { continue };
        for sound in &game.sounds {
            let key = request_key("sound", &sound.path);
            let name = state.plan.namer.name(&sound.path);
            let requester = Requester::file(&sound.path, name, PlanOrder::default());
            let path = (!sound.is_placeholder).then_some(sound.path.as_path());
            bake::request(state, graph, key, requester, SoundBake { path });
            state.cooked.scenes[index].sounds.push(key);
        }
        for font in &game.fonts {
            let key = request_key("font", &(&font.path, &font.characters));
            let path = font
                .path
                .as_deref()
                .unwrap_or(Path::new("the default font"));
            let name = font_name(scene, &font.name);
            let requester = Requester::file(path, name, PlanOrder::default());
            bake::request(
                state,
                graph,
                key,
                requester,
                FontBake {
                    path: font.path.as_ref(),
                    characters: &font.characters,
                },
            );
            state.cooked.scenes[index].fonts.push(key);
        }
    }
}

fn memory_for(path: &Path) -> u64 {
    path.metadata().map_or(0, |file| file.len()) * MEMORY_PER_BYTE
}

struct SoundBake<'a> {
    /// This is `None` for a placeholder.
    path: Option<&'a Path>,
}

fn sound_derivation(content: Digest) -> Derivation {
    Derivation::new(sound::RECIPE, &format_args!("Sound")).with_input("file", Some(content))
}

impl Bake for SoundBake<'_> {
    fn derivation(&self, context: &Context) -> Result<Derivation> {
        Ok(sound_derivation(match self.path {
            Some(path) => context.tracker.digest(path)?,
            None => Digest::of(&silent_wav()),
        }))
    }

    fn memory(&self, _: &Context) -> Result<u64> {
        Ok(self.path.map_or(0, memory_for))
    }

    fn load(self, context: &Context) -> Result<LoadedTask> {
        let (content, bytes) = match self.path {
            Some(path) => context.tracker.read(path)?,
            None => (Digest::of(&silent_wav()), silent_wav()),
        };
        Ok(LoadedTask {
            derivation: sound_derivation(content),
            task: Box::new(SoundTask { file: bytes.into() }),
        })
    }
}

struct FontBake<'a> {
    /// This is `None` for the built-in font.
    path: Option<&'a PathBuf>,
    characters: &'a str,
}

impl FontBake<'_> {
    fn derivation_for(&self, content: Digest) -> Derivation {
        Derivation::new(font::RECIPE, &format_args!("Font({:?})", self.characters))
            .with_input("file", Some(content))
    }
}

fn default_font_digest() -> Digest {
    Digest(ContentHash::of(font::DEFAULT).0)
}

impl Bake for FontBake<'_> {
    fn derivation(&self, context: &Context) -> Result<Derivation> {
        let content = match self.path {
            Some(path) => context.tracker.digest(path)?,
            None => default_font_digest(),
        };
        Ok(self.derivation_for(content))
    }

    fn memory(&self, _: &Context) -> Result<u64> {
        Ok(self.path.map_or(0, |path| memory_for(path)))
    }

    fn load(self, context: &Context) -> Result<LoadedTask> {
        let (content, bytes) = match self.path {
            Some(path) => context.tracker.read(path)?,
            None => (default_font_digest(), font::DEFAULT.to_vec()),
        };
        let task = FontTask {
            file: bytes.into(),
            characters: self.characters.into(),
        };
        Ok(LoadedTask {
            derivation: self.derivation_for(content),
            task: Box::new(task),
        })
    }
}
