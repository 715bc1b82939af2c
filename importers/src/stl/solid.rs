//! What both forms of STL are read into.

use glam::DVec3;

/// One object of a file. A binary file has exactly one.
pub(super) struct Solid {
    pub(super) name: String,
    /// Three positions for each triangle, as the file gives them.
    pub(super) corners: Vec<DVec3>,
}
