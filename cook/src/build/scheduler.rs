//! Runs a dependency graph of steps. It knows nothing about assets, caches or files.
//!
//! A [`Step`] starts as soon as its inputs have ended. Steps themselves run on the calling thread, where
//! they may change the shared state and add more steps. They hand their heavy work to the thread pools
//! as a [`Job`].

mod graph;
mod job;
mod queue;
mod runner;
mod step;

pub(crate) use graph::{Graph, Step};
pub(crate) use job::{Job, JobResult, Span, Stage};
pub use runner::Progress;
pub(crate) use runner::Scheduler;
pub(crate) use step::{Action, Input, Status, StepId};

#[cfg(test)]
mod tests {
    use std::num::NonZeroUsize;
    use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
    use std::sync::{Mutex, mpsc};
    use std::time::Duration;

    use anyhow::Result;

    use super::*;

    /// The outcome of each step, in order.
    type Log = Vec<String>;

    struct TestStep<'a> {
        name: &'static str,
        inputs: Vec<Input>,
        job: Option<Job<'a, ()>>,
        /// These steps are added when this one has finished.
        reveals: Vec<TestStep<'a>>,
        /// This step is added, and waited for, when this one first starts.
        late_input: Option<Box<TestStep<'a>>>,
    }

    fn step<'a>(name: &'static str, memory: u64, work: impl FnOnce() + Send + 'a) -> TestStep<'a> {
        let job = Job::new(name.into(), Stage::Bake, memory, move || {
            work();
            Ok(JobResult::Output(()))
        });
        TestStep {
            name,
            inputs: Vec::new(),
            job: Some(job),
            reveals: Vec::new(),
            late_input: None,
        }
    }

    fn empty_step<'a>(name: &'static str, inputs: &[Input]) -> TestStep<'a> {
        TestStep {
            inputs: inputs.to_vec(),
            ..step(name, 0, || {})
        }
    }

    impl<'a> Step<'a, Log> for TestStep<'a> {
        type Output = ();

        fn inputs(&self) -> Vec<Input> {
            self.inputs.clone()
        }

        fn start(&mut self, _: &mut Log, graph: &mut Graph<'a, Log>) -> Action<'a, ()> {
            match self.late_input.take() {
                Some(input) => Action::WaitFor(vec![Input::Needs(graph.add(*input))]),
                None => Action::Run(self.job.take().unwrap()),
            }
        }

        fn finish(
            &mut self,
            output: Result<()>,
            log: &mut Log,
            graph: &mut Graph<'a, Log>,
        ) -> Status {
            if let Err(error) = output {
                log.push(format!("{} failed: {error}", self.name));
                return Status::NoResult;
            }
            log.push(self.name.into());
            for step in self.reveals.drain(..) {
                graph.add(step);
            }
            Status::Succeeded
        }

        fn skip(&mut self, log: &mut Log) {
            log.push(format!("{} skipped", self.name));
        }
    }

    /// Runs the graph on four workers, with a memory budget of 100.
    fn run(graph: Graph<Log>) -> Log {
        let mut log = Log::new();
        let mut quiet = |_: Progress| {};
        let mut scheduler = Scheduler::new(NonZeroUsize::new(4), None, 100, &mut quiet).unwrap();
        scheduler.run(graph, &mut log);
        log
    }

    #[test]
    fn steps_start_largest_first_and_stay_within_the_budget() {
        let in_use = &AtomicU64::new(0);
        let started = &Mutex::new(Vec::new());
        let sized = |memory: u64| {
            step("sized", memory, move || {
                started.lock().unwrap().push(memory);
                let held = in_use.fetch_add(memory, SeqCst) + memory;
                std::thread::sleep(Duration::from_millis(5));
                in_use.fetch_sub(memory, SeqCst);
                assert_eq!(held, memory, "no two of these fit the budget together");
            })
        };
        let mut graph = Graph::default();
        graph.add(sized(60));
        graph.add(TestStep {
            reveals: vec![sized(75)],
            ..sized(150)
        });
        graph.add(sized(70));
        graph.add(sized(80));
        assert_eq!(run(graph), ["sized"; 5]);
        assert_eq!(*started.lock().unwrap(), [150, 80, 75, 70, 60]);
    }

    #[test]
    fn a_dependant_starts_while_an_unrelated_slow_step_still_runs() {
        let (sender, receiver) = mpsc::channel();
        let mut graph = Graph::default();
        // The slow step cannot end until the dependant has run, so a barrier would time it out.
        graph.add(step("slow", 0, move || {
            receiver.recv_timeout(Duration::from_secs(30)).unwrap()
        }));
        let input = graph.add(empty_step("input", &[]));
        graph.add(TestStep {
            inputs: vec![Input::Needs(input)],
            ..step("dependant", 0, move || sender.send(()).unwrap())
        });
        let mut log = run(graph);
        log[1..].sort();
        assert_eq!(log, ["input", "dependant", "slow"]);
    }

    #[test]
    fn steps_and_inputs_added_during_the_run_are_run() {
        let child = TestStep {
            late_input: Some(empty_step("late input", &[]).into()),
            ..empty_step("child", &[])
        };
        let mut graph = Graph::default();
        graph.add(TestStep {
            reveals: vec![child],
            ..empty_step("parent", &[])
        });
        assert_eq!(run(graph), ["parent", "late input", "child"]);
    }

    #[test]
    fn a_failure_skips_only_its_dependants() {
        let mut graph = Graph::default();
        let broken = graph.add(step("broken", 0, || panic!("bad data")));
        let sound = graph.add(empty_step("sound", &[]));
        let child = graph.add(empty_step(
            "child",
            &[Input::Needs(sound), Input::Needs(broken)],
        ));
        graph.add(empty_step("grandchild", &[Input::Needs(child)]));
        graph.add(empty_step(
            "tolerant",
            &[Input::After(child), Input::Needs(sound)],
        ));
        let mut log = run(graph);
        log.sort();
        let broken = "broken failed: the file is damaged, or the cooker has a bug (bad data)";
        assert_eq!(
            log,
            [
                broken,
                "child skipped",
                "grandchild skipped",
                "sound",
                "tolerant"
            ]
        );
    }

    #[test]
    fn inputs_that_already_ended_still_decide_whether_a_step_runs() {
        let mut graph = Graph::default();
        let succeeded = graph.add_ended(Status::Succeeded);
        let failed = graph.add_ended(Status::NoResult);
        graph.add(empty_step("first", &[Input::Needs(failed)]));
        graph.add(empty_step(
            "second",
            &[Input::Needs(succeeded), Input::After(failed)],
        ));
        assert_eq!(run(graph), ["first skipped", "second"]);
    }
}
