//! Applies a project's waivers to warnings, and words those that remain.

use std::path::{Path, PathBuf};

use cookhouse_authoring::{WarningKind, project_file};

use super::planning::ProjectRules;

/// A warning that may yet be waived.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Warning {
    kind: WarningKind,
    /// The file whose waivers apply.
    file: PathBuf,
    message: String,
}

impl Warning {
    /// The message is given the file's path as its prefix.
    pub(crate) fn about(file: &Path, kind: WarningKind, message: impl AsRef<str>) -> Self {
        Self {
            kind,
            file: file.to_owned(),
            message: format!("{}: {}", file.display(), message.as_ref()),
        }
    }

    /// A warning about no file in particular. The project of the first input can waive it.
    pub(crate) fn about_build(inputs: &[PathBuf], kind: WarningKind, message: String) -> Self {
        let mut file = inputs.first().cloned().unwrap_or_default();
        if file.is_dir() {
            file.push(project_file::NAME);
        }
        Self {
            kind,
            file,
            message,
        }
    }
}

/// A project file that cannot be read waives nothing. It fails the build elsewhere.
pub(crate) fn is_waived(rules: &mut ProjectRules, file: &Path, kind: WarningKind) -> bool {
    let rules = rules.for_asset(file);
    rules.is_ok_and(|rules| rules.waived.contains(&kind))
}

/// A warning's text as reports show it.
pub(crate) fn with_name(message: &str, kind: WarningKind) -> String {
    format!("{message} [{}]", kind.name())
}

/// Returns the text of each warning that is not waived.
pub(crate) fn unwaived(rules: &mut ProjectRules, warnings: Vec<Warning>) -> Vec<String> {
    let mut texts = Vec::new();
    for warning in warnings {
        if !is_waived(rules, &warning.file, warning.kind) {
            texts.push(with_name(&warning.message, warning.kind));
        }
    }
    texts
}
