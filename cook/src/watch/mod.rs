//! `cook watch`: builds again whenever something that the last build looked at changes.
//!
//! The system's change events only wake the loop. It then repeats the last build's queries about its
//! sources, and builds if an answer differs. So a needless event, such as one for the build's own
//! output, causes no build, and an overflowed event queue loses no change.

mod monitor;
mod watch_list;

use std::ops::ControlFlow;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::Result;
use cookhouse_cache::{FileHashCache, Store};
use rayon::prelude::*;

use crate::records::Journal;
use crate::sources::{FolderCache, Observation, digest_within_limits};
use crate::{BuildOptions, BuildReport, Progress, build};
use monitor::Monitor;
use watch_list::WatchList;

/// The delay before a retry after an error that no source caused, such as an unwritable output.
const RETRY_PAUSE: Duration = Duration::from_secs(2);

const SHORTEST_POLL_PAUSE: Duration = Duration::from_millis(200);

/// The pause between polls is at least this many times as long as a poll, which bounds the CPU load.
const PAUSE_PER_POLL_TIME: u32 = 5;

/// Builds, and builds again after each change, until `on_build` breaks. `on_build` gets the report of
/// each build, except for a retry that fails in the same way.
///
/// An error is returned if the first build gives one, or if the sources cannot be watched.
pub fn watch(
    options: &BuildOptions,
    mut progress: impl FnMut(Progress),
    mut on_build: impl FnMut(&BuildReport) -> ControlFlow<()>,
) -> Result<()> {
    let mut monitor = (!options.poll).then(Monitor::new).transpose()?;
    let mut report = build(options, &mut progress)?;
    while on_build(&report).is_continue() {
        match &mut monitor {
            Some(monitor) => wait_for_change(monitor, options, &report)?,
            None => poll_for_change(options, &report)?,
        }
        let mut last_failure = None;
        report = loop {
            let failed = match build(options, &mut progress) {
                Ok(report) => break report,
                Err(error) => BuildReport {
                    failed: vec![format!("{error:#}")],
                    ..Default::default()
                },
            };
            if last_failure.as_ref() != Some(&failed) && on_build(&failed).is_break() {
                return Ok(());
            }
            last_failure = Some(failed);
            std::thread::sleep(RETRY_PAUSE);
        };
    }
    Ok(())
}

fn wait_for_change(
    monitor: &mut Monitor,
    options: &BuildOptions,
    last: &BuildReport,
) -> Result<()> {
    loop {
        // The list is made afresh each time, as a new folder has to be watched even while it is empty.
        monitor.wait(&WatchList::of(options, &last.observations))?;
        if output_was_deleted(options, last) || !changed_sources(options, last)?.is_empty() {
            return Ok(());
        }
    }
}

fn poll_for_change(options: &BuildOptions, last: &BuildReport) -> Result<()> {
    let mut earlier_changes = Vec::new();
    loop {
        let start = Instant::now();
        let changes = changed_sources(options, last)?;
        // Saving a file takes several writes, so a build starts only when two polls agree.
        let has_settled = !changes.is_empty() && changes == earlier_changes;
        if has_settled || output_was_deleted(options, last) {
            return Ok(());
        }
        earlier_changes = changes;
        std::thread::sleep(SHORTEST_POLL_PAUSE.max(start.elapsed() * PAUSE_PER_POLL_TIME));
    }
}

fn output_was_deleted(options: &BuildOptions, last: &BuildReport) -> bool {
    (last.written || last.up_to_date) && !options.dry_run && !options.output.exists()
}

/// Repeats a build's queries, and returns those whose answers have changed, with their new answers.
fn changed_sources(options: &BuildOptions, last: &BuildReport) -> Result<Vec<Observation>> {
    let store = Store::new(&options.cache);
    let mut hashes = FileHashCache::load(&store, Journal::scope(&options.inputs, &options.output)?);
    hashes.keep_unused();
    let folders = FolderCache::default();
    let content = |path: &Path| digest_within_limits(&hashes, path).ok();
    let changes = last.observations.par_iter().filter_map(|(query, old)| {
        let new = query.ask(&folders, content);
        (new != *old).then(|| (query.clone(), new))
    });
    let changes = changes.collect();
    if !options.dry_run {
        hashes.save();
    }
    Ok(changes)
}
