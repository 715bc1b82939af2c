//! The rules that only the project file at a build's root can give: raw files, exclusions, aliases,
//! steps and budgets.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use cookhouse_authoring::project_file::{self, Budget, ProjectFile};
use cookhouse_authoring::scene_file::Reference;

use super::aliases::Aliases;
use super::custom_steps::CustomSteps;
use super::names::{Namer, absolute_path};
use crate::build::report::BuildReport;
use crate::sources::patterns::{self, PatternSet};
use crate::sources::{FilteredInput, InputFile, InputKind, SourceTracker};

pub(super) struct RootRules {
    pub(super) namer: Namer,
    pub(super) aliases: Aliases,
    pub(super) steps: CustomSteps,
    pub(super) budgets: Vec<Budget>,
    /// Whether the project file has failed, so that its patterns are not known.
    pub(super) is_unreadable: bool,
    tracker: Arc<SourceTracker>,
    folder: PathBuf,
    /// The patterns of the files that are listed whatever their extensions.
    raw: Vec<String>,
    exclude: Vec<String>,
}

fn normalized(written: &[Reference]) -> Vec<String> {
    let paths = written.iter().map(|pattern| pattern.path.as_str());
    paths.map(patterns::normalize).collect()
}

impl RootRules {
    /// `file` is the project file in `folder`, or an empty one. Its faults go into `report`.
    pub(super) fn new(
        tracker: Arc<SourceTracker>,
        folder: PathBuf,
        file: &ProjectFile,
        report: &mut BuildReport,
    ) -> Self {
        let raw = normalized(&file.raw);
        let raw_set: Result<_> = PatternSet::new(&raw).map_err(Into::into);
        let raw_set = report.ok_or_fail(raw_set).unwrap_or_default();
        let aliases = Aliases::new(folder.join(project_file::NAME), &file.aliases);
        let aliases = report.ok_or_fail(aliases).unwrap_or_default();
        let warnings = aliases.missing_target_warnings(&folder, &tracker);
        report.raised.extend(warnings);
        let steps = report
            .ok_or_fail(CustomSteps::new(&folder, &file.steps))
            .unwrap_or_default();
        Self {
            raw: [raw, steps.written_patterns()].concat(),
            steps,
            budgets: file.budgets.clone(),
            is_unreadable: false,
            namer: Namer::new(tracker.clone(), folder.clone(), raw_set),
            aliases,
            tracker,
            folder,
            exclude: normalized(&file.exclude),
        }
    }

    /// The files that an input expands to, and a message for each that cannot be read.
    pub(super) fn files_of(&self, input: &Path) -> Vec<Result<InputFile, String>> {
        let mut files = self.list(input);
        // Without the patterns, a folder may seem empty, or hold faulty files that are excluded.
        if self.is_unreadable && input.is_dir() {
            files.retain(Result::is_ok);
        }
        for file in files.iter_mut().flatten() {
            if !matches!(file.kind, InputKind::Raw) || self.namer.is_raw(&file.path) {
                continue;
            }
            // Only a step's pattern has listed this file.
            file.kind = match self.steps.conversion(&self.tracker, &file.path) {
                Some(conversion) => conversion.output_kind(),
                None => InputKind::of(&file.path).unwrap_or(file.kind),
            };
        }
        files
    }

    fn list(&self, input: &Path) -> Vec<Result<InputFile, String>> {
        let is_converted = self.steps.conversion(&self.tracker, input).is_some();
        if (self.namer.is_raw(input) || is_converted) && input.is_file() {
            return vec![Ok(InputFile {
                path: input.to_owned(),
                kind: InputKind::Raw,
                path_in_folder: None,
            })];
        }
        let mut filtered = FilteredInput::unfiltered(input);
        let has_patterns = !self.raw.is_empty() || !self.exclude.is_empty();
        if has_patterns
            && input.is_dir()
            && let Ok(path) = absolute_path(&self.tracker, input).strip_prefix(&self.folder)
        {
            filtered.path_from_root = path.to_owned();
            filtered.raw.clone_from(&self.raw);
            filtered.exclude.clone_from(&self.exclude);
        }
        self.tracker.list(filtered).files.clone()
    }
}
