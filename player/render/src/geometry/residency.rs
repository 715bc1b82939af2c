//! The pool and the page table on the GPU, kept in step with the stream.

use std::sync::Arc;

use cookhouse_formats::mesh::Mesh;
use cookhouse_formats::pack::Artefact;
use cookhouse_stream::layout::{ABSENT, HEADER_WORDS};
use cookhouse_stream::{Change, GeometryStream, PageId};

use crate::{Gpu, RenderError};

pub(crate) struct Residency {
    pub(crate) stream: GeometryStream,
    pub(super) budget_mb: f32,
    pub(super) pool: wgpu::Buffer,
    pub(super) page_addresses: wgpu::Buffer,
    addresses: Vec<u32>,
}

impl Residency {
    pub(super) fn new(gpu: &Gpu, meshes: &Arc<[(Mesh, Artefact)]>, budget_mb: f32) -> Result<Self, RenderError> {
        let stream =
            GeometryStream::new(meshes.clone(), (f64::from(budget_mb) * 1_048_576.0) as u64, gpu.storage_limit())?;
        let addresses = vec![ABSENT; stream.page_count()];
        let mut residency = Self {
            pool: gpu.array::<u32>(
                "words of geometry",
                stream.pool_bytes() as usize / 4,
                wgpu::BufferUsages::empty(),
            )?,
            page_addresses: gpu.table("pages", &addresses)?,
            stream,
            budget_mb,
            addresses,
        };
        residency.apply(gpu);
        Ok(residency)
    }

    /// Uploads the stream's changes, and returns whether there were any. The queue orders these
    /// writes after the frames already submitted, so none of those sees a range change under it.
    pub(super) fn apply(&mut self, gpu: &Gpu) -> bool {
        let mut changed: Option<(u32, u32)> = None;
        for change in self.stream.take_changes() {
            let (PageId(page), address) = match change {
                Change::Load { page, address, words } => {
                    gpu.write(&self.pool, address, &words);
                    (page, address)
                }
                Change::Evict(page) => (page, ABSENT),
            };
            self.addresses[page as usize] = address;
            changed = Some(changed.map_or((page, page), |(first, last)| (first.min(page), last.max(page))));
        }
        if let Some((first, last)) = changed {
            gpu.write(&self.page_addresses, first, &self.addresses[first as usize..=last as usize]);
        }
        changed.is_some()
    }

    /// Which of a resident page's clusters has its header at this address.
    pub(super) fn cluster_at(&self, page: PageId, header: u32) -> u32 {
        header.wrapping_sub(self.addresses[page.0 as usize]) / HEADER_WORDS
    }
}
