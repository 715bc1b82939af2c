//! The scene's image array. All masks, overlays and decals share this one texture binding, and each
//! is addressed by an index.

use cookhouse_formats::ContentHash;
use cookhouse_formats::texture::Texture;
use cookhouse_world::World;

use crate::device::gpu::Gpu;
use crate::error::RenderError;

/// The array, which stays resident.
#[derive(Clone, Default)]
pub(crate) struct ImageArray {
    /// This is `None` if the scene has no such images.
    pub(crate) view: Option<wgpu::TextureView>,
    /// The content of each layer.
    layers: Vec<ContentHash>,
}

impl ImageArray {
    /// Uploads the world's images, unless `previous` has exactly those.
    pub(super) fn load(gpu: &Gpu, world: &World, previous: &Self) -> Result<Self, RenderError> {
        let stored = |&texture: &u32| &world.assets().textures[texture as usize];
        let images: Vec<_> = world.scene().images.iter().map(stored).collect();
        let layers: Vec<_> = images.iter().map(|image| image.reference.hash).collect();
        if layers == previous.layers {
            return Ok(previous.clone());
        }
        if images.len() > gpu.device().limits().max_texture_array_layers as usize {
            return Err(RenderError::Limit(format!(
                "the scene's image array has {} images, more than this GPU holds",
                images.len()
            )));
        }
        let Some(first) = images.first() else {
            return Ok(Self::default());
        };
        let mut sources = Vec::new();
        for image in &images {
            sources.push((image.open(Texture::open)?, image.bytes.clone()));
        }
        let view = gpu
            .upload_array(&sources)
            .map_err(|cause| cause.in_file(first.bytes.path()))?;
        Ok(Self {
            view: Some(view),
            layers,
        })
    }
}
