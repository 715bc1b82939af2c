//! WGSL modules, one topic to a file, and their composition into variants.
//!
//! Each shader has a Rust module, such as [`tone`], whose enums name its switches, its bindings
//! and its kernels. The bindings of imported WGSL modules are in [`shared`]. An effect keeps its
//! shaders in its own folder of the renderer, and declares them there with [`shaders!`].
//!
//! A switch is a name that WGSL tests with `#ifdef`, and a variant is a shader with some of its
//! switches turned on. A kernel is a compute entry point.

mod catalogue;
mod compose;
mod declare;
mod modules;
mod names;
mod shader;
pub mod shared;
mod switches;

pub use catalogue::*;
pub use compose::{Binding, Composed, ShaderError};
#[doc(hidden)]
pub use inventory;
pub use naga;
pub use names::{BindingName, BindingNames, BufferName, DeclaredBy, SamplerName, TextureName};
pub use shader::{EntryPoint, Key, Shader, ShaderVariant};
pub use switches::{Switch, SwitchSet};
