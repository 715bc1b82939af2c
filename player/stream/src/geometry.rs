//! Streams the pages of meshes into the geometry pool.
//!
//! A page contains one group of a mesh's clusters. Its parents are the coarser pages that were
//! simplified from it, and a root page has none. The pool is one large GPU buffer.

use std::sync::Arc;

use cookhouse_formats::FileError;
use cookhouse_formats::mesh::Mesh;
use cookhouse_formats::pack::Artefact;
use cookhouse_math::range_allocator::RangeAllocator;

use crate::error::StreamError;
use crate::layout::{VertexLayout, encode_page};
use crate::residency::{Event, Heap, Residency, ResourceGraph, UploadBudget, Usage};

/// The pool is addressed in 32-bit words.
const WORD_BYTES: u64 = 4;

/// Identifies a page. There is one for each group, numbered through all the meshes in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PageId(pub u32);

/// A change to the pool. The renderer must apply the changes in order.
#[derive(Debug)]
pub enum PageChange {
    /// A page has arrived, and must be written to the pool.
    Load {
        /// The page that has arrived.
        page: PageId,
        /// Its offset in the pool, in words.
        address: u32,
        /// Its content, which [`crate::layout`] describes.
        words: Vec<u32>,
    },
    /// A page that the caller has resident already must be copied to the pool. See [`GeometryStream::resume`].
    Keep {
        /// The page.
        page: PageId,
        /// Its offset in the pool, in words.
        address: u32,
        /// Its size in words.
        length: u32,
    },
    /// A page must be marked absent. Any later change may overwrite its range.
    Evict(PageId),
}

impl Heap for RangeAllocator {
    fn reserve(&mut self, bytes: u64) -> Option<u32> {
        self.allocate((bytes / WORD_BYTES) as u32)
    }

    fn release(&mut self, address: u32, bytes: u64) {
        self.free(address, (bytes / WORD_BYTES) as u32);
    }
}

/// Decides which pages are in the geometry pool, and reads them in the background.
pub struct GeometryStream {
    residency: Residency<Vec<u32>, RangeAllocator>,
    pool_bytes: u64,
}

impl GeometryStream {
    /// Reads the root pages, which stay resident.
    ///
    /// The pool takes `budget` bytes, or less if everything fits in less, or more if the roots need
    /// more. It never takes more than `limit`.
    pub fn new(
        meshes: Arc<[(Mesh, Artefact)]>,
        budget: u64,
        limit: u64,
    ) -> Result<Self, StreamError> {
        Self::resume(meshes, budget, limit, |_| false)
    }

    /// Like [`Self::new`], for a caller that has some pages resident from an earlier stream. Those are
    /// not read again, and as many as fit are resident from the start.
    pub fn resume(
        meshes: Arc<[(Mesh, Artefact)]>,
        budget: u64,
        limit: u64,
        is_already_resident: impl Fn(PageId) -> bool,
    ) -> Result<Self, StreamError> {
        let mut graph = ResourceGraph::default();
        let mut page_sources = Vec::new();
        for (mesh_index, (mesh, _)) in meshes.iter().enumerate() {
            let layout = VertexLayout::of(&mesh.format);
            let first_page = graph.len();
            for group in mesh.group_ids() {
                let words = layout.page_words(&mesh.groups[group.index()]);
                let parents = mesh
                    .parents(group)
                    .iter()
                    .map(|parent| first_page + parent.index());
                graph.push(u64::from(words) * WORD_BYTES, parents);
                page_sources.push((mesh_index, group));
            }
        }

        let root_bytes = graph.root_bytes();
        let limit = limit.min(u64::from(u32::MAX) * WORD_BYTES);
        if root_bytes > limit {
            return Err(StreamError::RootsTooLarge(root_bytes >> 20));
        }
        let pool_words = budget.clamp(root_bytes, graph.total_bytes()).min(limit) / WORD_BYTES;
        let read_page = move |page: usize| {
            let (mesh_index, group) = page_sources[page];
            let (mesh, artefact) = &meshes[mesh_index];
            let clusters = mesh
                .read_page(artefact, group)
                .map_err(|cause| cause.in_file(artefact.path()))?;
            Ok(encode_page(&clusters, mesh))
        };
        let pool = RangeAllocator::new(pool_words as u32);
        let is_already_resident = |page: usize| is_already_resident(PageId(page as u32));
        Ok(Self {
            residency: Residency::new(graph, pool, is_already_resident, read_page)?,
            pool_bytes: pool_words * WORD_BYTES,
        })
    }

    /// The number of pages, resident or not.
    pub fn page_count(&self) -> usize {
        self.residency.len()
    }

    /// The size of the pool.
    pub fn pool_bytes(&self) -> u64 {
        self.pool_bytes
    }

    /// How much of the pool is in use.
    pub fn usage(&self) -> Usage {
        self.residency.usage()
    }

    /// Sets a priority for each page. Higher ones are loaded first, and 0 means that it is not
    /// needed.
    pub fn set_priorities(&mut self, priorities: &[u32]) {
        self.residency.set_priorities(priorities);
    }

    /// Accepts the pages that have arrived and fit in `upload`, and requests more. It never waits.
    pub fn poll(&mut self, upload: &mut UploadBudget) {
        self.residency.poll(upload);
    }

    /// Waits until every needed page that fits is resident.
    pub fn finish(&mut self) {
        self.residency.finish();
    }

    /// Returns the changes since the last call.
    pub fn take_changes(&mut self) -> Vec<PageChange> {
        let events = std::mem::take(&mut self.residency.events);
        let to_change = |event| match event {
            Event::Load {
                resource,
                address,
                content,
            } => PageChange::Load {
                page: PageId(resource as u32),
                address,
                words: content,
            },
            Event::Keep { resource, address } => PageChange::Keep {
                page: PageId(resource as u32),
                address,
                length: (self.residency.bytes_of(resource) / WORD_BYTES) as u32,
            },
            Event::Evict(resource) => PageChange::Evict(PageId(resource as u32)),
        };
        events.into_iter().map(to_change).collect()
    }

    /// Returns the errors for pages found corrupt since the last call. Each page is reported once,
    /// and its parents are drawn in its place.
    pub fn take_faults(&mut self) -> Vec<FileError> {
        std::mem::take(&mut self.residency.faults)
    }
}
