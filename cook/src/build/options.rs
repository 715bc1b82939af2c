//! The options of a build.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use cookhouse_cache::{ExecutorOptions, RemoteOptions};
use cookhouse_outputs::Guard;

use crate::sources::{InputKind, Observation, files_read};

const DEFAULT_MEMORY_BUDGET_BYTES: u64 = 4 << 30;

/// The two kinds of file that a build can write.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum OutputKind {
    /// A `.pack` file, which contains every artefact.
    Pack,
    /// A `.cooked` file, which references the artefacts in the cache.
    Cooked,
}

impl OutputKind {
    pub(crate) fn of(path: &Path) -> Result<Self> {
        match crate::files::extension(path).as_str() {
            "pack" => Ok(Self::Pack),
            "cooked" => Ok(Self::Cooked),
            _ => bail!(
                "{}: the output must end in .pack or .cooked",
                path.display()
            ),
        }
    }
}

/// The inputs, the output and the options of a build.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BuildOptions {
    /// Models, images, scene files, and folders of them.
    pub inputs: Vec<PathBuf>,
    /// A `.pack` or a `.cooked` file.
    pub output: PathBuf,
    /// The packs that the output builds on. What they hold is left out of it.
    pub bases: Vec<PathBuf>,
    /// The folder of the project file that names the assets, if the inputs are not to decide it.
    pub(crate) project_root: Option<PathBuf>,
    /// The cache folder.
    pub cache: PathBuf,
    /// Worker threads; one for each core if absent. The output does not depend on it.
    pub jobs: Option<NonZeroUsize>,
    /// `KEY=VALUE` cook settings. They override the settings in scene files and project files.
    pub settings: Vec<String>,
    /// Spends time on making the pack smaller.
    pub release: bool,
    /// The name of a built-in target, or of a `[target.NAME]` in the project file. The default is
    /// `desktop`.
    pub target: Option<String>,
    /// Lets the project file's `[[step]]` entries start programs.
    pub allow_steps: bool,
    /// A warning about the sources fails the build.
    pub strict: bool,
    /// The output is written even if some assets are broken, with placeholders for them. The build still
    /// counts as failed.
    pub keep_going: bool,
    /// [`crate::watch`] looks at the sources again and again, instead of waiting for the system's change
    /// events. Network folders send none.
    pub poll: bool,
    /// The limit, in bytes, on the estimated memory of all running steps. One step may always run,
    /// even if it exceeds the limit.
    pub memory_budget: u64,
    /// A shared cache behind the local one.
    pub remote: Option<RemoteOptions>,
    /// A server that runs the heavy steps. The program must handle the `work` command by calling
    /// [`crate::work`].
    pub executor: Option<ExecutorOptions>,
    /// Nothing is baked or written; [`crate::BuildReport::pending`] lists what would run.
    pub dry_run: bool,
    /// Every step is also cooked afresh, on another number of workers. A result that differs is a failure.
    pub verify_determinism: bool,
    /// Where to write the output's dependencies, for Make and Ninja.
    pub depfile: Option<PathBuf>,
    /// Where to write a Chrome trace of the steps.
    pub trace: Option<PathBuf>,
    /// Where to write the artefacts' sizes and cook times, as an HTML page or as JSON.
    pub report: Option<PathBuf>,
}

impl BuildOptions {
    /// Options with default settings.
    pub fn new(inputs: Vec<PathBuf>, output: PathBuf, cache: PathBuf) -> Self {
        Self {
            inputs,
            output,
            bases: Vec::new(),
            project_root: None,
            cache,
            jobs: None,
            settings: Vec::new(),
            release: false,
            target: None,
            allow_steps: false,
            strict: false,
            keep_going: false,
            poll: false,
            memory_budget: DEFAULT_MEMORY_BUDGET_BYTES,
            remote: None,
            executor: None,
            dry_run: false,
            verify_determinism: false,
            depfile: None,
            trace: None,
            report: None,
        }
    }

    /// The location of the remote cache, if the build uploads to one.
    pub(super) fn upload_target(&self) -> Option<&String> {
        let remote = self.remote.as_ref()?;
        (!remote.read_only).then_some(&remote.location)
    }

    /// Every file that the build writes outside its cache.
    pub(super) fn outputs(&self) -> impl Iterator<Item = &Path> {
        std::iter::once(self.output.as_path()).chain(self.reports())
    }

    pub(super) fn reports(&self) -> impl Iterator<Item = &Path> {
        let reports = [&self.depfile, &self.trace, &self.report];
        reports.into_iter().filter_map(Option::as_deref)
    }

    /// Refuses an output that would replace an input, a file that the build has read, or another output.
    pub(super) fn guard_outputs(&self, observations: &[Observation]) -> Result<()> {
        let read = files_read(observations).map(|(path, _)| path.to_owned());
        let mut guard = Guard::of_files(read.chain(self.inputs.iter().cloned()).collect());
        Ok(self.outputs().try_for_each(|output| guard.claim(output))?)
    }

    /// Refuses a trace, a report or a depfile whose name has the wrong extension. An option whose
    /// value was forgotten takes the next input as its value, and would overwrite that file.
    pub(super) fn check_report_names(&self) -> Result<()> {
        for (path, what, extensions) in [
            (&self.trace, "trace", &["json"][..]),
            (&self.report, "report", &["html", "json"]),
        ] {
            let Some(path) = path else { continue };
            ensure!(
                extensions.contains(&crate::files::extension(path).as_str()),
                "{}: the {what} must end in .{}",
                path.display(),
                extensions.join(" or .")
            );
        }
        if let Some(path) = &self.depfile {
            let looks_like_source_or_pack =
                InputKind::of(path).is_some() || OutputKind::of(path).is_ok();
            ensure!(
                !looks_like_source_or_pack,
                "{}: the depfile cannot be named like a source or a pack",
                path.display()
            );
        }
        Ok(())
    }
}
