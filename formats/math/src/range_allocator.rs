//! A best-fit allocator for ranges of a pool, such as a GPU buffer or a list of nodes.

use std::collections::{BTreeMap, BTreeSet};

/// Tracks the free ranges of a pool, and merges neighbouring ones. Where a range goes depends only
/// on which ranges are in use, and not on the order in which they came to be.
pub struct RangeAllocator {
    /// Maps the start of each free range to its length.
    by_start: BTreeMap<u32, u32>,
    /// The same ranges as (length, start) pairs, for finding the smallest that fits.
    by_length: BTreeSet<(u32, u32)>,
}

impl RangeAllocator {
    /// Makes a pool that is entirely free.
    pub fn new(length: u32) -> Self {
        Self {
            by_start: [(0, length)].into(),
            by_length: [(length, 0)].into(),
        }
    }

    /// Returns the start of a new range, if one fits.
    pub fn allocate(&mut self, length: u32) -> Option<u32> {
        let &(free_length, start) = self.by_length.range((length, 0)..).next()?;
        self.remove(start);
        self.insert(start + length, free_length - length);
        Some(start)
    }

    /// Allocates the range at `start`. Returns false if any of it is in use.
    pub fn claim(&mut self, start: u32, length: u32) -> bool {
        let Some((&free_start, &free_length)) = self.by_start.range(..=start).next_back() else {
            return false;
        };
        let offset = start - free_start;
        if u64::from(offset) + u64::from(length) > u64::from(free_length) {
            return false;
        }
        self.remove(free_start);
        self.insert(free_start, offset);
        self.insert(start + length, free_length - offset - length);
        true
    }

    /// Frees a range that [`Self::allocate`] or [`Self::claim`] has handed out.
    pub fn free(&mut self, mut start: u32, length: u32) {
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

    #[test]
    fn a_claim_takes_exactly_its_range_and_only_if_that_is_free() {
        let mut pool = RangeAllocator::new(100);
        assert!(pool.claim(40, 10));
        for (start, length) in [(39, 2), (49, 2), (45, 1), (95, 6), (u32::MAX, 2)] {
            assert!(!pool.claim(start, length), "{start}");
        }
        assert_eq!(pool.allocate(50), Some(50));
        assert_eq!(pool.allocate(40), Some(0));
        assert_eq!(pool.allocate(1), None);
    }
}
