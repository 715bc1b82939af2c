//! The bakes that make artefacts. A [`Task`] contains all of its input data, so it can run locally
//! or on a remote worker.

mod animation;
mod audio_and_fonts;
mod geometry;
mod image;
mod mesh_serde;
mod raw_file;
mod registry;
mod task;

pub(crate) use animation::{ClipTask, HashedSkeleton, RetargetTask};
pub(crate) use audio_and_fonts::{FontTask, SoundTask};
pub(crate) use geometry::{DeformableTask, MeshTask, ProxyTask, ShapeTask, TerrainTask};
pub(crate) use image::{ImageParams, ImageTask, image_memory};
pub(crate) use raw_file::RawFileTask;
pub(crate) use registry::decode_task;
pub(crate) use task::{AnyTask, TaskMessage};
