//! The values that steps and the graph exchange.

use super::job::Job;

/// Identifies a step within its graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct StepId(pub(super) usize);

/// An edge of the graph: another step that has to end before this one starts.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Input {
    /// This step is skipped unless the given step succeeds.
    Needs(StepId),
    /// This step starts after the given step has ended, whether or not it succeeded.
    After(StepId),
}

/// How a step ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Status {
    Succeeded,
    /// The step failed, was skipped, or was left out of a dry run.
    NoResult,
}

/// A step's request to the scheduler when it starts.
pub(crate) enum Action<'a, T> {
    /// The step has nothing more to do, and has succeeded.
    Done,
    /// Run this job on a thread pool, and then finish the step with its output.
    Run(Job<'a, T>),
    /// Start the step again when these further inputs have ended.
    WaitFor(Vec<Input>),
}
