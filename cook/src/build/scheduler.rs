//! Runs steps on a thread pool, largest first, within a memory budget.
//!
//! Admission happens on the calling thread. A worker that waited for memory could be holding up the
//! very step that would free it, as rayon lets a waiting step steal other work.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::mpsc;

use super::Progress;

/// Steps of a later stage run first: they hold imported data, which more imports would only add to.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Stage {
    Import,
    Bake,
}

pub(super) struct Step<'a, T> {
    pub(super) label: String,
    pub(super) stage: Stage,
    /// The bytes that it may need; also the measure of how large it is.
    pub(super) memory: u64,
    pub(super) run: Box<dyn FnOnce() -> T + Send + 'a>,
}

pub(super) struct Scheduler<'p> {
    pool: rayon::ThreadPool,
    budget: u64,
    progress: &'p mut dyn FnMut(Progress),
    done: usize,
}

impl<'p> Scheduler<'p> {
    pub(super) fn new(
        jobs: Option<NonZeroUsize>,
        budget: u64,
        progress: &'p mut dyn FnMut(Progress),
    ) -> Result<Self, rayon::ThreadPoolBuildError> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(jobs.map_or(0, NonZeroUsize::get)).build()?;
        Ok(Self { pool, budget, progress, done: 0 })
    }

    /// Runs `first`, and every step that `finished` returns as it is handed each result.
    pub(super) fn run<'a, T: Send + 'a>(
        &mut self,
        first: Vec<Step<'a, T>>,
        mut finished: impl FnMut(T) -> Vec<Step<'a, T>>,
    ) {
        let Self { pool, budget, progress, done } = self;
        let mut waiting = BTreeMap::new();
        let mut running: BTreeMap<usize, (String, u64)> = BTreeMap::new();
        let (sender, results) = mpsc::channel();
        let (mut arrivals, mut serial) = (first, 0);
        pool.in_place_scope(|scope| {
            loop {
                for step in arrivals.drain(..) {
                    serial += 1;
                    waiting.insert((step.stage, step.memory, Reverse(serial)), step);
                }
                // A few more steps than workers, so that none idles while this thread wakes.
                while running.len() < 2 * pool.current_num_threads()
                    && let Some(next) = waiting.last_entry()
                    && let in_use = running.values().map(|(_, memory)| memory).sum::<u64>()
                    && (running.is_empty() || in_use + next.get().memory <= *budget)
                {
                    let ((.., Reverse(id)), Step { label, memory, run, .. }) = next.remove_entry();
                    running.insert(id, (label, memory));
                    let sender = sender.clone();
                    // The receiver is gone only while a panic from another step unwinds.
                    scope.spawn(move |_| drop(sender.send((id, catch_unwind(AssertUnwindSafe(run))))));
                }
                let Some((step, _)) = running.values().next() else { break };
                progress(Progress { done: *done, total: *done + running.len() + waiting.len(), step });
                let (id, result) = results.recv().expect("this thread holds a sender");
                running.remove(&id);
                *done += 1;
                arrivals = finished(result.unwrap_or_else(|panic| resume_unwind(panic)));
            }
        });
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Mutex;
    use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

    use super::*;

    #[test]
    fn steps_start_largest_first_and_stay_within_the_budget() {
        let (in_use, started) = (&AtomicU64::new(0), &Mutex::new(Vec::new()));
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
        let mut scheduler = Scheduler::new(NonZeroUsize::new(4), 100, &mut quiet).unwrap();
        scheduler.run([60, 150, 70, 80].map(step).into(), |(memory, held)| {
            assert_eq!(held, memory, "no two of these fit the budget together");
            if memory == 150 { vec![step(75)] } else { Vec::new() }
        });
        assert_eq!(*started.lock().unwrap(), [150, 80, 75, 70, 60]);
    }
}
