//! One pass over the inputs: plan what they ask for, run the steps, and assemble a manifest.

use std::collections::HashMap;
use std::num::NonZeroUsize;

use anyhow::Result;
use cookhouse_cache::Store;
use cookhouse_formats::pack::Manifest;

use super::cache::TieredCache;
use super::context::Context;
use super::plan::Plan;
use super::rules::ProjectRules;
use super::scheduler::{Scheduler, Span};
use super::steps::{Cause, Finished};
use super::{BuildOptions, BuildReport, Progress, assemble, graph};

pub(super) struct Attempt {
    /// Its failures and warnings.
    pub(super) report: BuildReport,
    /// Absent in a dry run, or if anything failed.
    pub(super) manifest: Option<Manifest>,
    pub(super) steps: Vec<Finished>,
    pub(super) pending: Vec<(String, Cause)>,
    pub(super) spans: Vec<Span>,
}

impl Attempt {
    pub(super) fn run(
        options: &BuildOptions,
        context: &Context,
        progress: &mut dyn FnMut(Progress),
    ) -> Result<Self> {
        let mut report = BuildReport::default();
        let mut rules = ProjectRules::new(&options.settings, context.tracker)?;
        let plan = Plan::new(&options.inputs, &mut rules, &mut report);
        let mut scheduler = Scheduler::new(
            options.jobs,
            context.network,
            options.memory_budget,
            progress,
        )?;
        let cooked = graph::cook(&plan, context, &mut rules, &mut scheduler, &mut report);
        report.warnings.append(&mut rules.warnings);
        let is_whole = report.failed.is_empty() && !context.dry_run;
        let assembled =
            is_whole.then(|| report.ok_or_fail(assemble::assemble(&plan, &cooked, context.cache)));
        let (manifest, warnings) = assembled.flatten().unzip();
        report.warnings.extend(warnings.into_iter().flatten());
        if options.strict && !report.warnings.is_empty() {
            report
                .failed
                .push("there are warnings, and the build is strict".into());
        }
        report.warnings.append(&mut rules.unmatched_patterns);
        let manifest = manifest.filter(|_| report.failed.is_empty());
        // Each scene file is sound by itself, but two may clash.
        let clash = manifest.as_ref().and_then(|manifest| {
            manifest
                .check_game()
                .and(manifest.scene.boxes.check().map_err(Into::into))
                .err()
        });
        let manifest = manifest.filter(|_| clash.is_none());
        report
            .failed
            .extend(clash.map(|why| format!("the scene files do not fit together: {why}")));
        Ok(Self {
            report,
            manifest,
            steps: cooked.steps,
            pending: cooked.pending,
            spans: scheduler.spans,
        })
    }

    /// Cooks everything again, here and into an empty cache, and fails this attempt wherever the two differ.
    pub(super) fn verify(
        &mut self,
        options: &BuildOptions,
        context: &Context,
        progress: &mut dyn FnMut(Progress),
    ) -> Result<()> {
        let folder = tempfile::tempdir()?;
        let store = Store::new(folder.path());
        let mut other = options.clone();
        other.jobs = Some(
            options
                .jobs
                .or(std::thread::available_parallelism().ok())
                .unwrap_or(NonZeroUsize::MIN)
                .saturating_add(1),
        );
        let cache = &TieredCache::new(&store, &context.tracker.hashes, true);
        let context = Context {
            tracker: context.tracker,
            cache,
            executor: None,
            network: None,
            dry_run: false,
        };
        let again = Self::run(&other, &context, progress)?;

        let outputs: HashMap<_, _> = again
            .steps
            .iter()
            .map(|step| (step.key, step.output))
            .collect();
        self.report.failed.extend(again.report.failed);
        for Finished {
            label, key, output, ..
        } in &self.steps
        {
            if let Some(fresh) = outputs.get(key).filter(|&fresh| fresh != output) {
                self.report.failed.push(format!(
                    "{label}: the step with key {} gave {output}, and afresh gives {fresh}",
                    key.0
                ));
            }
        }
        if self.report.failed.is_empty() && self.manifest != again.manifest {
            self.report.failed.push(format!(
                "{}: two cooks differ; was a source edited meanwhile?",
                options.output.display()
            ));
        }
        self.manifest.take_if(|_| !self.report.failed.is_empty());
        Ok(())
    }
}
