//! What the importers learn about a file beside what ufbx keeps.

use std::collections::BTreeMap;

/// Information about a file and its libraries that ufbx does not keep.
#[derive(Default)]
pub(crate) struct ExtraInfo {
    /// The file's size, which limits the memory for baking its animations.
    pub(crate) file_bytes: usize,
    /// The library that defines each material, by the material's name.
    pub(crate) libraries: BTreeMap<String, Library>,
}

/// An MTL file.
#[derive(Clone, Default)]
pub(crate) struct Library {
    /// Its folder relative to the model's, with the closing separator.
    pub(crate) folder: String,
    /// Blender gives different meanings to `Ns`, `map_Ns`, `map_refl` and `-bm`.
    pub(crate) is_from_blender: bool,
}
