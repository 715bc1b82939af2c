//! The pool and the page table on the GPU, kept in step with the stream.

use std::sync::Arc;

use cookhouse_formats::mesh::Mesh;
use cookhouse_formats::pack::Artefact;
use cookhouse_stream::layout::{self, ABSENT, HEADER_WORDS};
use cookhouse_stream::{Change, GeometryStream, PageId, WholeMesh};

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

/// The table of each part's root triangles, from the first loads of a stream and those of the whole meshes' levels.
fn root_triangles(
    meshes: &[(Mesh, Artefact)],
    whole: &[WholeMesh],
    loads: &[Change],
) -> Vec<[u32; 2]> {
    let mut parts = Vec::new();
    let mut loads = loads.iter();
    let roots = |mesh: &Mesh| {
        mesh.groups
            .iter()
            .take_while(|group| group.is_root())
            .map(|root| root.clusters)
            .collect()
    };
    let levels = whole.iter().flat_map(|mesh| {
        mesh.levels
            .iter()
            .map(|level| (mesh.parts, vec![level.parts.len() as u32]))
    });
    for (count, roots) in meshes
        .iter()
        .map(|(mesh, _)| (mesh.parts, roots(mesh)))
        .chain(levels)
    {
        let first_part = parts.len();
        parts.resize(first_part + count as usize, Vec::new());
        for (clusters, load) in roots.into_iter().zip(&mut loads) {
            let Change::Load { address, words, .. } = load else {
                continue;
            };
            for (part, header, triangle) in layout::triangles(words, clusters) {
                parts[first_part + part as usize].push([address + header, triangle]);
            }
        }
    }
    let mut end = parts.len() as u32;
    let range = |rows: &Vec<_>| {
        end += rows.len() as u32;
        [end - rows.len() as u32, rows.len() as u32]
    };
    parts
        .iter()
        .map(range)
        .chain(parts.iter().flatten().copied())
        .collect()
}

impl Residency {
    /// The pages of the `whole` meshes follow the stream's, outside its budget.
    pub(super) fn new(
        gpu: &Gpu,
        meshes: &Arc<[(Mesh, Artefact)]>,
        whole: &[WholeMesh],
        budget_mb: f32,
    ) -> Result<Self, RenderError> {
        let levels = || whole.iter().flat_map(|mesh| &mesh.levels);
        let room = gpu
            .storage_limit()
            .saturating_sub(levels().map(|level| 4 * level.words.len() as u64).sum());
        let mut stream = GeometryStream::new(meshes.clone(), mebibytes(budget_mb), room)?;
        let mut changes = stream.take_changes();
        let mut end = stream.pool_bytes() as usize / 4;
        for (page, level) in (stream.page_count() as u32..).zip(levels()) {
            changes.push(Change::Load {
                page: PageId(page),
                address: end as u32,
                words: level.words.clone(),
            });
            end += level.words.len();
        }
        let addresses = vec![ABSENT; stream.page_count() + levels().count()];
        let mut residency = Self {
            pool: gpu.array::<u32>("words of geometry", end, wgpu::BufferUsages::empty())?,
            page_addresses: gpu.table("pages", &addresses)?,
            roots: gpu.table("root triangles", &root_triangles(meshes, whole, &changes))?,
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
    /// writes after the frames already submitted, so none of those sees a range change under it.
    pub(crate) fn apply(&mut self, gpu: &Gpu) -> bool {
        let changes = self.stream.take_changes();
        self.upload(gpu, changes)
    }

    fn upload(&mut self, gpu: &Gpu, changes: Vec<Change>) -> bool {
        let mut changed = Vec::new();
        for change in changes {
            let (PageId(page), address) = match change {
                Change::Load {
                    page,
                    address,
                    words,
                } => {
                    gpu.write(&self.pool, address, &words);
                    (page, address)
                }
                Change::Evict(page) => (page, ABSENT),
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

    /// Which of a resident page's clusters has its header at this address.
    pub(super) fn cluster_at(&self, page: PageId, header: u32) -> u32 {
        header.wrapping_sub(self.addresses[page.0 as usize]) / HEADER_WORDS
    }
}
