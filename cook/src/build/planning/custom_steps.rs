//! Finds the `[[step]]` that converts a source, and what kind of asset its output is.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use cookhouse_authoring::project_file::{self, DeclaredStep};

use super::names::{absolute_path, with_slashes};
use crate::sources::patterns::{self, PatternSet};
use crate::sources::{InputKind, SourceTracker};

/// The steps of the project file at a build's root. One that lies deeper may have come with a
/// download, so its steps are never run.
#[derive(Default)]
pub(crate) struct CustomSteps {
    folder: PathBuf,
    steps: Vec<DeclaredStep>,
    patterns: PatternSet,
    /// Whether the user has let the project file start programs.
    pub(super) may_run_programs: bool,
}

/// One source, and the step that converts it.
#[derive(Clone)]
pub(crate) struct Conversion<'a> {
    pub(crate) step: &'a DeclaredStep,
    /// The project file's folder.
    pub(crate) folder: &'a Path,
    /// The source's path from that folder.
    pub(crate) relative_path: PathBuf,
    pub(crate) may_run_programs: bool,
}

impl CustomSteps {
    pub(super) fn new(folder: &Path, steps: &[DeclaredStep]) -> Result<Self> {
        let mut custom = Self {
            folder: folder.to_owned(),
            steps: steps.to_vec(),
            ..Self::default()
        };
        custom.patterns = PatternSet::new(&custom.written_patterns())?;
        Ok(custom)
    }

    pub(super) fn written_patterns(&self) -> Vec<String> {
        self.steps
            .iter()
            .map(|step| patterns::normalize(&step.path.path))
            .collect()
    }

    /// If several steps match a source, the last converts it. Scene files are never converted.
    pub(crate) fn conversion(
        &self,
        tracker: &Arc<SourceTracker>,
        source: &Path,
    ) -> Option<Conversion<'_>> {
        if self.steps.is_empty() || matches!(InputKind::of(source), Some(InputKind::Scene)) {
            return None;
        }
        let path = absolute_path(tracker, source);
        let relative_path = path.strip_prefix(&self.folder).ok()?;
        Some(Conversion {
            step: &self.steps[self.patterns.covering(relative_path).pop()?],
            folder: &self.folder,
            relative_path: relative_path.to_owned(),
            may_run_programs: self.may_run_programs,
        })
    }
}

impl Conversion<'_> {
    /// The source's file name, with the extension of the step's output.
    pub(crate) fn output_name(&self) -> PathBuf {
        let name = Path::new(self.relative_path.file_name().unwrap_or_default());
        match &self.step.output {
            Some(extension) => name.with_extension(extension),
            None => name.to_owned(),
        }
    }

    /// An output that is neither a model nor an image is stored as it is.
    pub(crate) fn output_kind(&self) -> InputKind {
        match InputKind::of(&self.output_name()) {
            Some(kind @ (InputKind::Model(_) | InputKind::Image)) => kind,
            _ => InputKind::Raw,
        }
    }

    /// The source's path, spelled alike on every system.
    pub(crate) fn portable_path(&self) -> String {
        with_slashes(&self.relative_path)
    }

    /// Where the step is declared, for messages.
    pub(crate) fn location(&self) -> String {
        format!(
            "the step at line {} of {}",
            self.step.path.line,
            project_file::NAME
        )
    }
}
