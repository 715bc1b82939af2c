//! The geometry pages in the pool.

use std::sync::Arc;

use cookhouse_formats::FileError;
use cookhouse_formats::mesh::Mesh;
use cookhouse_formats::pack::Artefact;

use crate::allocator::Allocator;
use crate::layout::{self, VertexLayout};
use crate::residency::{Event, Residency, Room, Units};
use crate::{Allowance, StreamError, Usage};

/// A page's number. Pages count through the meshes in order, one for each group.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PageId(pub u32);

/// A change for the renderer to apply, in order.
#[derive(Debug)]
pub enum Change {
    /// Write `words` to the pool at `address`, in words, and point the page there.
    Load {
        /// The page.
        page: PageId,
        /// Where it goes.
        address: u32,
        /// Its content: see [`crate::layout`].
        words: Vec<u32>,
    },
    /// Mark the page absent. Its range may be written by any later change.
    Evict(PageId),
}

impl Room for Allocator {
    fn take(&mut self, bytes: u64) -> Option<u32> {
        self.allocate((bytes / 4) as u32)
    }

    fn give_back(&mut self, address: u32, bytes: u64) {
        self.free(address, (bytes / 4) as u32);
    }
}

/// The geometry pool's contents.
pub struct GeometryStream {
    pages: Residency<Vec<u32>, Allocator>,
    pool_bytes: u64,
}

impl GeometryStream {
    /// Reads the roots, which stay resident. The pool takes `budget` bytes, or less if everything
    /// fits in less, or what the roots need if that is more; it never takes more than `limit`.
    pub fn new(
        meshes: Arc<[(Mesh, Artefact)]>,
        budget: u64,
        limit: u64,
    ) -> Result<Self, StreamError> {
        let mut units = Units::default();
        let mut places = Vec::new();
        for (index, (mesh, _)) in meshes.iter().enumerate() {
            let layout = VertexLayout::of(&mesh.format);
            let first = units.len();
            for group in mesh.group_ids() {
                let bytes = u64::from(layout.page_words(&mesh.groups[group.index()])) * 4;
                units.push(
                    bytes,
                    mesh.parents(group)
                        .iter()
                        .map(|parent| first + parent.index()),
                );
                places.push((index, group));
            }
        }
        let (roots, all) = units.bytes();
        let limit = limit.min(u64::from(u32::MAX) * 4);
        if roots > limit {
            return Err(StreamError::RootsTooLarge(roots >> 20));
        }
        let pool_words = budget.clamp(roots, all).min(limit) / 4;
        let read = move |page: usize| {
            let (mesh, bytes) = &meshes[places[page].0];
            let group = places[page].1;
            let clusters = mesh
                .read_page(bytes, group)
                .map_err(|cause| cause.in_file(bytes.path()))?;
            Ok(layout::page(&clusters, mesh))
        };
        Ok(Self {
            pages: Residency::new(units, Allocator::new(pool_words as u32), read)?,
            pool_bytes: pool_words * 4,
        })
    }

    /// The number of pages.
    pub fn page_count(&self) -> usize {
        self.pages.len()
    }

    /// The size of the pool.
    pub fn pool_bytes(&self) -> u64 {
        self.pool_bytes
    }

    /// How much of the pool is taken.
    pub fn usage(&self) -> Usage {
        self.pages.usage()
    }

    /// Replaces what is wanted. `urgencies` has a number for each page: higher comes first, and 0 is
    /// unwanted.
    pub fn want(&mut self, urgencies: &[u32]) {
        self.pages.want(urgencies);
    }

    /// Takes in the pages that have arrived and that `allowance` covers, without waiting, and requests more.
    pub fn poll(&mut self, allowance: &mut Allowance) {
        self.pages.poll(allowance);
    }

    /// Waits until every wanted page that fits is resident.
    pub fn finish(&mut self) {
        self.pages.finish();
    }

    /// The changes since the last call.
    pub fn take_changes(&mut self) -> Vec<Change> {
        let change = |event| match event {
            Event::Load {
                unit,
                address,
                content,
            } => Change::Load {
                page: PageId(unit as u32),
                address,
                words: content,
            },
            Event::Evict(unit) => Change::Evict(PageId(unit as u32)),
        };
        self.pages.events.drain(..).map(change).collect()
    }

    /// The pages found damaged since the last call. Each is reported once, and drawn coarser.
    pub fn take_faults(&mut self) -> Vec<FileError> {
        std::mem::take(&mut self.pages.faults)
    }
}
