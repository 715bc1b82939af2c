//! The options of `cook packs`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use cookhouse_cache::{ExecutorOptions, RemoteOptions};

/// A project, and the options for all of its packs. [`crate::BuildOptions`] describes each option
/// in full.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PacksOptions {
    /// A project file, or the folder that holds it.
    pub project: PathBuf,
    /// The cache folder. It must be writable.
    pub cache: PathBuf,
    /// Worker threads; one for each core if absent.
    pub jobs: Option<NonZeroUsize>,
    /// `KEY=VALUE` cook settings.
    pub settings: Vec<String>,
    /// Spends time on making the packs smaller.
    pub release: bool,
    /// The target's name, if it is not `desktop`.
    pub target: Option<String>,
    /// Lets the project file's `[[step]]` entries start programs.
    pub allow_steps: bool,
    /// A warning about the sources fails the build.
    pub strict: bool,
    /// A shared cache behind the local one.
    pub remote: Option<RemoteOptions>,
    /// A server that runs the heavy steps.
    pub executor: Option<ExecutorOptions>,
}

impl PacksOptions {
    /// Options with default settings.
    pub fn new(project: PathBuf, cache: PathBuf) -> Self {
        Self {
            project,
            cache,
            jobs: None,
            settings: Vec::new(),
            release: false,
            target: None,
            allow_steps: false,
            strict: false,
            remote: None,
            executor: None,
        }
    }
}
