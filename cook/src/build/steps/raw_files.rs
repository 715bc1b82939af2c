//! Stores the inputs that the project file marks as raw, and the outputs of its steps that are not
//! cooked further.

use std::path::Path;

use anyhow::Result;
use cookhouse_cache::Digest;

use super::artefacts::{PlanOrder, Requester, request_key};
use super::bake::{self, Bake, LoadedTask};
use super::context::Context;
use super::custom;
use super::state::{BuildGraph, BuildState};
use crate::build::tasks::RawFileTask;
use crate::records::Derivation;

/// The file, its chunks and the artefact are in memory together.
const MEMORY_PER_BYTE: u64 = 3;

pub(super) fn add_steps<'a>(state: &mut BuildState<'a>, graph: &mut BuildGraph<'a>) {
    for path in &state.plan.raw_files {
        if let Some(converted) = custom::request(state, graph, path) {
            state.cooked.raw_files.push(converted);
            continue;
        }
        let key = request_key("raw", path);
        let name = state.plan.namer.name(path);
        let requester = Requester::file(path, name.file(), PlanOrder::default());
        bake::request(state, graph, key, requester, RawFileBake { path });
        state.cooked.raw_files.push(key);
    }
}

struct RawFileBake<'a> {
    path: &'a Path,
}

fn derivation(content: Digest) -> Derivation {
    Derivation::new(RawFileTask::RECIPE, &format_args!("RawFile")).with_input("file", Some(content))
}

impl Bake for RawFileBake<'_> {
    const IS_WORTH_SENDING: bool = false;

    fn derivation(&self, context: &Context) -> Result<Derivation> {
        Ok(derivation(context.tracker.digest(self.path)?))
    }

    fn memory(&self, _: &Context) -> Result<u64> {
        Ok(self.path.metadata()?.len() * MEMORY_PER_BYTE)
    }

    fn load(self, context: &Context) -> Result<LoadedTask> {
        let (content, bytes) = context.tracker.read(self.path)?;
        Ok(LoadedTask {
            derivation: derivation(content),
            task: Box::new(RawFileTask { file: bytes.into() }),
        })
    }
}
