//! What every step shares, and the way from a lookup that misses to a finished artefact.

use std::panic::{AssertUnwindSafe, catch_unwind};

use anyhow::{Context as _, Result, anyhow};
use cookhouse_cache::Executor;
use cookhouse_formats::ContentHash;
use cookhouse_formats::pack::ArtefactRef;

use super::cache::{StepOutput, TieredCache};
use super::scheduler::{Stage, Step};
use super::steps::{Origin, StepResult};
use super::stopwatch::Stopwatch;
use super::task::Task;
use super::tracker::SourceTracker;
use crate::records::Derivation;

/// A step that takes less memory than this is over before it could reach a worker.
const HEAVY_MEMORY: u64 = 1 << 20;

pub(super) struct Context<'a> {
    pub(super) tracker: &'a SourceTracker,
    pub(super) cache: &'a TieredCache<'a>,
    pub(super) executor: Option<&'a Executor>,
    /// Threads that wait on the remote or the executor, if there is either.
    pub(super) network: Option<&'a rayon::ThreadPool>,
    pub(super) dry_run: bool,
}

/// What a scheduled piece of work returns: a result, or the piece that comes next.
pub(super) enum Next<'a, T> {
    Result(T),
    Step(Piece<'a, T>),
}

pub(super) type Piece<'a, T> = Step<'a, Result<Next<'a, T>>>;

/// A piece whose errors carry its label. Should a library panic on a damaged file, that fails this step alone.
pub(super) fn piece<'a, T>(
    label: String,
    stage: Stage,
    memory: u64,
    run: impl FnOnce() -> Result<Next<'a, T>> + Send + 'a,
) -> Piece<'a, T> {
    let caught = move || {
        catch_unwind(AssertUnwindSafe(run)).unwrap_or_else(|panic| {
            let cause = panic
                .downcast_ref::<String>()
                .map(String::as_str)
                .or(panic.downcast_ref().copied());
            Err(anyhow!(
                "the file is damaged, or the cooker has a bug ({})",
                cause.unwrap_or("no cause is given")
            ))
        })
    };
    Step {
        label: label.clone(),
        stage,
        memory,
        run: Box::new(move || caught().context(label)),
    }
}

impl<'a> Context<'a> {
    /// The stage of a lookup in the caches.
    pub(super) fn lookup(&self) -> Stage {
        if self.cache.has_remote() {
            Stage::Fetch
        } else {
            Stage::Lookup
        }
    }

    /// Bakes what `load` gives: on the executor if the task is heavy, and else or failing that, here.
    pub(super) fn bake<T: 'a>(
        &'a self,
        label: String,
        memory: u64,
        load: impl FnOnce() -> Result<(Derivation, Task)> + Send + 'a,
        finish: impl FnOnce(StepResult) -> Result<T> + Send + 'a,
    ) -> Piece<'a, T> {
        let Some(executor) = self
            .executor
            .filter(|executor| memory >= HEAVY_MEMORY && executor.is_usable())
        else {
            return self.bake_here(label, memory, load, finish);
        };
        piece(label.clone(), Stage::Execute, memory, move || {
            let watch = Stopwatch::start();
            let (derivation, task) = load()?;
            if let Some(bytes) = executor.run("work", task.encode(), &task.instruction_sets()) {
                if ArtefactRef::new(ContentHash([0; 32]), &bytes).is_ok() {
                    let made = StepOutput::Artefact(&bytes);
                    let seconds = watch.stop();
                    return finish(self.cache.store(
                        derivation,
                        made,
                        seconds,
                        Origin::Executed,
                    )?)
                    .map(Next::Result);
                }
                executor.give_up("a worker's output is not an artefact".into());
            }
            Ok(Next::Step(self.bake_here(
                label,
                memory,
                move || Ok((derivation, task)),
                finish,
            )))
        })
    }

    fn bake_here<T>(
        &'a self,
        label: String,
        memory: u64,
        load: impl FnOnce() -> Result<(Derivation, Task)> + Send + 'a,
        finish: impl FnOnce(StepResult) -> Result<T> + Send + 'a,
    ) -> Piece<'a, T> {
        piece(label, Stage::Bake, memory, move || {
            let watch = Stopwatch::start();
            let (derivation, task) = load()?;
            let bytes = task.run()?;
            let seconds = watch.stop();
            finish(self.cache.store(
                derivation,
                StepOutput::Artefact(&bytes),
                seconds,
                Origin::Cooked,
            )?)
            .map(Next::Result)
        })
    }
}
