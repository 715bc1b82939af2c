//! Which units, be they pages or mips, are resident.
//!
//! One rule keeps every cut closed and every mip chain whole: a unit is resident only while all its
//! parents are. So parents arrive first, and only units without children here are evicted.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};
use std::ops::Range;
use std::sync::mpsc::{Receiver, TryRecvError};

use cookhouse_formats::FileError;

use crate::StreamError;
use crate::readers::Readers;

/// Units being read at once. It bounds how long a stale wish delays a new one.
const MAX_READS: usize = 512;

/// What one frame may still upload.
#[derive(Clone, Copy, Debug)]
pub struct Allowance {
    bytes: u64,
    spent: u64,
}

impl Allowance {
    /// This many bytes, or one unit of any size.
    pub fn new(bytes: u64) -> Self {
        Self { bytes, spent: 0 }
    }

    /// The bytes that have been taken.
    pub fn spent(&self) -> u64 {
        self.spent
    }
}

/// How much of a budget is taken. Units count from when they are requested.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Usage {
    /// Now.
    pub bytes: u64,
    /// The most ever.
    pub peak_bytes: u64,
    /// Whether units are on their way.
    pub busy: bool,
}

/// The memory that units go into.
pub(crate) trait Room {
    /// The address of a new range, if one fits.
    fn take(&mut self, bytes: u64) -> Option<u32>;
    fn give_back(&mut self, address: u32, bytes: u64);
}

pub(crate) enum Event<T> {
    Load {
        unit: usize,
        address: u32,
        content: T,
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
    /// It cannot be read, and its parents stand in for it from now on.
    Failed,
}

struct Unit {
    bytes: u64,
    parents: Range<usize>,
    state: State,
    /// Children that are resident or being read.
    children: u32,
    /// 0 if the view does not want it.
    urgency: u32,
    last_wanted: u64,
}

/// Every unit, each after its parents. One without parents is a root.
#[derive(Default)]
pub(crate) struct Units {
    units: Vec<Unit>,
    parent_table: Vec<usize>,
}

impl Units {
    pub(crate) fn push(&mut self, bytes: u64, parents: impl IntoIterator<Item = usize>) {
        let first = self.parent_table.len();
        self.parent_table.extend(parents);
        let parents = first..self.parent_table.len();
        self.units.push(Unit {
            bytes,
            parents,
            state: State::Absent,
            children: 0,
            urgency: 0,
            last_wanted: 0,
        });
    }

    pub(crate) fn len(&self) -> usize {
        self.units.len()
    }

    /// The bytes of the roots, and of everything.
    pub(crate) fn bytes(&self) -> (u64, u64) {
        let roots = self.units.iter().filter(|unit| unit.parents.is_empty());
        (
            roots.map(|unit| unit.bytes).sum(),
            self.units.iter().map(|unit| unit.bytes).sum(),
        )
    }
}

/// Eviction takes the least urgent unit first, and among unwanted ones the oldest.
type Victims = BinaryHeap<Reverse<(u32, u64, usize)>>;

pub(crate) struct Residency<T, R> {
    units: Vec<Unit>,
    parent_table: Vec<usize>,
    readers: Readers<Result<T, FileError>>,
    room: R,
    usage: Usage,
    /// In order of request, which puts parents first.
    reading: VecDeque<(usize, Receiver<Result<T, FileError>>)>,
    /// Wanted units that are yet to be requested, the most urgent last.
    missing: Vec<usize>,
    clock: u64,
    /// For the caller to apply, in order.
    pub(crate) events: Vec<Event<T>>,
    pub(crate) faults: Vec<FileError>,
}

impl<T: Send + 'static, R: Room> Residency<T, R> {
    /// Reads the roots, which `room` must hold, and which stay resident.
    pub(crate) fn new(
        Units {
            units,
            parent_table,
        }: Units,
        room: R,
        read: impl Fn(usize) -> Result<T, FileError> + Send + Sync + 'static,
    ) -> Result<Self, StreamError> {
        let mut residency = Self {
            missing: (0..units.len())
                .rev()
                .filter(|&unit| units[unit].parents.is_empty())
                .collect(),
            units,
            parent_table,
            readers: Readers::start(read)?,
            room,
            usage: Usage::default(),
            reading: VecDeque::new(),
            clock: 0,
            events: Vec::new(),
            faults: Vec::new(),
        };
        residency.finish();
        residency
            .faults
            .pop()
            .map_or(Ok(residency), |fault| Err(fault.into()))
    }

    pub(crate) fn len(&self) -> usize {
        self.units.len()
    }

    pub(crate) fn usage(&self) -> Usage {
        Usage {
            busy: !self.reading.is_empty(),
            ..self.usage
        }
    }

    pub(crate) fn want(&mut self, urgencies: &[u32]) {
        self.clock += 1;
        for (unit, &urgency) in self.units.iter_mut().zip(urgencies) {
            unit.urgency = urgency;
        }
        self.missing.clear();
        // Children come after their parents, so one pass backwards hands urgency all the way up.
        for index in (0..self.units.len()).rev() {
            let unit = &mut self.units[index];
            let urgency = unit.urgency;
            if urgency == 0 {
                continue;
            }
            unit.last_wanted = self.clock;
            if unit.state == State::Absent {
                self.missing.push(index);
            }
            self.for_parents(index, |parent| parent.urgency = parent.urgency.max(urgency));
        }
        self.missing.sort_by_key(|&index| self.units[index].urgency);
        self.request();
    }

    pub(crate) fn poll(&mut self, allowance: &mut Allowance) {
        while let Some((index, result)) = self.reading.front() {
            let spent = allowance.spent + self.units[*index].bytes;
            if allowance.spent > 0 && spent > allowance.bytes {
                break;
            }
            match result.try_recv() {
                Err(TryRecvError::Empty) => break,
                result => self.arrive(result.expect("a reader answers every job")),
            }
            allowance.spent = spent;
        }
        self.request();
    }

    pub(crate) fn finish(&mut self) {
        self.request();
        while let Some((_, result)) = self.reading.front() {
            self.arrive(result.recv().expect("a reader answers every job"));
            if self.reading.len() < MAX_READS / 2 {
                self.request();
            }
        }
    }

    fn parents(&self, index: usize) -> impl Iterator<Item = usize> {
        self.parent_table[self.units[index].parents.clone()]
            .iter()
            .copied()
    }

    fn for_parents(&mut self, index: usize, mut change: impl FnMut(&mut Unit)) {
        for &parent in &self.parent_table[self.units[index].parents.clone()] {
            change(&mut self.units[parent]);
        }
    }

    fn request(&mut self) {
        let mut victims = None;
        while self.reading.len() < MAX_READS
            && let Some(index) = self.missing.pop()
        {
            if self
                .parents(index)
                .any(|parent| matches!(self.units[parent].state, State::Absent | State::Failed))
            {
                continue;
            }
            // Counted before making room, so that the room is not made by evicting them.
            self.for_parents(index, |parent| parent.children += 1);
            let Some(address) = self.make_room(index, &mut victims) else {
                // Less urgent units must not take the room either, or the two would take turns.
                self.for_parents(index, |parent| parent.children -= 1);
                return self.missing.clear();
            };
            self.usage.bytes += self.units[index].bytes;
            self.usage.peak_bytes = self.usage.peak_bytes.max(self.usage.bytes);
            self.units[index].state = State::Reading { address };
            self.reading.push_back((index, self.readers.read(index)));
        }
    }

    fn as_victim(&self, index: usize) -> Option<Reverse<(u32, u64, usize)>> {
        let unit = &self.units[index];
        let is_leaf = unit.children == 0 && matches!(unit.state, State::Resident { .. });
        (is_leaf && !unit.parents.is_empty()).then_some(Reverse((
            unit.urgency,
            unit.last_wanted,
            index,
        )))
    }

    /// Finds a range for a unit, evicting units that are less urgent if need be.
    fn make_room(&mut self, index: usize, victims: &mut Option<Victims>) -> Option<u32> {
        let bytes = self.units[index].bytes;
        let urgency = self.units[index].urgency;
        loop {
            if let Some(address) = self.room.take(bytes) {
                return Some(address);
            }
            let victims = victims
                .get_or_insert_with(|| (0..self.len()).filter_map(|i| self.as_victim(i)).collect());
            let Reverse((.., victim)) = victims.pop().filter(|least| least.0.0 < urgency)?;
            // It may have gained a child since it was listed.
            if self.as_victim(victim).is_some() {
                self.release(victim, State::Absent);
                self.events.push(Event::Evict(victim));
                victims.extend(
                    self.parents(victim)
                        .filter_map(|parent| self.as_victim(parent)),
                );
            }
        }
    }

    fn release(&mut self, index: usize, state: State) {
        let unit = &mut self.units[index];
        if let State::Reading { address } | State::Resident { address } =
            std::mem::replace(&mut unit.state, state)
        {
            self.room.give_back(address, unit.bytes);
            self.usage.bytes -= unit.bytes;
            self.for_parents(index, |parent| parent.children -= 1);
        }
    }

    /// Handles the result of the oldest read.
    fn arrive(&mut self, result: Result<T, FileError>) {
        let Some((unit, _)) = self.reading.pop_front() else {
            return;
        };
        let orphaned = self
            .parents(unit)
            .any(|parent| self.units[parent].state == State::Failed);
        match (result, self.units[unit].state) {
            (Ok(content), State::Reading { address }) if !orphaned => {
                self.units[unit].state = State::Resident { address };
                self.events.push(Event::Load {
                    unit,
                    address,
                    content,
                });
            }
            (result, _) => {
                self.release(unit, State::Failed);
                self.faults.extend(result.err());
            }
        }
    }
}
