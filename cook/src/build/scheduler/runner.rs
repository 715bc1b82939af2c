//! The scheduler's loop, which moves jobs from the graph to the thread pools and their outputs back.

use std::num::NonZeroUsize;
use std::sync::mpsc::{self, Sender};
use std::time::{Duration, Instant};

use anyhow::Result;
use rayon::{Scope, ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};

use super::graph::{AnyOutput, Graph};
use super::job::{Job, JobResult, Span};
use super::queue::{JobId, JobQueue};

/// How far a build has come. `total` grows as imports reveal more to do.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress<'a> {
    /// The number of lookups and steps that have finished.
    pub done: usize,
    /// The number of lookups and steps that are known so far.
    pub total: usize,
    /// The label of the oldest step that is still running.
    pub step: &'a str,
}

/// The message that a pool's thread sends back when a job ends.
struct Completion<'a> {
    job: JobId,
    result: Result<JobResult<'a, AnyOutput>>,
    thread: usize,
    start: Instant,
    duration: Duration,
}

pub(crate) struct Scheduler<'p> {
    workers: ThreadPool,
    network: Option<&'p ThreadPool>,
    memory_budget: u64,
    progress: &'p mut dyn FnMut(Progress),
}

impl<'p> Scheduler<'p> {
    /// Without a `worker_count`, there is a worker for each core.
    pub(crate) fn new(
        worker_count: Option<NonZeroUsize>,
        network: Option<&'p ThreadPool>,
        memory_budget: u64,
        progress: &'p mut dyn FnMut(Progress),
    ) -> Result<Self, ThreadPoolBuildError> {
        // Rayon takes 0 threads to mean one for each core.
        let workers = ThreadPoolBuilder::new()
            .num_threads(worker_count.map_or(0, NonZeroUsize::get))
            .build()?;
        Ok(Self {
            workers,
            network,
            memory_budget,
            progress,
        })
    }

    /// Runs the graph until every step has ended, and returns the span of each job.
    pub(crate) fn run<'a, S>(&mut self, mut graph: Graph<'a, S>, state: &mut S) -> Vec<Span> {
        let workers = &self.workers;
        let network = self.network.unwrap_or(workers);
        let progress = &mut self.progress;
        let mut queue = JobQueue::new(
            workers.current_num_threads(),
            network.current_num_threads(),
            self.memory_budget,
        );
        let mut spans = Vec::new();
        let (sender, completions) = mpsc::channel();

        let mut run_loop = |workers: &Scope<'a>, network: &Scope<'a>| loop {
            while let Some((step, job)) = graph.next_job(state) {
                queue.push(step, job);
            }
            while let Some((id, job)) = queue.admit() {
                let pool = if job.stage.uses_network() {
                    network
                } else {
                    workers
                };
                spawn(pool, id, job, sender.clone());
            }
            let Some(oldest) = queue.oldest_running() else {
                break;
            };
            progress(Progress {
                done: spans.len(),
                total: spans.len() + queue.unfinished_jobs(),
                step: &oldest.label,
            });

            let completion = completions.recv().expect("this thread holds a sender");
            let job = queue.release(completion.job);
            spans.push(Span {
                label: job.label,
                stage: job.stage,
                thread: completion.thread,
                start: completion.start,
                duration: completion.duration,
            });
            match completion.result {
                Ok(JobResult::Continue(next)) => queue.push(job.step, next),
                Ok(JobResult::Output(output)) => graph.finish(job.step, Ok(output), state),
                Err(error) => graph.finish(job.step, Err(error), state),
            }
        };
        workers
            .in_place_scope(|workers| network.in_place_scope(|network| run_loop(workers, network)));
        assert!(graph.has_ended(), "some steps wait for each other");
        spans
    }
}

fn spawn<'a>(pool: &Scope<'a>, id: JobId, job: Job<'a, AnyOutput>, sender: Sender<Completion<'a>>) {
    pool.spawn(move |_| {
        let start = Instant::now();
        let result = job.run();
        let completion = Completion {
            job: id,
            result,
            thread: rayon::current_thread_index().unwrap_or(0),
            start,
            duration: start.elapsed(),
        };
        // The receiver is gone only while a panic on the scheduler's thread unwinds.
        sender.send(completion).ok();
    });
}
