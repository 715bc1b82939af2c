//! Decides which file a path in a model or a scene file stands for, and says so where that is not plain.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use cookhouse_formats::project_file;

use super::plan::{ModelJob, folder_of};
use super::search::{SearchMode, folder_above};
use super::tracker::SourceTracker;

/// Image folders are looked for up to this many levels above a model's folder.
const MAX_LEVELS: u8 = 3;

/// The files that the most literal reading of a reference gives. None means that it is missing.
struct Matches {
    files: Vec<PathBuf>,
    mode: SearchMode,
}

fn listed(files: &[PathBuf]) -> String {
    Vec::from_iter(files.iter().map(|file| format!("`{}`", file.display()))).join(" or ")
}

impl SourceTracker {
    /// The file at a path in a scene file. Its author may name any file, and must name it rightly.
    pub(super) fn scene_file(&self, scene: &Path, written: &str) -> Result<PathBuf> {
        let mut files = self.files_at(folder_of(scene), written);
        match files.len() {
            0 => bail!("there is no file `{written}`"),
            1 => Ok(files.remove(0)),
            _ => bail!("`{written}` could be {}", listed(&files)),
        }
    }

    /// The buffer or material library that a model names, if it is there.
    pub(super) fn model_data(&self, job: &ModelJob, reference: &str) -> Result<Option<PathBuf>> {
        let mut files = self
            .matches(job, reference, [SearchMode::Written, SearchMode::Tail])?
            .files;
        if files.len() > 1 {
            bail!("it could be {}", listed(&files));
        }
        Ok(files.pop())
    }

    /// The image that a model names, if exactly one file fits. `warnings` gets the file that a guess took, or the
    /// files among which none was chosen.
    pub(super) fn model_image(
        &self,
        job: &ModelJob,
        reference: &str,
        warnings: &mut Vec<String>,
    ) -> Result<Option<PathBuf>> {
        let modes = [
            SearchMode::Written,
            SearchMode::Tail,
            SearchMode::Nearby,
            SearchMode::OtherExtension,
        ];
        let is_in_project = |&levels: &u8| {
            let folder = self.identity(&folder_above(&job.path, levels));
            levels == 1 || job.boundary.admits(self, &job.path, &folder)
        };
        let wider = (1..=MAX_LEVELS)
            .take_while(is_in_project)
            .flat_map(|levels| {
                [false, true].map(|other_extension| SearchMode::Subfolders {
                    levels,
                    other_extension,
                })
            });
        let modes = modes.into_iter().chain(wider);
        let Matches { mut files, mode } = match self.matches(job, reference, modes) {
            Ok(matches) => matches,
            Err(cause) => bail!(
                "{}: the texture `{reference}` cannot be used: {cause}",
                job.path.display()
            ),
        };
        if files.len() > 1 {
            warnings.push(format!(
                "the texture `{reference}` could be {}, so none is taken",
                listed(&files)
            ));
            return Ok(None);
        }
        if !files.is_empty() && mode > SearchMode::Tail {
            warnings.push(format!(
                "the texture `{reference}` is not there, so {} is taken",
                listed(&files)
            ));
        }
        Ok(files.pop())
    }

    /// A file outside the project is passed over, and is an error if no reading finds one inside.
    fn matches(
        &self,
        job: &ModelJob,
        reference: &str,
        modes: impl IntoIterator<Item = SearchMode>,
    ) -> Result<Matches> {
        let mut outside = None;
        for mode in modes {
            let mut files = Vec::new();
            let mut seen = HashSet::new();
            for file in self.search(&job.path, reference, mode) {
                let real = self.identity(&file);
                if !job.boundary.admits(self, &job.path, &real) {
                    // A namesake deep in some other folder is not what the model asked for.
                    if mode <= SearchMode::OtherExtension {
                        outside.get_or_insert(real);
                    }
                } else if seen.insert(real) {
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
        let project_file = match &job.boundary.project.file {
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
