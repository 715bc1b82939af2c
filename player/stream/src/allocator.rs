//! Hands out ranges of the geometry pool, by best fit.

use std::collections::{BTreeMap, BTreeSet};

pub(crate) struct Allocator {
    /// The free ranges: start to length, and the same as (length, start).
    by_start: BTreeMap<u32, u32>,
    by_length: BTreeSet<(u32, u32)>,
}

impl Allocator {
    pub(crate) fn new(length: u32) -> Self {
        Self {
            by_start: [(0, length)].into(),
            by_length: [(length, 0)].into(),
        }
    }

    pub(crate) fn allocate(&mut self, length: u32) -> Option<u32> {
        let &(room, start) = self.by_length.range((length, 0)..).next()?;
        self.remove(start);
        self.insert(start + length, room - length);
        Some(start)
    }

    pub(crate) fn free(&mut self, start: u32, length: u32) {
        let end = start + length + self.remove(start + length);
        let before = self
            .by_start
            .range(..start)
            .next_back()
            .filter(|&(at, length)| at + length == start);
        let start = before.map_or(start, |(&at, _)| at);
        self.remove(start);
        self.insert(start, end - start);
    }

    /// Removes the free range at `start` and returns its length; 0 if there is none.
    fn remove(&mut self, start: u32) -> u32 {
        let length = self.by_start.remove(&start).unwrap_or(0);
        self.by_length.remove(&(length, start));
        length
    }

    fn insert(&mut self, start: u32, length: u32) {
        if length > 0 {
            self.by_start.insert(start, length);
            self.by_length.insert((length, start));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn freed_neighbours_join_and_the_tightest_hole_is_taken() {
        let mut pool = Allocator::new(100);
        let starts = [10, 30, 10, 20, 30].map(|length| pool.allocate(length).unwrap());
        assert_eq!((starts, pool.allocate(1)), ([0, 10, 40, 50, 70], None));
        pool.free(10, 30);
        pool.free(50, 20);
        assert_eq!((pool.allocate(40), pool.allocate(20)), (None, Some(50)));
        pool.free(50, 20);
        pool.free(40, 10);
        assert_eq!((pool.allocate(60), pool.allocate(1)), (Some(10), None));
    }
}
