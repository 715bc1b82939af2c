//! Resolves an asset's settings from its project file, its scene file and the command line.

use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail, ensure};
use cookhouse_authoring::WarningKind;
use cookhouse_authoring::project_file;
use cookhouse_authoring::project_file::ProjectFile;
use cookhouse_authoring::scene_file::Reference;
use cookhouse_settings::toml_file::MAX_TEXT_BYTES;
use cookhouse_settings::{CookSettings, Settings};

use super::names::absolute_path;
use super::root::RootRules;
use super::target::Target;
use crate::build::options::BuildOptions;
use crate::build::report::BuildReport;
use crate::build::warnings::Warning;
use crate::sources::patterns::{self, PatternSet};
use crate::sources::{AllowedFolders, Boundary, SourceTracker};

/// Assignments to settings, as keys and values. A later one overrides an earlier one.
pub(crate) type SettingList = Vec<(String, String)>;

/// Marks the key of an assignment that applies after a target's caps.
const AFTER_CAPS: &str = "target:";

/// The settings that `--release` gives, unless a project, a scene or the command line sets others.
const RELEASE_SETTINGS: [(&str, &str); 1] = [("texture.rdo", "1")];

/// The settings that a project file gives an asset.
#[derive(Default)]
pub(crate) struct AssetRules {
    /// The settings for every asset of the project, and then those of the build's target.
    pub(crate) project: SettingList,
    /// The settings of the `[[asset]]` entries that match this one.
    pub(crate) asset: SettingList,
    /// The warnings that the project and those entries waive.
    pub(crate) waived: Vec<WarningKind>,
}

/// A project file that has been read.
struct Project {
    folder: PathBuf,
    file: ProjectFile,
    /// The pattern of each `[[asset]]` entry.
    patterns: PatternSet,
    /// The canonical paths of the file's `extra_folders`.
    extra_folders: Vec<PathBuf>,
}

/// A project file that cannot be read fails every asset below it, with one message.
type ProjectLookup = Result<Option<Rc<Project>>, String>;

/// Finds and reads project files, and resolves settings.
pub(crate) struct ProjectRules {
    pub(crate) tracker: Arc<SourceTracker>,
    /// The build's root, if the inputs do not decide it.
    fixed_root: Option<PathBuf>,
    target_name: String,
    /// This has no settings until the root's project file has been read.
    target: Target,
    is_release: bool,
    allows_steps: bool,
    command_line: Vec<String>,
    by_folder: HashMap<PathBuf, ProjectLookup>,
    /// The folders that every model may use. It is empty until [`Self::allow_inputs`] is called.
    allowed_folders: Arc<AllowedFolders>,
    pub(crate) warnings: Vec<Warning>,
    /// The patterns that match nothing. One project file may serve many builds, so these fail no strict build.
    pub(crate) unmatched_patterns: Vec<Warning>,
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

impl ProjectRules {
    pub(crate) fn new(command_line: &[String], tracker: Arc<SourceTracker>) -> Result<Self> {
        let rules = Self {
            tracker,
            fixed_root: None,
            target_name: project_file::DEFAULT_TARGET.into(),
            target: Target::default(),
            is_release: false,
            allows_steps: false,
            command_line: command_line.to_vec(),
            by_folder: HashMap::new(),
            allowed_folders: Arc::default(),
            warnings: Vec::new(),
            unmatched_patterns: Vec::new(),
        };
        // This refuses a bad setting on the command line before any work is done.
        rules.settings(&[])?;
        Ok(rules)
    }

    pub(crate) fn for_build(options: &BuildOptions, tracker: Arc<SourceTracker>) -> Result<Self> {
        let mut rules = Self::new(&options.settings, tracker)?;
        rules.fixed_root.clone_from(&options.project_root);
        rules.is_release = options.release;
        rules.allows_steps = options.allow_steps;
        if let Some(target) = &options.target {
            rules.target_name.clone_from(target);
        }
        Ok(rules)
    }

    /// Lets every model use the files in these inputs and in their projects. Only an input's own project file
    /// can add folders, because one that lies deeper may have come with a download.
    pub(super) fn allow_inputs(&mut self, inputs: &[PathBuf]) -> Result<()> {
        let mut allowed = AllowedFolders::default();
        let mut result = Ok(());
        for input in inputs {
            allowed.roots.insert(self.tracker.canonical(input));
            let path = self.normalize_path(input)?;
            let folder = if path.is_dir() {
                Some(path.as_path())
            } else {
                path.parent()
            };
            match self.nearest_project(folder) {
                Ok(Some(project)) => {
                    allowed
                        .roots
                        .insert(self.tracker.canonical(&project.folder));
                    allowed.roots.extend(project.extra_folders.iter().cloned());
                    allowed
                        .project_file
                        .get_or_insert_with(|| project.folder.join(project_file::NAME));
                }
                Ok(None) => {
                    allowed.roots.insert(self.tracker.canonical(Path::new(".")));
                }
                Err(message) => result = Err(anyhow!(message)),
            }
        }
        self.allowed_folders = allowed.into();
        result
    }

    /// Returns the rules of the project file at the root of a build of these inputs. The root is the folder
    /// of the nearest project file in or above the inputs' common folder, or else that folder.
    pub(super) fn root_rules(&mut self, inputs: &[PathBuf], report: &mut BuildReport) -> RootRules {
        let start = match &self.fixed_root {
            Some(root) => absolute_path(&self.tracker, root),
            None => self.common_folder(inputs),
        };
        let tracker = self.tracker.clone();
        let project = self.nearest_project(Some(&start));
        let project = report.ok_or_fail(project.map_err(|message| anyhow!(message)));
        let is_unreadable = project.is_none();
        let project = project.flatten();
        let no_file = ProjectFile::default();
        let folder = project.as_ref().map_or(&start, |project| &project.folder);
        let file = project.as_ref().map_or(&no_file, |project| &project.file);
        let of_steps = file.steps.iter().map(|step| &step.path);
        let of_budgets = file
            .budgets
            .iter()
            .filter_map(|budget| budget.path.as_ref());
        for written in file.raw.iter().chain(of_steps).chain(of_budgets) {
            self.warn_if_unmatched(folder, written);
        }
        let mut target = Target::named(&self.target_name, file);
        if project.is_some() {
            target = target.with_context(|| folder.join(project_file::NAME).display().to_string());
        }
        self.target = report.ok_or_fail(target).unwrap_or_default();
        let mut root = RootRules::new(tracker, folder.clone(), file, report);
        root.is_unreadable = is_unreadable;
        root.steps.may_run_programs = self.allows_steps;
        root.budgets.retain(|budget| {
            budget
                .target
                .as_ref()
                .is_none_or(|name| *name == self.target_name)
        });
        root
    }

    fn common_folder(&self, inputs: &[PathBuf]) -> PathBuf {
        let mut common: Option<PathBuf> = None;
        for input in inputs {
            let mut folder = absolute_path(&self.tracker, input);
            if !folder.is_dir() {
                folder.pop();
            }
            let common = common.get_or_insert_with(|| folder.clone());
            while !folder.starts_with(&common) && common.pop() {}
        }
        common.unwrap_or_default()
    }

    /// Returns the folders from which a model may reference files.
    pub(super) fn boundary(&mut self, model: &Path) -> Result<Boundary> {
        let model = self.normalize_path(model)?;
        let nearest = self
            .nearest_project(model.parent())
            .map_err(|message| anyhow!(message))?;
        Ok(Boundary {
            allowed: self.allowed_folders.clone(),
            nearest_project: nearest.map(|project| project.folder.clone()),
        })
    }

    /// The text of a scene file or a project file.
    pub(crate) fn read_text(&self, path: &Path) -> Result<String> {
        Ok(std::io::read_to_string(self.read_bytes(path)?.as_slice())?)
    }

    /// The bytes of a text file.
    pub(crate) fn read_bytes(&self, path: &Path) -> Result<Vec<u8>> {
        if path
            .metadata()
            .is_ok_and(|file| file.len() > MAX_TEXT_BYTES as u64)
        {
            // The file is recorded with its hash even though it is refused. Otherwise it would seem
            // to have changed whenever the build's queries are repeated.
            self.tracker.digest(path).ok();
            bail!("the file is over the limit of {} MiB", MAX_TEXT_BYTES >> 20);
        }
        let (_, bytes) = self.tracker.read(path)?;
        Ok(bytes)
    }

    /// An absolute path without `..`. Links after the last `..` are kept, so a folder that is linked into a
    /// project belongs to it.
    fn normalize_path(&self, path: &Path) -> Result<PathBuf> {
        let path = std::path::absolute(path)?;
        match path
            .ancestors()
            .find(|part| part.components().next_back() == Some(Component::ParentDir))
        {
            Some(last_parent_step) => Ok(self
                .tracker
                .canonical(last_parent_step)
                .join(path.strip_prefix(last_parent_step)?)),
            None => Ok(path),
        }
    }

    /// The settings that `assignments` give, within the target's caps, and overridden by the command
    /// line.
    pub(crate) fn settings(&self, assignments: &[(String, String)]) -> Result<CookSettings> {
        let mut settings = CookSettings::default();
        if self.is_release {
            for (key, value) in RELEASE_SETTINGS {
                settings.set(key, value)?;
            }
        }
        let mut after_caps = Vec::new();
        for (key, value) in assignments {
            match key.strip_prefix(AFTER_CAPS) {
                Some(key) => after_caps.push((key, value)),
                None => settings.set(key, value)?,
            }
        }
        self.target.apply_caps(&mut settings)?;
        for (key, value) in after_caps {
            settings.set(key, value)?;
        }
        for assignment in self.command_line.iter() {
            settings.assign(assignment)?;
        }
        Ok(settings)
    }

    /// The settings that the nearest project file gives an asset.
    pub(crate) fn for_asset(&mut self, asset: &Path) -> Result<AssetRules> {
        let asset = self.normalize_path(asset)?;
        let Some(project) = self
            .nearest_project(asset.parent())
            .map_err(|message| anyhow!(message))?
        else {
            return Ok(AssetRules {
                project: self.target.settings.clone(),
                ..AssetRules::default()
            });
        };
        let matching_entries = project
            .patterns
            .covering(asset.strip_prefix(&project.folder)?);
        let mut rules = AssetRules {
            project: [project.file.settings.as_slice(), &self.target.settings].concat(),
            asset: Vec::new(),
            waived: project.file.waived.clone(),
        };
        for entry in matching_entries {
            let (_, settings) = &project.file.assets[entry];
            rules.asset.extend(settings.iter().cloned());
            let for_target = project.file.targets_by_asset[entry].get(&self.target_name);
            for (key, value) in for_target.into_iter().flatten() {
                rules
                    .asset
                    .push((format!("{AFTER_CAPS}{key}"), value.clone()));
            }
            rules.waived.extend(&project.file.waived_by_asset[entry]);
        }
        Ok(rules)
    }

    /// The nearest project file in or above a folder. The search does not climb into a public folder, where the file
    /// could be anyone's.
    fn nearest_project(&mut self, folder: Option<&Path>) -> ProjectLookup {
        let Some(folder) = folder else {
            return Ok(None);
        };
        if let Some(known) = self.by_folder.get(folder) {
            return known.clone();
        }
        let path = folder.join(project_file::NAME);
        let nearest = if path.is_file() {
            match self.read_project(folder, &path) {
                Ok(project) => Ok(Some(Rc::new(project))),
                Err(why) => Err(format!("{}: {why:#}", path.display())),
            }
        } else {
            self.tracker.record_unread(&path);
            self.nearest_project(folder.parent().filter(|parent| !is_public(parent)))
        };
        self.by_folder.insert(folder.to_owned(), nearest.clone());
        nearest
    }

    fn read_project(&mut self, folder: &Path, path: &Path) -> Result<Project> {
        let file = ProjectFile::parse(&self.read_text(path)?)?;
        let mut asset_patterns = Vec::new();
        for (written, _) in &file.assets {
            asset_patterns.push(checked_pattern(written, "path")?);
            self.warn_if_unmatched(folder, written);
        }
        for written in &file.raw {
            checked_pattern(written, "raw")?;
        }
        let of_steps = file.steps.iter().map(|step| &step.path);
        for written in of_steps.chain(
            file.budgets
                .iter()
                .filter_map(|budget| budget.path.as_ref()),
        ) {
            checked_pattern(written, "path")?;
        }
        for written in &file.exclude {
            checked_pattern(written, "exclude")?;
        }
        let mut extra_folders = Vec::new();
        for written in &file.extra_folders {
            match self.tracker.folder_at(folder, &written.path) {
                Some(found) => extra_folders.push(found),
                None => self.warnings.push(missing_warning(folder, written)),
            }
        }
        Ok(Project {
            folder: folder.to_owned(),
            file,
            patterns: PatternSet::new(&asset_patterns)?,
            extra_folders,
        })
    }

    /// `written` is a pattern of the project file in `folder`.
    fn warn_if_unmatched(&mut self, folder: &Path, written: &Reference) {
        let pattern = patterns::normalize(&written.path);
        if !patterns::is_glob(&pattern) {
            if !self.tracker.exists(folder, &pattern) {
                self.warnings.push(missing_warning(folder, written));
            }
        } else if !self.tracker.matches_anything(folder, &pattern) {
            let path = folder.join(project_file::NAME);
            let message = format!("line {}: `{}` matches nothing", written.line, written.path);
            self.unmatched_patterns.push(Warning::about(
                &path,
                WarningKind::UnmatchedGlob,
                message,
            ));
        }
    }
}

fn missing_warning(folder: &Path, written: &Reference) -> Warning {
    let path = folder.join(project_file::NAME);
    let message = format!("line {}: there is no `{}`", written.line, written.path);
    Warning::about(&path, WarningKind::MissingPath, message)
}

/// Checks the pattern that is written under `key`, and returns its normalised form.
fn checked_pattern(written: &Reference, key: &str) -> Result<String> {
    let pattern = patterns::normalize(&written.path);
    patterns::globs(&pattern).with_context(|| format!("line {}", written.line))?;
    ensure!(
        !pattern.starts_with('/') && pattern.split('/').all(|name| name != ".."),
        "line {}: `{key}` must lie below the project file's folder",
        written.line
    );
    Ok(pattern)
}
