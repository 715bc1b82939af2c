//! Squares of tiles that follow the viewer. A tile's slot is its place modulo the window's side, so one that
//! comes in takes the slot of one that has left, and a larger world needs no more of them.

use std::sync::mpsc::Receiver;

use cookhouse_formats::FileError;
use cookhouse_formats::terrain::each_of;
use glam::{DVec2, IVec2};

use crate::readers::Readers;

/// The reads that are under way at once, and so the most that one frame takes in.
const IN_FLIGHT: usize = 24;

#[derive(Clone, Copy, PartialEq)]
enum State {
    Missing,
    Reading,
    /// It has been read, or has failed, or lies outside the world.
    Settled,
}

/// One square of tiles.
pub struct Window {
    /// The tiles along it.
    pub side: i32,
    /// Its least tile.
    pub first: IVec2,
    span: [IVec2; 2],
    center: DVec2,
    slots: Vec<Option<(IVec2, State)>>,
}

impl Window {
    /// Over a world with this first and last tile.
    pub fn new(side: u32, span: [IVec2; 2]) -> Self {
        Self {
            side: side as i32,
            first: span[0],
            span,
            center: DVec2::ZERO,
            slots: vec![None; (side * side) as usize],
        }
    }

    /// Whether it holds the whole world. If not, it holds what is within `(side - 1) / 2` tiles of the viewer.
    pub fn holds_all(&self) -> bool {
        (self.span[1] - self.span[0]).max_element() < self.side
    }

    /// Where a tile is kept.
    pub fn slot(&self, at: IVec2) -> usize {
        let own = at.rem_euclid(IVec2::splat(self.side));
        (own.y * self.side + own.x) as usize
    }
}

/// A slot's new content.
pub struct Arrival<T> {
    /// Which window.
    pub window: usize,
    /// Within it.
    pub slot: usize,
    /// The tile and what it holds; absent if the slot has been emptied.
    pub tile: Option<(IVec2, T)>,
}

type Read<T> = (usize, IVec2, Receiver<Result<T, FileError>>);

/// Windows that share reader threads. Later ones, and nearer tiles, are read first.
pub struct Windows<T> {
    /// In the order given.
    pub windows: Vec<Window>,
    readers: Readers<Result<T, FileError>, (usize, IVec2)>,
    reads: Vec<Read<T>>,
    arrivals: Vec<Arrival<T>>,
    faults: Vec<FileError>,
}

impl<T: Send + 'static> Windows<T> {
    /// `read` is given a window's number and a tile.
    pub fn new(
        windows: Vec<Window>,
        read: impl Fn(usize, IVec2) -> Result<T, FileError> + Send + Sync + 'static,
    ) -> std::io::Result<Self> {
        let readers = Readers::start(move |(window, at)| read(window, at))?;
        Ok(Self {
            windows,
            readers,
            reads: Vec::new(),
            arrivals: Vec::new(),
            faults: Vec::new(),
        })
    }

    /// Moves each window to where `center` says that the viewer is, in that window's tiles.
    pub fn follow(&mut self, center: impl Fn(usize) -> DVec2) {
        for (index, window) in self.windows.iter_mut().enumerate() {
            window.center = center(index).clamp(DVec2::splat(-1e9), DVec2::splat(1e9));
            if !window.holds_all() {
                window.first = (window.center - f64::from(window.side) / 2.0)
                    .round()
                    .as_ivec2();
            }
            for at in each_of([window.first, window.first + window.side - 1]) {
                let slot = window.slot(at);
                let exists = at.clamp(window.span[0], window.span[1]) == at;
                if window.slots[slot].is_none_or(|own| own.0 != at) {
                    let left = window.slots[slot].replace((
                        at,
                        if exists {
                            State::Missing
                        } else {
                            State::Settled
                        },
                    ));
                    self.arrivals.extend(left.map(|_| Arrival {
                        window: index,
                        slot,
                        tile: None,
                    }));
                }
            }
        }
    }

    /// Takes in what has been read, and starts on more. It waits for every tile of the windows from `awaited` on.
    pub fn poll(&mut self, awaited: usize) {
        for (index, at, reply) in std::mem::take(&mut self.reads) {
            match reply.try_recv() {
                Ok(result) => self.land(index, at, result),
                Err(_) => self.reads.push((index, at, reply)),
            }
        }
        let mut missing = Vec::new();
        for (index, window) in self.windows.iter().enumerate() {
            let own = window
                .slots
                .iter()
                .flatten()
                .filter(|slot| slot.1 == State::Missing);
            missing.extend(own.map(|&(at, _)| {
                (
                    index,
                    at,
                    (at.as_dvec2() + 0.5).distance_squared(window.center),
                )
            }));
        }
        missing.sort_by(|a, b| b.0.cmp(&a.0).then(a.2.total_cmp(&b.2)));
        for (index, at, _) in missing {
            if index >= awaited || self.reads.len() < IN_FLIGHT {
                let slot = self.windows[index].slot(at);
                self.windows[index].slots[slot] = Some((at, State::Reading));
                self.reads.push((index, at, self.readers.read((index, at))));
            }
        }
        for (index, at, reply) in self
            .reads
            .extract_if(.., |read| read.0 >= awaited)
            .collect::<Vec<_>>()
        {
            self.land(
                index,
                at,
                reply.recv().expect("the readers answer every read"),
            );
        }
    }

    fn land(&mut self, window: usize, at: IVec2, result: Result<T, FileError>) {
        let slot = self.windows[window].slot(at);
        if let Some(own) = self.windows[window].slots[slot]
            .as_mut()
            .filter(|own| **own == (at, State::Reading))
        {
            own.1 = State::Settled;
            match result {
                Ok(content) => self.arrivals.push(Arrival {
                    window,
                    slot,
                    tile: Some((at, content)),
                }),
                Err(fault) => self.faults.push(fault),
            }
        }
    }

    /// Whether tiles are on their way.
    pub fn is_busy(&self) -> bool {
        !self.reads.is_empty()
    }

    /// What has come and gone since the last call, in order.
    pub fn take_arrivals(&mut self) -> Vec<Arrival<T>> {
        std::mem::take(&mut self.arrivals)
    }

    /// The tiles found damaged since the last call. Their slots stay empty.
    pub fn take_faults(&mut self) -> Vec<FileError> {
        std::mem::take(&mut self.faults)
    }
}
