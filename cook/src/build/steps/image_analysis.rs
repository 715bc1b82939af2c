//! The step that classifies the opacity in one channel of an image file.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};
use cookhouse_bake::opacity;
use cookhouse_cache::Digest;
use cookhouse_formats::ContentHash;
use cookhouse_formats::scene::Channel;

use super::context::Context;
use super::custom::{self, SourceFile};
use super::state::{AnalysisKey, BuildGraph, BuildState};
use super::stopwatch::Stopwatch;
use crate::build::model::{ImageAnalysis, image_decoder_version};
use crate::build::scheduler::{Action, Input, Job, JobResult, Stage, Status, Step, StepId};
use crate::build::storage::{
    FinishedStep, Origin, PendingCause, StepLabel, StepOutput, StepResult,
};
use crate::build::tasks::image_memory;
use crate::records::Derivation;

/// Returns the step that makes this analysis, and adds it if it is new.
pub(super) fn request<'a>(
    state: &mut BuildState<'a>,
    graph: &mut BuildGraph<'a>,
    path: &Path,
    key: AnalysisKey,
) -> StepId {
    let inputs = custom::inputs_for(state, graph, path);
    let entry = state.analysis_steps.entry(key.clone());
    *entry.or_insert_with(|| {
        graph.add(AnalysisStep {
            path: path.to_owned(),
            key,
            inputs,
        })
    })
}

struct AnalysisStep {
    path: PathBuf,
    key: AnalysisKey,
    inputs: Vec<Input>,
}

enum AnalysisOutput {
    Analysed(ImageAnalysis, StepResult),
    /// This is a dry run, and no cache has the analysis.
    NotCached(Derivation),
}

impl<'a> Step<'a, BuildState<'a>> for AnalysisStep {
    type Output = AnalysisOutput;

    fn inputs(&self) -> Vec<Input> {
        self.inputs.clone()
    }

    fn start(
        &mut self,
        state: &mut BuildState<'a>,
        _: &mut BuildGraph<'a>,
    ) -> Action<'a, AnalysisOutput> {
        let (_, channel) = self.key;
        let label = asset_label(state, &self.path);
        Action::Run(lookup_job(
            state.context,
            label,
            SourceFile::new(state, &self.path),
            channel,
        ))
    }

    fn finish(
        &mut self,
        output: Result<AnalysisOutput>,
        state: &mut BuildState<'a>,
        _: &mut BuildGraph<'a>,
    ) -> Status {
        let label = StepLabel {
            asset: asset_label(state, &self.path),
            source: format!("{}: opacity", self.path.display()),
        };
        // An error names the file alone, as an error from baking its texture would.
        let output = output.with_context(|| self.path.display().to_string());
        match state.report.ok_or_fail(output) {
            Some(AnalysisOutput::Analysed(analysis, result)) => {
                state
                    .cooked
                    .finished
                    .push(FinishedStep::new(label, &result));
                state.analyses.insert(self.key.clone(), analysis);
                Status::Succeeded
            }
            Some(AnalysisOutput::NotCached(derivation)) => {
                state.add_pending(label, PendingCause::NotCached(derivation));
                Status::NoResult
            }
            None => {
                state.cooked.unreadable_images.push(self.path.clone());
                Status::NoResult
            }
        }
    }
}

/// An analysis is not stored in a pack, so it is reported as a part of its image.
fn asset_label(state: &BuildState, path: &Path) -> String {
    state.plan.namer.name(path).part("opacity").to_string()
}

fn derivation(channel: Channel, content: Digest) -> Derivation {
    let parameters = format!("{channel:?}, {}", image_decoder_version());
    Derivation::new(opacity::RECIPE, &format_args!("{parameters}"))
        .with_input("image", Some(content))
}

fn lookup_job<'a>(
    context: &'a Context<'a>,
    label: String,
    file: SourceFile,
    channel: Channel,
) -> Job<'a, AnalysisOutput> {
    Job::new(label.clone(), context.lookup_stage(), 0, move || {
        let derivation = derivation(channel, file.digest(context)?);
        if let Some(result) = context.cache.find(&derivation) {
            let analysis = rmp_serde::from_slice(&result.stored.data)?;
            return Ok(JobResult::Output(AnalysisOutput::Analysed(
                analysis, result,
            )));
        }
        if context.dry_run {
            return Ok(JobResult::Output(AnalysisOutput::NotCached(derivation)));
        }
        let memory = image_memory(&file.peek(context)?);
        let work = move || analyse(context, &file, channel).map(JobResult::Output);
        Ok(JobResult::Continue(Job::new(
            label,
            Stage::Bake,
            memory,
            work,
        )))
    })
}

fn analyse(context: &Context, file: &SourceFile, channel: Channel) -> Result<AnalysisOutput> {
    let stopwatch = Stopwatch::start();
    let (content, bytes) = file.read(context)?;
    let analysis = ImageAnalysis {
        content: ContentHash(content.0),
        opacity: opacity::examine(&bytes, channel)?,
    };
    let data = StepOutput::Data(rmp_serde::to_vec_named(&analysis)?);
    let result = context.cache.store(
        derivation(channel, content),
        data,
        stopwatch.stop(),
        Origin::Cooked,
    )?;
    Ok(AnalysisOutput::Analysed(analysis, result))
}
