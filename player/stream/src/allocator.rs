//! A best-fit allocator for ranges of the geometry pool.

use std::collections::{BTreeMap, BTreeSet};

/// Tracks the free ranges of a pool, and merges neighbouring ones.
pub(crate) struct RangeAllocator {
    /// Maps the start of each free range to its length.
    by_start: BTreeMap<u32, u32>,
    /// The same ranges as (length, start) pairs, for finding the smallest that fits.
    by_length: BTreeSet<(u32, u32)>,
}

impl RangeAllocator {
    pub(crate) fn new(length: u32) -> Self {
        Self {
            by_start: [(0, length)].into(),
            by_length: [(length, 0)].into(),
        }
    }

    /// Returns the start of a new range, if one fits.
    pub(crate) fn allocate(&mut self, length: u32) -> Option<u32> {
        let &(free_length, start) = self.by_length.range((length, 0)..).next()?;
        self.remove(start);
        self.insert(start + length, free_length - length);
        Some(start)
    }

    pub(crate) fn free(&mut self, mut start: u32, length: u32) {
        let next_length = self.remove(start + length);
        let end = start + length + next_length;
        if let Some((&previous_start, &previous_length)) = self.by_start.range(..start).next_back()
            && previous_start + previous_length == start
        {
            start = previous_start;
        }
        self.remove(start);
        self.insert(start, end - start);
    }

    /// Removes the free range at `start` and returns its length, or 0 if there is none.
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
    fn allocation_is_best_fit_and_free_ranges_coalesce() {
        let mut pool = RangeAllocator::new(100);
        let starts = [10, 30, 10, 20, 30].map(|length| pool.allocate(length).unwrap());
        assert_eq!(starts, [0, 10, 40, 50, 70]);
        assert_eq!(pool.allocate(1), None);

        pool.free(10, 30);
        pool.free(50, 20);
        assert_eq!(pool.allocate(40), None);
        assert_eq!(pool.allocate(20), Some(50));

        pool.free(50, 20);
        pool.free(40, 10);
        assert_eq!(pool.allocate(60), Some(10));
        assert_eq!(pool.allocate(1), None);
    }
}
