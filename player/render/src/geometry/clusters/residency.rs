//! The GPU's copy of the resident geometry pages, kept in step with the stream. The "pool" is the
//! buffer that holds the pages, and the page table has each page's address in it.

use std::sync::Arc;

use cookhouse_formats::mesh::Mesh;
use cookhouse_formats::pack::Artefact;
use cookhouse_stream::layout::{self, ABSENT, HEADER_WORDS};
use cookhouse_stream::{DeformablePages, GeometryStream, PageChange, PageId};

use crate::device::gpu::{Gpu, mebibytes};
use crate::error::RenderError;

pub(crate) struct Residency {
    pub(crate) stream: GeometryStream,
    pub(super) budget_mb: f32,
    pub(super) pool: wgpu::Buffer,
    pub(super) page_addresses: wgpu::Buffer,
    /// The table that [`root_triangles`] builds. See `geometry/vertex_pulling.wgsl`.
    pub(super) roots: wgpu::Buffer,
    addresses: Vec<u32>,
}

/// Builds the table from which overflowed instances are drawn. It starts with a `[first, count]`
/// row for each part of each mesh, which points at that part's `[cluster header, triangle]` rows.
/// `loads` are the pages of the streamed meshes' roots, and then of the deformable meshes' LODs.
fn root_triangles(
    meshes: &[(Mesh, Artefact)],
    deformable_meshes: &[DeformablePages],
    loads: &[PageChange],
) -> Vec<[u32; 2]> {
    let mut parts: Vec<Vec<[u32; 2]>> = Vec::new();
    let mut loads = loads.iter();
    let mut add_mesh = |part_count: u32, clusters_by_page: Vec<u32>| {
        let first_part = parts.len();
        parts.resize(first_part + part_count as usize, Vec::new());
        for (clusters, load) in clusters_by_page.into_iter().zip(&mut loads) {
            if let PageChange::Load { address, words, .. } = load {
                for layout::PageTriangle {
                    part,
                    header,
                    corners: triangle,
                } in layout::triangles(words, clusters)
                {
                    parts[first_part + part as usize].push([address + header, triangle]);
                }
            }
        }
    };
    for (mesh, _) in meshes {
        let roots = mesh.groups.iter().take_while(|group| group.is_root());
        add_mesh(mesh.parts, roots.map(|root| root.clusters).collect());
    }
    for mesh in deformable_meshes {
        for level in &mesh.levels {
            add_mesh(mesh.parts, vec![level.parts.len() as u32]);
        }
    }

    let mut table = Vec::new();
    let mut first_row = parts.len() as u32;
    for triangles in &parts {
        table.push([first_row, triangles.len() as u32]);
        first_row += triangles.len() as u32;
    }
    table.extend(parts.into_iter().flatten());
    table
}

impl Residency {
    /// The deformable meshes' pages follow the stream's in the pool, and do not count against its
    /// budget.
    pub(super) fn new(
        gpu: &Gpu,
        meshes: &Arc<[(Mesh, Artefact)]>,
        deformable_meshes: &[DeformablePages],
        budget_mb: f32,
    ) -> Result<Self, RenderError> {
        let levels = || deformable_meshes.iter().flat_map(|mesh| &mesh.levels);
        let max_pool_bytes = gpu
            .storage_limit()
            .saturating_sub(levels().map(|level| 4 * level.words.len() as u64).sum());
        let mut stream = GeometryStream::new(meshes.clone(), mebibytes(budget_mb), max_pool_bytes)?;
        let mut changes = stream.take_changes();
        let mut pool_words = stream.pool_bytes() as usize / 4;
        for (page, level) in (stream.page_count() as u32..).zip(levels()) {
            changes.push(PageChange::Load {
                page: PageId(page),
                address: pool_words as u32,
                words: level.words.clone(),
            });
            pool_words += level.words.len();
        }
        let addresses = vec![ABSENT; stream.page_count() + levels().count()];
        let mut residency = Self {
            pool: gpu.array::<u32>("words of geometry", pool_words)?,
            page_addresses: gpu.table("pages", &addresses)?,
            roots: gpu.table(
                "root triangles",
                &root_triangles(meshes, deformable_meshes, &changes),
            )?,
            stream,
            budget_mb,
            addresses,
        };
        residency.upload(gpu, changes);
        Ok(residency)
    }

    pub(super) fn page_count(&self) -> usize {
        self.addresses.len()
    }

    /// Uploads the stream's changes, and returns whether there were any. The queue orders these
    /// writes after the frames already submitted, so no frame in flight sees its data overwritten.
    pub(crate) fn upload_changes(&mut self, gpu: &Gpu) -> bool {
        let changes = self.stream.take_changes();
        self.upload(gpu, changes)
    }

    fn upload(&mut self, gpu: &Gpu, changes: Vec<PageChange>) -> bool {
        let mut changed = Vec::new();
        for change in changes {
            let (PageId(page), address) = match change {
                PageChange::Load {
                    page,
                    address,
                    words,
                } => {
                    gpu.write(&self.pool, address, &words);
                    (page, address)
                }
                PageChange::Evict(page) => (page, ABSENT),
            };
            self.addresses[page as usize] = address;
            changed.push(page);
        }
        changed.sort_unstable();
        gpu.write_rows(&self.page_addresses, &changed, |page| {
            self.addresses[page as usize]
        });
        !changed.is_empty()
    }

    /// Returns the index, within a resident page, of the cluster whose header is at this address.
    pub(super) fn cluster_at(&self, page: PageId, header: u32) -> u32 {
        header.wrapping_sub(self.addresses[page.0 as usize]) / HEADER_WORDS
    }
}
