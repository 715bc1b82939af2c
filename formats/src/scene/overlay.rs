//! Layers and decals that a scene paints over a model's own materials.

use glam::{Vec2, Vec4};
use serde::{Deserialize, Serialize};

/// A layer or a decal. `I` names an image: in a pack, by its place in [`crate::pack::Scene::images`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Overlay<I = u32> {
    /// Colour and opacity.
    pub map: Option<I>,
    /// Opacity, over the model's untransformed coordinates.
    pub mask: Option<I>,
    /// Linear colour and opacity, which multiply the map.
    pub color: Vec4,
    /// If absent, what is under it shows.
    pub roughness: Option<f32>,
    /// Likewise.
    pub metallic: Option<f32>,
    /// The texture coordinates of the map's top left corner.
    pub corner: Vec2,
    /// The texture coordinates that the map spans.
    pub size: Vec2,
    /// Whether the map tiles, or is there once.
    pub repeat: bool,
    /// The set of texture coordinates, 0 or 1.
    pub uv_set: u8,
}

impl Overlay {
    /// The most on one material.
    pub const MOST: usize = 8;
}

impl<I> Overlay<I> {
    /// With each image under the name that `name` gives it. That is also told whether the image is a mask.
    pub fn renamed<J>(&self, mut name: impl FnMut(&I, bool) -> J) -> Overlay<J> {
        let Self {
            color,
            roughness,
            metallic,
            corner,
            size,
            repeat,
            uv_set,
            ..
        } = *self;
        let map = self.map.as_ref().map(|own| name(own, false));
        let mask = self.mask.as_ref().map(|own| name(own, true));
        Overlay {
            map,
            mask,
            color,
            roughness,
            metallic,
            corner,
            size,
            repeat,
            uv_set,
        }
    }
}
