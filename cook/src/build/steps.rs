//! What became of each step of a build.

use std::collections::HashMap;

use cookhouse_cache::{Key, Kind, Store};
use cookhouse_formats::ContentHash;
use cookhouse_formats::pack::ArtefactRef;
use serde::Serialize;

use crate::records::{Derivation, Journal, Stored};

/// Where a result came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    Cached,
    Downloaded,
    Cooked,
    Executed,
}

/// A result, and its key.
pub(super) struct StepResult {
    pub(super) key: Key,
    pub(super) stored: Stored,
    pub(super) origin: Origin,
}

/// A step that has its result.
pub(crate) struct Finished {
    pub(crate) label: String,
    pub(crate) recipe: String,
    pub(crate) key: Key,
    /// For an import that reads other files, the key of their list.
    pub(crate) list: Option<Key>,
    pub(crate) origin: Origin,
    /// How long it took when it ran, in this build or in another.
    pub(crate) seconds: f32,
    pub(crate) artefact: Option<ArtefactRef>,
    pub(crate) output: ContentHash,
}

impl Finished {
    pub(super) fn new(
        label: String,
        StepResult {
            key,
            stored,
            origin,
        }: &StepResult,
        list: Option<Key>,
    ) -> Self {
        let recipe = stored.derivation.recipe.clone();
        let seconds = stored.seconds;
        let artefact = stored.artefact;
        Self {
            label,
            recipe,
            key: *key,
            list,
            origin: *origin,
            seconds,
            artefact,
            output: stored.output(),
        }
    }
}

/// Why a dry run would run a step.
pub(super) enum Cause {
    /// No tier has this.
    Missing(Derivation),
    /// The import is cached, but the source data that a missing step needs is not.
    Feeds,
    /// Its key depends on an artefact that is yet to be cooked.
    Waits,
}

/// A step that a build would run.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[non_exhaustive]
pub struct PendingStep {
    /// Its file, and what it makes of it.
    pub step: String,
    /// How it differs from the last successful build of these inputs into this output.
    pub reasons: Vec<String>,
}

/// Compares each step with those of its label in the `last` build.
pub(super) fn explain(
    pending: Vec<(String, Cause)>,
    last: Option<&Journal>,
    store: &Store,
) -> Vec<PendingStep> {
    let mut earlier: HashMap<String, Vec<Key>> = HashMap::new();
    for used in last.into_iter().flat_map(Journal::used) {
        earlier
            .entry(used.label.clone())
            .or_default()
            .push(used.key())
    }
    let derivation_of =
        |key: &Key| Some(Stored::decode(&store.get(Kind::Result, key.0)?)?.derivation);
    let explain = |(step, cause): (String, Cause)| {
        let reason = match (&cause, earlier.get(&step)) {
            (Cause::Feeds, _) => "it is unchanged, but other steps need the data in its file",
            (Cause::Waits, _) => {
                "what it is made from would be cooked; it runs unless that comes out as before"
            }
            (_, None) if last.is_none() => {
                "it is not cached, and these inputs have not been built into this output"
            }
            (_, None) => "it is new since the last build",
            (Cause::Missing(own), Some(keys)) if keys.contains(&own.key()) => {
                "it is unchanged, but its result was collected or damaged"
            }
            (Cause::Missing(own), Some(keys)) => {
                // Names repeat within a model, and the nearest of those steps is most likely its past.
                let changes = keys
                    .iter()
                    .take(64)
                    .filter_map(derivation_of)
                    .map(|old| own.changes_since(&old));
                match changes.min_by_key(|reasons| (reasons.len(), reasons.concat().len())) {
                    Some(reasons) => return PendingStep { step, reasons },
                    None => {
                        "it has changed, and its last result is no longer there to compare with"
                    }
                }
            }
        };
        PendingStep {
            step,
            reasons: vec![reason.into()],
        }
    };
    let mut steps: Vec<_> = pending.into_iter().map(explain).collect();
    steps.sort();
    steps
}
