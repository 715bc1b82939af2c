//! Which settings apply to an asset: its project file's, its scene's, and the command line's.

use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail, ensure};
use cookhouse_formats::MAX_TEXT_BYTES;
use cookhouse_formats::project_file::{self, ProjectFile};
use cookhouse_formats::scene_file::Reference;
use cookhouse_formats::settings::{CookSettings, Settings};
use globset::{GlobSet, GlobSetBuilder};

use super::boundary::{self, Boundary};
use super::patterns;
use super::tracker::SourceTracker;

/// Keys and values, of which the later win.
pub(super) type SettingList = Vec<(String, String)>;

struct Project {
    folder: PathBuf,
    file: ProjectFile,
    /// Two for each asset: its pattern, and its path taken literally, as a name may hold brackets.
    patterns: GlobSet,
    /// Those of the file, with every link resolved.
    extra_folders: Vec<PathBuf>,
}

/// A project file that cannot be read fails every asset below it, with one message.
type Found = Result<Option<Rc<Project>>, String>;

pub(super) struct ProjectRules<'a> {
    pub(super) tracker: &'a SourceTracker,
    command_line: Vec<String>,
    by_folder: HashMap<PathBuf, Found>,
    /// What all the models may use. It is empty until [`Self::admit`].
    admitted: Arc<boundary::Project>,
    pub(super) warnings: Vec<String>,
    /// The patterns that match nothing. One project file may serve many builds, so these fail no strict build.
    pub(super) unmatched_patterns: Vec<String>,
}

/// Whether anyone may put a file into this folder, as into `/tmp`.
#[cfg(unix)]
fn is_public(folder: &Path) -> bool {
    use std::os::unix::fs::PermissionsExt;
    const STICKY_AND_WRITABLE_BY_ALL: u32 = 0o1002;
    let mode = folder
        .metadata()
        .map_or(0, |folder| folder.permissions().mode());
    mode & STICKY_AND_WRITABLE_BY_ALL == STICKY_AND_WRITABLE_BY_ALL
}

#[cfg(not(unix))]
fn is_public(_: &Path) -> bool {
    false
}

impl<'a> ProjectRules<'a> {
    pub(super) fn new(command_line: &[String], tracker: &'a SourceTracker) -> Result<Self> {
        let rules = Self {
            tracker,
            command_line: command_line.to_vec(),
            by_folder: HashMap::new(),
            admitted: Arc::default(),
            warnings: Vec::new(),
            unmatched_patterns: Vec::new(),
        };
        rules.settings(&[]).map(|_| rules)
    }

    /// Lets every model use the files in these inputs, and in their projects. Only an input's own project file can add
    /// folders: one that lies deeper may have come with a download.
    pub(super) fn admit(&mut self, inputs: &[PathBuf]) -> Result<()> {
        let mut admitted = boundary::Project::default();
        let mut fault = None;
        for input in inputs {
            admitted.places.insert(self.tracker.identity(input));
            let path = self.normalize_path(input)?;
            match self.project(if path.is_dir() {
                Some(&path)
            } else {
                path.parent()
            }) {
                Ok(Some(project)) => {
                    admitted
                        .places
                        .insert(self.tracker.identity(&project.folder));
                    admitted
                        .places
                        .extend(project.extra_folders.iter().cloned());
                    admitted
                        .file
                        .get_or_insert_with(|| project.folder.join(project_file::NAME));
                }
                Ok(None) => {
                    _ = admitted
                        .places
                        .insert(self.tracker.identity(Path::new(".")))
                }
                Err(message) => fault = Some(message),
            }
        }
        self.admitted = admitted.into();
        fault.map_or(Ok(()), |message| Err(anyhow!(message)))
    }

    /// Where a model's files may lie.
    pub(super) fn boundary(&mut self, model: &Path) -> Result<Boundary> {
        let model = self.normalize_path(model)?;
        let nearest = self
            .project(model.parent())
            .map_err(|message| anyhow!(message))?;
        Ok(Boundary {
            project: self.admitted.clone(),
            nearest_project: nearest.map(|project| project.folder.clone()),
        })
    }

    /// The text of a scene file or a project file.
    pub(super) fn read_text(&self, path: &Path) -> Result<String> {
        Ok(std::io::read_to_string(self.read_bytes(path)?.as_slice())?)
    }

    /// The bytes of a text file.
    pub(super) fn read_bytes(&self, path: &Path) -> Result<Vec<u8>> {
        if path
            .metadata()
            .is_ok_and(|file| file.len() > MAX_TEXT_BYTES as u64)
        {
            self.tracker.record_unread(path);
            bail!("the file is over the limit of {} MiB", MAX_TEXT_BYTES >> 20);
        }
        Ok(self.tracker.read(path)?.1)
    }

    /// An absolute path without `..`. Links after the last `..` are kept, so a folder that is linked into a
    /// project belongs to it.
    fn normalize_path(&self, path: &Path) -> Result<PathBuf> {
        let path = std::path::absolute(path)?;
        match path
            .ancestors()
            .find(|part| part.components().next_back() == Some(Component::ParentDir))
        {
            Some(winding) => Ok(self
                .tracker
                .identity(winding)
                .join(path.strip_prefix(winding)?)),
            None => Ok(path),
        }
    }

    /// The settings that `layers` give, under the command line's.
    pub(super) fn settings(&self, layers: &[(String, String)]) -> Result<CookSettings> {
        let mut settings = CookSettings::default();
        for (key, value) in layers.iter() {
            settings.set(key, value)?;
        }
        for assignment in self.command_line.iter() {
            settings.assign(assignment)?;
        }
        Ok(settings)
    }

    /// What the asset's project file says: for every asset, and for this one.
    pub(super) fn of(&mut self, asset: &Path) -> Result<[SettingList; 2]> {
        let asset = self.normalize_path(asset)?;
        let Some(project) = self
            .project(asset.parent())
            .map_err(|message| anyhow!(message))?
        else {
            return Ok(Default::default());
        };
        // A pattern that matches a folder matches everything in it.
        let below = asset
            .strip_prefix(&project.folder)?
            .ancestors()
            .filter(|part| !part.as_os_str().is_empty());
        let matched = below.flat_map(|part| project.patterns.matches(patterns::subject(part)));
        let mut matched: Vec<usize> = matched.map(|at| at / 2).collect();
        matched.sort_unstable();
        let own = matched
            .into_iter()
            .flat_map(|at| project.file.assets[at].1.iter().cloned());
        Ok([project.file.settings.clone(), own.collect()])
    }

    /// The nearest project file in or above a folder. The search does not climb into a public folder, where the file
    /// could be anyone's.
    fn project(&mut self, folder: Option<&Path>) -> Found {
        let Some(folder) = folder else {
            return Ok(None);
        };
        if !self.by_folder.contains_key(folder) {
            let path = folder.join(project_file::NAME);
            let found = match path.is_file() {
                true => self
                    .read(folder, &path)
                    .map(|read| Some(Rc::new(read)))
                    .map_err(|why| format!("{}: {why:#}", path.display())),
                false => {
                    self.tracker.record_unread(&path);
                    self.project(folder.parent().filter(|above| !is_public(above)))
                }
            };
            self.by_folder.insert(folder.to_owned(), found);
        }
        self.by_folder[folder].clone()
    }

    fn read(&mut self, folder: &Path, path: &Path) -> Result<Project> {
        let file = ProjectFile::parse(&self.read_text(path)?)?;
        let absent = |written: &Reference| {
            format!(
                "{}: line {}: there is no `{}`",
                path.display(),
                written.line,
                written.path
            )
        };
        let mut globs = GlobSetBuilder::new();
        for (written, _) in &file.assets {
            let pattern = patterns::normalize(&written.path);
            for glob in
                patterns::globs(&pattern).with_context(|| format!("line {}", written.line))?
            {
                globs.add(glob);
            }
            ensure!(
                !pattern.starts_with('/') && pattern.split('/').all(|name| name != ".."),
                "line {}: `path` must lie below the project file's folder",
                written.line
            );
            if !patterns::is_glob(&pattern) {
                if !self.tracker.exists(folder, &pattern) {
                    self.warnings.push(absent(written));
                }
            } else if !self.tracker.matches_anything(folder, &pattern) {
                let place = format!("{}: line {}", path.display(), written.line);
                self.unmatched_patterns
                    .push(format!("{place}: `{}` matches nothing", written.path));
            }
        }
        let mut extra_folders = Vec::new();
        for written in &file.extra_folders {
            match self.tracker.folder_at(folder, &written.path) {
                Some(found) => extra_folders.push(found),
                None => self.warnings.push(absent(written)),
            }
        }
        Ok(Project {
            folder: folder.to_owned(),
            file,
            patterns: globs.build()?,
            extra_folders,
        })
    }
}
