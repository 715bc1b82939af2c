//! Runs one build from its options to its report.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::{Instant, SystemTime};

use anyhow::Result;
use cookhouse_authoring::WarningKind;
use cookhouse_cache::{Executor, FileHashCache, Key, Kind, RemoteCache, Store};
use cookhouse_formats::ContentHash;
use cookhouse_formats::pack::PackContents;

use super::attempt::Attempt;
use super::explain::explain;
use super::options::{BuildOptions, OutputKind};
use super::output::{self, Bases, JournalSlot};
use super::planning::ProjectRules;
use super::report::BuildReport;
use super::reports;
use super::scheduler::Progress;
use super::steps::Context;
use super::storage::{FinishedStep, Origin, TieredCache};
use super::warnings::Warning;
use crate::records::{Journal, Root, Shortcut};
use crate::sources::{FolderCache, SourceTracker};

/// How many remote lookups and remote bakes may be under way at once.
const NETWORK_THREADS: usize = 64;

/// A build runs again when an object that it found turns out to be missing or corrupt, up to this
/// many times.
const MAX_RETRIES: usize = 3;

/// Builds the output. Bad sources are listed in the report, and the rest are still cooked into the
/// cache; an error means bad options, or that a file that was asked for could not be written.
pub fn build(options: &BuildOptions, mut progress: impl FnMut(Progress)) -> Result<BuildReport> {
    options.check_report_names()?;
    let kind = OutputKind::of(&options.output)?;
    let store = Store::new(&options.cache);
    let scope = Journal::scope(&options.inputs, &options.output)?;
    let (mut hashes, last) = rayon::join(
        || FileHashCache::load(&store, scope),
        || Journal::load(&store, scope.0),
    );
    let journal = JournalSlot {
        store: &store,
        scope,
        last: last.as_ref(),
    };

    let folders = FolderCache::default();
    let must_run_steps =
        options.verify_determinism || options.trace.is_some() || options.report.is_some();
    let up_to_date = if must_run_steps {
        None
    } else {
        journal.report_if_up_to_date(options, &hashes, &folders)
    };
    // This build will look at few files, but the next may need the known hashes of the others.
    if up_to_date.is_some() {
        hashes.keep_unused();
    }

    let tracker = Arc::new(SourceTracker::new(hashes, folders));
    let build = Build {
        options,
        kind,
        store: &store,
        journal,
        tracker: &tracker,
    };
    let report = match up_to_date {
        Some(report) => Ok(report),
        None => build.cook(&mut progress),
    };
    let report = report.and_then(|report| build.finish(report));
    if !options.dry_run {
        let tracker = Arc::into_inner(tracker).expect("no attempt outlives the build");
        tracker.hashes.save();
    }
    report
}

struct Build<'a> {
    options: &'a BuildOptions,
    kind: OutputKind,
    store: &'a Store,
    journal: JournalSlot<'a>,
    tracker: &'a Arc<SourceTracker>,
}

impl Build<'_> {
    /// Runs the steps, and writes the output, the journal and the reports.
    fn cook(&self, progress: &mut dyn FnMut(Progress)) -> Result<BuildReport> {
        let options = self.options;
        let start = Instant::now();
        let load_meter = options.trace.is_some().then(reports::LoadMeter::start);
        let bases = self.open_bases()?;
        let remote = options.remote.as_ref().map(RemoteCache::open).transpose()?;
        let executor = options.executor.as_ref().map(Executor::open).transpose()?;
        let mut network = None;
        if remote.is_some() || executor.is_some() {
            network = Some(
                rayon::ThreadPoolBuilder::new()
                    .num_threads(NETWORK_THREADS)
                    .build()?,
            );
        }
        let cache = TieredCache::new(self.store, &self.tracker.hashes, !options.dry_run)
            .with_remote(remote.as_ref(), self.already_uploaded());
        let context = Context {
            tracker: self.tracker,
            cache: &cache,
            executor: executor.as_ref(),
            network: network.as_ref(),
            dry_run: options.dry_run,
        };

        let (attempt, output_hash) =
            self.attempt_until_intact(&context, bases.as_ref(), progress)?;
        let mut report = attempt.report;
        report.written = output_hash.is_some();
        count_steps(&mut report, &attempt.steps);
        if options.dry_run {
            report.pending = explain(attempt.pending, self.journal.last, self.store);
        }
        report.observations = self.tracker.observations();
        // Steps finish in any order, so the messages are sorted to keep the report stable.
        for messages in [&mut report.failed, &mut report.warnings] {
            messages.sort();
            messages.dedup();
        }

        // Garbage collection spares the output's objects while this build holds its lease on them.
        // Afterwards it spares them because the root and the journal record the output's path.
        // Writing either may fail, as the cache may be read-only.
        if output_hash.is_some() && self.kind == OutputKind::Cooked {
            Root::register(self.store, &options.output).ok();
        }
        let remote_warning = remote.as_ref().and_then(RemoteCache::finish);
        // An output with placeholders gets no journal, so it is never taken to be up to date.
        if report.failed.is_empty()
            && let (Some(contents), Some(output_hash)) = (&attempt.contents, output_hash)
        {
            let shortcut =
                self.shortcut_for_journal(contents, output_hash, &report, attempt.steps.len());
            // Without a journal, the next build only has to look up every step again.
            self.journal
                .replace(options, &attempt.steps, shortcut, remote_warning.is_none())
                .ok();
        }
        let executor_warning = executor.as_ref().and_then(Executor::warning);
        self.warn(&mut report, WarningKind::RemoteCache, remote_warning)?;
        self.warn(&mut report, WarningKind::Executor, executor_warning)?;
        self.warn(&mut report, WarningKind::CacheWrite, cache.write_warning())?;

        if let Some((path, meter)) = options.trace.as_ref().zip(load_meter) {
            reports::write_trace(path, &attempt.spans, &meter.stop(), start)?;
        }
        if let Some(path) = &options.report
            && crate::files::extension(path) == "json"
        {
            let contents = attempt.contents.as_ref();
            reports::write_json(
                path,
                &report,
                contents,
                &attempt.steps,
                &attempt.budgets,
                start.elapsed(),
            )?;
        } else if let Some(path) = &options.report {
            let open = || crate::files::open_mounted(&options.output, &options.bases);
            let pack = output_hash.map(|_| open()).transpose()?;
            reports::write_page(
                path,
                pack.as_ref(),
                &attempt.steps,
                &report,
                start.elapsed(),
            )?;
        }
        Ok(report)
    }

    /// Adds a warning about the build as a whole, if there is one and it is not waived.
    fn warn(
        &self,
        report: &mut BuildReport,
        kind: WarningKind,
        message: Option<String>,
    ) -> Result<()> {
        if let Some(message) = message {
            let warning = Warning::about_build(&self.options.inputs, kind, message);
            let texts = self.project_rules()?.unwaived(vec![warning]);
            report.warnings.extend(texts);
        }
        Ok(())
    }

    /// Making the rules is cheap, as they read a project file only when asked about a file below
    /// it.
    fn project_rules(&self) -> Result<ProjectRules> {
        ProjectRules::new(&self.options.settings, self.tracker.clone())
    }

    /// Opens the packs that the output builds on, and records them as sources, so that a change to
    /// one is noticed.
    fn open_bases(&self) -> Result<Option<Bases>> {
        let Some(bases) = Bases::open(&self.options.bases)? else {
            return Ok(None);
        };
        for pack in bases.library.packs() {
            self.tracker.digest(pack.path())?;
        }
        Ok(Some(bases))
    }

    /// The steps that the last build uploaded to this build's remote cache.
    fn already_uploaded(&self) -> HashSet<Key> {
        match (self.journal.last, self.options.upload_target()) {
            (Some(last), Some(target)) if last.uploaded_to.as_ref() == Some(target) => {
                last.used().iter().map(|used| used.key()).collect()
            }
            _ => HashSet::new(),
        }
    }

    /// Cooks and writes the output, and does so again if the cache lost objects meanwhile.
    /// Returns the last attempt, and the output's hash if it was written.
    fn attempt_until_intact(
        &self,
        context: &Context,
        bases: Option<&Bases>,
        progress: &mut dyn FnMut(Progress),
    ) -> Result<(Attempt, Option<ContentHash>)> {
        let options = self.options;
        let mut retries = 0;
        let mut earlier_origins = HashMap::new();
        let mut spans = Vec::new();
        loop {
            let losses_before = context.cache.losses();
            let mut attempt = Attempt::run(options, context, progress)?;
            if options.verify_determinism && attempt.contents.is_some() {
                attempt.verify_determinism(options, context, progress)?;
            }
            // A step that failed because the cache lost an object gets another try instead.
            if context.cache.losses() == losses_before {
                attempt.keep_going(options, context, progress)?;
            }
            if !options.dry_run {
                let observations = self.tracker.observations();
                options.guard_outputs(&observations)?;
                output::guard_unread_sources(options, !attempt.report.failed.is_empty())?;
                if let Some(contents) = &mut attempt.contents {
                    contents.sources = Some(output::source_list(&observations));
                    if let Some(bases) = bases {
                        bases.leave_out(contents);
                    }
                }
            }
            let output_hash = attempt
                .contents
                .as_ref()
                .map(|contents| {
                    output::write_pack(
                        self.kind,
                        &options.output,
                        contents,
                        self.store,
                        context.cache,
                    )
                })
                .transpose();

            // A step that an earlier attempt cooked is a cache hit now, but is still reported as
            // cooked.
            for step in &mut attempt.steps {
                if step.origin == Origin::Cached
                    && let Some(&origin) = earlier_origins.get(&step.key)
                {
                    step.origin = origin;
                }
            }
            spans.append(&mut attempt.spans);
            if context.cache.losses() == losses_before || retries == MAX_RETRIES {
                attempt.spans = spans;
                return Ok((attempt, output_hash?));
            }
            retries += 1;
            earlier_origins.extend(attempt.steps.iter().map(|step| (step.key, step.origin)));
        }
    }

    /// Collects the data that lets the next build detect that it has nothing to do.
    fn shortcut_for_journal(
        &self,
        contents: &PackContents,
        output: ContentHash,
        report: &BuildReport,
        steps: usize,
    ) -> Option<Shortcut> {
        // Only a `.cooked` file depends on the cache's objects.
        let objects = match self.kind {
            OutputKind::Cooked => contents.cached_objects(),
            OutputKind::Pack => Vec::new(),
        };
        Some(Shortcut {
            fingerprint: output::fingerprint(self.options)?,
            observations: report.observations.clone(),
            output,
            objects,
            steps,
            warnings: report.warnings.clone(),
        })
    }

    /// Adds the warnings about unused files, touches the journal and writes the depfile. This
    /// follows every build that wrote the output or found it up to date, and every successful dry run.
    fn finish(&self, mut report: BuildReport) -> Result<BuildReport> {
        let options = self.options;
        if !report.failed.is_empty() && !report.written {
            return Ok(report);
        }
        let unused =
            output::unused_file_warnings(options, &mut self.project_rules()?, &report.observations);
        report.warnings.extend(unused);
        if options.dry_run {
            return Ok(report);
        }
        self.store
            .touch(Kind::Journal, self.journal.scope.0, SystemTime::now());
        // This restores the output's garbage collection root if it was lost. It may fail, as the
        // cache may be read-only.
        if report.up_to_date && self.kind == OutputKind::Cooked {
            Root::register(self.store, &options.output).ok();
        }
        if let Some(path) = &options.depfile {
            if report.up_to_date {
                options.guard_outputs(&report.observations)?;
                output::guard_unread_sources(options, false)?;
            }
            let warning = output::write_depfile(path, &options.output, &report, self.tracker)?;
            self.warn(&mut report, WarningKind::Depfile, warning)?;
        }
        Ok(report)
    }
}

fn count_steps(report: &mut BuildReport, steps: &[FinishedStep]) {
    let count = |origin| steps.iter().filter(|step| step.origin == origin).count();
    report.executed = count(Origin::Executed);
    report.downloaded = count(Origin::Downloaded);
    report.cooked = count(Origin::Cooked) + report.executed;
    report.cached = count(Origin::Cached) + report.downloaded;
}
