//! Paths to other files, with the lines on which they are written.

use cookhouse_settings::toml_file::Lines;

use crate::spanned::Spanned;

/// A path that is written in a scene file or a project file.
#[derive(Clone, Debug, PartialEq)]
pub struct Reference {
    /// The path, either absolute or relative to the file that contains it.
    pub path: String,
    /// The line on which the path is written, counted from 1.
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
