//! Builds one declared pack with everything that it needs, as a `.cooked` file in the cache.

use std::collections::HashSet;

use anyhow::Result;
use cookhouse_authoring::project_file::DeclaredPack;
use cookhouse_formats::ContentHash;
use cookhouse_formats::pack::{PackContents, PackFile};

use super::options::PacksOptions;
use super::project::Project;
use super::report::PacksReport;
use crate::build::{BuildOptions, Progress, build};
use crate::sources::{Observation, folder_of};
use crate::upkeep::PlayManifest;

/// A pack as it would be if it stood alone.
pub(super) struct WholePack {
    pub(super) file: PackFile,
    pub(super) observations: Vec<Observation>,
    /// This keeps garbage collection from taking the file's objects until the packs are written.
    _reservation: PlayManifest,
}

impl WholePack {
    /// Returns `None` if the build has failed, and then `report` says why.
    pub(super) fn cook(
        project: &Project,
        declared: &DeclaredPack,
        options: &PacksOptions,
        progress: &mut dyn FnMut(Progress),
        report: &mut PacksReport,
    ) -> Result<Option<Self>> {
        let inputs = Vec::from_iter(declared.inputs.iter().map(|path| project.resolve(path)));
        // The `.cooked` file's name derives from these paths. The project file is among them
        // because it decides the assets' names, so `cook play` of the same inputs must get another
        // file.
        let mut identity = inputs.clone();
        identity.push(project.path.clone());
        let reservation = PlayManifest::reserve(&options.cache, &identity, &options.settings)?;

        let output = reservation.path.clone();
        let mut build_options = BuildOptions::new(inputs, output, options.cache.clone());
        build_options.project_root = Some(folder_of(&project.path).to_owned());
        build_options.jobs = options.jobs;
        build_options.settings.clone_from(&options.settings);
        build_options.release = options.release;
        build_options.target.clone_from(&options.target);
        build_options.allow_steps = options.allow_steps;
        build_options.strict = options.strict;
        build_options.remote.clone_from(&options.remote);
        build_options.executor.clone_from(&options.executor);
        let mut build_report = build(&build_options, progress)?;

        let observations = std::mem::take(&mut build_report.observations);
        let has_failed = !build_report.failed.is_empty();
        report.add(build_report);
        if has_failed {
            return Ok(None);
        }
        Ok(Some(Self {
            file: crate::files::open_pack_file(&reservation.path)?,
            observations,
            _reservation: reservation,
        }))
    }

    /// The pack's table, to be changed and written anew. It embeds no artefact.
    pub(super) fn contents(&self) -> PackContents {
        let mut contents = PackContents::default();
        for asset in self.file.assets() {
            contents.assets.insert(asset.name.into(), asset.into());
        }
        contents.inputs = self.file.inputs().into();
        contents.sources = self.file.sources().cloned();
        contents
    }

    /// The distinct hashes of the files that its build read.
    pub(super) fn source_hashes(&self) -> HashSet<ContentHash> {
        let files = crate::sources::files_read(&self.observations);
        files.map(|(_, content)| content).collect()
    }
}
