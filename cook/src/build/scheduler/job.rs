//! The work that a step hands to a thread pool.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};

/// The priority of a job: jobs of a later stage run first. Bakes go before imports because they free the
/// imported data that they hold. Lookups go before bakes because they are quick and reveal the large jobs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Stage {
    Import,
    Bake,
    Lookup,
    /// A lookup that may go to the remote cache.
    Fetch,
    /// A bake on the remote executor.
    Execute,
}

impl Stage {
    /// Whether such a job waits on the network, and so runs on a network thread rather than a worker.
    pub(crate) fn uses_network(self) -> bool {
        self >= Self::Fetch
    }
}

/// When and where a job ran.
pub(crate) struct Span {
    pub(crate) label: String,
    pub(crate) stage: Stage,
    /// The thread's index within its pool.
    pub(crate) thread: usize,
    pub(crate) start: Instant,
    pub(crate) duration: Duration,
}

/// The result of running a job.
pub(crate) enum JobResult<'a, T> {
    /// The output, which goes to the job's step.
    Output(T),
    /// Another job for the same step, as when a lookup misses and a bake has to follow.
    Continue(Job<'a, T>),
}

/// A closure to run on a thread pool, with the stage and the memory estimate that decide when it
/// starts.
pub(crate) struct Job<'a, T> {
    pub(super) label: String,
    pub(super) stage: Stage,
    /// The estimated peak memory in bytes, which also serves as the measure of the job's size.
    pub(super) memory: u64,
    work: Box<dyn FnOnce() -> Result<JobResult<'a, T>> + Send + 'a>,
}

impl<'a, T: 'a> Job<'a, T> {
    pub(crate) fn new(
        label: String,
        stage: Stage,
        memory: u64,
        work: impl FnOnce() -> Result<JobResult<'a, T>> + Send + 'a,
    ) -> Self {
        Self {
            label,
            stage,
            memory,
            work: Box::new(work),
        }
    }

    /// The memory that the job takes on this machine. A remote bake only keeps two copies of its
    /// source in memory.
    pub(super) fn local_memory(&self) -> u64 {
        match self.stage {
            // Those copies are estimated as a quarter of the bake's peak memory.
            Stage::Execute => self.memory / 4,
            _ => self.memory,
        }
    }

    /// Converts the output of this job, or of whichever job it continues with.
    pub(super) fn map<U: 'a>(self, convert: fn(T) -> U) -> Job<'a, U> {
        let work = self.work;
        Job::new(self.label, self.stage, self.memory, move || {
            Ok(match work()? {
                JobResult::Output(output) => JobResult::Output(convert(output)),
                JobResult::Continue(next) => JobResult::Continue(next.map(convert)),
            })
        })
    }

    /// Turns a panic into an error, so that a library that panics on a corrupt file fails only one
    /// step.
    pub(super) fn run(self) -> Result<JobResult<'a, T>> {
        catch_unwind(AssertUnwindSafe(self.work)).unwrap_or_else(|panic| {
            let formatted = panic.downcast_ref::<String>().map(String::as_str);
            let literal = panic.downcast_ref::<&str>().copied();
            let cause = formatted.or(literal).unwrap_or("no cause is given");
            Err(anyhow!(
                "the file is damaged, or the cooker has a bug ({cause})"
            ))
        })
    }
}
