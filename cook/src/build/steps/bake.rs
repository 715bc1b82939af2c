//! The step that yields one artefact: it looks in the caches, and on a miss bakes it here or on the
//! executor. The *executor* is an optional Remote Execution service, whose workers run the cook.
//!
//! Two things identify an artefact here. Its [`Derivation`] lists everything that determines its
//! bytes, and finds it in the caches. The `key` of a request finds it in this build's artefact
//! table. The key is the derivation's hash only if the requester already knows that; see
//! `artefacts.rs`.

use anyhow::Result;
use cookhouse_cache::Key;
use cookhouse_formats::ContentHash;
use cookhouse_formats::pack::ArtefactRef;

use super::artefacts::{BakeOutput, Requester};
use super::context::Context;
use super::state::{BuildGraph, BuildState};
use super::stopwatch::Stopwatch;
use crate::build::scheduler::{Action, Job, JobResult, Stage, Status, Step};
use crate::build::storage::{Origin, PendingCause, StepOutput};
use crate::build::tasks::AnyTask;
use crate::records::Derivation;

/// A bake whose estimated memory is below this many bytes stays local. The estimate stands in for
/// the bake's duration: so small a bake is over before it could reach a remote worker.
const MIN_REMOTE_MEMORY: u64 = 1 << 20;

/// A task with its data in memory.
pub(super) struct LoadedTask {
    /// The derivation hashes the exact bytes in the task, in case a file has changed since the
    /// lookup.
    pub(super) derivation: Derivation,
    pub(super) task: Box<dyn AnyTask>,
}

/// Describes how to find one artefact in the caches, and how to make it. The methods run on a thread pool.
pub(super) trait Bake: Send {
    /// Whether a large bake does enough work to repay sending its data to the executor.
    const IS_WORTH_SENDING: bool = true;

    /// Returns the derivation to look up in the caches. This method should hash files rather than
    /// load them.
    fn derivation(&self, context: &Context) -> Result<Derivation>;

    /// Estimates the bake's peak memory in bytes. It is called only after a miss.
    fn memory(&self, context: &Context) -> Result<u64>;

    /// Reads the task's data. It is called once the memory is available.
    fn load(self, context: &Context) -> Result<LoadedTask>;
}

/// Requests the artefact that `bake` describes, under `key`.
pub(super) fn request<'a>(
    state: &mut BuildState<'a>,
    graph: &mut BuildGraph<'a>,
    key: Key,
    requester: Requester,
    bake: impl Bake + 'a,
) {
    let job = lookup_job(state.context, requester.asset.clone(), bake);
    state
        .cooked
        .artefacts
        .request(key, requester, || graph.add(BakeStep::new(key, job)));
}

/// Runs a job, and records its output in the artefact table.
pub(super) struct BakeStep<'a> {
    key: Key,
    job: Option<Job<'a, BakeOutput>>,
}

impl<'a> BakeStep<'a> {
    pub(super) fn new(key: Key, job: Job<'a, BakeOutput>) -> Self {
        Self {
            key,
            job: Some(job),
        }
    }
}

impl<'a> Step<'a, BuildState<'a>> for BakeStep<'a> {
    type Output = BakeOutput;

    fn start(&mut self, _: &mut BuildState<'a>, _: &mut BuildGraph<'a>) -> Action<'a, BakeOutput> {
        Action::Run(self.job.take().expect("a bake starts once"))
    }

    fn finish(
        &mut self,
        output: Result<BakeOutput>,
        state: &mut BuildState<'a>,
        _: &mut BuildGraph<'a>,
    ) -> Status {
        state.cooked.artefacts.record(self.key, output)
    }
}

/// Looks the artefact up, and continues with its bake on a miss.
pub(super) fn lookup_job<'a, B: Bake + 'a>(
    context: &'a Context<'a>,
    label: String,
    bake: B,
) -> Job<'a, BakeOutput> {
    // The 0 is the job's memory estimate. A lookup reserves none, as it loads no task.
    Job::new(label.clone(), context.lookup_stage(), 0, move || {
        let derivation = bake.derivation(context)?;
        if let Some(result) = context.cache.find(&derivation) {
            return Ok(JobResult::Output(BakeOutput::Cooked(result)));
        }
        if context.dry_run {
            let cause = PendingCause::NotCached(derivation);
            return Ok(JobResult::Output(BakeOutput::Pending(cause)));
        }
        let baker = Baker {
            context,
            label,
            memory: bake.memory(context)?,
        };
        let load = move || bake.load(context);
        Ok(JobResult::Continue(if B::IS_WORTH_SENDING {
            baker.job(load)
        } else {
            baker.local_job(load)
        }))
    })
}

/// Bakes a task that is already loaded, and that the caches are known to lack.
pub(super) fn bake_job<'a>(
    context: &'a Context<'a>,
    label: String,
    memory: u64,
    loaded: LoadedTask,
) -> Job<'a, BakeOutput> {
    let baker = Baker {
        context,
        label,
        memory,
    };
    baker.job(move || Ok(loaded))
}

/// Makes the jobs that bake one artefact.
struct Baker<'a> {
    context: &'a Context<'a>,
    label: String,
    memory: u64,
}

impl<'a> Baker<'a> {
    /// A heavy task goes to the executor. A light task, or one that fails on the executor, is baked
    /// locally.
    fn job(self, load: impl FnOnce() -> Result<LoadedTask> + Send + 'a) -> Job<'a, BakeOutput> {
        let executor = match self.context.executor {
            Some(executor) if self.memory >= MIN_REMOTE_MEMORY && executor.is_usable() => executor,
            _ => return self.local_job(load),
        };
        Job::new(self.label.clone(), Stage::Execute, self.memory, move || {
            let stopwatch = Stopwatch::start();
            let loaded = load()?;
            let instruction_sets = loaded.task.instruction_sets();
            // The worker runs the hidden subcommand `cook work` on the encoded task.
            if let Some(bytes) = executor.run("work", loaded.task.encode(), &instruction_sets) {
                // This only checks that the bytes parse as an artefact, so the hash is a
                // placeholder.
                let is_artefact = ArtefactRef::new(ContentHash([0; 32]), &bytes).is_ok();
                if is_artefact {
                    return self.store(
                        loaded.derivation,
                        &bytes,
                        stopwatch.stop(),
                        Origin::Executed,
                    );
                }
                executor.disable("a worker's output is not an artefact".into());
            }
            Ok(JobResult::Continue(self.local_job(move || Ok(loaded))))
        })
    }

    fn local_job(
        self,
        load: impl FnOnce() -> Result<LoadedTask> + Send + 'a,
    ) -> Job<'a, BakeOutput> {
        Job::new(self.label.clone(), Stage::Bake, self.memory, move || {
            let stopwatch = Stopwatch::start();
            let loaded = load()?;
            let bytes = loaded.task.bake()?;
            self.store(loaded.derivation, &bytes, stopwatch.stop(), Origin::Cooked)
        })
    }

    fn store(
        &self,
        derivation: Derivation,
        bytes: &[u8],
        seconds: f32,
        origin: Origin,
    ) -> Result<JobResult<'a, BakeOutput>> {
        let result =
            self.context
                .cache
                .store(derivation, StepOutput::Artefact(bytes), seconds, origin)?;
        Ok(JobResult::Output(BakeOutput::Cooked(result)))
    }
}
