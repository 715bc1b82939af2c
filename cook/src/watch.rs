//! `cook watch`: builds again whenever something that the last build looked at changes.
//!
//! It polls the files and folders that the build looked at, comparing time stamps in place of content. Unlike
//! change notifications, polling works on network folders and for files that do not exist yet.
//!
//! A file's *stamp* is a hash of its metadata, which changes when the file does.

use std::ops::ControlFlow;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::Result;
use cookhouse_cache::{Digest, trusted_stamp};
use cookhouse_formats::ContentHash;

use crate::sources::{FolderCache, Observation};
use crate::{BuildOptions, BuildReport, Progress, build};

const SHORTEST_PAUSE: Duration = Duration::from_millis(100);

/// The delay before a retry after an error that no source caused, such as an unwritable output.
const RETRY_PAUSE: Duration = Duration::from_secs(2);

/// The pause between polls is at least this many times as long as a poll, which bounds the CPU load.
const PAUSE_PER_POLL_TIME: u32 = 5;

/// A file that has just been saved could be saved again with the same timestamps. Its stamp
/// therefore changes again once the file is old enough to trust, which triggers one more build.
fn file_stamp(path: &Path) -> Option<Digest> {
    let file = path.metadata().ok()?;
    trusted_stamp(&file).or_else(|| {
        Some(Digest::of(
            format!("{:?}", (file.len(), file.modified().ok())).as_bytes(),
        ))
    })
}

fn poll(observations: &[Observation]) -> Vec<Option<ContentHash>> {
    let folder_cache = FolderCache::default();
    observations
        .iter()
        .map(|(query, _)| query.ask(&folder_cache, file_stamp))
        .collect()
}

/// Builds, and builds again after each change, until `on_build` breaks. `on_build` gets the report of the
/// first build, and of each later one that wrote the output or failed in a new way. Only an error in the
/// first build is returned.
pub fn watch(
    options: &BuildOptions,
    mut progress: impl FnMut(Progress),
    mut on_build: impl FnMut(&BuildReport) -> ControlFlow<()>,
) -> Result<()> {
    let mut previous = build(options, &mut progress)?;
    // This is `None` if the last build found new sources, whose earlier stamps are unknown.
    let mut stamps_before_build = None;
    let mut flow = on_build(&previous);
    let mut errored_at = None;
    while flow.is_continue() {
        // Saving a file takes several writes, so a build starts only when two polls agree.
        let (stamps, output_is_missing) = loop {
            let start = Instant::now();
            let stamps = poll(&previous.observations);
            std::thread::sleep(SHORTEST_PAUSE.max(start.elapsed() * PAUSE_PER_POLL_TIME));
            let output_is_missing =
                previous.failed.is_empty() && !options.dry_run && !options.output.exists();
            let retry_is_due = errored_at.is_some_and(|when: Instant| when.elapsed() > RETRY_PAUSE);
            let has_changed = stamps_before_build.as_ref() != Some(&stamps);
            let needs_build = output_is_missing || retry_is_due || has_changed;
            if needs_build && stamps == poll(&previous.observations) {
                break (stamps, output_is_missing);
            }
        };
        let report = build(options, &mut progress);
        errored_at = report.is_err().then(Instant::now);
        let mut report = report.unwrap_or_else(|error| BuildReport {
            failed: vec![format!("{error:#}")],
            observations: previous.observations.clone(),
            ..Default::default()
        });
        // A build that fails may not get as far as the files that could fix it.
        if !report.failed.is_empty() {
            report
                .observations
                .extend(previous.observations.iter().cloned());
            report.observations.sort_unstable();
            report.observations.dedup_by(|a, b| a.0 == b.0);
        }
        let previous_queries = previous.observations.iter().map(|(query, _)| query);
        let queries = report.observations.iter().map(|(query, _)| query);
        stamps_before_build = queries.eq(previous_queries).then_some(stamps);
        let wrote = report.failed.is_empty()
            && !report.up_to_date
            && (output_is_missing
                || report.cooked > 0
                || report.observations != previous.observations);
        if wrote || report.failed != previous.failed {
            flow = on_build(&report);
        }
        previous = report;
    }
    Ok(())
}
