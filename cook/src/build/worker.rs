//! `cook work`: the side of remote execution that runs on the worker.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use cookhouse_cache::WorkerExitCode;

use super::tasks::decode_task;
use super::tasks::{AnyTask, TaskMessage};

/// Does a remote worker's part of one step, and returns the exit status. A program that sends steps to an
/// executor must call this when it is started as `PROGRAM work INPUT OUTPUT`.
pub fn work(input: &Path, output: &Path) -> Result<u8> {
    let (sender_recipe, task) =
        read_task(input).with_context(|| format!("cannot read the step in {}", input.display()))?;
    let worker_recipe = task.recipe_text();
    ensure!(
        worker_recipe == sender_recipe,
        "this worker would make other bytes: it has {worker_recipe}, and the key names {sender_recipe}"
    );
    // If the task fails, the sender runs it again locally and reports the cause with the file's name.
    let Ok(Ok(artefact)) = catch_unwind(AssertUnwindSafe(move || task.bake())) else {
        return Ok(WorkerExitCode::BadInput as u8);
    };
    cookhouse_outputs::Guard::of_files(vec![input.to_owned()]).claim(output)?;
    crate::files::write_file(output, |out| out.write_all(&artefact))?;
    Ok(WorkerExitCode::Done as u8)
}

/// Returns the text of the sender's recipe, and the task.
fn read_task(input: &Path) -> Result<(String, Box<dyn AnyTask>)> {
    let bytes = std::fs::read(input)?;
    let message = TaskMessage::open(&bytes)?;
    let task = decode_task(&message)?;
    Ok((message.recipe_text, task))
}
