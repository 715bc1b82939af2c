//! Finds the bases of packs, and orders the packs so that each base comes before its users. A base
//! is a pack that another pack, its user, needs mounted first.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::file::{ObjectPath, PackFile};
use super::table::Base;
use crate::{FileError, FormatError};

/// The packs that were asked for or have been found, and the order that has been settled so far.
pub(super) struct MountOrder {
    object_path: ObjectPath,
    packs: Vec<Candidate>,
    order: Vec<Arc<PackFile>>,
}

struct Candidate {
    pack: Arc<PackFile>,
    /// The file's canonical path, which tells whether two spellings are one file.
    identity: PathBuf,
    is_visited: bool,
}

impl MountOrder {
    pub(super) fn new(object_path: ObjectPath) -> Self {
        Self {
            object_path,
            packs: Vec::new(),
            order: Vec::new(),
        }
    }

    /// Opens a pack unless it is open already, and returns its index.
    fn index_of(&mut self, path: &Path) -> Result<usize, FileError> {
        let identity = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        if let Some(index) = self.packs.iter().position(|open| open.identity == identity) {
            return Ok(index);
        }
        self.packs.push(Candidate {
            pack: PackFile::open(path, self.object_path.clone())?.into(),
            identity,
            is_visited: false,
        });
        Ok(self.packs.len() - 1)
    }

    /// Adds a pack after those that were added before it.
    pub(super) fn add(&mut self, path: &Path) -> Result<Arc<PackFile>, FileError> {
        let index = self.index_of(path)?;
        Ok(self.packs[index].pack.clone())
    }

    /// Returns the packs in the order in which they were added, except that a base moves before the
    /// first pack that needs it.
    pub(super) fn finish(mut self) -> Result<Vec<Arc<PackFile>>, FileError> {
        for index in 0..self.packs.len() {
            self.visit(index)?;
        }
        Ok(self.order)
    }

    fn visit(&mut self, index: usize) -> Result<(), FileError> {
        if std::mem::replace(&mut self.packs[index].is_visited, true) {
            return Ok(());
        }
        let pack = self.packs[index].pack.clone();
        for base in pack.bases() {
            let provider = self.provider(index, base)?;
            self.visit(provider)?;
        }
        self.order.push(pack);
        Ok(())
    }

    /// Finds a base: among the open packs by its file name, beside its user, or else among the open
    /// packs by its assets, as it may have been renamed.
    fn provider(&mut self, user: usize, base: &Base) -> Result<usize, FileError> {
        let has_name = |pack: &PackFile| pack.path().file_name() == Some(base.file_name.as_ref());
        if let Some(index) = self.other_than(user, has_name) {
            return Ok(index);
        }
        let user_path = self.packs[user].pack.path().to_owned();
        if let Some(file_name) = Path::new(&base.file_name).file_name() {
            // The user's path may be a symbolic link, so the folder of its target is searched too.
            for neighbour in [user_path.clone(), self.packs[user].identity.clone()] {
                let beside = neighbour.with_file_name(file_name);
                if beside.is_file() {
                    let index = self.index_of(&beside)?;
                    if index != user {
                        return Ok(index);
                    }
                }
            }
        }
        let has_assets = |pack: &PackFile| base.assets.iter().all(|name| pack.find(name).is_some());
        self.other_than(user, has_assets).ok_or_else(|| {
            let why = format!(
                "it needs its base `{}`; put that beside it, or mount it",
                base.file_name
            );
            FormatError::Unlinkable(why).in_file(&user_path)
        })
    }

    fn other_than(&self, user: usize, fits: impl Fn(&PackFile) -> bool) -> Option<usize> {
        (0..self.packs.len()).find(|&index| index != user && fits(&self.packs[index].pack))
    }
}
