//! The welded positions that one group's simplification must leave where they are.
//!
//! `mesh/mod.rs` defines *guard* and *position ID*.

use super::guards::{Guards, Layering};
use super::owners::PositionOwners;

pub(super) struct Locks<'a> {
    owners: &'a PositionOwners,
    guards: &'a Guards,
    /// Guards up to this size have ended.
    released: f32,
}

impl<'a> Locks<'a> {
    pub(super) fn new(owners: &'a PositionOwners, guards: &'a Guards, released: f32) -> Self {
        Self {
            owners,
            guards,
            released,
        }
    }

    /// Whether a guard locks the welded position.
    pub(super) fn is_guarded(&self, position_id: u32) -> bool {
        self.guards
            .get(position_id)
            .is_some_and(|guard| guard.lock_size > self.released)
    }

    /// Whether the welded position is locked, for any reason.
    pub(super) fn is_locked(&self, position_id: u32) -> bool {
        self.owners.is_shared(position_id) || self.is_guarded(position_id)
    }

    /// Whether a welded position must stay above or below another surface, unless that guard has
    /// ended.
    pub(super) fn layering_at(&self, position_id: u32) -> Option<Layering> {
        self.guards
            .get(position_id)?
            .layering
            .filter(|layering| layering.size > self.released)
    }

    /// The layering of a triangle. It has one only if all three of its welded positions must stay
    /// on the same side of another surface.
    pub(super) fn layering(&self, [a, b, c]: [u32; 3]) -> Option<Layering> {
        let a = self.layering_at(a)?;
        let b = self.layering_at(b)?;
        let c = self.layering_at(c)?;
        let slack = a.slack.min(b.slack).min(c.slack);
        let size = a.size.min(b.size).min(c.size);
        (a.is_above == b.is_above && a.is_above == c.is_above).then_some(Layering {
            slack,
            size,
            ..a
        })
    }

    /// The size of the largest guard that has ended at a welded position. A group that ignores that
    /// guard must report at least its size as the group's error.
    pub(super) fn largest_released(&self, position_id: u32) -> f32 {
        let sizes = self
            .guards
            .get(position_id)
            .map_or([0.0; 2], |guard| guard.sizes());
        sizes
            .into_iter()
            .filter(|&size| size <= self.released)
            .fold(0.0, f32::max)
    }
}
