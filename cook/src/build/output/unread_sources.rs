//! Keeps reports from replacing the sources of other packs.

use std::path::Path;

use anyhow::Result;
use cookhouse_outputs::Guard;

use super::bases::Bases;
use crate::build::options::BuildOptions;

/// Refuses a depfile, a trace or a report that would replace a source which this build has not
/// read. Such sources are those of the packs that the output builds on. If the build has failed, it
/// may have stopped early, so the sources of the previous output count too.
pub(crate) fn guard_unread_sources(options: &BuildOptions, has_failed: bool) -> Result<()> {
    if !options.reports().any(Path::exists) {
        return Ok(());
    }
    let bases = Bases::open(&options.bases)?;
    let mut last_output = None;
    if has_failed && options.output.is_file() {
        last_output = crate::files::open_pack_file(&options.output).ok();
    }
    let base_packs = bases.iter().flat_map(|bases| bases.library.packs());
    let mut guard = Guard::of_packs(base_packs.chain(&last_output));
    for report in options.reports() {
        guard.claim(report)?;
    }
    Ok(())
}
