//! The table of the tasks that a remote worker can be sent. A new task gets one line in it.
//!
//! `RawFileTask` is not listed, as it is never sent to a worker.

use anyhow::{Result, bail};

use super::animation::{ClipTask, RetargetTask};
use super::audio_and_fonts::{FontTask, SoundTask};
use super::geometry::{DeformableTask, MeshTask, ProxyTask, ShapeTask, TerrainTask};
use super::image::ImageTask;
use super::task::{AnyTask, Task, TaskMessage};

/// Decodes the task that a remote worker has been sent.
pub(crate) fn decode_task(message: &TaskMessage) -> Result<Box<dyn AnyTask>> {
    match message.task_name.as_str() {
        ClipTask::NAME => message.decode::<ClipTask>(),
        DeformableTask::NAME => message.decode::<DeformableTask>(),
        FontTask::NAME => message.decode::<FontTask>(),
        ImageTask::NAME => message.decode::<ImageTask>(),
        MeshTask::NAME => message.decode::<MeshTask>(),
        ProxyTask::NAME => message.decode::<ProxyTask>(),
        RetargetTask::NAME => message.decode::<RetargetTask>(),
        ShapeTask::NAME => message.decode::<ShapeTask>(),
        SoundTask::NAME => message.decode::<SoundTask>(),
        TerrainTask::NAME => message.decode::<TerrainTask>(),
        unknown => bail!("this worker has no task named `{unknown}`"),
    }
}
