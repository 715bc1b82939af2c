//! The result of an effect that tone mapping adds to the picture.

use crate::device::graph::TextureHandle;

#[derive(Clone, Copy)]
pub(crate) struct AddedLight {
    pub(crate) texture: TextureHandle,
    /// The factor that the texture is multiplied by.
    pub(crate) intensity: f32,
}
