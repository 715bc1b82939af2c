//! Where the results of steps are looked up and stored.

mod results;
mod tiered_cache;

pub(crate) use results::{FinishedStep, Origin, Pending, PendingCause, StepLabel, StepResult};
pub(crate) use tiered_cache::{StepOutput, TieredCache};
