//! Decides which jobs may start: the largest first, within a memory budget.
//!
//! Jobs are admitted on the scheduler's thread. A worker that waited for memory could be holding up the
//! very job that would free it, because rayon lets a waiting job steal other work.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::graph::AnyOutput;
use super::job::{Job, Stage};
use super::step::StepId;

/// Numbers the jobs in the order in which they were queued.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct JobId(usize);

/// The greatest priority starts first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Priority {
    stage: Stage,
    memory: u64,
    age: Reverse<JobId>,
}

/// The jobs that wait for one thread pool.
struct PoolQueue<'a> {
    waiting: BTreeMap<Priority, (StepId, Job<'a, AnyOutput>)>,
    free_slots: usize,
}

impl<'a> PoolQueue<'a> {
    fn new(free_slots: usize) -> Self {
        Self {
            waiting: BTreeMap::new(),
            free_slots,
        }
    }

    fn first(&self) -> Option<&Job<'a, AnyOutput>> {
        self.waiting.last_key_value().map(|(_, (_, job))| job)
    }
}

pub(super) struct RunningJob {
    pub(super) step: StepId,
    pub(super) label: String,
    pub(super) stage: Stage,
    local_memory: u64,
}

pub(super) struct JobQueue<'a> {
    workers: PoolQueue<'a>,
    network: PoolQueue<'a>,
    running: BTreeMap<JobId, RunningJob>,
    memory_budget: u64,
    jobs_queued: usize,
}

impl<'a> JobQueue<'a> {
    pub(super) fn new(worker_threads: usize, network_threads: usize, memory_budget: u64) -> Self {
        Self {
            // Admitting more jobs than there are workers keeps them busy while the scheduler's thread wakes.
            workers: PoolQueue::new(2 * worker_threads),
            network: PoolQueue::new(network_threads),
            running: BTreeMap::new(),
            memory_budget,
            jobs_queued: 0,
        }
    }

    fn pool(&mut self, stage: Stage) -> &mut PoolQueue<'a> {
        if stage.uses_network() {
            &mut self.network
        } else {
            &mut self.workers
        }
    }

    pub(super) fn push(&mut self, step: StepId, job: Job<'a, AnyOutput>) {
        self.jobs_queued += 1;
        let priority = Priority {
            stage: job.stage,
            memory: job.memory,
            age: Reverse(JobId(self.jobs_queued)),
        };
        self.pool(job.stage).waiting.insert(priority, (step, job));
    }

    fn can_start_first(&self, pool: &PoolQueue) -> bool {
        let Some(job) = pool.first() else {
            return false;
        };
        // While bakes queue for the executor, more imports would only pile up their data.
        let executor_is_full = self
            .network
            .first()
            .is_some_and(|job| job.stage == Stage::Execute);
        if pool.free_slots == 0 || (executor_is_full && job.stage == Stage::Import) {
            return false;
        }
        let memory_in_use: u64 = self.running.values().map(|job| job.local_memory).sum();
        // A job that exceeds the whole budget still runs, but alone.
        self.running.is_empty() || memory_in_use + job.local_memory() <= self.memory_budget
    }

    /// Takes the next job that may start now, and counts it as running.
    pub(super) fn admit(&mut self) -> Option<(JobId, Job<'a, AnyOutput>)> {
        let pool = if self.can_start_first(&self.network) {
            &mut self.network
        } else if self.can_start_first(&self.workers) {
            &mut self.workers
        } else {
            return None;
        };
        let (priority, (step, job)) = pool.waiting.pop_last()?;
        pool.free_slots -= 1;
        let Reverse(id) = priority.age;
        let running = RunningJob {
            step,
            label: job.label.clone(),
            stage: job.stage,
            local_memory: job.local_memory(),
        };
        self.running.insert(id, running);
        Some((id, job))
    }

    /// Frees the slot and the memory of a job that has ended.
    pub(super) fn release(&mut self, id: JobId) -> RunningJob {
        let job = self.running.remove(&id).expect("each job ends once");
        self.pool(job.stage).free_slots += 1;
        job
    }

    pub(super) fn oldest_running(&self) -> Option<&RunningJob> {
        self.running.values().next()
    }

    pub(super) fn unfinished_jobs(&self) -> usize {
        self.running.len() + self.workers.waiting.len() + self.network.waiting.len()
    }
}
