//! Runs steps on a thread pool, largest first, within a memory budget.
//!
//! Admission happens on the calling thread. A worker that waited for memory could be holding up the
//! very step that would free it, as rayon lets a waiting step steal other work.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use rayon::ThreadPool;

use super::Progress;

/// Steps of a later stage run first. Bakes hold imported data, which more imports would only add to, and
/// lookups are quick and reveal the large steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Stage {
    Import,
    Bake,
    Lookup,
    /// A lookup that may go to the remote.
    Fetch,
    /// A bake on the executor.
    Execute,
}

impl Stage {
    /// Whether it waits on the network, and so takes no worker.
    pub(crate) fn waits(self) -> bool {
        self >= Self::Fetch
    }

    /// The part of a step's memory that it takes on this machine. Sending a task takes its source twice.
    fn share(self, memory: u64) -> u64 {
        if self == Self::Execute {
            memory / 4
        } else {
            memory
        }
    }
}

/// When and where a step ran.
pub(crate) struct Span {
    pub(crate) label: String,
    pub(crate) stage: Stage,
    /// Within its pool.
    pub(crate) thread: usize,
    pub(crate) start: Instant,
    pub(crate) duration: Duration,
}

pub(super) struct Step<'a, T> {
    pub(super) label: String,
    pub(super) stage: Stage,
    /// The bytes that it may need; also the measure of how large it is.
    pub(super) memory: u64,
    pub(super) run: Box<dyn FnOnce() -> T + Send + 'a>,
}

pub(super) struct Scheduler<'p> {
    workers: ThreadPool,
    network: Option<&'p ThreadPool>,
    budget: u64,
    progress: &'p mut dyn FnMut(Progress),
    pub(super) spans: Vec<Span>,
}

impl<'p> Scheduler<'p> {
    pub(super) fn new(
        jobs: Option<NonZeroUsize>,
        network: Option<&'p ThreadPool>,
        budget: u64,
        progress: &'p mut dyn FnMut(Progress),
    ) -> Result<Self, rayon::ThreadPoolBuildError> {
        let workers = rayon::ThreadPoolBuilder::new()
            .num_threads(jobs.map_or(0, NonZeroUsize::get))
            .build()?;
        Ok(Self {
            workers,
            network,
            budget,
            progress,
            spans: Vec::new(),
        })
    }

    /// Runs `first`, and every step that `finished` returns as it is handed each result.
    pub(super) fn run<'a, T: Send + 'a>(
        &mut self,
        first: Vec<Step<'a, T>>,
        mut finished: impl FnMut(T) -> Vec<Step<'a, T>>,
    ) {
        let Self {
            workers,
            network,
            budget,
            progress,
            spans,
        } = self;
        let pools = [&*workers, network.unwrap_or(workers)];
        // A few more steps than workers, so that none idles while this thread wakes.
        let mut room = [
            2 * pools[0].current_num_threads(),
            pools[1].current_num_threads(),
        ];
        let mut waiting = [BTreeMap::new(), BTreeMap::new()];
        let mut running: BTreeMap<usize, (String, Stage, u64)> = BTreeMap::new();
        let (sender, results) = mpsc::channel();
        let mut arrivals = first;
        let mut serial = 0;
        let mut run = |scopes: [&rayon::Scope<'a>; 2]| loop {
            for step in arrivals.drain(..) {
                serial += 1;
                waiting[usize::from(step.stage.waits())]
                    .insert((step.stage, step.memory, Reverse(serial)), step);
            }
            for lane in [1, 0] {
                let executor_is_full = waiting[1]
                    .last_key_value()
                    .is_some_and(|(key, _)| key.0 == Stage::Execute);
                while room[lane] > 0
                    && let Some(next) = waiting[lane].last_entry()
                    && !(executor_is_full && next.get().stage == Stage::Import)
                    && let in_use = running
                        .values()
                        .map(|&(_, stage, memory)| stage.share(memory))
                        .sum::<u64>()
                    && (running.is_empty()
                        || in_use + next.get().stage.share(next.get().memory) <= *budget)
                {
                    let (
                        (.., Reverse(id)),
                        Step {
                            label,
                            stage,
                            memory,
                            run,
                        },
                    ) = next.remove_entry();
                    running.insert(id, (label, stage, memory));
                    room[lane] -= 1;
                    let sender = sender.clone();
                    scopes[lane].spawn(move |_| {
                        let start = Instant::now();
                        let result = catch_unwind(AssertUnwindSafe(run));
                        // The receiver is gone only while a panic from another step unwinds.
                        sender
                            .send((
                                id,
                                result,
                                rayon::current_thread_index().unwrap_or(0),
                                start,
                                start.elapsed(),
                            ))
                            .ok();
                    });
                }
            }
            let Some((step, ..)) = running.values().next() else {
                break;
            };
            let done = spans.len();
            progress(Progress {
                done,
                total: done + running.len() + waiting[0].len() + waiting[1].len(),
                step,
            });
            let (id, result, thread, start, duration) =
                results.recv().expect("this thread holds a sender");
            let (label, stage, _) = running.remove(&id).expect("each step ends once");
            room[usize::from(stage.waits())] += 1;
            spans.push(Span {
                label,
                stage,
                thread,
                start,
                duration,
            });
            arrivals = finished(result.unwrap_or_else(|panic| resume_unwind(panic)));
        };
        pools[0]
            .in_place_scope(|workers| pools[1].in_place_scope(|network| run([workers, network])));
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Mutex;
    use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

    use super::*;

    #[test]
    fn steps_start_largest_first_and_stay_within_the_budget() {
        let in_use = &AtomicU64::new(0);
        let started = &Mutex::new(Vec::new());
        let step = |memory: u64| Step {
            label: String::new(),
            stage: Stage::Bake,
            memory,
            run: Box::new(move || {
                started.lock().unwrap().push(memory);
                let held = in_use.fetch_add(memory, SeqCst) + memory;
                std::thread::sleep(std::time::Duration::from_millis(5));
                in_use.fetch_sub(memory, SeqCst);
                (memory, held)
            }),
        };
        let mut quiet = |_: Progress| {};
        let mut scheduler = Scheduler::new(NonZeroUsize::new(4), None, 100, &mut quiet).unwrap();
        scheduler.run([60, 150, 70, 80].map(step).into(), |(memory, held)| {
            assert_eq!(held, memory, "no two of these fit the budget together");
            if memory == 150 {
                vec![step(75)]
            } else {
                Vec::new()
            }
        });
        assert_eq!(*started.lock().unwrap(), [150, 80, 75, 70, 60]);
    }
}
