//! The table of every artefact that a build has requested. Each is cooked once, however many steps ask for it.
//!
//! A request is identified by a [`Key`]. That is the step's cache key if the requester knows it, and
//! otherwise a [`request_key`].

use std::collections::{BTreeSet, HashMap};
use std::fmt::{Debug, Display};
use std::path::Path;

use anyhow::Result;
use cookhouse_cache::{Key, KeyBuilder};
use cookhouse_formats::pack::ArtefactRef;

use crate::build::report::BuildReport;
use crate::build::scheduler::{Status, StepId};
use crate::build::storage::{FinishedStep, Pending, PendingCause, StepLabel, StepResult};

/// Identifies a request whose cache key is not known until its sources have been hashed.
pub(super) fn request_key(kind: &str, description: &impl Debug) -> Key {
    KeyBuilder::new("request", 1)
        .bytes(kind.as_bytes())
        .bytes(format!("{description:?}").as_bytes())
        .finish()
}

/// A requester's position in the plan: the index of its model or placement, and then its index
/// within that model or placement.
///
/// A shared artefact is reported under its first requester in this order, so reports do not depend on
/// which step happened to finish first.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct PlanOrder(pub(super) usize, pub(super) usize);

/// The source file that requests an artefact, which gives the artefact its label in reports.
#[derive(Clone)]
pub(super) struct Requester {
    pub(super) file: String,
    /// The part of the file, such as one mesh, if the file yields more than one artefact.
    pub(super) part: Option<String>,
    /// The name that this requester gives the artefact's asset.
    pub(super) asset: String,
    pub(super) order: PlanOrder,
}

impl Requester {
    pub(super) fn file(path: &Path, asset: impl Display, order: PlanOrder) -> Self {
        Self {
            file: path.display().to_string(),
            part: None,
            asset: asset.to_string(),
            order,
        }
    }

    pub(super) fn part(path: &Path, part: String, asset: impl Display, order: PlanOrder) -> Self {
        Self {
            part: Some(part),
            ..Self::file(path, asset, order)
        }
    }

    pub(super) fn label(&self) -> StepLabel {
        let source = match &self.part {
            Some(part) => format!("{}: {part}", self.file),
            None => self.file.clone(),
        };
        StepLabel {
            asset: self.asset.clone(),
            source,
        }
    }
}

/// The outcome of a lookup or a bake that did not fail.
pub(super) enum BakeOutput {
    Cooked(StepResult),
    Pending(PendingCause),
}

impl BakeOutput {
    pub(super) fn status(&self) -> Status {
        match self {
            Self::Cooked { .. } => Status::Succeeded,
            Self::Pending(_) => Status::NoResult,
        }
    }
}

struct Entry {
    requester: Requester,
    /// The asset names of the other requesters.
    other_assets: BTreeSet<String>,
    step: StepId,
    artefact: Option<ArtefactRef>,
    /// Present from when the step ends until it is reported.
    output: Option<Result<BakeOutput>>,
}

#[derive(Default)]
pub(crate) struct ArtefactTable {
    entries: HashMap<Key, Entry>,
    /// The keys in the order in which they were first requested.
    keys: Vec<Key>,
}

impl ArtefactTable {
    /// Requests an artefact, and returns whether it is new. Only then is `add_step` called to add its step.
    pub(super) fn request(
        &mut self,
        key: Key,
        mut requester: Requester,
        add_step: impl FnOnce() -> StepId,
    ) -> bool {
        if let Some(entry) = self.entries.get_mut(&key) {
            if requester.order < entry.requester.order {
                std::mem::swap(&mut entry.requester, &mut requester);
            }
            entry.other_assets.insert(requester.asset);
            return false;
        }
        self.entries.insert(
            key,
            Entry {
                requester,
                other_assets: BTreeSet::new(),
                step: add_step(),
                artefact: None,
                output: None,
            },
        );
        self.keys.push(key);
        true
    }

    /// The step that cooks a requested artefact.
    pub(super) fn step(&self, key: Key) -> StepId {
        self.entries[&key].step
    }

    /// Records how a requested artefact's step ended.
    pub(super) fn record(&mut self, key: Key, output: Result<BakeOutput>) -> Status {
        let entry = self
            .entries
            .get_mut(&key)
            .expect("an artefact is requested before it is cooked");
        if let Ok(BakeOutput::Cooked(result)) = &output {
            entry.artefact = result.stored.artefact;
        }
        let status = output.as_ref().map_or(Status::NoResult, BakeOutput::status);
        entry.output = Some(output);
        status
    }

    /// The artefact, unless its step is unfinished, has failed or was left out of a dry run.
    pub(crate) fn get(&self, key: Key) -> Option<ArtefactRef> {
        self.entries.get(&key)?.artefact
    }

    /// The artefact of a step that is known to have succeeded.
    pub(crate) fn cooked(&self, key: Key) -> ArtefactRef {
        self.get(key).expect("the artefact's step has succeeded")
    }

    /// Reports every step under its final label, once the graph has run.
    pub(super) fn report(
        &mut self,
        report: &mut BuildReport,
        finished: &mut Vec<FinishedStep>,
        pending: &mut Vec<Pending>,
    ) {
        for key in &self.keys {
            let entry = self.entries.get_mut(key).expect("each key has an entry");
            let label = entry.requester.label();
            match entry.output.take().expect("every step has ended") {
                Ok(BakeOutput::Cooked(result)) => {
                    entry.other_assets.remove(&label.asset);
                    let mut step = FinishedStep::new(label, &result);
                    step.other_assets
                        .extend(std::mem::take(&mut entry.other_assets));
                    finished.push(step);
                }
                Ok(BakeOutput::Pending(cause)) => pending.push(Pending { label, cause }),
                Err(error) => report.failed.push(format!("{}: {error:#}", label.source)),
            }
        }
    }
}
