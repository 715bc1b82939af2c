//! Streams square windows of tiles that move with the viewer.
//!
//! Addressing is toroidal: a tile's slot is its coordinates modulo the window's side. A tile that
//! enters the window takes the slot of one that has left, so a larger world needs no more slots.

use std::sync::mpsc::Receiver;

use cookhouse_formats::FileError;
use cookhouse_formats::terrain::points_in_rect;
use glam::{DVec2, IVec2};

use crate::readers::ReaderPool;

/// The most reads in flight, and so the most tiles that arrive in one frame.
const MAX_READS: usize = 24;

/// A window's centre is clamped to this many tiles from the origin, so that it fits an `i32`.
const MAX_COORDINATE: f64 = 1e9;

#[derive(Clone, Copy, PartialEq)]
enum State {
    Missing,
    Reading,
    /// The tile has been read, has failed to read, or lies outside the world.
    Done,
}

#[derive(Clone, Copy, PartialEq)]
struct Slot {
    tile: IVec2,
    state: State,
}

/// One square window of tiles.
pub struct TileWindow {
    /// The number of tiles along each side.
    pub side: i32,
    /// The tile at the window's minimum corner.
    pub first: IVec2,
    /// The first and the last tile of the world.
    world_range: [IVec2; 2],
    /// The viewer's position, in tiles.
    center: DVec2,
    slots: Vec<Option<Slot>>,
}

impl TileWindow {
    /// Makes an empty window over a world whose first and last tile are `world_range`.
    pub fn new(side: u32, world_range: [IVec2; 2]) -> Self {
        Self {
            side: side as i32,
            first: world_range[0],
            world_range,
            center: DVec2::ZERO,
            slots: vec![None; (side * side) as usize],
        }
    }

    /// Whether the whole world fits in the window. If not, the window contains the tiles within
    /// `(side - 1) / 2` of the viewer.
    pub fn covers_world(&self) -> bool {
        let [first, last] = self.world_range;
        (last - first).max_element() < self.side
    }

    /// The index of the slot that a tile is kept in.
    pub fn slot(&self, tile: IVec2) -> usize {
        let wrapped = tile.rem_euclid(IVec2::splat(self.side));
        (wrapped.y * self.side + wrapped.x) as usize
    }

    /// Moves the window, and returns the slots whose tiles have left it.
    fn recenter(&mut self, center: DVec2) -> Vec<usize> {
        self.center = center.clamp(DVec2::splat(-MAX_COORDINATE), DVec2::splat(MAX_COORDINATE));
        if !self.covers_world() {
            self.first = (self.center - f64::from(self.side) / 2.0)
                .round()
                .as_ivec2();
        }
        let [world_first, world_last] = self.world_range;
        let mut emptied = Vec::new();
        for tile in points_in_rect([self.first, self.first + self.side - 1]) {
            let index = self.slot(tile);
            match self.slots[index] {
                Some(slot) if slot.tile == tile => continue,
                Some(_) => emptied.push(index),
                None => {}
            }
            let is_in_world = tile.clamp(world_first, world_last) == tile;
            let state = if is_in_world {
                State::Missing
            } else {
                State::Done
            };
            self.slots[index] = Some(Slot { tile, state });
        }
        emptied
    }
}

/// A change in the content of a slot.
pub struct SlotUpdate<T> {
    /// The index of the window.
    pub window: usize,
    /// The index of the slot within that window.
    pub slot: usize,
    /// The tile's coordinates and its content, or `None` if the slot has been emptied.
    pub tile: Option<(IVec2, T)>,
}

/// Identifies a tile among those of all the windows.
#[derive(Clone, Copy)]
struct TileKey {
    window: usize,
    tile: IVec2,
}

/// A list of windows that share reader threads. The last window in the list is read first, and
/// within a window the tiles nearest to the viewer are read first.
pub struct TileStream<T> {
    /// The windows, in the order in which they were given.
    pub windows: Vec<TileWindow>,
    readers: ReaderPool<TileKey, Result<T, FileError>>,
    reads: Vec<(TileKey, Receiver<Result<T, FileError>>)>,
    updates: Vec<SlotUpdate<T>>,
    faults: Vec<FileError>,
}

impl<T: Send + 'static> TileStream<T> {
    /// Starts the reader threads, which call `read` with a window's index and a tile's coordinates.
    pub fn new(
        windows: Vec<TileWindow>,
        read: impl Fn(usize, IVec2) -> Result<T, FileError> + Send + Sync + 'static,
    ) -> std::io::Result<Self> {
        Ok(Self {
            windows,
            readers: ReaderPool::start(move |key: TileKey| read(key.window, key.tile))?,
            reads: Vec::new(),
            updates: Vec::new(),
            faults: Vec::new(),
        })
    }

    /// Moves each window to the viewer. Given a window's index, `viewer_position` returns the
    /// viewer's position in that window's tiles.
    pub fn recenter(&mut self, viewer_position: impl Fn(usize) -> DVec2) {
        for (index, window) in self.windows.iter_mut().enumerate() {
            for slot in window.recenter(viewer_position(index)) {
                self.updates.push(SlotUpdate {
                    window: index,
                    slot,
                    tile: None,
                });
            }
        }
    }

    /// Accepts the tiles that have been read, and requests more. It waits for every tile of the
    /// windows from `first_blocking` on, so 0 waits for all and `usize::MAX` for none.
    pub fn poll(&mut self, first_blocking: usize) {
        for (key, receiver) in std::mem::take(&mut self.reads) {
            match receiver.try_recv() {
                Ok(result) => self.complete_read(key, result),
                Err(_) => self.reads.push((key, receiver)),
            }
        }
        for key in self.missing_tiles() {
            if key.window >= first_blocking || self.reads.len() < MAX_READS {
                let window = &mut self.windows[key.window];
                let slot = window.slot(key.tile);
                window.slots[slot] = Some(Slot {
                    tile: key.tile,
                    state: State::Reading,
                });
                self.reads.push((key, self.readers.submit(key)));
            }
        }
        let blocking_reads: Vec<_> = self
            .reads
            .extract_if(.., |(key, _)| key.window >= first_blocking)
            .collect();
        for (key, receiver) in blocking_reads {
            self.complete_read(key, receiver.recv().expect("the readers answer every read"));
        }
    }

    /// The tiles that have not been requested yet, in the order in which to read them.
    fn missing_tiles(&self) -> Vec<TileKey> {
        let mut missing = Vec::new();
        for (index, window) in self.windows.iter().enumerate().rev() {
            let first_of_window = missing.len();
            for slot in window.slots.iter().flatten() {
                if slot.state == State::Missing {
                    missing.push(TileKey {
                        window: index,
                        tile: slot.tile,
                    });
                }
            }
            let distance =
                |key: &TileKey| (key.tile.as_dvec2() + 0.5).distance_squared(window.center);
            missing[first_of_window..].sort_by(|a, b| distance(a).total_cmp(&distance(b)));
        }
        missing
    }

    fn complete_read(&mut self, key: TileKey, result: Result<T, FileError>) {
        let TileKey { window, tile } = key;
        let slot = self.windows[window].slot(tile);
        let entry = &mut self.windows[window].slots[slot];
        // The tile may have left the window while it was being read.
        if *entry
            != Some(Slot {
                tile,
                state: State::Reading,
            })
        {
            return;
        }
        *entry = Some(Slot {
            tile,
            state: State::Done,
        });
        match result {
            Ok(content) => self.updates.push(SlotUpdate {
                window,
                slot,
                tile: Some((tile, content)),
            }),
            Err(fault) => self.faults.push(fault),
        }
    }

    /// Whether any reads are in flight.
    pub fn is_busy(&self) -> bool {
        !self.reads.is_empty()
    }

    /// Returns the slots that have been filled or emptied since the last call, in order.
    pub fn take_updates(&mut self) -> Vec<SlotUpdate<T>> {
        std::mem::take(&mut self.updates)
    }

    /// Returns the errors for tiles found corrupt since the last call. Their slots stay empty.
    pub fn take_faults(&mut self) -> Vec<FileError> {
        std::mem::take(&mut self.faults)
    }
}
