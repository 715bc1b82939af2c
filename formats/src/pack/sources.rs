//! How a pack recognises the files that it was cooked from, so that no output replaces one.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::ContentHash;

/// Short hashes of the sources' file names and contents. They hold no path, so a pack is the same
/// wherever it is cooked.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Sources {
    names: Vec<u64>,
    contents: Vec<u64>,
}

fn shortened(hash: ContentHash) -> u64 {
    u64::from_le_bytes(std::array::from_fn(|index| hash.0[index]))
}

fn name_hash(path: &Path) -> u64 {
    let name = path
        .file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase();
    shortened(ContentHash::of(name.as_bytes()))
}

impl Sources {
    /// Builds the list from each file that a build has read and the hash of its content.
    pub fn new<'a>(files: impl IntoIterator<Item = (&'a Path, ContentHash)>) -> Self {
        let mut sources = Self::default();
        for (path, content) in files {
            if !Self::is_authored(path) {
                sources.names.push(name_hash(path));
                sources.contents.push(shortened(content));
            }
        }
        for hashes in [&mut sources.names, &mut sources.contents] {
            hashes.sort_unstable();
            hashes.dedup();
        }
        sources
    }

    /// Whether this is a TOML file. No command outputs TOML, so all such files are protected
    /// without being listed. Editing a scene's comments therefore does not change its pack.
    pub fn is_authored(path: &Path) -> bool {
        path.extension()
            .is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
    }

    /// Whether a source had this path's file name, in any letter case.
    pub fn has_name(&self, path: &Path) -> bool {
        self.names.contains(&name_hash(path))
    }

    /// Whether a source had the content with this hash.
    pub fn has_content(&self, content: ContentHash) -> bool {
        self.contents.contains(&shortened(content))
    }
}
