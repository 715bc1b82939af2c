//! What a build is told, and what it tells.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use cookhouse_cache::{ExecutorOptions, RemoteOptions};
use cookhouse_outputs::Guard;
use serde::Serialize;

use super::tracker::{Observation, files_read};
use super::{PendingStep, inputs, output};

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
    /// A warning about the sources fails the build.
    pub strict: bool,
    /// Steps wait while those that are running may need this many bytes. One step always runs.
    pub memory_budget: u64,
    /// A shared cache behind the local one.
    pub remote: Option<RemoteOptions>,
    /// A server that runs the heavy steps. The program must answer to [`crate::work`].
    pub executor: Option<ExecutorOptions>,
    /// Nothing is baked or written; [`BuildReport::pending`] lists what would run.
    pub dry_run: bool,
    /// Every step is also cooked afresh, on another number of workers. A result that differs is a failure.
    pub verify_determinism: bool,
    /// Where to write the output's dependencies, for Make and Ninja.
    pub depfile: Option<PathBuf>,
    /// Where to write a Chrome trace of the steps.
    pub trace: Option<PathBuf>,
    /// Where to write an HTML page of where the bytes and the seconds go.
    pub report: Option<PathBuf>,
}

impl BuildOptions {
    /// Options with default settings.
    pub fn new(inputs: Vec<PathBuf>, output: PathBuf, cache: PathBuf) -> Self {
        Self {
            inputs,
            output,
            cache,
            jobs: None,
            settings: Vec::new(),
            strict: false,
            memory_budget: 4 << 30,
            remote: None,
            executor: None,
            dry_run: false,
            verify_determinism: false,
            depfile: None,
            trace: None,
            report: None,
        }
    }

    /// Every file that the build writes outside its cache.
    pub(super) fn outputs(&self) -> impl Iterator<Item = &Path> {
        let reports = [&self.depfile, &self.trace, &self.report]
            .into_iter()
            .flatten();
        std::iter::once(&self.output)
            .chain(reports)
            .map(PathBuf::as_path)
    }

    /// Refuses an output that would replace an input, a file that the build has read, or another output.
    pub(super) fn guard_outputs(&self, observations: &[Observation]) -> Result<()> {
        let read = files_read(observations).map(|(path, _)| path.to_owned());
        let mut guard = Guard::of_files(read.chain(self.inputs.iter().cloned()).collect());
        Ok(self.outputs().try_for_each(|output| guard.claim(output))?)
    }

    /// An option whose value is forgotten takes the next input for it, and would write over that.
    pub(super) fn check_report_names(&self) -> Result<()> {
        for (path, what, wanted) in [
            (&self.trace, "trace", "json"),
            (&self.report, "report", "html"),
        ] {
            let Some(path) = path else { continue };
            ensure!(
                crate::extension(path) == wanted,
                "{}: the {what} must end in .{wanted}",
                path.display()
            );
        }
        if let Some(path) = &self.depfile {
            let taken = inputs::Kind::of(path).is_some() || output::Kind::of(path).is_ok();
            ensure!(
                !taken,
                "{}: the depfile cannot be named like a source or a pack",
                path.display()
            );
        }
        Ok(())
    }
}

/// What a build did. The output was written only if nothing failed.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct BuildReport {
    /// Steps that ran.
    pub cooked: usize,
    /// Steps that a cache answered.
    pub cached: usize,
    /// Of those that ran, the ones that the executor did.
    pub executed: usize,
    /// Of those that a cache answered, the ones that the remote did.
    pub downloaded: usize,
    /// Whether the output was as it should be already, and was left alone.
    pub up_to_date: bool,
    /// In a dry run, the steps that would run.
    pub pending: Vec<PendingStep>,
    /// For each failure, the file and the cause.
    pub failed: Vec<String>,
    /// For each thing left out or guessed, the file and the cause; and any trouble with a cache or the executor.
    pub warnings: Vec<String>,
    #[serde(skip)]
    pub(crate) observations: Vec<Observation>,
}

impl BuildReport {
    /// The value, or else nothing and one more failure.
    pub(super) fn ok_or_fail<T>(&mut self, result: Result<T>) -> Option<T> {
        result
            .map_err(|error| self.failed.push(format!("{error:#}")))
            .ok()
    }
}

/// How far a build has come. `total` grows as imports reveal more to do.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress<'a> {
    /// Lookups and steps finished.
    pub done: usize,
    /// Lookups and steps known.
    pub total: usize,
    /// The oldest that is still running.
    pub step: &'a str,
}
