//! The step that bakes every use of one image, such as its three channels, from one decoding.
//!
//! Each use still has a cache entry of its own. With an executor, each is also a task of its own, as
//! the workers then bake them side by side.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, anyhow};
use cookhouse_bake::texture::DecodedImage;
use cookhouse_cache::{Digest, Key};

use super::artefacts::{BakeOutput, Requester};
use super::bake::{Bake, BakeStep, LoadedTask, lookup_job};
use super::context::Context;
use super::custom::{self, SourceFile};
use super::state::{BatchMember, BuildGraph, BuildState, ImageBatch, ImageId};
use super::stopwatch::Stopwatch;
use crate::build::scheduler::{Action, Input, Job, JobResult, Stage, Status, Step};
use crate::build::storage::{Origin, PendingCause, StepOutput};
use crate::build::tasks::{ImageParams, ImageTask, image_memory};
use crate::records::Derivation;

/// Where an image's bytes are. `F` is a file's path until its step starts, and then its [`SourceFile`].
#[derive(Clone)]
pub(super) enum ImageSource<F> {
    File(F),
    Embedded(Digest, Arc<Vec<u8>>),
}

/// Requests a bake of an image under `key`.
pub(super) fn request<'a>(
    state: &mut BuildState<'a>,
    graph: &mut BuildGraph<'a>,
    source: ImageSource<PathBuf>,
    key: Key,
    params: ImageParams,
    requester: Requester,
) {
    let mut inputs = Vec::new();
    let id = match &source {
        ImageSource::File(path) => {
            inputs = custom::inputs_for(state, graph, path);
            inputs.extend(state.last_image_request.map(Input::After));
            ImageId::File(state.context.tracker.canonical(path))
        }
        ImageSource::Embedded(content, _) => ImageId::Embedded(*content),
    };
    let label = requester.asset.clone();
    let join_batch = || {
        let batch = state
            .image_batches
            .entry(id.clone())
            .or_insert_with(|| ImageBatch {
                step: graph.add(BatchStep {
                    id,
                    source,
                    inputs,
                    keys: Vec::new(),
                }),
                members: Vec::new(),
            });
        batch.members.push(BatchMember { key, params, label });
        batch.step
    };
    state.cooked.artefacts.request(key, requester, join_batch);
}

struct BatchStep {
    id: ImageId,
    source: ImageSource<PathBuf>,
    inputs: Vec<Input>,
    /// The keys of the batch's members, once the step has started.
    keys: Vec<Key>,
}

/// Each member's outcome, in order.
type Outcomes = Vec<Result<BakeOutput>>;

impl BatchStep {
    fn take_members(&mut self, state: &mut BuildState) -> Vec<BatchMember> {
        let batch = state.image_batches.remove(&self.id);
        let members = batch
            .expect("a batch stays open until its step starts")
            .members;
        self.keys = members.iter().map(|member| member.key).collect();
        members
    }
}

impl<'a> Step<'a, BuildState<'a>> for BatchStep {
    type Output = Outcomes;

    fn inputs(&self) -> Vec<Input> {
        self.inputs.clone()
    }

    fn start(
        &mut self,
        state: &mut BuildState<'a>,
        graph: &mut BuildGraph<'a>,
    ) -> Action<'a, Outcomes> {
        if !self.keys.is_empty() {
            return Action::Done;
        }
        let members = self.take_members(state);
        let source = match std::mem::replace(&mut self.source, ImageSource::File(PathBuf::new())) {
            ImageSource::File(path) => ImageSource::File(SourceFile::new(state, &path)),
            ImageSource::Embedded(content, bytes) => ImageSource::Embedded(content, bytes),
        };
        let context = state.context;
        if context.executor.is_none() {
            return Action::Run(batch_job(context, source, members));
        }
        let mut bakes = Vec::new();
        for BatchMember { key, params, label } in members {
            let source = source.clone();
            let job = lookup_job(context, label, ImageBake { source, params });
            bakes.push(Input::Needs(graph.add(BakeStep::new(key, job))));
        }
        Action::WaitFor(bakes)
    }

    fn finish(
        &mut self,
        output: Result<Outcomes>,
        state: &mut BuildState<'a>,
        _: &mut BuildGraph<'a>,
    ) -> Status {
        let outcomes = output.unwrap_or_else(|error| {
            self.keys
                .iter()
                .map(|_| Err(anyhow!("{error:#}")))
                .collect()
        });
        let mut status = Status::Succeeded;
        for (&key, outcome) in self.keys.iter().zip(outcomes) {
            if state.cooked.artefacts.record(key, outcome) == Status::NoResult {
                status = Status::NoResult;
            }
        }
        status
    }

    fn skip(&mut self, state: &mut BuildState<'a>) {
        if self.keys.is_empty() {
            for member in self.take_members(state) {
                let blocked = BakeOutput::Pending(PendingCause::InputNotCooked);
                state.cooked.artefacts.record(member.key, Ok(blocked));
            }
        }
    }
}

impl ImageSource<SourceFile> {
    fn digest(&self, context: &Context) -> Result<Digest> {
        match self {
            Self::File(file) => file.digest(context),
            Self::Embedded(content, _) => Ok(*content),
        }
    }

    fn peek(&self, context: &Context) -> Result<Arc<Vec<u8>>> {
        match self {
            Self::File(file) => Ok(file.peek(context)?.into()),
            Self::Embedded(_, bytes) => Ok(bytes.clone()),
        }
    }

    fn read(self, context: &Context) -> Result<(Digest, Vec<u8>)> {
        match self {
            Self::File(file) => file.read(context),
            Self::Embedded(content, bytes) => Ok((content, Arc::unwrap_or_clone(bytes))),
        }
    }

    /// Drops a cap on the size that this image does not reach, so that targets share its bake.
    fn settle(&self, context: &Context, params: ImageParams) -> Result<ImageParams> {
        if let ImageParams::Texture(texture) = params
            && texture.is_capped()
            && let Ok(size) = cookhouse_bake::decoded_size(&self.peek(context)?)
        {
            return Ok(ImageParams::Texture(texture.without_idle_cap(size)));
        }
        Ok(params)
    }
}

/// Looks each member up, and continues with the bakes of those that are missing.
fn batch_job<'a>(
    context: &'a Context<'a>,
    source: ImageSource<SourceFile>,
    members: Vec<BatchMember>,
) -> Job<'a, Outcomes> {
    let mut labels = Vec::from_iter(members.iter().map(|member| member.label.as_str()));
    labels.sort_unstable();
    let label = labels.join(", ");
    Job::new(label.clone(), context.lookup_stage(), 0, move || {
        let content = source.digest(context)?;
        let mut outcomes = Outcomes::new();
        let mut missing = Vec::new();
        for (index, member) in members.iter().enumerate() {
            let params = source.settle(context, member.params)?;
            let derivation = params.derivation(content);
            outcomes.push(Ok(match context.cache.find(&derivation) {
                Some(result) => BakeOutput::Cooked(result),
                None => {
                    missing.push((index, params));
                    BakeOutput::Pending(PendingCause::NotCached(derivation))
                }
            }));
        }
        if missing.is_empty() || context.dry_run {
            return Ok(JobResult::Output(outcomes));
        }
        let memory = image_memory(&source.peek(context)?);
        Ok(JobResult::Continue(Job::new(
            label,
            Stage::Bake,
            memory,
            move || {
                bake_missing(context, source, &missing, &mut outcomes)?;
                Ok(JobResult::Output(outcomes))
            },
        )))
    })
}

/// Bakes one use after another, which bounds the memory. Each is spread over the cores by itself.
fn bake_missing(
    context: &Context,
    source: ImageSource<SourceFile>,
    missing: &[(usize, ImageParams)],
    outcomes: &mut Outcomes,
) -> Result<()> {
    // The first use is charged with the decoding.
    let mut stopwatch = Stopwatch::start();
    let source_file = match &source {
        ImageSource::File(file) => Some(file.clone()),
        ImageSource::Embedded(..) => None,
    };
    let (content, file) = source.read(context)?;
    let profiles: Vec<bool> = missing
        .iter()
        .map(|(_, params)| params.applies_profile())
        .collect();
    let images =
        DecodedImage::for_each_use(&file, &profiles).map_err(|error| match source_file {
            Some(source_file) => source_file.blame(error.into()),
            None => error.into(),
        })?;
    drop(file);
    for (&(index, params), image) in missing.iter().zip(images) {
        let baked = params.bake(image);
        let seconds = stopwatch.stop();
        stopwatch = Stopwatch::start();
        outcomes[index] = baked.map_err(Into::into).and_then(|bytes| {
            let output = StepOutput::Artefact(&bytes);
            let result =
                context
                    .cache
                    .store(params.derivation(content), output, seconds, Origin::Cooked)?;
            Ok(BakeOutput::Cooked(result))
        });
    }
    Ok(())
}

/// One use of an image, as a task for the executor.
struct ImageBake {
    source: ImageSource<SourceFile>,
    params: ImageParams,
}

impl Bake for ImageBake {
    fn derivation(&self, context: &Context) -> Result<Derivation> {
        let content = self.source.digest(context)?;
        Ok(self
            .source
            .settle(context, self.params)?
            .derivation(content))
    }

    fn memory(&self, context: &Context) -> Result<u64> {
        Ok(image_memory(&self.source.peek(context)?))
    }

    fn load(self, context: &Context) -> Result<LoadedTask> {
        let params = self.source.settle(context, self.params)?;
        let (content, bytes) = self.source.read(context)?;
        Ok(LoadedTask {
            derivation: params.derivation(content),
            task: Box::new(ImageTask {
                file: bytes.into(),
                params,
            }),
        })
    }
}
