//! The report of a build.

use anyhow::Result;
use serde::Serialize;

use super::warnings::Warning;
use crate::sources::Observation;

/// The outcome of a build. If anything failed, the output was written only under
/// [`crate::BuildOptions::keep_going`].
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct BuildReport {
    /// The number of steps that ran.
    pub cooked: usize,
    /// The number of steps whose results a cache had.
    pub cached: usize,
    /// How many of the cooked steps ran on the executor.
    pub executed: usize,
    /// How many of the cached steps came from the remote cache.
    pub downloaded: usize,
    /// Whether the output was already up to date, and was left unchanged.
    pub up_to_date: bool,
    /// Whether the output was written.
    pub written: bool,
    /// The names of the broken assets that the output has placeholders for, or leaves out.
    pub placeholders: Vec<String>,
    /// In a dry run, the steps that would run.
    pub pending: Vec<PendingStep>,
    /// For each failure, the file and the cause.
    pub failed: Vec<String>,
    /// For each thing left out or guessed, the file and the cause; and any trouble with a cache or
    /// the executor. Each ends with the name of its kind in brackets, by which a project file can
    /// waive it.
    pub warnings: Vec<String>,
    /// The warnings that have been raised, until the waivers are applied and the rest join `warnings`.
    #[serde(skip)]
    pub(crate) raised: Vec<Warning>,
    #[serde(skip)]
    pub(crate) observations: Vec<Observation>,
}

impl BuildReport {
    /// Returns the value, or else adds the error to the failures so that the build can go on.
    pub(super) fn ok_or_fail<T>(&mut self, result: Result<T>) -> Option<T> {
        match result {
            Ok(value) => Some(value),
            Err(error) => {
                self.failed.push(format!("{error:#}"));
                None
            }
        }
    }
}

/// A step that a build would run.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[non_exhaustive]
pub struct PendingStep {
    /// The step's source file, and what it makes from that file.
    pub step: String,
    /// How the step differs from the last successful build of these inputs into this output.
    pub reasons: Vec<String>,
}
