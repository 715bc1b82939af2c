//! Decides which file a path in a model or a scene file refers to, and warns if that needed a
//! guess.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use cookhouse_authoring::{WarningKind, project_file};

use super::boundary::Boundary;
use super::paths::{folder_above, folder_of};
use super::search::SearchMode;
use super::tracker::SourceTracker;

/// Image folders are looked for up to this many levels above a model's folder.
const MAX_LEVELS: u8 = 3;

/// Finds the file at a path in a scene file. A scene may reference any file, but nothing is guessed
/// for it.
pub(crate) fn find_scene_reference(
    tracker: &SourceTracker,
    scene: &Path,
    written: &str,
) -> Result<PathBuf> {
    let mut files = tracker.files_at(folder_of(scene), written);
    match files.len() {
        0 => bail!("there is no file `{written}`"),
        1 => Ok(files.remove(0)),
        _ => bail!("`{written}` could be {}", alternatives(&files)),
    }
}

/// Where the file that a scene references would be, if it is missing.
pub(crate) fn intended_path(scene: &Path, written: &str) -> PathBuf {
    folder_of(scene).join(written.replace('\\', "/"))
}

fn alternatives(files: &[PathBuf]) -> String {
    let names: Vec<String> = files
        .iter()
        .map(|file| format!("`{}`", file.display()))
        .collect();
    names.join(" or ")
}

/// The files that the first successful search mode finds. There are none if the reference is
/// missing.
struct Matches {
    files: Vec<PathBuf>,
    mode: SearchMode,
}

/// Finds the files that one model references.
pub(crate) struct ModelReferences<'a> {
    pub(crate) tracker: &'a SourceTracker,
    pub(crate) model: &'a Path,
    pub(crate) boundary: &'a Boundary,
}

impl ModelReferences<'_> {
    /// Finds a buffer or a material library, if it is there.
    pub(crate) fn find_data(&self, reference: &str) -> Result<Option<PathBuf>> {
        let mut files = self
            .search(reference, [SearchMode::Written, SearchMode::Tail])?
            .files;
        if files.len() > 1 {
            bail!("it could be {}", alternatives(&files));
        }
        Ok(files.pop())
    }

    /// Finds an image, if exactly one file fits. It warns of a file that was guessed, and of an ambiguous reference.
    pub(crate) fn find_image(
        &self,
        reference: &str,
        warn: &mut dyn FnMut(WarningKind, String),
    ) -> Result<Option<PathBuf>> {
        let near = [
            SearchMode::Written,
            SearchMode::Tail,
            SearchMode::Nearby,
            SearchMode::OtherExtension,
        ];
        // This stays lazy, so that higher folders are only looked at if nothing nearer fits.
        let far = (1..=MAX_LEVELS)
            .take_while(|&levels| self.may_search_above(levels))
            .flat_map(|levels| {
                [false, true].map(|other_extension| SearchMode::Subfolders {
                    levels,
                    other_extension,
                })
            });
        let Matches { mut files, mode } = match self.search(reference, near.into_iter().chain(far))
        {
            Ok(matches) => matches,
            Err(cause) => bail!(
                "{}: the texture `{reference}` cannot be used: {cause}",
                self.model.display()
            ),
        };
        if files.len() > 1 {
            let message = format!(
                "the texture `{reference}` could be {}, so none is taken",
                alternatives(&files)
            );
            warn(WarningKind::AmbiguousTexture, message);
            return Ok(None);
        }
        if !files.is_empty() && mode > SearchMode::Tail {
            let message = format!(
                "the texture `{reference}` is not there, so {} is taken",
                alternatives(&files)
            );
            warn(WarningKind::GuessedTexture, message);
        }
        Ok(files.pop())
    }

    /// The folder just above the model's is always searched. A higher one must be within the
    /// model's [`Boundary`].
    fn may_search_above(&self, levels: u8) -> bool {
        let folder = self.tracker.canonical(&folder_above(self.model, levels));
        levels == 1 || self.boundary.allows(self.tracker, self.model, &folder)
    }

    /// Tries each mode in turn. A file outside the project is skipped, and is an error if none is
    /// found inside.
    fn search(
        &self,
        reference: &str,
        modes: impl IntoIterator<Item = SearchMode>,
    ) -> Result<Matches> {
        let mut outside = None;
        for mode in modes {
            let mut files = Vec::new();
            let mut seen = HashSet::new();
            for file in self.tracker.search(self.model, reference, mode) {
                let canonical = self.tracker.canonical(&file);
                if !self.boundary.allows(self.tracker, self.model, &canonical) {
                    // A file of the same name deep in some other folder is not what the model asked for.
                    if mode <= SearchMode::OtherExtension {
                        outside.get_or_insert(canonical);
                    }
                } else if seen.insert(canonical) {
                    files.push(file);
                }
            }
            if !files.is_empty() {
                return Ok(Matches { files, mode });
            }
        }
        let Some(outside) = outside else {
            return Ok(Matches {
                files: Vec::new(),
                mode: SearchMode::Written,
            });
        };
        let project_file = match &self.boundary.allowed.project_file {
            Some(path) => path.display().to_string(),
            None => format!("a {} above the inputs", project_file::NAME),
        };
        bail!(
            "{} lies outside the project; if it is yours to ship, copy it in, or add its folder to \
             `project.extra_folders` in {project_file}",
            outside.display()
        )
    }
}
