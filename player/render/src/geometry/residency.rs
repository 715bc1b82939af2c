//! The pool and the page table on the GPU, kept in step with the stream.

use std::sync::Arc;

use cookhouse_formats::mesh::Mesh;
use cookhouse_formats::pack::Artefact;
use cookhouse_stream::layout::{self, ABSENT, HEADER_WORDS};
use cookhouse_stream::{Change, GeometryStream, PageId};

use crate::{Gpu, RenderError, mebibytes};

pub(crate) struct Residency {
    pub(crate) stream: GeometryStream,
    pub(super) budget_mb: f32,
    pub(super) pool: wgpu::Buffer,
    pub(super) page_addresses: wgpu::Buffer,
    /// See `geometry/corner.wgsl`.
    pub(super) roots: wgpu::Buffer,
    addresses: Vec<u32>,
}

/// The table of each part's root triangles, from the first loads of a stream.
fn root_triangles(meshes: &[(Mesh, Artefact)], loads: &[Change]) -> Vec<[u32; 2]> {
    let (mut parts, mut loads) = (Vec::new(), loads.iter());
    for (mesh, _) in meshes {
        let first_part = parts.len();
        parts.resize(first_part + mesh.parts as usize, Vec::new());
        for (root, load) in mesh.groups.iter().take_while(|group| group.is_root()).zip(&mut loads) {
            let Change::Load { address, words, .. } = load else { continue };
            for (part, header, triangle) in layout::triangles(words, root.clusters) {
                parts[first_part + part as usize].push([address + header, triangle]);
            }
        }
    }
    let mut end = parts.len() as u32;
    let range = |rows: &Vec<_>| {
        end += rows.len() as u32;
        [end - rows.len() as u32, rows.len() as u32]
    };
    parts.iter().map(range).chain(parts.iter().flatten().copied()).collect()
}

impl Residency {
    pub(super) fn new(gpu: &Gpu, meshes: &Arc<[(Mesh, Artefact)]>, budget_mb: f32) -> Result<Self, RenderError> {
        let mut stream = GeometryStream::new(meshes.clone(), mebibytes(budget_mb), gpu.storage_limit())?;
        let changes = stream.take_changes();
        let addresses = vec![ABSENT; stream.page_count()];
        let mut residency = Self {
            pool: gpu.array::<u32>(
                "words of geometry",
                stream.pool_bytes() as usize / 4,
                wgpu::BufferUsages::empty(),
            )?,
            page_addresses: gpu.table("pages", &addresses)?,
            roots: gpu.table("root triangles", &root_triangles(meshes, &changes))?,
            stream,
            budget_mb,
            addresses,
        };
        residency.upload(gpu, changes);
        Ok(residency)
    }

    /// Uploads the stream's changes, and returns whether there were any. The queue orders these
    /// writes after the frames already submitted, so none of those sees a range change under it.
    pub(crate) fn apply(&mut self, gpu: &Gpu) -> bool {
        let changes = self.stream.take_changes();
        self.upload(gpu, changes)
    }

    fn upload(&mut self, gpu: &Gpu, changes: Vec<Change>) -> bool {
        let mut changed = Vec::new();
        for change in changes {
            let (PageId(page), address) = match change {
                Change::Load { page, address, words } => {
                    gpu.write(&self.pool, address, &words);
                    (page, address)
                }
                Change::Evict(page) => (page, ABSENT),
            };
            self.addresses[page as usize] = address;
            changed.push(page);
        }
        changed.sort_unstable();
        gpu.write_some(&self.page_addresses, &changed, |page| self.addresses[page as usize]);
        !changed.is_empty()
    }

    /// Which of a resident page's clusters has its header at this address.
    pub(super) fn cluster_at(&self, page: PageId, header: u32) -> u32 {
        header.wrapping_sub(self.addresses[page.0 as usize]) / HEADER_WORDS
    }
}
