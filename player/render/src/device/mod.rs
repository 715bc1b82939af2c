//! The lowest layer: the GPU device, the frame graph and the profiler. It knows nothing of scenes.

pub(crate) mod fullscreen;
pub(crate) mod gpu;
pub(crate) mod graph;
pub(crate) mod mips;
pub(crate) mod profile;
