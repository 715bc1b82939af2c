//! Decides whether a command may write an output to a path.
//!
//! A *source* is a file that a pack was cooked from. A *mark* is the text in a file's header that
//! identifies it as an earlier output (see `mark.rs`).

use std::collections::HashSet;
use std::collections::VecDeque;
use std::fs::File;
use std::io;
use std::path::{Component, Path, PathBuf};

use cookhouse_formats::ContentHash;
use cookhouse_formats::pack::{Library, Pack, PackFile, Sources};

use crate::mark::{OUTPUT_MARK_PREFIX, has_asset_extension, has_extension, has_intact_mark};
use crate::write::{Destination, folder_of};

/// The search for a source file gives up after this many files and folders.
const MAX_SEARCHED: usize = 50_000;

/// The reason why an output may not be written to its path.
#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub struct Refusal {
    path: PathBuf,
    cause: String,
}

/// Tracks the files that one command must not overwrite.
#[derive(Default)]
pub struct Guard {
    /// The files that the command reads. For a pack, the first is the pack itself.
    read: Vec<PathBuf>,
    origin: Origin,
    /// The normalised paths of the outputs that have been claimed so far.
    claimed: Vec<PathBuf>,
    /// See [`Self::allowing_copies`].
    allows_copies: bool,
}

/// The available information on the source files of the command's pack.
#[derive(Default)]
enum Origin {
    #[default]
    NoPack,
    Listed(Vec<Sources>),
    /// The pack does not list its sources, so any asset may be one.
    Unlisted,
}

impl Guard {
    /// Makes a guard for a command that reads a linked pack. See [`Self::of_packs`].
    pub fn of_pack(pack: &Pack) -> Self {
        Self::of_library(pack.library())
    }

    /// Makes a guard for a command that reads a library. See [`Self::of_packs`].
    pub fn of_library(library: &Library) -> Self {
        Self::of_packs(std::iter::once(library.main()).chain(library.packs()))
    }

    /// Makes a guard for a command that reads packs. It protects the packs, their objects in the
    /// cache, and their source files.
    pub fn of_packs<'a>(packs: impl IntoIterator<Item = &'a PackFile>) -> Self {
        let mut guard = Self::default();
        let mut sources = Vec::new();
        let mut seen = HashSet::new();
        for pack in packs {
            if seen.insert(pack.path()) {
                guard.read.extend(pack.files());
                sources.push(pack.sources().cloned());
            }
        }
        let all_sources: Option<Vec<Sources>> = sources.into_iter().collect();
        guard.origin = all_sources.map_or(Origin::Unlisted, Origin::Listed);
        guard
    }

    /// Makes a guard for a command that reads these files.
    pub fn of_files(read: Vec<PathBuf>) -> Self {
        Self {
            read,
            ..Self::default()
        }
    }

    /// Lets an output replace a copy of a source, if the copy has another name and the source
    /// itself is still on the disk. This is for exports of raw files, which equal their source byte
    /// for byte and so cannot carry a mark.
    pub fn allowing_copies(self) -> Self {
        Self {
            allows_copies: true,
            ..self
        }
    }

    /// Reserves a path that the user has named as an output. Fails if writing there would replace a
    /// protected file or another output of this command.
    pub fn claim(&mut self, output: &Path) -> Result<(), Refusal> {
        self.claim_besides(output, [])
    }

    /// Like [`Self::claim`], with more files that this output must not replace.
    pub fn claim_besides<'a>(
        &mut self,
        output: &Path,
        also_read: impl IntoIterator<Item = &'a PathBuf>,
    ) -> Result<(), Refusal> {
        let refusal = |cause| Refusal {
            path: output.to_owned(),
            cause,
        };
        match self.conflict(output, &Vec::from_iter(also_read)) {
            Ok(None) => Ok(()),
            Ok(Some(conflict)) => Err(refusal(format!("{conflict}; give the output another name"))),
            Err(cause) => Err(refusal(format!("cannot write it: {cause}"))),
        }
    }

    /// Claims a path that the command has chosen by itself. A file there must be an earlier output,
    /// with `mark` in its header, that nobody has edited.
    pub fn claim_unnamed(&mut self, output: &Path, mark: &str) -> Result<(), Refusal> {
        let exists = output.symlink_metadata().is_ok();
        if exists && !(output.is_file() && has_intact_mark(output, mark)) {
            let cause =
                "this command would replace it, and did not write it; move it away first".into();
            return Err(Refusal {
                path: output.to_owned(),
                cause,
            });
        }
        self.claim(output)
    }

    /// Records `output` as claimed, and returns the reason why it must not be written, if there is
    /// one.
    fn conflict(&mut self, output: &Path, also_read: &[&PathBuf]) -> io::Result<Option<String>> {
        if output.is_dir() {
            return Ok(Some("it is a folder".into()));
        }
        let mut file = normalize(output)?;
        if let Destination::File(target) = Destination::of(output)? {
            file = normalize(&target)?;
            if self.claimed.contains(&file) {
                return Ok(Some("another output of this command goes there".into()));
            }
            self.claimed.push(file.clone());
        }
        let Some(existing) = file.metadata().ok().filter(|found| found.is_file()) else {
            return Ok(None);
        };
        let is_same = |read: &&PathBuf| {
            read.metadata()
                .is_ok_and(|found| found.is_file() && found.len() == existing.len())
                && same_file::is_same_file(read, &file).unwrap_or(false)
        };
        if let Some(read) = self
            .read
            .iter()
            .chain(also_read.iter().copied())
            .find(is_same)
        {
            return Ok(Some(format!(
                "the output would replace `{}`, which this command reads",
                read.display()
            )));
        }
        if Sources::is_authored(&file) {
            return Ok(Some(
                "the output would replace a scene, project or settings file".into(),
            ));
        }
        let conflict = match &self.origin {
            Origin::Listed(lists) if self.is_listed(lists, output, &file)? => {
                "a source that the pack was cooked from"
            }
            Origin::Unlisted if existing.len() > 0 && is_source_asset(&file) => {
                "art that the pack may have been cooked from"
            }
            _ => return Ok(None),
        };
        Ok(Some(format!("the output would replace {conflict}")))
    }

    fn is_listed(&self, lists: &[Sources], output: &Path, file: &Path) -> io::Result<bool> {
        for sources in lists {
            if is_source(sources, output, file, &self.read[0], self.allows_copies)? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

fn is_source_asset(file: &Path) -> bool {
    has_asset_extension(file) && !has_intact_mark(file, OUTPUT_MARK_PREFIX)
}

fn content_hash(file: &Path) -> io::Result<ContentHash> {
    let hash = blake3::Hasher::new()
        .update_reader(File::open(file)?)?
        .finalize();
    Ok(ContentHash(hash.into()))
}

/// Whether `file` is one of the pack's sources. A pack stores no paths, so a source is recognised
/// by its name (it may have been edited) or by its content (it may have been renamed). An unedited
/// earlier output often has a source's name, so a file with an intact mark is never taken for a
/// source by its name alone.
fn is_source(
    sources: &Sources,
    output: &Path,
    file: &Path,
    pack: &Path,
    allows_copies: bool,
) -> io::Result<bool> {
    let has_name = sources.has_name(output) || sources.has_name(file);
    // A raw height map has no header for a mark, and its export may equal the source byte for byte,
    // so only the name can identify a source.
    if has_extension(file, &["r16", "r32", "raw"]) {
        return Ok(has_name);
    }
    let content = content_hash(file)?;
    let has_content = file.metadata()?.len() > 0 && sources.has_content(content);
    let may_be_copy = allows_copies && !has_name;
    if !may_be_copy && !has_intact_mark(file, OUTPUT_MARK_PREFIX) {
        return Ok(has_name || has_content);
    }
    Ok(has_content && (has_name || !has_original(sources, file, content, pack)))
}

/// Whether a file with this content and a source's name exists below the folder of `file`, the
/// folder of `pack` or the working directory. If so, `file` is only a copy of a source, not a
/// renamed source.
fn has_original(sources: &Sources, file: &Path, content: ContentHash, pack: &Path) -> bool {
    let mut folders =
        VecDeque::from([folder_of(file), folder_of(pack), Path::new(".")].map(Path::to_owned));
    let mut searched = 0;
    while let Some(folder) = folders.pop_front() {
        for entry in folder.read_dir().into_iter().flatten().flatten() {
            searched += 1;
            if searched > MAX_SEARCHED {
                return false;
            }
            let path = entry.path();
            let Ok(kind) = entry.file_type() else {
                continue;
            };
            let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
            if kind.is_dir() && !is_hidden {
                folders.push_back(path);
            } else if kind.is_file()
                && sources.has_name(&path)
                && content_hash(&path).is_ok_and(|found| found == content)
            {
                return true;
            }
        }
    }
    false
}

/// The canonical form of a path, even if the file is missing or it leads through folders that
/// writing it would create, as in `new/../crate.obj`.
pub fn normalize(path: &Path) -> io::Result<PathBuf> {
    let mut normalized = PathBuf::new();
    for component in std::path::absolute(path)?.components() {
        normalized.push(component);
        if let Ok(real) = normalized.canonicalize() {
            normalized = real;
        } else if component == Component::ParentDir {
            // The folder does not exist yet, so `..` is resolved by hand. One pop removes the `..`
            // that was just pushed, and the other removes the folder before it.
            normalized.pop();
            normalized.pop();
        }
    }
    Ok(normalized)
}
