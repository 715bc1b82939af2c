//! `cook explain`: says why each step that a dry run left out would run.

use std::collections::HashMap;

use cookhouse_cache::{Key, Kind, Store};

use super::report::PendingStep;
use super::storage::{Pending, PendingCause};
use crate::records::{Derivation, Journal, StoredResult};

/// A step is compared with at most this many earlier steps of the same source.
const MAX_COMPARED: usize = 64;

/// Compares each step that would run with the last build's steps for the same source.
pub(super) fn explain(
    pending: Vec<Pending>,
    last_build: Option<&Journal>,
    store: &Store,
) -> Vec<PendingStep> {
    let mut earlier_keys: HashMap<String, Vec<Key>> = HashMap::new();
    for used in last_build.map(Journal::used).unwrap_or_default() {
        earlier_keys
            .entry(used.label.clone())
            .or_default()
            .push(used.key());
    }
    let mut steps = Vec::new();
    for Pending { label, cause } in pending {
        let reasons = match (cause, earlier_keys.get(&label.source)) {
            (PendingCause::SourceDataNeeded, _) => {
                vec!["it is unchanged, but other steps need the data in its file".into()]
            }
            (PendingCause::InputNotCooked, _) => {
                vec![
                    "what it is made from would be cooked; it runs unless that comes out as before"
                        .into(),
                ]
            }
            (_, None) if last_build.is_none() => {
                vec![
                    "it is not cached, and these inputs have not been built into this output"
                        .into(),
                ]
            }
            (_, None) => vec!["it is new since the last build".into()],
            (PendingCause::NotCached(derivation), Some(keys)) => changes(&derivation, keys, store),
        };
        steps.push(PendingStep {
            step: label.asset,
            reasons,
        });
    }
    steps.sort();
    steps
}

fn changes(derivation: &Derivation, earlier_keys: &[Key], store: &Store) -> Vec<String> {
    if earlier_keys.contains(&derivation.key()) {
        return vec!["it is unchanged, but its result was collected or damaged".into()];
    }
    // A source can have several steps. The most similar earlier step is most likely this one's predecessor.
    let fewest_changes = earlier_keys
        .iter()
        .take(MAX_COMPARED)
        .filter_map(|key| StoredResult::decode(&store.get(Kind::Result, key.0)?))
        .map(|earlier| derivation.changes_since(&earlier.derivation))
        .min_by_key(|reasons| (reasons.len(), reasons.concat().len()));
    fewest_changes.unwrap_or_else(|| {
        vec!["it has changed, and its last result is no longer there to compare with".into()]
    })
}
