//! One pass over the inputs: it plans what they ask for, runs the steps, and assembles a pack.

use std::collections::{HashMap, HashSet};
use std::num::NonZeroUsize;

use anyhow::Result;
use cookhouse_cache::Store;
use cookhouse_formats::pack::PackContents;

use super::budgets::{self, BudgetUse};
use super::options::BuildOptions;
use super::output::source_list;
use super::planning::{BrokenSources, ProjectRules, plan_build};
use super::report::BuildReport;
use super::scheduler::{Progress, Scheduler, Span};
use super::steps::{self, Context};
use super::storage::{FinishedStep, Pending, TieredCache};
use super::{assembly, checks};

pub(super) struct Attempt {
    /// Only the report's failures, warnings and placeholders are filled in at this point.
    pub(super) report: BuildReport,
    /// This is `None` in a dry run, or if anything failed that has no placeholder.
    pub(super) contents: Option<PackContents>,
    pub(super) steps: Vec<FinishedStep>,
    pub(super) pending: Vec<Pending>,
    pub(super) spans: Vec<Span>,
    pub(super) budgets: Vec<BudgetUse>,
    /// The sources to replace with placeholders in the next run. This is present if the attempt
    /// failed under `--keep-going`.
    broken: Option<BrokenSources>,
}

impl Attempt {
    pub(super) fn run(
        options: &BuildOptions,
        context: &Context,
        progress: &mut dyn FnMut(Progress),
    ) -> Result<Self> {
        Self::run_without(None, options, context, progress)
    }

    /// Runs a failed attempt again with placeholders for its broken sources, until it succeeds or
    /// reveals no more of them. The failures of every run are kept.
    pub(super) fn keep_going(
        &mut self,
        options: &BuildOptions,
        context: &Context,
        progress: &mut dyn FnMut(Progress),
    ) -> Result<()> {
        let mut last_tried = None;
        while self.broken.is_some() && self.broken != last_tried {
            last_tried = self.broken.take();
            let mut next = Self::run_without(last_tried.clone(), options, context, progress)?;
            self.report.failed.append(&mut next.report.failed);
            self.report.warnings.append(&mut next.report.warnings);
            self.report.placeholders = next.report.placeholders;
            let known: HashSet<_> = self.steps.iter().map(|step| step.key).collect();
            next.steps.retain(|step| !known.contains(&step.key));
            self.steps.append(&mut next.steps);
            self.spans.append(&mut next.spans);
            self.contents = next.contents;
            self.budgets = next.budgets;
            self.broken = next.broken;
        }
        Ok(())
    }

    /// Runs one attempt. With `broken`, those sources and any missing ones get placeholders.
    fn run_without(
        broken: Option<BrokenSources>,
        options: &BuildOptions,
        context: &Context,
        progress: &mut dyn FnMut(Progress),
    ) -> Result<Self> {
        let mut report = BuildReport::default();
        let mut rules = ProjectRules::for_build(options, context.tracker.clone())?;
        let plan = plan_build(&options.inputs, broken, &mut rules, &mut report);
        let mut scheduler = Scheduler::new(
            options.jobs,
            context.network,
            options.memory_budget,
            progress,
        )?;
        let (cooked, spans) = steps::run(&plan, context, &mut rules, &mut scheduler, &mut report);
        checks::before_assembly(&plan, &cooked, context.cache, &mut report);
        report.raised.append(&mut rules.warnings);

        let mut contents = None;
        let mut budgets = Vec::new();
        if report.failed.is_empty() && !context.dry_run {
            let assemble_and_check = || {
                let (contents, mut warnings) = assembly::assemble(&plan, &cooked, context.cache)?;
                warnings.extend(checks::after_assembly(
                    &plan,
                    &cooked,
                    &contents,
                    context.cache,
                )?);
                Ok((contents, warnings))
            };
            if let Some((mut assembled, warnings)) = report.ok_or_fail(assemble_and_check()) {
                if !plan.budgets.is_empty() {
                    // The list counts towards the pack's size.
                    assembled.sources = Some(source_list(&context.tracker.observations()));
                }
                let measured = budgets::check(&plan, &cooked, &assembled, context.cache);
                budgets = report.ok_or_fail(measured).unwrap_or_default();
                report
                    .failed
                    .extend(budgets.iter().filter_map(BudgetUse::failure));
                contents = Some(assembled);
                report.raised.extend(warnings);
            }
        }
        let raised = std::mem::take(&mut report.raised);
        report.warnings.extend(rules.unwaived(raised));
        if options.strict && !report.warnings.is_empty() {
            report
                .failed
                .push("there are warnings, and the build is strict".into());
        }
        // Warnings about project patterns that match nothing are added after the strict check,
        // because they must not fail a strict build.
        let unmatched = std::mem::take(&mut rules.unmatched_patterns);
        report.warnings.extend(rules.unwaived(unmatched));
        let mut broken = None;
        if report.failed.is_empty() {
            let mut names = plan.placeholder_names();
            names.extend(cooked.skipped_images.iter().cloned());
            report.placeholders.extend(names);
        } else {
            contents = None;
            if options.keep_going && !context.dry_run {
                broken = Some(steps::broken_sources(&plan, &cooked, context.tracker));
            }
        }
        Ok(Self {
            report,
            contents,
            steps: cooked.finished,
            pending: cooked.pending,
            spans,
            budgets,
            broken,
        })
    }

    /// Cooks everything again, locally, into an empty cache and with one more worker. Each result
    /// that differs between the two runs is added to this attempt's failures.
    pub(super) fn verify_determinism(
        &mut self,
        options: &BuildOptions,
        context: &Context,
        progress: &mut dyn FnMut(Progress),
    ) -> Result<()> {
        let folder = tempfile::tempdir()?;
        let store = Store::new(folder.path());
        let workers = options
            .jobs
            .or(std::thread::available_parallelism().ok())
            .unwrap_or(NonZeroUsize::MIN);
        let mut fresh_options = options.clone();
        fresh_options.jobs = Some(workers.saturating_add(1));
        let cache = &TieredCache::new(&store, &context.tracker.hashes, true);
        let fresh_context = Context {
            tracker: context.tracker,
            cache,
            executor: None,
            network: None,
            dry_run: false,
        };
        let fresh = Self::run(&fresh_options, &fresh_context, progress)?;

        let failed = &mut self.report.failed;
        failed.extend(fresh.report.failed);
        let fresh_outputs: HashMap<_, _> = fresh
            .steps
            .iter()
            .map(|step| (step.key, step.output))
            .collect();
        for step in &self.steps {
            if let Some(&fresh_output) = fresh_outputs.get(&step.key)
                && fresh_output != step.output
            {
                failed.push(format!(
                    "{}: the step with key {} gave {}, and afresh gives {fresh_output}",
                    step.label.source, step.key.0, step.output
                ));
            }
        }
        if failed.is_empty() && self.contents != fresh.contents {
            failed.push(format!(
                "{}: two cooks differ; was a source edited meanwhile?",
                options.output.display()
            ));
        }
        if !failed.is_empty() {
            self.contents = None;
        }
        Ok(())
    }
}
