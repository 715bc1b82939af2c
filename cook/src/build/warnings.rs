//! Named warnings, which a project file can waive.

use std::path::{Path, PathBuf};

use cookhouse_authoring::{WarningKind, project_file};

/// A warning that may yet be waived.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Warning {
    pub(super) kind: WarningKind,
    /// The file whose waivers apply.
    pub(super) file: PathBuf,
    pub(super) message: String,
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

/// A warning's text as reports show it.
pub(crate) fn with_name(message: &str, kind: WarningKind) -> String {
    format!("{message} [{}]", kind.name())
}
