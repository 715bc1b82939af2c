//! Passes a source through the project's own `[[step]]`, and caches the output as a raw file.
//!
//! Other steps read a source through a [`SourceFile`], which gives them that output in its place.

mod program;
mod registry;

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context as _, Result, anyhow, ensure};
use cookhouse_bake::Recipe;
use cookhouse_cache::{Digest, Key};
use cookhouse_formats::pack::{ArtefactRef, RawFile};

use super::artefacts::{PlanOrder, Requester, request_key};
use super::bake::{self, Bake, LoadedTask};
use super::context::Context;
use super::state::{BuildGraph, BuildState};
use crate::build::planning::Conversion;
use crate::build::scheduler::Input;
use crate::build::tasks::RawFileTask;
use crate::records::Derivation;
pub use registry::{Step, StepInput, StepRegistration};

const RECIPE: Recipe = Recipe {
    name: "custom step",
    version: 1,
    tools: "",
};

/// Nothing is known of a program's memory, so it is taken to be this many times its source.
const MEMORY_PER_BYTE: u64 = 8;

fn key_of(state: &BuildState, path: &Path) -> Key {
    request_key("custom step", &state.plan.namer.name(path).file())
}

/// Requests the conversion of a source, if a step matches it, and returns the key of its output.
pub(super) fn request<'a>(
    state: &mut BuildState<'a>,
    graph: &mut BuildGraph<'a>,
    path: &Path,
) -> Option<Key> {
    let conversion = state.plan.steps.conversion(state.context.tracker, path)?;
    let key = key_of(state, path);
    let requester = Requester::file(
        path,
        state.plan.namer.name(path).file(),
        PlanOrder::default(),
    );
    let bake = ConversionBake {
        path: path.to_owned(),
        conversion,
    };
    bake::request(state, graph, key, requester, bake);
    Some(key)
}

/// The inputs that a step needs before it reads a source.
pub(super) fn inputs_for<'a>(
    state: &mut BuildState<'a>,
    graph: &mut BuildGraph<'a>,
    path: &Path,
) -> Vec<Input> {
    let key = request(state, graph, path);
    Vec::from_iter(key.map(|key| Input::Needs(state.cooked.artefacts.step(key))))
}

/// A source file, or what the project's step has made of it.
#[derive(Clone)]
pub(super) struct SourceFile {
    path: PathBuf,
    converted: Option<ArtefactRef>,
}

impl SourceFile {
    /// The steps of [`inputs_for`] must have succeeded.
    pub(super) fn new(state: &BuildState, path: &Path) -> Self {
        let conversion = state.plan.steps.conversion(state.context.tracker, path);
        Self {
            path: path.to_owned(),
            converted: conversion.and_then(|_| state.cooked.artefacts.get(key_of(state, path))),
        }
    }

    pub(super) fn digest(&self, context: &Context) -> Result<Digest> {
        match self.converted {
            Some(artefact) => Ok(Digest(artefact.hash.0)),
            None => Ok(context.tracker.digest(&self.path)?),
        }
    }

    /// Returns the bytes, after their [digest](Self::digest).
    pub(super) fn read(&self, context: &Context) -> Result<(Digest, Vec<u8>)> {
        match self.converted {
            Some(_) => Ok((self.digest(context)?, self.peek(context)?)),
            None => Ok(context.tracker.read(&self.path)?),
        }
    }

    /// Reads the bytes without hashing them, for an estimate that no result depends on.
    pub(super) fn peek(&self, context: &Context) -> Result<Vec<u8>> {
        match &self.converted {
            Some(artefact) => Ok(RawFile::read(&context.cache.bytes(artefact)?)?),
            None => Ok(std::fs::read(&self.path)?),
        }
    }

    /// Says whose fault an error in the bytes is, if they are not the source's own.
    pub(super) fn blame(&self, error: anyhow::Error) -> anyhow::Error {
        match self.converted {
            Some(_) => error.context("the output of its step"),
            None => error,
        }
    }

    /// The size on disk, or 0 if that is unknown.
    pub(super) fn stored_bytes(&self) -> u64 {
        match self.converted {
            Some(artefact) => artefact.bytes,
            None => self.path.metadata().map_or(0, |file| file.len()),
        }
    }
}

struct ConversionBake<'a> {
    path: PathBuf,
    conversion: Conversion<'a>,
}

impl ConversionBake<'_> {
    fn registered(&self) -> Result<&'static dyn Step> {
        let name = &self.conversion.step.name;
        registry::find(name)
            .with_context(|| format!("no step named `{name}` is linked into this program"))
    }

    /// The key covers the program's own bytes, so that a new version of it runs again.
    fn describe(&self, context: &Context) -> Result<Derivation> {
        let step = self.conversion.step;
        let mut version = None;
        let mut program = None;
        if step.is_registered {
            version = Some(self.registered()?.version());
        } else {
            ensure!(
                self.conversion.may_run_programs,
                "it would run `{}`; pass --allow-steps if you trust the project file",
                step.name
            );
            program = Some(
                context
                    .tracker
                    .digest(&program::locate(&self.conversion)?)?,
            );
        }
        let parameters = format_args!(
            "name: {:?}, version: {version:?}, arguments: {:?}, source: {:?}, output: {:?}",
            step.name,
            step.arguments,
            self.conversion.portable_path(),
            step.output
        );
        let mut derivation = Derivation::new(RECIPE, &parameters)
            .with_input("source", Some(context.tracker.digest(&self.path)?))
            .with_input("program", program);
        // An interpreter's script comes before the two files. A later argument may name a file that
        // the program writes, such as a log.
        let is_leading =
            |argument: &&String| !argument.contains("{input}") && !argument.contains("{output}");
        let is_file = |argument: &&String| self.conversion.folder.join(argument).is_file();
        let named_files = step
            .arguments
            .iter()
            .take_while(is_leading)
            .filter(|argument| !step.is_registered && is_file(argument));
        for input in step.inputs.iter().chain(named_files) {
            let path = self.conversion.folder.join(input);
            let content = context.tracker.digest(&path);
            derivation = derivation.with_input(
                input,
                Some(
                    content
                        .with_context(|| format!("its input `{input}`, which must be one file"))?,
                ),
            );
        }
        Ok(derivation)
    }

    fn modification_times(&self) -> Vec<Option<SystemTime>> {
        let further = self
            .conversion
            .step
            .inputs
            .iter()
            .map(|input| self.conversion.folder.join(input));
        let files = further.chain([self.path.clone()]);
        files
            .map(|file| file.metadata().ok()?.modified().ok())
            .collect()
    }

    fn run(&self, context: &Context) -> Result<Vec<u8>> {
        let step = self.conversion.step;
        if !step.is_registered {
            return program::run(&self.conversion);
        }
        let mut further_inputs = Vec::new();
        for input in &step.inputs {
            further_inputs.push(context.tracker.read(&self.conversion.folder.join(input))?.1);
        }
        let (_, bytes) = context.tracker.read(&self.path)?;
        let input = StepInput {
            path: &self.conversion.relative_path,
            bytes: &bytes,
            arguments: &step.arguments,
            further_inputs: &further_inputs,
        };
        self.registered()?
            .run(&input)
            .map_err(|cause| anyhow!(cause))
    }
}

impl Bake for ConversionBake<'_> {
    /// A remote worker has neither the program nor the project's folder.
    const IS_WORTH_SENDING: bool = false;

    fn derivation(&self, context: &Context) -> Result<Derivation> {
        self.describe(context)
            .with_context(|| self.conversion.location())
    }

    fn memory(&self, _: &Context) -> Result<u64> {
        Ok(self.path.metadata()?.len() * MEMORY_PER_BYTE)
    }

    fn load(self, context: &Context) -> Result<LoadedTask> {
        let before = self.modification_times();
        let derivation = self.derivation(context)?;
        let output = self
            .run(context)
            .with_context(|| self.conversion.location())?;
        // A program reads its files by itself, so an edit meanwhile would be cached under the old key.
        ensure!(
            before == self.modification_times(),
            "{}: a file changed while the step ran",
            self.conversion.location()
        );
        Ok(LoadedTask {
            derivation,
            task: Box::new(RawFileTask {
                file: output.into(),
            }),
        })
    }
}
