//! `cook build`: see whether anything has changed, cook what has, and write the output and the reports.

mod assemble;
mod attempt;
mod bodies;
mod boundary;
mod cache;
mod capacity;
mod cast;
mod constraints;
mod context;
mod coordinates;
mod dependencies;
mod depfile;
mod emission;
mod game;
mod glyphs;
mod graph;
mod guesses;
mod hiding;
mod import;
mod inputs;
mod limits;
mod normal_maps;
mod occluders;
mod options;
mod output;
mod parts;
mod patterns;
mod plan;
mod record;
mod references;
mod rules;
mod scheduler;
mod search;
mod shortcut;
mod steps;
mod stopwatch;
mod survey;
mod task;
mod terrain;
mod texels;
mod textures;
mod tracker;
mod uncooked;

use std::time::{Instant, SystemTime};

use anyhow::Result;
use cookhouse_cache::{Executor, Key, Kind, KnownHashes, Remote, Store};
use cookhouse_formats::ContentHash;
use cookhouse_formats::pack::Sources;

use crate::records::{Journal, Root, Shortcut};
use crate::reports;
use attempt::Attempt;
use cache::TieredCache;
use context::Context;
pub use options::{BuildOptions, BuildReport, Progress};
pub(crate) use scheduler::Span;
pub(crate) use search::existing_file;
pub use steps::PendingStep;
pub(crate) use steps::{Finished, Origin};
pub(crate) use survey::Survey;
pub use task::work;
pub(crate) use tracker::Observation;
use tracker::SourceTracker;

/// Lookups in the remote and actions on the executor that may be under way at once.
const NETWORK_THREADS: usize = 64;

/// A build runs again when an object that it found turns out to be gone or damaged, up to this often.
const RETRIES: usize = 3;

/// Builds the output. Bad sources are listed in the report, and the rest are still cooked into the
/// cache; an error means bad options, or that a file that was asked for could not be written.
pub fn build(options: &BuildOptions, mut progress: impl FnMut(Progress)) -> Result<BuildReport> {
    options.check_report_names()?;
    let kind = output::Kind::of(&options.output)?;
    let store = Store::new(&options.cache);
    let scope = Journal::scope(&options.inputs, &options.output)?;
    let (mut hashes, last) = rayon::join(
        || KnownHashes::load(&store, scope),
        || Journal::load(&store, scope.0),
    );
    let wants_steps =
        options.verify_determinism || options.trace.is_some() || options.report.is_some();
    let survey = Survey::default();
    let unchanged = match &last {
        Some(last) if !wants_steps => shortcut::take(options, last, &store, &hashes, &survey),
        _ => None,
    };
    if unchanged.is_some() {
        hashes.keep_unused();
    }
    let tracker = SourceTracker::new(hashes, survey);
    let report = unchanged.map_or_else(
        || {
            cook(
                options,
                kind,
                (&store, scope, last.as_ref()),
                &tracker,
                &mut progress,
            )
        },
        Ok,
    );
    let report = report.map(|mut report| {
        if report.failed.is_empty() {
            report.warnings.extend(uncooked::warnings(
                options,
                &tracker.survey,
                &report.observations,
            ));
        }
        report
    });
    if options.dry_run {
        return report;
    }
    let report = report.and_then(|mut report| {
        if report.failed.is_empty() {
            store.touch(Kind::Journal, scope.0, SystemTime::now());
            if report.up_to_date && kind == output::Kind::Cooked {
                Root::keep(&store, &options.output).ok();
            }
            if let Some(path) = &options.depfile {
                if report.up_to_date {
                    options.guard_outputs(&report.observations)?;
                }
                report.warnings.extend(depfile::write(
                    path,
                    &options.output,
                    &report.observations,
                    &tracker,
                )?);
            }
        }
        Ok(report)
    });
    tracker.hashes.save();
    report
}

fn cook(
    options: &BuildOptions,
    kind: output::Kind,
    journal @ (store, _, last): (&Store, Key, Option<&Journal>),
    tracker: &SourceTracker,
    progress: &mut dyn FnMut(Progress),
) -> Result<BuildReport> {
    let start = Instant::now();
    let remote = options.remote.as_ref().map(Remote::open).transpose()?;
    let executor = options.executor.as_ref().map(Executor::open).transpose()?;
    let threads = || {
        rayon::ThreadPoolBuilder::new()
            .num_threads(NETWORK_THREADS)
            .build()
    };
    let network = (remote.is_some() || executor.is_some())
        .then(threads)
        .transpose()?;
    let uploaded = last.filter(|last| {
        last.uploaded_to.is_some() && last.uploaded_to.as_ref() == shortcut::upload_target(options)
    });
    let uploaded = uploaded
        .into_iter()
        .flat_map(Journal::used)
        .map(|used| used.key())
        .collect();
    let cache = &TieredCache::new(store, &tracker.hashes, !options.dry_run)
        .with_remote(remote.as_ref(), uploaded);
    let context = Context {
        tracker,
        cache,
        executor: executor.as_ref(),
        network: network.as_ref(),
        dry_run: options.dry_run,
    };

    let (
        Attempt {
            mut report,
            manifest,
            steps,
            pending,
            spans,
        },
        written,
    ) = until_whole(options, kind, store, &context, progress)?;
    let count = |origin| steps.iter().filter(|step| step.origin == origin).count();
    report.executed = count(Origin::Executed);
    report.downloaded = count(Origin::Downloaded);
    (report.cooked, report.cached) = (
        count(Origin::Cooked) + report.executed,
        count(Origin::Cached) + report.downloaded,
    );
    report.pending = if options.dry_run {
        steps::explain(pending, last, store)
    } else {
        Vec::new()
    };
    report.observations = tracker.observations();
    // Steps finish in any order; what people read should not.
    for messages in [&mut report.failed, &mut report.warnings] {
        messages.sort();
        messages.dedup();
    }

    let leave_journal = |uploaded| {
        let Some((manifest, output)) = manifest.as_ref().zip(written) else {
            return Ok(());
        };
        let objects = manifest
            .artefacts()
            .iter()
            .filter(|_| kind == output::Kind::Cooked)
            .map(|artefact| artefact.hash)
            .collect();
        let observations = report.observations.clone();
        let warnings = report.warnings.clone();
        let fingerprint = shortcut::fingerprint(options, &tracker.hashes);
        let shortcut = fingerprint.map(|fingerprint| Shortcut {
            fingerprint,
            observations,
            output,
            objects,
            steps: steps.len(),
            warnings,
        });
        shortcut::leave(options, journal, &steps, shortcut, uploaded)
    };
    // The lease lasts until the root and the journal protect the output's objects. A cache that takes no journal is read-only.
    if written.is_some() && kind == output::Kind::Cooked {
        Root::keep(store, &options.output).ok();
    }
    let remote_warning = remote.as_ref().and_then(Remote::finish);
    leave_journal(remote_warning.is_none()).ok();
    let troubles = [
        remote_warning,
        executor.as_ref().and_then(Executor::warning),
        cache.unwritable(),
    ];
    report.warnings.extend(troubles.into_iter().flatten());

    for path in options.trace.iter() {
        reports::write_trace(path, &spans, start)?;
    }
    let pack = written.map(|_| options.output.as_path());
    for path in options.report.iter() {
        reports::write_page(path, pack, &steps, &report, start.elapsed())?;
    }
    Ok(report)
}

/// The files that were read. One that is reached through a link is known by its own name too.
fn sources(observations: &[Observation]) -> Sources {
    let mut targets = Vec::new();
    for (path, content) in tracker::files_read(observations) {
        if path.is_symlink()
            && let Ok(target) = path.canonicalize()
        {
            targets.push((target, content));
        }
    }
    let targets = targets
        .iter()
        .map(|(target, content)| (target.as_path(), *content));
    Sources::new(tracker::files_read(observations).chain(targets))
}

/// Cooks and writes the output, again if objects were lost meanwhile. Returns the output's hash too.
fn until_whole(
    options: &BuildOptions,
    kind: output::Kind,
    store: &Store,
    context: &Context,
    progress: &mut dyn FnMut(Progress),
) -> Result<(Attempt, Option<ContentHash>)> {
    let mut retries = 0..RETRIES;
    let mut origins = std::collections::HashMap::new();
    let mut spans = Vec::new();
    loop {
        let lost = context.cache.losses();
        let mut attempt = Attempt::run(options, context, progress)?;
        if options.verify_determinism && attempt.manifest.is_some() {
            attempt.verify(options, context, progress)?;
        }
        if !options.dry_run {
            let observations = context.tracker.observations();
            options.guard_outputs(&observations)?;
            if let Some(manifest) = &mut attempt.manifest {
                manifest.sources = Some(sources(&observations));
            }
        }
        let write = |manifest| output::write(kind, &options.output, manifest, store, context.cache);
        let written = attempt.manifest.as_ref().map(write).transpose();
        // What an earlier attempt cooked, this one has found cached.
        for step in attempt
            .steps
            .iter_mut()
            .filter(|step| step.origin == Origin::Cached)
        {
            step.origin = origins.get(&step.key).copied().unwrap_or(step.origin);
        }
        spans.append(&mut attempt.spans);
        if context.cache.losses() == lost || retries.next().is_none() {
            return Ok((Attempt { spans, ..attempt }, written?));
        }
        origins.extend(attempt.steps.iter().map(|step| (step.key, step.origin)));
    }
}
