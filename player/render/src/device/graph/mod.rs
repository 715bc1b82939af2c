//! The frame graph. Passes declare the textures and buffers that they read and write. From that
//! the graph drops the passes that nothing depends on, and lets textures share memory.

mod cache;
mod context;
mod declarations;
mod frame_graph;
mod pool;
mod resources;
mod schedule;

pub(crate) use context::{PassContext, Workgroups};
pub(crate) use frame_graph::FrameGraph;
pub(crate) use pool::TransientPool;
pub(crate) use resources::{
    BufferHandle, NamedTexture, PassResources, ResourceList, TextureHandle, named_texture,
};
