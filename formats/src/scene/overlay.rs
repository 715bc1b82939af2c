//! Layers and decals that a scene paints over a model's own materials.

use glam::{Vec2, Vec4};
use serde::{Deserialize, Serialize};

/// A layer or a decal. `I` identifies an image. In a pack, it is an index into
/// [`crate::pack::Scene::images`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Overlay<I = u32> {
    /// The image, with colour and opacity.
    pub map: Option<I>,
    /// An image that multiplies the opacity. It is read at the mesh's own texture coordinates, so
    /// `corner` and `size` do not apply to it.
    pub mask: Option<I>,
    /// Linear colour and opacity, which multiply the map.
    pub color: Vec4,
    /// If absent, the surface keeps its roughness.
    pub roughness: Option<f32>,
    /// If absent, the surface keeps its metalness.
    pub metallic: Option<f32>,
    /// The texture coordinates of the map's top left corner.
    pub corner: Vec2,
    /// The texture coordinates that the map spans.
    pub size: Vec2,
    /// Whether the map tiles instead of appearing once.
    pub repeat: bool,
    /// The set of texture coordinates, 0 or 1.
    pub uv_set: u8,
}

impl Overlay {
    /// The maximum number of overlays on one material.
    pub const MAX_PER_MATERIAL: usize = 8;
}

impl<I> Overlay<I> {
    /// Returns a copy whose images are converted by `map_image`, which also learns whether the
    /// image is a mask.
    pub fn map_images<J>(&self, mut map_image: impl FnMut(&I, bool) -> J) -> Overlay<J> {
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
        let map = self.map.as_ref().map(|image| map_image(image, false));
        let mask = self.mask.as_ref().map(|image| map_image(image, true));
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
