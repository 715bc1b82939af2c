//! The GPU's copy of the resident geometry pages, kept in step with the stream. The "pool" is the
//! buffer that holds the pages, and the page table has each page's address in it.

use std::collections::HashMap;
use std::sync::Arc;

use cookhouse_formats::ContentHash;
use cookhouse_formats::mesh::Mesh;
use cookhouse_formats::pack::Artefact;
use cookhouse_stream::layout::{self, ABSENT, HEADER_WORDS, PageTriangle};
use cookhouse_stream::{DeformablePages, GeometryStream, PageChange, PageId};
use cookhouse_world::Assets;

use crate::device::gpu::{Gpu, mebibytes};
use crate::error::RenderError;

/// The triangles of each of a mesh's root pages.
type RootTriangles = Arc<[Vec<PageTriangle>]>;

/// What a pool holds of one mesh.
struct ResidentMesh {
    /// The address of each of its pages, or [`ABSENT`].
    addresses: Vec<u32>,
    roots: RootTriangles,
}

/// The pages in a pool, by their meshes' content. A new [`Residency`] copies them from there instead
/// of reading them.
#[derive(Default)]
pub(crate) struct ResidentPages {
    pool: Option<wgpu::Buffer>,
    meshes: HashMap<ContentHash, ResidentMesh>,
}

impl ResidentPages {
    /// Copies the pool, so that the pages stay as they are while its stream goes on.
    pub(crate) fn detached(mut self, gpu: &Gpu) -> Self {
        if let Some(pool) = &mut self.pool {
            let copy = gpu.buffer("kept geometry", pool.size(), wgpu::BufferUsages::empty());
            let mut encoder = gpu.device().create_command_encoder(&Default::default());
            encoder.copy_buffer_to_buffer(pool, 0, &copy, 0, None);
            gpu.queue().submit([encoder.finish()]);
            *pool = copy;
        }
        self
    }

    /// The address here of each page of these meshes, or [`ABSENT`].
    fn addresses_of(&self, assets: &Assets) -> Vec<u32> {
        let mut addresses = Vec::new();
        for ((mesh, _), hash) in assets.meshes.iter().zip(&assets.mesh_hashes) {
            match self.meshes.get(hash) {
                Some(resident) => addresses.extend(&resident.addresses),
                None => addresses.resize(addresses.len() + mesh.groups.len(), ABSENT),
            }
        }
        addresses
    }
}

pub(crate) struct Residency {
    pub(crate) stream: GeometryStream,
    pub(super) budget_mb: f32,
    pub(super) pool: wgpu::Buffer,
    pub(super) page_addresses: wgpu::Buffer,
    /// The table that [`root_table`] builds. See `geometry/vertex_pulling.wgsl`.
    pub(super) roots: wgpu::Buffer,
    addresses: Vec<u32>,
    /// The streamed meshes, and the content and the root triangles of each.
    pub(super) meshes: Arc<[(Mesh, Artefact)]>,
    pub(super) hashes: Vec<ContentHash>,
    root_triangles: Vec<RootTriangles>,
}

/// Lists the triangles of a mesh's root pages. `loaded` has the words of each page that has been read.
fn read_root_triangles(
    mesh: &Mesh,
    first_page: u32,
    loaded: &HashMap<u32, &[u32]>,
) -> RootTriangles {
    let roots = mesh.groups.iter().take_while(|group| group.is_root());
    (first_page..)
        .zip(roots)
        .map(|(page, root)| layout::triangles(loaded[&page], root.clusters).collect())
        .collect()
}

/// Returns each mesh's root triangles, from `previous` or else from a new stream's first `changes`.
fn gather_root_triangles(
    assets: &Assets,
    changes: &[PageChange],
    previous: &ResidentPages,
) -> Vec<RootTriangles> {
    let mut loaded = HashMap::new();
    for change in changes {
        if let PageChange::Load { page, words, .. } = change {
            loaded.insert(page.0, words.as_slice());
        }
    }
    let mut triangles = Vec::new();
    let mut first_page = 0;
    for ((mesh, _), hash) in assets.meshes.iter().zip(&assets.mesh_hashes) {
        triangles.push(match previous.meshes.get(hash) {
            Some(resident) => resident.roots.clone(),
            None => read_root_triangles(mesh, first_page, &loaded),
        });
        first_page += mesh.groups.len() as u32;
    }
    triangles
}

/// Builds the table from which overflowed instances are drawn. It starts with a `[first, count]`
/// row for each part of each mesh, which points at that part's `[cluster header, triangle]` rows.
/// The streamed meshes come first, and then each LOD of the deformable meshes. `addresses` is the
/// page table.
fn root_table(
    meshes: &[(Mesh, Artefact)],
    root_triangles: &[RootTriangles],
    deformable_meshes: &[DeformablePages],
    mut addresses: &[u32],
) -> Vec<[u32; 2]> {
    let mut parts: Vec<Vec<[u32; 2]>> = Vec::new();
    let mut add_mesh = |part_count: u32, page_count: usize, roots: &[Vec<PageTriangle>]| {
        let first_part = parts.len();
        parts.resize(first_part + part_count as usize, Vec::new());
        for (triangles, address) in roots.iter().zip(addresses) {
            for triangle in triangles {
                let row = [address + triangle.header, triangle.corners];
                parts[first_part + triangle.part as usize].push(row);
            }
        }
        addresses = &addresses[page_count..];
    };
    for ((mesh, _), roots) in meshes.iter().zip(root_triangles) {
        add_mesh(mesh.parts, mesh.groups.len(), roots);
    }
    for mesh in deformable_meshes {
        for level in &mesh.levels {
            let triangles = layout::triangles(&level.words, level.parts.len() as u32);
            add_mesh(mesh.parts, 1, &[triangles.collect()]);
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
        assets: &Assets,
        deformable_meshes: &[DeformablePages],
        budget_mb: f32,
        previous: &ResidentPages,
    ) -> Result<Self, RenderError> {
        let meshes: Arc<[_]> = assets.meshes.as_slice().into();
        let levels = || deformable_meshes.iter().flat_map(|mesh| &mesh.levels);
        let max_pool_bytes = gpu
            .storage_limit()
            .saturating_sub(levels().map(|level| 4 * level.words.len() as u64).sum());
        let old_addresses = previous.addresses_of(assets);
        let mut stream = GeometryStream::resume(
            meshes.clone(),
            mebibytes(budget_mb),
            max_pool_bytes,
            |page| old_addresses[page.0 as usize] != ABSENT,
        )?;
        let mut changes = stream.take_changes();
        let root_triangles = gather_root_triangles(assets, &changes, previous);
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
            // The table needs the pages' addresses, so it is built below.
            roots: gpu.array::<[u32; 2]>("root triangles", 0)?,
            stream,
            budget_mb,
            addresses,
            meshes,
            hashes: assets.mesh_hashes.clone(),
            root_triangles,
        };
        if let Some(old_pool) = &previous.pool {
            residency.copy_kept_pages(gpu, old_pool, &old_addresses, &changes);
        }
        residency.upload(gpu, changes);
        let table = root_table(
            &residency.meshes,
            &residency.root_triangles,
            deformable_meshes,
            &residency.addresses,
        );
        residency.roots = gpu.table("root triangles", &table)?;
        Ok(residency)
    }

    fn copy_kept_pages(
        &self,
        gpu: &Gpu,
        old_pool: &wgpu::Buffer,
        old_addresses: &[u32],
        changes: &[PageChange],
    ) {
        let bytes = |words: u32| 4 * u64::from(words);
        let mut encoder = gpu.device().create_command_encoder(&Default::default());
        for change in changes {
            if let &PageChange::Keep {
                page,
                address,
                length,
            } = change
            {
                let from = bytes(old_addresses[page.0 as usize]);
                let to = bytes(address);
                encoder.copy_buffer_to_buffer(old_pool, from, &self.pool, to, bytes(length));
            }
        }
        gpu.queue().submit([encoder.finish()]);
    }

    /// The pages that are resident now. They stay valid until this uploads further changes.
    pub(crate) fn resident_pages(&self) -> ResidentPages {
        let mut meshes = HashMap::new();
        let mut addresses = self.addresses.as_slice();
        for (index, (mesh, _)) in self.meshes.iter().enumerate() {
            let (of_mesh, rest) = addresses.split_at(mesh.groups.len());
            addresses = rest;
            meshes.entry(self.hashes[index]).or_insert(ResidentMesh {
                addresses: of_mesh.to_vec(),
                roots: self.root_triangles[index].clone(),
            });
        }
        ResidentPages {
            pool: Some(self.pool.clone()),
            meshes,
        }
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
                // `copy_kept_pages` has copied its words.
                PageChange::Keep { page, address, .. } => (page, address),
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
