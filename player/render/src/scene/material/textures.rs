//! The materials' textures on the GPU, kept in step with the stream.
//!
//! wgpu has no sparse textures. So a texture whose resident mips change is recreated, and the mips
//! that remain are copied from the old texture.

use std::collections::HashMap;
use std::sync::Arc;

use cookhouse_formats::pack::{Artefact, StoredAsset};
use cookhouse_formats::texture::Texture;
use cookhouse_formats::{ContentHash, FormatError};
use cookhouse_stream::TextureStream;

use crate::device::gpu::{Gpu, mebibytes, mip_copy_info};
use crate::error::RenderError;

/// The header and the resident mips of each texture, by its content. A texture is never written once
/// it has its mips, so any number of [`Textures`] can share it.
pub(super) type ResidentTextures = HashMap<ContentHash, (Texture, wgpu::TextureView)>;

pub(crate) struct Textures {
    pub(crate) stream: TextureStream,
    pub(super) budget_mb: f32,
    pub(super) stored: Vec<StoredAsset>,
    sources: Arc<[(Texture, Artefact)]>,
    /// A stream starts with every texture's smallest mips, so no view is `None` once the stream's
    /// first changes are applied.
    views: Vec<Option<wgpu::TextureView>>,
}

fn open_2d_texture(stored: &StoredAsset) -> Result<Texture, RenderError> {
    let texture = stored.open(Texture::open)?;
    if texture.shape.faces != 1 {
        let cause = FormatError::Damaged("a material names a cube map".into());
        return Err(cause.in_file(stored.bytes.path()).into());
    }
    Ok(texture)
}

/// The largest of a texture's mips that a view has.
fn first_level_in(view: &wgpu::TextureView, texture: &Texture) -> u32 {
    texture.mips.len() as u32 - view.texture().mip_level_count()
}

impl Textures {
    /// The mips in `resident` are not read again.
    pub(super) fn new(
        gpu: &Gpu,
        stored: Vec<StoredAsset>,
        budget_mb: f32,
        resident: &ResidentTextures,
    ) -> Result<Self, RenderError> {
        let mut sources = Vec::new();
        let mut views = Vec::new();
        for asset in &stored {
            let (texture, view) = match resident.get(&asset.reference.hash) {
                Some((texture, view)) => (texture.clone(), Some(view.clone())),
                None => (open_2d_texture(asset)?, None),
            };
            sources.push((texture, asset.bytes.clone()));
            views.push(view);
        }
        let sources: Arc<[_]> = sources.into();
        let first_resident_level = |index: usize| {
            let (texture, _) = &sources[index];
            Some(first_level_in(views[index].as_ref()?, texture))
        };
        let mut textures = Self {
            stream: TextureStream::resume(
                sources.clone(),
                mebibytes(budget_mb),
                gpu.astc_support(),
                first_resident_level,
            )?,
            budget_mb,
            stored,
            sources,
            views,
        };
        textures.upload_changes(gpu)?;
        Ok(textures)
    }

    pub(super) fn resident(&self) -> ResidentTextures {
        let mut resident = ResidentTextures::new();
        for (index, (texture, _)) in self.sources.iter().enumerate() {
            if let Some(view) = self.view(index) {
                let content = self.stored[index].reference.hash;
                resident.insert(content, (texture.clone(), view.clone()));
            }
        }
        resident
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
            let old_first_level = self.view(index).map(|view| first_level_in(view, source));
            if old_first_level == Some(change.first_level) {
                continue;
            }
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
