//! The materials' textures on the GPU, kept in step with the stream.
//!
//! wgpu has no sparse textures. So a texture whose resident mips change is recreated, and the mips
//! that remain are copied from the old texture.

use std::sync::Arc;

use cookhouse_formats::pack::Artefact;
use cookhouse_formats::texture::Texture;
use cookhouse_stream::TextureStream;

use crate::device::gpu::{Gpu, mebibytes, mip_copy_info};
use crate::error::RenderError;

pub(crate) struct Textures {
    pub(crate) stream: TextureStream,
    pub(super) budget_mb: f32,
    pub(super) sources: Arc<[(Texture, Artefact)]>,
    /// A stream starts with every texture's smallest mips, so no view is `None` once the stream's
    /// first changes are applied.
    views: Vec<Option<wgpu::TextureView>>,
}

impl Textures {
    pub(super) fn new(
        gpu: &Gpu,
        sources: Arc<[(Texture, Artefact)]>,
        budget_mb: f32,
    ) -> Result<Self, RenderError> {
        let stream = TextureStream::new(sources.clone(), mebibytes(budget_mb))?;
        let mut textures = Self {
            stream,
            budget_mb,
            views: vec![None; sources.len()],
            sources,
        };
        textures.upload_changes(gpu)?;
        Ok(textures)
    }

    pub(super) fn view(&self, texture: usize) -> Option<&wgpu::TextureView> {
        self.views[texture].as_ref()
    }

    /// Uploads the stream's changes, and returns the textures that have new views, in order.
    pub(super) fn upload_changes(&mut self, gpu: &Gpu) -> Result<Vec<usize>, RenderError> {
        let changes = self.stream.take_changes();
        if changes.is_empty() {
            return Ok(Vec::new());
        }
        let mut encoder = gpu.device().create_command_encoder(&Default::default());
        for (&index, change) in &changes {
            let (source, bytes) = &self.sources[index];
            let new = gpu
                .texture_for_mips(source, change.first_level)
                .map_err(|cause| cause.in_file(bytes.path()))?;
            for level in 0..new.mip_level_count() {
                if let Some(bytes) = change.arrived.get(&(change.first_level + level)) {
                    gpu.write_mip(&new, level, bytes);
                } else if let Some(old) = self.view(index).map(wgpu::TextureView::texture) {
                    // Both chains end at the same smallest mip.
                    let old_level = level + old.mip_level_count() - new.mip_level_count();
                    let (from, size) = mip_copy_info(old, old_level);
                    let (to, _) = mip_copy_info(&new, level);
                    encoder.copy_texture_to_texture(from, to, size);
                }
            }
            self.views[index] = Some(new.create_view(&Default::default()));
        }
        gpu.queue().submit([encoder.finish()]);
        Ok(changes.into_keys().collect())
    }
}
