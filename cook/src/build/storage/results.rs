//! The outcome of each step of a build.

use cookhouse_cache::Key;
use cookhouse_formats::ContentHash;
use cookhouse_formats::pack::ArtefactRef;

use crate::records::{Derivation, StoredResult};

/// The two ways in which a step is named.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct StepLabel {
    /// The name of the asset that the step makes, which reports show.
    pub(crate) asset: String,
    /// The source's path as the user can open it, and then `: ` and the part if the file has several.
    /// Errors show it. Unlike the asset's name, it stays the same when a setting changes.
    pub(crate) source: String,
}

/// Where a result came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    /// The local cache had it.
    Cached,
    /// The remote cache had it.
    Downloaded,
    /// The step ran on this machine.
    Cooked,
    /// The step ran on the remote executor.
    Executed,
}

/// A step's result as the cache stores it, with its key.
pub(crate) struct StepResult {
    pub(crate) key: Key,
    pub(crate) stored: StoredResult,
    pub(crate) origin: Origin,
}

/// A step that has a result, as the reports and the journal see it.
pub(crate) struct FinishedStep {
    pub(crate) label: StepLabel,
    /// The names of the other assets that share the step.
    pub(crate) other_assets: Vec<String>,
    pub(crate) recipe: String,
    pub(crate) key: Key,
    /// For an import that reads other files, the key under which the list of those files is stored.
    pub(crate) read_list: Option<Key>,
    pub(crate) origin: Origin,
    /// How long the step took when it ran, in this build or in another.
    pub(crate) seconds: f32,
    pub(crate) artefact: Option<ArtefactRef>,
    pub(crate) output: ContentHash,
}

impl FinishedStep {
    pub(crate) fn new(label: StepLabel, result: &StepResult) -> Self {
        Self {
            label,
            other_assets: Vec::new(),
            recipe: result.stored.derivation.recipe.clone(),
            key: result.key,
            read_list: None,
            origin: result.origin,
            seconds: result.stored.seconds,
            artefact: result.stored.artefact,
            output: result.stored.output(),
        }
    }
}

/// A step that a dry run has left out.
pub(crate) struct Pending {
    pub(crate) label: StepLabel,
    pub(crate) cause: PendingCause,
}

/// Why a real build would run a step.
pub(crate) enum PendingCause {
    /// No cache has a result for this derivation.
    NotCached(Derivation),
    /// The import is cached, but a step that is not cached needs the bulk data in its file.
    SourceDataNeeded,
    /// The step's key depends on an artefact that is yet to be cooked.
    InputNotCooked,
}
