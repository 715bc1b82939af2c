//! Checks the assembled assets against the project file's `[[budget]]` entries.
//!
//! A budget's *subject* is one source file with everything that its assets use, or several such files
//! together. What several of them use is counted once.

mod costs;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use cookhouse_authoring::project_file::{self, Budget, Measure};
use cookhouse_formats::pack::{ArtefactRef, PackContents};
use serde::Serialize;

use super::planning::Plan;
use super::steps::Cooked;
use super::storage::TieredCache;
use crate::sources::patterns::{self, PatternSet};
use costs::Costs;

/// How many of a subject's parts are reported.
const LARGEST_PARTS: usize = 3;

/// How much of one limit a subject uses.
#[derive(Clone, Serialize)]
pub(crate) struct BudgetUse {
    /// The line of the budget in the project file.
    line: usize,
    subject: String,
    measure: &'static str,
    value: u64,
    limit: u64,
    largest_parts: Vec<Part>,
}

#[derive(Clone, Serialize)]
struct Part {
    name: String,
    value: u64,
}

impl BudgetUse {
    fn new(
        budget: &Budget,
        subject: &str,
        measure: Measure,
        limit: u64,
        parts: BTreeMap<String, u64>,
    ) -> Self {
        let values = parts.values().copied();
        let value = match measure {
            Measure::TextureSize => values.max().unwrap_or(0),
            _ => values.fold(0, u64::saturating_add),
        };
        let mut largest_parts: Vec<Part> = parts
            .into_iter()
            .map(|(name, value)| Part { name, value })
            .collect();
        largest_parts.retain(|part| part.value > 0);
        largest_parts.sort_by_key(|part| Reverse(part.value));
        largest_parts.truncate(LARGEST_PARTS);
        Self {
            line: budget.line,
            subject: subject.into(),
            measure: measure.key(),
            value,
            limit,
            largest_parts,
        }
    }

    /// The build's failure, if the budget is broken.
    pub(crate) fn failure(&self) -> Option<String> {
        if self.value <= self.limit {
            return None;
        }
        let parts: Vec<String> = self
            .largest_parts
            .iter()
            .map(|part| format!("{} ({})", part.name, part.value))
            .collect();
        Some(format!(
            "{}: `{}` is {}, over the budget of {} at line {} of {}; the largest parts are {}",
            self.subject,
            self.measure,
            self.value,
            self.limit,
            self.line,
            project_file::NAME,
            parts.join(", ")
        ))
    }
}

/// The size of the `.pack` file.
fn pack_bytes(contents: &PackContents) -> Result<u64> {
    let mut written = Vec::new();
    let mut unread_bytes = 0;
    let mut skip = |artefact: &ArtefactRef| {
        unread_bytes += artefact.bytes;
        Ok(Vec::new())
    };
    contents.write(None, &mut skip, &mut written)?;
    Ok(written.len() as u64 + unread_bytes)
}

/// Measures each subject of each budget.
pub(crate) fn check(
    plan: &Plan,
    cooked: &Cooked,
    contents: &PackContents,
    cache: &TieredCache,
) -> Result<Vec<BudgetUse>> {
    let mut uses = Vec::new();
    if plan.budgets.is_empty() {
        return Ok(uses);
    }
    let mut costs = Costs::new(plan, cooked, contents, cache);
    for budget in &plan.budgets {
        let mut files = costs.files();
        let mut whole = "the pack".to_owned();
        if let Some(written) = &budget.path {
            let pattern = PatternSet::new(&[patterns::normalize(&written.path)])?;
            files.retain(|file| pattern.covers(Path::new(file)));
            whole = format!("all of {}", written.path);
        }
        for &(measure, limit) in &budget.limits {
            if budget.is_sum {
                let mut parts = costs.of_all(&files, measure)?;
                if measure == Measure::DiskBytes && budget.path.is_none() {
                    let rest = pack_bytes(contents)?.saturating_sub(parts.values().sum());
                    parts.insert("the table of assets and the padding".into(), rest);
                }
                uses.push(BudgetUse::new(budget, &whole, measure, limit, parts));
                continue;
            }
            for file in &files {
                uses.push(BudgetUse::new(
                    budget,
                    file,
                    measure,
                    limit,
                    costs.of_file(file, measure)?,
                ));
            }
        }
    }
    Ok(uses)
}
