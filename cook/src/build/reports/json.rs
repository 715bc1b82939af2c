//! Writes a build's assets, steps and budgets as JSON, for a pipeline to read.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use cookhouse_formats::pack::PackContents;
use serde_json::{Value, json};

use crate::build::budgets::BudgetUse;
use crate::build::report::BuildReport;
use crate::build::storage::{FinishedStep, Origin};
use crate::files::write_file;

fn step_entry(step: &FinishedStep) -> Value {
    let origin = match step.origin {
        Origin::Cached => "cached",
        Origin::Downloaded => "downloaded",
        Origin::Cooked => "cooked",
        Origin::Executed => "executed",
    };
    json!({
        "asset": step.label.asset,
        "recipe": step.recipe,
        "origin": origin,
        "seconds": step.seconds,
        "bytes": step.artefact.map_or(0, |artefact| artefact.bytes),
    })
}

/// `contents` is absent if the build has failed.
pub(crate) fn write_json(
    path: &Path,
    report: &BuildReport,
    contents: Option<&PackContents>,
    steps: &[FinishedStep],
    budgets: &[BudgetUse],
    elapsed: Duration,
) -> Result<()> {
    let mut assets = Vec::new();
    for (name, asset) in contents.iter().flat_map(|contents| &contents.assets) {
        assets.push(
            json!({ "name": name, "kind": asset.kind.name(), "bytes": asset.artefact.bytes }),
        );
    }
    let mut steps: Vec<&FinishedStep> = steps.iter().collect();
    steps.sort_by_key(|step| &step.label);

    let mut document = serde_json::to_value(report)?;
    document["seconds"] = elapsed.as_secs_f64().into();
    document["assets"] = assets.into();
    document["steps"] = steps.into_iter().map(step_entry).collect();
    document["budgets"] = serde_json::to_value(budgets)?;
    write_file(path, |out| {
        Ok(serde_json::to_writer_pretty(out, &document)?)
    })
}
