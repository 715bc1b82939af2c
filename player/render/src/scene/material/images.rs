//! The scene's image array. All masks, overlays and decals share this one texture binding, and each
//! is addressed by an index.

use cookhouse_formats::pack::Pack;

use crate::device::gpu::Gpu;
use crate::error::RenderError;

/// Uploads the array, which stays resident. Returns `None` if the scene has no such images.
pub(super) fn load_image_array(
    gpu: &Gpu,
    pack: &Pack,
) -> Result<Option<wgpu::TextureView>, RenderError> {
    let images = pack
        .manifest()
        .scene
        .images
        .iter()
        .map(|&index| pack.texture(index));
    let images = images.collect::<Result<Vec<_>, _>>()?;
    if images.len() > gpu.device().limits().max_texture_array_layers as usize {
        return Err(RenderError::Limit(format!(
            "the scene's image array has {} images, more than this GPU holds",
            images.len()
        )));
    }
    if images.is_empty() {
        return Ok(None);
    }
    let array = gpu
        .upload_array(&images)
        .map_err(|cause| cause.in_file(pack.path()))?;
    Ok(Some(array))
}
