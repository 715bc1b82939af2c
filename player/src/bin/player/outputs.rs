//! Stops a run's outputs from overwriting the files that it reads, the pack's sources, or each
//! other.

use std::path::{Path, PathBuf};

use anyhow::Result;
use cookhouse_formats::pack::Pack;
use cookhouse_outputs::Guard;

/// One kind of file that a run reads, writes or both, such as saved games.
pub(crate) struct FileRole<'a> {
    pub(crate) inputs: Vec<PathBuf>,
    /// The file to write. It may overwrite one of this role's inputs, as a new save replaces the
    /// save that was loaded.
    pub(crate) output: Option<&'a Path>,
}

impl<'a> FileRole<'a> {
    pub(crate) fn write_only(path: &'a Option<PathBuf>) -> Self {
        Self {
            inputs: Vec::new(),
            output: path.as_deref(),
        }
    }
}

/// Fails if any role's output would overwrite a file that it must not.
pub(crate) fn check_roles(pack: &Pack, roles: &[FileRole]) -> Result<()> {
    let mut guard = Guard::of_pack(pack);
    for (index, role) in roles.iter().enumerate() {
        let Some(output) = role.output else { continue };
        let other_roles = roles[..index].iter().chain(&roles[index + 1..]);
        guard.claim_besides(output, other_roles.flat_map(|other| &other.inputs))?;
    }
    Ok(())
}
