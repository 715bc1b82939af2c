//! The result of an effect that tone mapping adds to the picture.

use crate::device::graph::Handle;

#[derive(Clone, Copy)]
pub(crate) struct AddedLight {
    pub(crate) texture: Handle,
    /// The factor that the texture is multiplied by.
    pub(crate) intensity: f32,
}
