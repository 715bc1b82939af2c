//! The emitters' particles on the GPU. See the shaders in `particles/`.

mod emitter;
mod modules;

pub(crate) use emitter::Emitter;
