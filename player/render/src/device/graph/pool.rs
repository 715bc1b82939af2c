//! The textures, small uniform buffers and bind groups that the frame graph keeps between frames.

use super::cache::FrameCache;
use super::resources::Import;
use crate::device::gpu::{Gpu, TargetShape};
use crate::error::RenderError;

/// Where a transient texture gets its memory.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Allocation {
    /// The texture has a dedicated allocation, keyed by its name. It starts zeroed, and keeps its
    /// content for as long as consecutive frames use it with the same shape.
    Dedicated(&'static str),
    /// The texture is aliased with others, so its content is undefined until a pass writes it. The
    /// number identifies the allocation within one frame only.
    Shared(usize),
}

/// One entry of a bind group, compared by identity.
#[derive(PartialEq, Eq, Hash)]
pub(super) enum BoundResource {
    Import(Import),
    Sampler(wgpu::Sampler),
}

#[derive(PartialEq, Eq, Hash)]
pub(super) struct BindGroupKey {
    pub(super) layout: wgpu::BindGroupLayout,
    pub(super) resources: Vec<BoundResource>,
}

#[derive(PartialEq, Eq, Hash)]
pub(super) struct SubresourceKey {
    pub(super) view: wgpu::TextureView,
    pub(super) mip: u32,
    pub(super) layer: u32,
}

/// The objects that passes ask for while they record their commands.
#[derive(Default)]
pub(super) struct RecordingCaches {
    pub(super) bind_groups: FrameCache<BindGroupKey, wgpu::BindGroup>,
    pub(super) subresource_views: FrameCache<SubresourceKey, wgpu::TextureView>,
    /// Every frame hands these out in the same order, so that its bind groups stay valid.
    pub(super) parameter_buffers: Vec<wgpu::Buffer>,
    pub(super) parameter_buffers_used: usize,
}

impl RecordingCaches {
    pub(super) fn end_frame(&mut self) {
        self.bind_groups.end_frame();
        self.subresource_views.end_frame();
        self.parameter_buffers_used = 0;
    }
}

struct PooledTexture {
    allocation: Allocation,
    shape: TargetShape,
    view: wgpu::TextureView,
}

impl PooledTexture {
    /// Whether this texture of the last frame can serve a request of this frame.
    fn fits(&self, request: &TextureRequest) -> bool {
        let are_both_shared = matches!(
            (self.allocation, request.allocation),
            (Allocation::Shared(_), Allocation::Shared(_))
        );
        self.shape == request.shape && (are_both_shared || self.allocation == request.allocation)
    }
}

/// The resources that the graph keeps between frames.
#[derive(Default)]
pub(crate) struct TransientPool {
    textures: Vec<PooledTexture>,
    pub(super) caches: RecordingCaches,
}

impl TransientPool {
    /// Returns a texture that the last frame has used and retained.
    pub(crate) fn get(&self, name: &'static str) -> Option<&wgpu::Texture> {
        Some(self.view_of(Allocation::Dedicated(name))?.texture())
    }

    fn view_of(&self, allocation: Allocation) -> Option<&wgpu::TextureView> {
        let texture = self
            .textures
            .iter()
            .find(|texture| texture.allocation == allocation)?;
        Some(&texture.view)
    }

    /// Drops the bind groups. A pool that may draw no frame for a long time would otherwise keep
    /// alive the resources that they bind.
    pub(crate) fn release_bind_groups(&mut self) {
        self.caches.bind_groups = FrameCache::default();
        self.caches.subresource_views = FrameCache::default();
    }

    /// Returns a view for each of this frame's textures, and frees all other textures.
    pub(super) fn allocate(
        &mut self,
        gpu: &Gpu,
        requests: &[TextureRequest],
    ) -> Result<Vec<wgpu::TextureView>, RenderError> {
        let mut last_frame = std::mem::take(&mut self.textures);
        let mut views = Vec::new();
        for request in requests {
            if let Some(view) = self.view_of(request.allocation) {
                views.push(view.clone());
            } else {
                let view = match last_frame.iter().position(|texture| texture.fits(request)) {
                    Some(index) => last_frame.remove(index).view,
                    None => gpu.create_target_view(request.name, request.shape)?,
                };
                views.push(view.clone());
                self.textures.push(PooledTexture {
                    allocation: request.allocation,
                    shape: request.shape,
                    view,
                });
            }
        }
        Ok(views)
    }
}

/// A transient texture that is used by a pass that survived culling.
pub(super) struct TextureRequest {
    /// Its index among the frame's resources.
    pub(super) resource: usize,
    pub(super) name: &'static str,
    pub(super) shape: TargetShape,
    pub(super) allocation: Allocation,
}
