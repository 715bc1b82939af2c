//! Makes a [`Plan`] from the inputs on the command line.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::Context;

use super::game::share_font_characters;
use super::plan::{Plan, PlannedImage, PlannedModel};
use super::rules::ProjectRules;
use super::scene::add_scene;
use crate::build::report::BuildReport;
use crate::sources::{InputFile, InputKind};

/// An input that cannot be read becomes a failure in `report`, and the rest are still planned.
pub(crate) fn plan_build(
    inputs: &[PathBuf],
    rules: &mut ProjectRules,
    report: &mut BuildReport,
) -> Plan {
    report.ok_or_fail(rules.allow_inputs(inputs));
    let mut files = Vec::new();
    for input in inputs {
        for file in &rules.tracker.list(input).files {
            match file {
                Ok(file) => files.push(file.clone()),
                Err(message) => report.failed.push(message.clone()),
            }
        }
    }

    let mut plan = Plan::default();
    for file in &files {
        if matches!(file.kind, InputKind::Scene) {
            let result = add_scene(&mut plan, &file.path, rules, report);
            report.ok_or_fail(result.with_context(|| file.path.display().to_string()));
        }
    }
    share_font_characters(
        plan.scenes
            .iter_mut()
            .filter_map(|scene| scene.game.as_mut())
            .collect(),
    );
    let ocean = plan.ocean();
    if let Some(terrain) = &mut plan.terrain {
        terrain.ocean = ocean;
    }
    add_standalone_files(&mut plan, files, rules, report);
    plan
}

/// Adds the models and the images. A model that was only found in a folder is skipped if a scene places it.
fn add_standalone_files(
    plan: &mut Plan,
    files: Vec<InputFile>,
    rules: &mut ProjectRules,
    report: &mut BuildReport,
) {
    let placed: HashSet<PathBuf> = plan
        .models
        .iter()
        .map(|model| rules.tracker.canonical(&model.path))
        .collect();
    for InputFile {
        path,
        kind,
        path_in_folder,
    } in files
    {
        let found_in_folder = path_in_folder.is_some();
        match kind {
            InputKind::Model(format) => {
                if found_in_folder
                    && !placed.is_empty()
                    && placed.contains(&rules.tracker.canonical(&path))
                {
                    continue;
                }
                if let Some(model) =
                    report.ok_or_fail(PlannedModel::new(path, format, &[], &[], rules))
                {
                    plan.standalone_models.push(plan.models.len());
                    plan.models.push(model);
                }
            }
            InputKind::Image => {
                let name = path_in_folder
                    .as_deref()
                    .or(path.file_name().map(Path::new))
                    .unwrap_or(&path);
                let name = name.to_string_lossy().replace('\\', "/");
                plan.images.push(PlannedImage {
                    path,
                    name,
                    found_in_folder,
                });
            }
            InputKind::Scene => {}
        }
    }
}
