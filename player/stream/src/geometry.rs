//! Which pages are resident.
//!
//! One rule keeps every cut closed: a page is resident only while all its parents are. So parents
//! arrive first, and only pages without children here are evicted.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, TryRecvError};

use cookhouse_formats::FileError;
use cookhouse_formats::mesh::{GroupId, Mesh};
use cookhouse_formats::pack::Artefact;

use crate::allocator::Allocator;
use crate::layout::VertexLayout;
use crate::readers::{PageResult, Readers};

/// Pages being read at once. It bounds an update's uploads, and how long a stale wish delays a new one.
const MAX_READS: usize = 256;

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

/// Why streaming cannot start.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum StreamError {
    /// A root page cannot be read.
    #[error(transparent)]
    Root(#[from] FileError),
    /// The roots alone exceed the largest pool that the caller can make.
    #[error("the coarsest levels take {0} MiB, more than this GPU can bind")]
    RootsTooLarge(u64),
    /// The system refused a thread.
    #[error("cannot start a reader thread: {0}")]
    Thread(#[from] std::io::Error),
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Absent,
    Reading {
        address: u32,
    },
    Resident {
        address: u32,
    },
    /// It cannot be read, and its parents stand in for it from now on.
    Failed,
}

struct Page {
    mesh: u32,
    group: GroupId,
    words: u32,
    state: State,
    /// Children that are resident or being read.
    children: u32,
    /// 0 if the view does not want it.
    urgency: u32,
    last_wanted: u64,
}

/// Eviction takes the least urgent page first, and among unwanted ones the oldest.
type Victims = BinaryHeap<Reverse<(u32, u64, usize)>>;

/// The geometry pool's contents.
pub struct GeometryStream {
    meshes: Arc<[(Mesh, Artefact)]>,
    pages: Vec<Page>,
    readers: Readers,
    pool: Allocator,
    pool_words: u32,
    peak_words: u32,
    /// In order of request, which puts parents first.
    reading: VecDeque<(usize, Receiver<PageResult>)>,
    /// Wanted pages that are yet to be requested, the most urgent last.
    missing: Vec<usize>,
    clock: u64,
    changes: Vec<Change>,
    faults: Vec<FileError>,
}

impl GeometryStream {
    /// Reads the roots, which stay resident. The pool takes `budget` bytes, or less if everything
    /// fits in less, or what the roots need if that is more; it never takes more than `limit`.
    pub fn new(meshes: Arc<[(Mesh, Artefact)]>, budget: u64, limit: u64) -> Result<Self, StreamError> {
        let mut pages = Vec::new();
        for (index, (mesh, _)) in (0..).zip(meshes.iter()) {
            let layout = VertexLayout::of(&mesh.format);
            pages.extend(mesh.group_ids().map(|group| {
                let words = layout.page_words(&mesh.groups[group.index()]);
                Page { mesh: index, group, words, state: State::Absent, children: 0, urgency: 0, last_wanted: 0 }
            }));
        }
        let is_root = |page: &Page| meshes[page.mesh as usize].0.groups[page.group.index()].is_root();
        let all: u64 = pages.iter().map(|page| u64::from(page.words)).sum();
        let roots: u64 = pages.iter().filter(|page| is_root(page)).map(|page| u64::from(page.words)).sum();
        let limit = (limit / 4).min(u32::MAX.into());
        if roots > limit {
            return Err(StreamError::RootsTooLarge(roots >> 18));
        }
        let pool_words = (budget / 4).clamp(roots, all).min(limit) as u32;
        let mut stream = Self {
            missing: (0..pages.len()).rev().filter(|&page| is_root(&pages[page])).collect(),
            readers: Readers::start(&meshes)?,
            meshes,
            pages,
            pool: Allocator::new(pool_words),
            pool_words,
            peak_words: 0,
            reading: VecDeque::new(),
            clock: 0,
            changes: Vec::new(),
            faults: Vec::new(),
        };
        stream.finish();
        stream.faults.pop().map_or(Ok(stream), |fault| Err(fault.into()))
    }

    /// The number of pages.
    pub fn page_count(&self) -> usize {
        self.pages.len()
    }

    /// The size of the pool.
    pub fn pool_bytes(&self) -> u64 {
        u64::from(self.pool_words) * 4
    }

    /// The bytes of the pool that are taken now.
    pub fn resident_bytes(&self) -> u64 {
        u64::from(self.pool.used()) * 4
    }

    /// The most bytes that were ever taken.
    pub fn peak_bytes(&self) -> u64 {
        u64::from(self.peak_words) * 4
    }

    /// Whether pages are on their way.
    pub fn is_busy(&self) -> bool {
        !self.reading.is_empty()
    }

    /// Replaces what is wanted. `urgencies` has a number for each page: higher comes first, and 0 is
    /// unwanted.
    pub fn want(&mut self, urgencies: &[u32]) {
        self.clock += 1;
        self.pages.iter_mut().zip(urgencies).for_each(|(page, &urgency)| page.urgency = urgency);
        self.missing.clear();
        let meshes = self.meshes.clone();
        // Children come after their parents, so one pass backwards hands urgency all the way up.
        for index in (0..self.pages.len()).rev() {
            let page = &mut self.pages[index];
            let urgency = page.urgency;
            if urgency == 0 {
                continue;
            }
            page.last_wanted = self.clock;
            if page.state == State::Absent {
                self.missing.push(index);
            }
            for parent in parents(&meshes, page, index) {
                self.pages[parent].urgency = self.pages[parent].urgency.max(urgency);
            }
        }
        self.missing.sort_by_key(|&index| self.pages[index].urgency);
        self.request();
    }

    /// Takes in the pages that have arrived, without waiting, and requests more.
    pub fn poll(&mut self) {
        while let Some((_, result)) = self.reading.front() {
            match result.try_recv() {
                Err(TryRecvError::Empty) => break,
                result => self.arrive(result.expect("a reader answers every job")),
            }
        }
        self.request();
    }

    /// Waits until every wanted page that fits is resident.
    pub fn finish(&mut self) {
        self.request();
        while let Some((_, result)) = self.reading.front() {
            self.arrive(result.recv().expect("a reader answers every job"));
            if self.reading.len() < MAX_READS / 2 {
                self.request();
            }
        }
    }

    /// The changes since the last call.
    pub fn take_changes(&mut self) -> Vec<Change> {
        std::mem::take(&mut self.changes)
    }

    /// The pages found damaged since the last call. Each is reported once, and drawn coarser.
    pub fn take_faults(&mut self) -> Vec<FileError> {
        std::mem::take(&mut self.faults)
    }

    fn request(&mut self) {
        let meshes = self.meshes.clone();
        let mut victims = None;
        while self.reading.len() < MAX_READS
            && let Some(index) = self.missing.pop()
        {
            let own_parents = parents(&meshes, &self.pages[index], index);
            if own_parents.clone().any(|parent| matches!(self.pages[parent].state, State::Absent | State::Failed)) {
                continue;
            }
            // Counted before making room, so that the room is not made by evicting them.
            own_parents.clone().for_each(|parent| self.pages[parent].children += 1);
            let Some(address) = self.make_room(index, &mut victims) else {
                // Less urgent pages must not take the room either, or the two would take turns.
                own_parents.for_each(|parent| self.pages[parent].children -= 1);
                return self.missing.clear();
            };
            self.peak_words = self.peak_words.max(self.pool.used());
            let page = &mut self.pages[index];
            page.state = State::Reading { address };
            self.reading.push_back((index, self.readers.read(page.mesh as usize, page.group)));
        }
    }

    fn as_victim(&self, index: usize) -> Option<Reverse<(u32, u64, usize)>> {
        let page = &self.pages[index];
        let is_leaf = page.children == 0 && matches!(page.state, State::Resident { .. });
        (is_leaf && parents(&self.meshes, page, index).next().is_some()).then_some(Reverse((
            page.urgency,
            page.last_wanted,
            index,
        )))
    }

    /// Finds a range for a page, evicting pages that are less urgent if need be.
    fn make_room(&mut self, index: usize, victims: &mut Option<Victims>) -> Option<u32> {
        let (words, urgency) = (self.pages[index].words, self.pages[index].urgency);
        loop {
            if let Some(address) = self.pool.allocate(words) {
                return Some(address);
            }
            let victims =
                victims.get_or_insert_with(|| (0..self.pages.len()).filter_map(|i| self.as_victim(i)).collect());
            let Reverse((.., victim)) = victims.pop().filter(|least| least.0.0 < urgency)?;
            // It may have gained a child since it was listed.
            if self.as_victim(victim).is_some() {
                self.release(victim, State::Absent);
                self.changes.push(Change::Evict(PageId(victim as u32)));
                victims.extend(parents(&self.meshes, &self.pages[victim], victim).filter_map(|i| self.as_victim(i)));
            }
        }
    }

    fn release(&mut self, index: usize, state: State) {
        let page = &mut self.pages[index];
        if let State::Reading { address } | State::Resident { address } = std::mem::replace(&mut page.state, state) {
            self.pool.free(address, page.words);
            parents(&self.meshes, page, index).for_each(|parent| self.pages[parent].children -= 1);
        }
    }

    /// Handles the result of the oldest read.
    fn arrive(&mut self, result: PageResult) {
        let Some((index, _)) = self.reading.pop_front() else { return };
        let orphaned = parents(&self.meshes, &self.pages[index], index).any(|p| self.pages[p].state == State::Failed);
        match (result, self.pages[index].state) {
            (Ok(words), State::Reading { address }) if !orphaned => {
                self.pages[index].state = State::Resident { address };
                self.changes.push(Change::Load { page: PageId(index as u32), address, words });
            }
            (result, _) => {
                self.release(index, State::Failed);
                self.faults.extend(result.err());
            }
        }
    }
}

/// The numbers of the parents of the page whose number is `index`.
fn parents<'a>(
    meshes: &'a [(Mesh, Artefact)],
    page: &Page,
    index: usize,
) -> impl Iterator<Item = usize> + Clone + use<'a> {
    let first = index - page.group.index();
    meshes[page.mesh as usize].0.parents(page.group).iter().map(move |parent| first + parent.index())
}
