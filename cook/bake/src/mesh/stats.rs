//! Counts the work of a bake, which unlike its time is the same on every machine.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// The work that went into a mesh's levels.
#[derive(Debug, Default)]
pub struct BakeStats {
    /// The triangles that were given to the simplifier, in all rounds.
    pub simplified_triangles: Counter,
    /// The pairs of triangles that were tested to keep overlays above their bases.
    pub tested_pairs: Counter,
}

/// A sum that several threads add to.
#[derive(Debug, Default)]
pub struct Counter(AtomicU64);

impl Counter {
    pub(super) fn add(&self, amount: usize) {
        self.0.fetch_add(amount as u64, Relaxed);
    }

    /// The sum so far.
    pub fn get(&self) -> u64 {
        self.0.load(Relaxed)
    }
}
