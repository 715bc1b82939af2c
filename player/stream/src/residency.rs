//! Decides which resources are resident. A resource is a geometry page or a texture mip.
//!
//! One rule keeps every mesh free of holes and every mip chain whole: a resource is resident only
//! while all its parents are. So parents are loaded first, and only leaves are evicted.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};
use std::ops::Range;
use std::sync::mpsc::{Receiver, TryRecvError};

use cookhouse_formats::FileError;

use crate::error::StreamError;
use crate::readers::ReaderPool;

/// The most reads in flight. This bounds how long stale requests can delay a new one.
const MAX_READS: usize = 512;

/// The number of bytes that one frame may upload.
#[derive(Clone, Copy, Debug)]
pub struct UploadBudget {
    bytes: u64,
    spent: u64,
}

impl UploadBudget {
    /// Allows this many bytes. The first upload is always allowed, whatever its size.
    pub fn new(bytes: u64) -> Self {
        Self { bytes, spent: 0 }
    }

    /// The bytes that have been uploaded.
    pub fn spent(&self) -> u64 {
        self.spent
    }

    fn allows(&self, bytes: u64) -> bool {
        self.spent == 0 || self.spent + bytes <= self.bytes
    }
}

/// How much of a memory budget is in use. A resource counts from the moment that it is requested.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Usage {
    /// The bytes in use now.
    pub bytes: u64,
    /// The most bytes that have been in use at once.
    pub peak_bytes: u64,
    /// Whether any reads are in flight.
    pub busy: bool,
}

/// The memory that resources are loaded into.
pub(crate) trait Heap {
    /// Returns the address of a new range, if one fits.
    fn reserve(&mut self, bytes: u64) -> Option<u32>;
    fn release(&mut self, address: u32, bytes: u64);
}

/// A change in what is resident.
pub(crate) enum Event<T> {
    Load {
        resource: usize,
        address: u32,
        content: T,
    },
    /// The resource is resident from the start, because the caller has its content already.
    Keep {
        resource: usize,
        address: u32,
    },
    Evict(usize),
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
    /// The resource cannot be read, so its parents are used in its place from now on.
    Failed,
}

struct Resource {
    bytes: u64,
    /// A range of the graph's `parent_table`.
    parents: Range<usize>,
    state: State,
    /// The number of children that are resident or being read.
    live_children: u32,
    /// This is 0 if the view does not need the resource.
    priority: u32,
    /// The value that `Residency::update_count` had when the resource was last needed.
    last_needed: u64,
}

impl Resource {
    fn is_root(&self) -> bool {
        self.parents.is_empty()
    }
}

/// Every resource, each listed after its parents. A resource without parents is a root.
#[derive(Default)]
pub(crate) struct ResourceGraph {
    resources: Vec<Resource>,
    parent_table: Vec<usize>,
}

impl ResourceGraph {
    pub(crate) fn push(&mut self, bytes: u64, parents: impl IntoIterator<Item = usize>) {
        let first_parent = self.parent_table.len();
        self.parent_table.extend(parents);
        self.resources.push(Resource {
            bytes,
            parents: first_parent..self.parent_table.len(),
            state: State::Absent,
            live_children: 0,
            priority: 0,
            last_needed: 0,
        });
    }

    pub(crate) fn len(&self) -> usize {
        self.resources.len()
    }

    pub(crate) fn root_bytes(&self) -> u64 {
        let roots = self.resources.iter().filter(|resource| resource.is_root());
        roots.map(|resource| resource.bytes).sum()
    }

    pub(crate) fn total_bytes(&self) -> u64 {
        self.resources.iter().map(|resource| resource.bytes).sum()
    }

    fn parents(&self, index: usize) -> &[usize] {
        &self.parent_table[self.resources[index].parents.clone()]
    }

    fn any_parent_is(&self, index: usize, state: State) -> bool {
        self.parents(index)
            .iter()
            .any(|&parent| self.resources[parent].state == state)
    }

    fn update_parents(&mut self, index: usize, mut update: impl FnMut(&mut Resource)) {
        for &parent in &self.parent_table[self.resources[index].parents.clone()] {
            update(&mut self.resources[parent]);
        }
    }

    /// Only a resident leaf that is not a root may be evicted.
    fn eviction_candidate(&self, index: usize) -> Option<Reverse<EvictionCandidate>> {
        let resource = &self.resources[index];
        let is_resident = matches!(resource.state, State::Resident { .. });
        if !is_resident || resource.live_children > 0 || resource.is_root() {
            return None;
        }
        Some(Reverse(EvictionCandidate {
            priority: resource.priority,
            last_needed: resource.last_needed,
            index,
        }))
    }
}

/// The order of the fields is the order of eviction: lowest priority first, then least recently
/// needed.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct EvictionCandidate {
    priority: u32,
    last_needed: u64,
    index: usize,
}

type EvictionQueue = BinaryHeap<Reverse<EvictionCandidate>>;

/// Loads and evicts resources, whose content is a `T`, by their priorities.
pub(crate) struct Residency<T, H> {
    graph: ResourceGraph,
    readers: ReaderPool<usize, Result<T, FileError>>,
    heap: H,
    usage: Usage,
    /// The reads in flight, in the order of their requests, which puts parents first.
    reads: VecDeque<(usize, Receiver<Result<T, FileError>>)>,
    /// The needed resources that have not been requested yet, with the highest priority last.
    missing: Vec<usize>,
    /// How many times the priorities have been set.
    update_count: u64,
    /// The changes for the caller to apply, in order.
    pub(crate) events: Vec<Event<T>>,
    pub(crate) faults: Vec<FileError>,
}

impl<T: Send + 'static, H: Heap> Residency<T, H> {
    /// Reads the roots, which must fit in `heap`, and which stay resident. A resource for which
    /// `is_already_resident` is true is not read, and is resident from the start if it and its parents fit.
    pub(crate) fn new(
        graph: ResourceGraph,
        heap: H,
        is_already_resident: impl Fn(usize) -> bool,
        read: impl Fn(usize) -> Result<T, FileError> + Send + Sync + 'static,
    ) -> Result<Self, StreamError> {
        let mut roots = Vec::new();
        let mut descendants = Vec::new();
        for (index, resource) in graph.resources.iter().enumerate() {
            if resource.is_root() {
                roots.push(index);
            } else {
                descendants.push(index);
            }
        }
        let mut residency = Self {
            missing: Vec::new(),
            graph,
            readers: ReaderPool::start(read)?,
            heap,
            usage: Usage::default(),
            reads: VecDeque::new(),
            update_count: 0,
            events: Vec::new(),
            faults: Vec::new(),
        };
        for root in roots {
            if is_already_resident(root) {
                residency.keep(root);
            } else {
                residency.missing.push(root);
            }
        }
        residency.missing.reverse();
        residency.finish();
        if let Some(fault) = residency.faults.pop() {
            return Err(fault.into());
        }
        for index in descendants {
            if is_already_resident(index) && !residency.graph.any_parent_is(index, State::Absent) {
                residency.keep(index);
            }
        }
        Ok(residency)
    }

    /// Makes a resource resident without reading it, if there is room.
    fn keep(&mut self, index: usize) {
        let resource = &mut self.graph.resources[index];
        let Some(address) = self.heap.reserve(resource.bytes) else {
            return;
        };
        resource.state = State::Resident { address };
        self.usage.bytes += resource.bytes;
        self.usage.peak_bytes = self.usage.peak_bytes.max(self.usage.bytes);
        self.graph
            .update_parents(index, |parent| parent.live_children += 1);
        self.events.push(Event::Keep {
            resource: index,
            address,
        });
    }

    pub(crate) fn bytes_of(&self, index: usize) -> u64 {
        self.graph.resources[index].bytes
    }

    pub(crate) fn len(&self) -> usize {
        self.graph.len()
    }

    pub(crate) fn usage(&self) -> Usage {
        Usage {
            busy: !self.reads.is_empty(),
            ..self.usage
        }
    }

    /// Replaces every resource's priority, and requests the most important missing ones.
    pub(crate) fn set_priorities(&mut self, priorities: &[u32]) {
        self.update_count += 1;
        for (resource, &priority) in self.graph.resources.iter_mut().zip(priorities) {
            resource.priority = priority;
        }
        self.missing.clear();
        // Children come after their parents, so one backward pass hands priority all the way up.
        for index in (0..self.graph.len()).rev() {
            let resource = &mut self.graph.resources[index];
            let priority = resource.priority;
            if priority == 0 {
                continue;
            }
            resource.last_needed = self.update_count;
            if resource.state == State::Absent {
                self.missing.push(index);
            }
            self.graph.update_parents(index, |parent| {
                parent.priority = parent.priority.max(priority)
            });
        }
        self.missing
            .sort_by_key(|&index| self.graph.resources[index].priority);
        self.request_missing();
    }

    /// Accepts the reads that have finished and fit in `upload`, and requests more. It never waits.
    pub(crate) fn poll(&mut self, upload: &mut UploadBudget) {
        while let Some((index, receiver)) = self.reads.front() {
            let bytes = self.graph.resources[*index].bytes;
            if !upload.allows(bytes) {
                break;
            }
            match receiver.try_recv() {
                Err(TryRecvError::Empty) => break,
                result => self.complete_oldest_read(result.expect("a reader answers every job")),
            }
            upload.spent += bytes;
        }
        self.request_missing();
    }

    /// Waits until every needed resource that fits is resident.
    pub(crate) fn finish(&mut self) {
        self.request_missing();
        while let Some((_, receiver)) = self.reads.front() {
            self.complete_oldest_read(receiver.recv().expect("a reader answers every job"));
            if self.reads.len() < MAX_READS / 2 {
                self.request_missing();
            }
        }
    }

    fn request_missing(&mut self) {
        // The queue is built only if something has to be evicted.
        let mut eviction_queue = None;
        while self.reads.len() < MAX_READS
            && let Some(index) = self.missing.pop()
        {
            if self.graph.any_parent_is(index, State::Absent)
                || self.graph.any_parent_is(index, State::Failed)
            {
                continue;
            }
            // The parents count this child first, so that they are not evicted to make room for it.
            self.graph
                .update_parents(index, |parent| parent.live_children += 1);
            let Some(address) = self.make_room(index, &mut eviction_queue) else {
                self.graph
                    .update_parents(index, |parent| parent.live_children -= 1);
                // Lower priorities must not take the free space, or they would be evicted and
                // loaded again without end.
                self.missing.clear();
                return;
            };
            let resource = &mut self.graph.resources[index];
            resource.state = State::Reading { address };
            self.usage.bytes += resource.bytes;
            self.usage.peak_bytes = self.usage.peak_bytes.max(self.usage.bytes);
            self.reads.push_back((index, self.readers.submit(index)));
        }
    }

    /// Reserves a range for a resource, evicting resources of lower priority if need be.
    fn make_room(&mut self, index: usize, queue: &mut Option<EvictionQueue>) -> Option<u32> {
        let Resource {
            bytes, priority, ..
        } = self.graph.resources[index];
        loop {
            if let Some(address) = self.heap.reserve(bytes) {
                return Some(address);
            }
            let queue = queue.get_or_insert_with(|| {
                (0..self.graph.len())
                    .filter_map(|other| self.graph.eviction_candidate(other))
                    .collect()
            });
            let Reverse(victim) = queue.pop()?;
            if victim.priority >= priority {
                return None;
            }
            // The victim may have gained a child since it was queued.
            if self.graph.eviction_candidate(victim.index).is_none() {
                continue;
            }
            self.unload(victim.index, State::Absent);
            self.events.push(Event::Evict(victim.index));
            for &parent in self.graph.parents(victim.index) {
                if let Some(candidate) = self.graph.eviction_candidate(parent) {
                    queue.push(candidate);
                }
            }
        }
    }

    /// Puts a resource into `new_state`, and frees its memory if it has any.
    fn unload(&mut self, index: usize, new_state: State) {
        let resource = &mut self.graph.resources[index];
        let old_state = std::mem::replace(&mut resource.state, new_state);
        if let State::Reading { address } | State::Resident { address } = old_state {
            self.heap.release(address, resource.bytes);
            self.usage.bytes -= resource.bytes;
            self.graph
                .update_parents(index, |parent| parent.live_children -= 1);
        }
    }

    fn complete_oldest_read(&mut self, result: Result<T, FileError>) {
        let Some((index, _)) = self.reads.pop_front() else {
            return;
        };
        let is_orphan = self.graph.any_parent_is(index, State::Failed);
        match (result, self.graph.resources[index].state) {
            (Ok(content), State::Reading { address }) if !is_orphan => {
                self.graph.resources[index].state = State::Resident { address };
                self.events.push(Event::Load {
                    resource: index,
                    address,
                    content,
                });
            }
            (Ok(_), _) => self.unload(index, State::Failed),
            (Err(fault), _) => {
                self.unload(index, State::Failed);
                self.faults.push(fault);
            }
        }
    }
}
