//! A cache that evicts the entries that recent frames have not used.

use std::collections::HashMap;
use std::hash::Hash;

/// An entry survives this many frames without a use. One is enough for the history textures, which
/// are bound in every second frame.
const MAX_UNUSED_FRAMES: u64 = 1;

struct Entry<V> {
    value: V,
    last_used_frame: u64,
}

/// Keeps values between frames. It contains only the values that the last two frames have used.
pub(super) struct FrameCache<K, V> {
    entries: HashMap<K, Entry<V>>,
    frame: u64,
}

impl<K, V> Default for FrameCache<K, V> {
    fn default() -> Self {
        Self {
            entries: HashMap::new(),
            frame: 0,
        }
    }
}

impl<K: Eq + Hash, V: Clone> FrameCache<K, V> {
    pub(super) fn get_or_create(&mut self, key: K, create: impl FnOnce() -> V) -> V {
        let entry = self.entries.entry(key).or_insert_with(|| Entry {
            value: create(),
            last_used_frame: 0,
        });
        entry.last_used_frame = self.frame;
        entry.value.clone()
    }

    /// Evicts the entries that have been unused for too long.
    pub(super) fn end_frame(&mut self) {
        self.entries
            .retain(|_, entry| self.frame - entry.last_used_frame <= MAX_UNUSED_FRAMES);
        self.frame += 1;
    }
}

#[cfg(test)]
mod tests {
    use std::rc::Rc;

    use super::*;

    #[test]
    fn entries_used_every_frame_or_every_other_frame_are_created_once() {
        let mut cache = FrameCache::default();
        let mut created = Vec::new();
        for frame in 0..10 {
            for key in ["steady", ["even", "odd"][frame % 2]] {
                cache.get_or_create(key, || created.push(key));
            }
            cache.end_frame();
        }
        assert_eq!(created, ["steady", "even", "odd"]);
    }

    #[test]
    fn entries_are_evicted_after_two_unused_frames() {
        let texture = Rc::new(());
        let mut cache = FrameCache::default();
        cache.get_or_create("bind group", || texture.clone());
        let mut owners = Vec::new();
        for _ in 0..3 {
            cache.end_frame();
            owners.push(Rc::strong_count(&texture));
        }
        assert_eq!(owners, [2, 2, 1]);
    }
}
