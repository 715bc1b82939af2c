//! Which settings apply to an asset: its project file's, its scene's, and the command line's.

use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context, Result, anyhow, bail, ensure};
use cookhouse_formats::MAX_TEXT_BYTES;
use cookhouse_formats::project_file::{self, ProjectFile};
use cookhouse_formats::settings::{CookSettings, Settings};
use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use super::witness::Witness;

/// Keys and values, of which the later win.
pub(super) type Layers = Vec<(String, String)>;

struct Project {
    folder: PathBuf,
    file: ProjectFile,
    /// Two for each asset: its pattern, and its path taken literally, as a name may hold brackets.
    patterns: GlobSet,
}

/// A project file that cannot be read fails every asset below it, with one message.
type Found = Result<Option<Rc<Project>>, String>;

pub(super) struct Rules<'a> {
    pub(super) witness: &'a Witness,
    command_line: Vec<String>,
    by_folder: HashMap<PathBuf, Found>,
    pub(super) warnings: Vec<String>,
}

impl<'a> Rules<'a> {
    pub(super) fn new(command_line: &[String], witness: &'a Witness) -> Result<Self> {
        let rules =
            Self { witness, command_line: command_line.to_vec(), by_folder: HashMap::new(), warnings: Vec::new() };
        rules.settings(&[]).map(|_| rules)
    }

    /// The text of a scene file or a project file.
    pub(super) fn read_text(&self, path: &Path) -> Result<String> {
        Ok(std::io::read_to_string(self.read_bytes(path)?.as_slice())?)
    }

    /// The bytes of a text file.
    pub(super) fn read_bytes(&self, path: &Path) -> Result<Vec<u8>> {
        if path.metadata().is_ok_and(|file| file.len() > MAX_TEXT_BYTES as u64) {
            self.witness.unread(path);
            bail!("the file is over the limit of {} MiB", MAX_TEXT_BYTES >> 20);
        }
        Ok(self.witness.read(path)?.1)
    }

    /// An absolute path without `..`. Links after the last `..` are kept, so a folder that is linked into a
    /// project belongs to it.
    fn straightened(&self, path: &Path) -> Result<PathBuf> {
        let path = std::path::absolute(path)?;
        match path.ancestors().find(|part| part.components().next_back() == Some(Component::ParentDir)) {
            Some(winding) => Ok(self.witness.identity(winding).join(path.strip_prefix(winding)?)),
            None => Ok(path),
        }
    }

    /// The settings that `layers` give, under the command line's.
    pub(super) fn settings(&self, layers: &[(String, String)]) -> Result<CookSettings> {
        let mut settings = CookSettings::default();
        layers.iter().try_for_each(|(key, value)| settings.set(key, value))?;
        self.command_line.iter().try_for_each(|assignment| settings.assign(assignment))?;
        Ok(settings)
    }

    /// What the asset's project file says: for every asset, and for this one.
    pub(super) fn of(&mut self, asset: &Path) -> Result<[Layers; 2]> {
        let asset = self.straightened(asset)?;
        let Some(project) = self.project(asset.parent()).map_err(|message| anyhow!(message))? else {
            return Ok(Default::default());
        };
        // A pattern that matches a folder matches everything in it.
        let below = asset.strip_prefix(&project.folder)?.ancestors().filter(|part| !part.as_os_str().is_empty());
        let mut matched: Vec<usize> = below.flat_map(|part| project.patterns.matches(part)).map(|at| at / 2).collect();
        matched.sort_unstable();
        let own = matched.into_iter().flat_map(|at| project.file.assets[at].1.iter().cloned());
        Ok([project.file.settings.clone(), own.collect()])
    }

    /// The nearest project file in or above a folder.
    fn project(&mut self, folder: Option<&Path>) -> Found {
        let Some(folder) = folder else { return Ok(None) };
        if !self.by_folder.contains_key(folder) {
            let path = folder.join(project_file::NAME);
            let found = match path.is_file() {
                true => self
                    .read(folder, &path)
                    .map(|read| Some(Rc::new(read)))
                    .map_err(|why| format!("{}: {why:#}", path.display())),
                false => {
                    self.witness.unread(&path);
                    self.project(folder.parent())
                }
            };
            self.by_folder.insert(folder.to_owned(), found);
        }
        self.by_folder[folder].clone()
    }

    fn read(&mut self, folder: &Path, path: &Path) -> Result<Project> {
        let file = ProjectFile::parse(&self.read_text(path)?)?;
        let mut patterns = GlobSetBuilder::new();
        for (written, _) in &file.assets {
            let turned = written.path.replace('\\', "/");
            let pattern = turned.trim_start_matches("./").trim_end_matches('/');
            for text in [pattern, &globset::escape(pattern)] {
                let glob = GlobBuilder::new(text).literal_separator(true).case_insensitive(true).build();
                patterns.add(glob.with_context(|| format!("line {}", written.line))?);
            }
            ensure!(
                !pattern.starts_with('/') && pattern.split('/').all(|name| name != ".."),
                "line {}: `path` must lie below the project file's folder",
                written.line
            );
            let is_plain = !pattern.contains(['*', '?', '[', '{']);
            if is_plain && !self.witness.exists_in_any_case(folder, pattern) {
                self.warnings.push(format!(
                    "{}: line {}: there is no `{}`",
                    path.display(),
                    written.line,
                    written.path
                ));
            }
        }
        Ok(Project { folder: folder.to_owned(), file, patterns: patterns.build()? })
    }
}
