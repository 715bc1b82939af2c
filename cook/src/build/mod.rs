//! `cook build`: plan what the inputs ask for, run the steps, assemble a manifest, write it.

mod artefact;
mod assemble;
mod bodies;
mod graph;
mod import;
mod occluders;
mod output;
mod plan;
mod record;
mod rules;
mod scheduler;

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::Result;
use cookhouse_cache::{KeyBuilder, KnownHashes, Store};
use serde::Serialize;

/// What to build, and with what.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BuildOptions {
    /// Models, images, scene files, and folders of them.
    pub inputs: Vec<PathBuf>,
    /// A `.pack` or a `.cooked` file.
    pub output: PathBuf,
    /// The cache folder.
    pub cache: PathBuf,
    /// Worker threads; one for each core if absent. The output does not depend on it.
    pub jobs: Option<NonZeroUsize>,
    /// `KEY=VALUE` cook settings. They override those in scene files and project files.
    pub settings: Vec<String>,
    /// A warning fails the build.
    pub strict: bool,
    /// Steps wait while those that are running may need this many bytes. One step always runs.
    pub memory_budget: u64,
}

impl BuildOptions {
    /// Options with default settings.
    pub fn new(inputs: Vec<PathBuf>, output: PathBuf, cache: PathBuf) -> Self {
        Self { inputs, output, cache, jobs: None, settings: Vec::new(), strict: false, memory_budget: 4 << 30 }
    }
}

/// What a build did. The output was written only if nothing failed.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct BuildReport {
    /// Steps that ran.
    pub cooked: usize,
    /// Steps that the cache answered.
    pub cached: usize,
    /// For each failure, the file and the cause.
    pub failed: Vec<String>,
    /// For each thing left out or guessed, the file and the cause.
    pub warnings: Vec<String>,
}

impl BuildReport {
    /// The value, or else nothing and one more failure.
    fn note<T>(&mut self, result: Result<T>) -> Option<T> {
        result.map_err(|error| self.failed.push(format!("{error:#}"))).ok()
    }
}

/// How far a build has come. `total` grows as imports reveal more steps.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress<'a> {
    /// Steps finished.
    pub done: usize,
    /// Steps known.
    pub total: usize,
    /// The oldest step that is still running.
    pub step: &'a str,
}

/// What every step shares.
struct Cache {
    store: Store,
    hashes: KnownHashes,
}

/// Builds the output. Bad sources are listed in the report, and the rest are still cooked into the
/// cache; an error means bad options, or that the output could not be written.
pub fn build(options: &BuildOptions, mut progress: impl FnMut(Progress)) -> Result<BuildReport> {
    let kind = output::Kind::of(&options.output)?;
    let mut report = BuildReport::default();
    let mut rules = rules::Rules::new(&options.settings)?;
    let plan = plan::Plan::new(&options.inputs, &mut rules, &mut report);

    let store = Store::new(&options.cache);
    let mut scope = KeyBuilder::new("known hashes", 1);
    for input in &options.inputs {
        scope = scope.bytes(std::path::absolute(input)?.as_os_str().as_encoded_bytes());
    }
    let cache = Cache { hashes: KnownHashes::load(&store, scope.finish()), store };
    let mut scheduler = scheduler::Scheduler::new(options.jobs, options.memory_budget, &mut progress)?;
    let cooked = graph::cook(&plan, &cache, &mut rules, &mut scheduler, &mut report);
    drop(scheduler);
    report.warnings.append(&mut rules.warnings);
    if options.strict && !report.warnings.is_empty() {
        report.failed.push("there are warnings, and the build is strict".into());
    }

    let Cache { store, hashes } = cache;
    std::thread::scope(|threads| {
        threads.spawn(|| hashes.save());
        if report.failed.is_empty() {
            let manifest = assemble::assemble(&plan, &cooked);
            output::write(kind, &options.output, &manifest, &store)?;
        }
        // Steps finish in any order; what people read should not.
        for messages in [&mut report.failed, &mut report.warnings] {
            messages.sort();
            messages.dedup();
        }
        Ok(report)
    })
}
