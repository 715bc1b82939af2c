//! Paths to other files, with the lines that name them.

use cookhouse_settings::toml_file::Lines;

use crate::spanned::Spanned;

/// A file that a scene or a project names.
#[derive(Clone, Debug, PartialEq)]
pub struct Reference {
    /// Relative to the file that names it, or absolute.
    pub path: String,
    /// The line that names it, from 1.
    pub line: usize,
}

impl Reference {
    pub(crate) fn new(path: &Spanned<String>, lines: &Lines) -> Self {
        Self {
            path: path.get_ref().clone(),
            line: lines.line(&path.span()),
        }
    }

    pub(crate) fn optional(path: &Option<Spanned<String>>, lines: &Lines) -> Option<Self> {
        path.as_ref().map(|path| Self::new(path, lines))
    }
}
