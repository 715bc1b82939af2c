//! `cook packs`: cooks every pack that a project file declares, and stores what they share once.
//!
//! 1. [`whole`] builds each pack as if it stood alone, into a `.cooked` file in the cache.
//! 2. [`common`] chooses the assets that move to the common pack.
//! 3. [`split`] leaves out of each pack what its bases and the common pack hold.
//! 4. [`write`] replaces the packs that have changed.
//!
//! A pack's *bases* are the packs that it builds on, and that are mounted before it. The *common
//! pack* is an extra base that holds what several packs need.

mod common;
mod options;
mod project;
mod report;
mod split;
mod whole;
mod write;

use anyhow::Result;
use cookhouse_cache::Store;
use cookhouse_outputs::Guard;

pub use options::PacksOptions;
pub use report::{PacksReport, WrittenPack};

use super::scheduler::Progress;
use crate::sources::files_read;
use project::Project;
use split::SplitPack;
use whole::WholePack;

/// Builds the packs of a project. Bad sources are listed in the report, and then no pack is replaced. An
/// error means a bad project file or bad options, or that a pack could not be written.
pub fn build_packs(
    options: &PacksOptions,
    mut progress: impl FnMut(Progress),
) -> Result<PacksReport> {
    let project = Project::read(&options.project)?;
    let mut report = PacksReport::default();
    let mut whole_packs = Vec::new();
    for declared in &project.packs {
        let whole = WholePack::cook(&project, declared, options, &mut progress, &mut report)?;
        whole_packs.extend(whole);
    }
    if !report.build.failed.is_empty() {
        return Ok(report);
    }

    let packs = split::split(&project, &whole_packs)?;
    guard_outputs(&whole_packs, &packs)?;
    let store = Store::new(&options.cache);
    for pack in &packs {
        report.packs.push(write::write_if_changed(pack, &store)?);
    }
    report.build.up_to_date = report.packs.iter().all(|pack| pack.up_to_date);
    report.build.written = !report.build.up_to_date;
    Ok(report)
}

/// Refuses an output that would replace a source of any pack, or another output.
fn guard_outputs(whole_packs: &[WholePack], packs: &[SplitPack]) -> Result<()> {
    let mut read = Vec::new();
    for whole in whole_packs {
        read.extend(files_read(&whole.observations).map(|(path, _)| path.to_owned()));
    }
    let mut guard = Guard::of_files(read);
    for pack in packs {
        guard.claim(pack.output())?;
    }
    Ok(())
}
