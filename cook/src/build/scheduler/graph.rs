//! The [`Step`] trait, and the graph that tracks which steps are ready to start.

use std::any::Any;
use std::collections::VecDeque;

use anyhow::Result;

use super::job::Job;
use super::step::{Action, Input, Status, StepId};

/// A node of the graph. `S` is the state that all steps share.
///
/// Every method runs on the scheduler's own thread and should return quickly.
pub(crate) trait Step<'a, S>: 'a {
    /// The output of the step's job. A step that runs no job uses `()`.
    type Output: Send + 'static;

    /// The steps that have to end before this one starts.
    fn inputs(&self) -> Vec<Input> {
        Vec::new()
    }

    /// Starts the step. It may reveal more steps by adding them to `graph`.
    fn start(&mut self, state: &mut S, graph: &mut Graph<'a, S>) -> Action<'a, Self::Output>;

    /// Receives the output of the step's job. It may reveal more steps too.
    fn finish(
        &mut self,
        _output: Result<Self::Output>,
        _state: &mut S,
        _graph: &mut Graph<'a, S>,
    ) -> Status {
        unreachable!("a step that runs a job implements `finish`")
    }

    /// This is called in place of [`Self::start`] when an input that the step needs has no result.
    fn skip(&mut self, _state: &mut S) {}
}

/// The output of any step's job.
pub(super) type AnyOutput = Box<dyn Any + Send>;

/// A [`Step`] with its output type erased, so that one graph can hold steps of every type.
trait AnyStep<'a, S> {
    fn start(&mut self, state: &mut S, graph: &mut Graph<'a, S>) -> Action<'a, AnyOutput>;
    fn finish(
        &mut self,
        output: Result<AnyOutput>,
        state: &mut S,
        graph: &mut Graph<'a, S>,
    ) -> Status;
    fn skip(&mut self, state: &mut S);
}

impl<'a, S, T: Step<'a, S>> AnyStep<'a, S> for T {
    fn start(&mut self, state: &mut S, graph: &mut Graph<'a, S>) -> Action<'a, AnyOutput> {
        match Step::start(self, state, graph) {
            Action::Done => Action::Done,
            Action::WaitFor(inputs) => Action::WaitFor(inputs),
            Action::Run(job) => Action::Run(job.map(|output| Box::new(output) as AnyOutput)),
        }
    }

    fn finish(
        &mut self,
        output: Result<AnyOutput>,
        state: &mut S,
        graph: &mut Graph<'a, S>,
    ) -> Status {
        let output = output.map(|output| {
            *output
                .downcast::<T::Output>()
                .expect("a step receives the output of its own job")
        });
        Step::finish(self, output, state, graph)
    }

    fn skip(&mut self, state: &mut S) {
        Step::skip(self, state);
    }
}

/// A step that waits for another.
struct Dependant {
    step: StepId,
    needs_result: bool,
}

struct Node<'a, S> {
    /// This is `None` while one of the step's methods runs, and after the step has ended.
    step: Option<Box<dyn AnyStep<'a, S> + 'a>>,
    /// This is `None` until the step has ended.
    status: Option<Status>,
    unfinished_inputs: usize,
    lacks_an_input: bool,
    dependants: Vec<Dependant>,
}

/// Steps, and the dependencies between them. It may grow while it runs.
pub(crate) struct Graph<'a, S> {
    nodes: Vec<Node<'a, S>>,
    /// The steps whose inputs have all ended, oldest first.
    ready: VecDeque<StepId>,
}

impl<S> Default for Graph<'_, S> {
    fn default() -> Self {
        Self {
            nodes: Vec::new(),
            ready: VecDeque::new(),
        }
    }
}

impl<'a, S> Graph<'a, S> {
    /// Adds a step, which starts once its inputs have ended.
    pub(crate) fn add(&mut self, step: impl Step<'a, S>) -> StepId {
        let inputs = step.inputs();
        let id = self.add_node(Some(Box::new(step)), None);
        self.wait_for(id, inputs);
        id
    }

    /// Adds a step whose outcome is known already, so that others can depend on it.
    pub(crate) fn add_ended(&mut self, status: Status) -> StepId {
        self.add_node(None, Some(status))
    }

    fn add_node(
        &mut self,
        step: Option<Box<dyn AnyStep<'a, S> + 'a>>,
        status: Option<Status>,
    ) -> StepId {
        self.nodes.push(Node {
            step,
            status,
            unfinished_inputs: 0,
            lacks_an_input: false,
            dependants: Vec::new(),
        });
        StepId(self.nodes.len() - 1)
    }

    fn wait_for(&mut self, id: StepId, inputs: Vec<Input>) {
        for input in inputs {
            let (Input::Needs(source) | Input::After(source)) = input;
            let needs_result = matches!(input, Input::Needs(_));
            match self.nodes[source.0].status {
                Some(Status::Succeeded) => {}
                Some(Status::NoResult) => self.nodes[id.0].lacks_an_input |= needs_result,
                None => {
                    self.nodes[source.0].dependants.push(Dependant {
                        step: id,
                        needs_result,
                    });
                    self.nodes[id.0].unfinished_inputs += 1;
                }
            }
        }
        if self.nodes[id.0].unfinished_inputs == 0 {
            self.ready.push_back(id);
        }
    }

    /// Starts or skips the steps that are ready, until one of them asks for a job.
    pub(super) fn next_job(&mut self, state: &mut S) -> Option<(StepId, Job<'a, AnyOutput>)> {
        while let Some(id) = self.ready.pop_front() {
            let mut step = self.nodes[id.0]
                .step
                .take()
                .expect("a ready step has not ended");
            if self.nodes[id.0].lacks_an_input {
                step.as_mut().skip(state);
                self.end(id, Status::NoResult);
                continue;
            }
            match step.as_mut().start(state, self) {
                Action::Done => self.end(id, Status::Succeeded),
                Action::WaitFor(inputs) => {
                    self.nodes[id.0].step = Some(step);
                    self.wait_for(id, inputs);
                }
                Action::Run(job) => {
                    self.nodes[id.0].step = Some(step);
                    return Some((id, job));
                }
            }
        }
        None
    }

    /// Hands a job's output to its step, and ends that step.
    pub(super) fn finish(&mut self, id: StepId, output: Result<AnyOutput>, state: &mut S) {
        let mut step = self.nodes[id.0].step.take().expect("a step finishes once");
        let status = step.as_mut().finish(output, state, self);
        self.end(id, status);
    }

    fn end(&mut self, id: StepId, status: Status) {
        self.nodes[id.0].status = Some(status);
        for dependant in std::mem::take(&mut self.nodes[id.0].dependants) {
            let node = &mut self.nodes[dependant.step.0];
            node.lacks_an_input |= dependant.needs_result && status == Status::NoResult;
            node.unfinished_inputs -= 1;
            if node.unfinished_inputs == 0 {
                self.ready.push_back(dependant.step);
            }
        }
    }

    pub(super) fn has_ended(&self) -> bool {
        self.nodes.iter().all(|node| node.status.is_some())
    }
}
