//! `cook watch`: builds again whenever something that the last build looked at changes.
//!
//! It asks the build's own questions again, with time stamps in place of content. Unlike notifications, that
//! works on network folders and for files that do not exist yet.

use std::ops::ControlFlow;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::Result;
use cookhouse_cache::{Digest, settled_stamp};
use cookhouse_formats::ContentHash;

use crate::build::{Observation, Survey};
use crate::{BuildOptions, BuildReport, Progress, build};

const SHORTEST_PAUSE: Duration = Duration::from_millis(100);

/// After a fault that is not the sources', such as an output that cannot be written, it tries again this soon.
const RETRY_PAUSE: Duration = Duration::from_secs(2);

/// A pause lasts this many times as long as a look at the sources, if that is longer.
const IDLE_SHARE: u32 = 5;

/// A file that has just been saved could be saved again under the same times. Its stamp changes once more as
/// it settles, which brings one more build.
fn stamp(path: &Path) -> Option<Digest> {
    let file = path.metadata().ok()?;
    settled_stamp(&file).or_else(|| {
        Some(Digest::of(
            format!("{:?}", (file.len(), file.modified().ok())).as_bytes(),
        ))
    })
}

fn look(observations: &[Observation]) -> Vec<Option<ContentHash>> {
    let survey = Survey::default();
    observations
        .iter()
        .map(|(question, _)| question.ask(&survey, stamp))
        .collect()
}

/// Builds, and builds again after each change, until `built` breaks. `built` is handed the first build, and
/// each later one that wrote the output or failed in a new way. Only the first can end it with an error.
pub fn watch(
    options: &BuildOptions,
    mut progress: impl FnMut(Progress),
    mut built: impl FnMut(&BuildReport) -> ControlFlow<()>,
) -> Result<()> {
    let mut last = build(options, &mut progress)?;
    // What the sources looked like before the last build began; unknown for those that it has discovered.
    let mut before = None;
    let mut flow = built(&last);
    let mut broke = None;
    while flow.is_continue() {
        // A save takes several writes, so the sources must look the same twice.
        let (seen, gone) = loop {
            let start = Instant::now();
            let now = look(&last.observations);
            std::thread::sleep(SHORTEST_PAUSE.max(start.elapsed() * IDLE_SHARE));
            let gone = last.failed.is_empty() && !options.dry_run && !options.output.exists();
            let due = broke.is_some_and(|when: Instant| when.elapsed() > RETRY_PAUSE);
            if (gone || due || before.as_ref() != Some(&now)) && now == look(&last.observations) {
                break (now, gone);
            }
        };
        let report = build(options, &mut progress);
        broke = report.is_err().then(Instant::now);
        let mut report = report.unwrap_or_else(|error| BuildReport {
            failed: vec![format!("{error:#}")],
            observations: last.observations.clone(),
            ..Default::default()
        });
        // A build that fails may not get as far as the files that could mend it.
        if !report.failed.is_empty() {
            report
                .observations
                .extend(last.observations.iter().cloned());
            report.observations.sort_unstable();
            report.observations.dedup_by(|a, b| a.0 == b.0);
        }
        let questions = |report: &BuildReport| {
            report
                .observations
                .iter()
                .map(|own| own.0.clone())
                .collect::<Vec<_>>()
        };
        before = (questions(&report) == questions(&last)).then_some(seen);
        let wrote = report.failed.is_empty()
            && !report.up_to_date
            && (gone || report.cooked > 0 || report.observations != last.observations);
        if wrote || report.failed != last.failed {
            flow = built(&report);
        }
        last = report;
    }
    Ok(())
}
