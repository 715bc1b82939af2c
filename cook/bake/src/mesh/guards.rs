//! Guards: constraints on simplification at a position, in addition to the geometric error.
//!
//! Each guard has a size. Groups whose error exceeds that size ignore the guard, as they are drawn
//! only where the whole guarded feature is smaller than the allowed error.
//!
//! `mesh/mod.rs` defines *strand*, *overlay* and *round*. A *layer* is an overlay or the surface
//! under it.

use super::contacts::Contacts;
use super::topology::Topology;
use super::{borders, panels};

/// In each round, a layer may come this fraction of the gap closer to the other.
const SLACK: f32 = 1.0 / 16.0;

/// A surface between two others cannot move away from both. It is locked up to an error of this
/// many times the gap.
const SANDWICH_LOCK_RATIO: f32 = 64.0;

/// A guard whose size is at least this fraction of its mesh's size counts as guarding the whole
/// mesh.
const WHOLE_FRACTION: f32 = 0.7;

/// Once a level has at most this many triangles, the guards of the whole mesh are not released to
/// simplify it further.
const MAX_GUARDED_TRIANGLES: usize = 512;

/// The constraints at one position. Lengths are in the mesh's units, and zero where they do not
/// apply.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Guard {
    /// The position is locked until the error passes this size.
    pub(super) lock_size: f32,
    /// Whether another mesh may have a vertex here.
    pub(super) is_seam: bool,
    pub(super) layering: Option<Layering>,
    /// The size of the strand that the position lies on.
    pub(super) strand: f32,
}

/// The order of an overlay and the surface under it.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Layering {
    /// Whether the other surface lies behind this one, so that this must not sink. Otherwise it
    /// must not rise.
    pub(super) is_above: bool,
    /// How far it may still move towards the other surface in one round.
    pub(super) slack: f32,
    /// The overlay's size.
    pub(super) size: f32,
}

impl Guard {
    /// Combines two guards of one position into the stricter of each.
    pub(super) fn join(self, other: Self) -> Self {
        let mut lock_size = self.lock_size.max(other.lock_size);
        let layering = match (self.layering, other.layering) {
            (Some(a), Some(b)) => {
                let both = Layering {
                    is_above: a.is_above,
                    slack: a.slack.min(b.slack),
                    size: a.size.max(b.size),
                };
                if a.is_above != b.is_above {
                    lock_size = lock_size.max(
                        both.size
                            .min(a.slack.max(b.slack) / SLACK * SANDWICH_LOCK_RATIO),
                    );
                }
                Some(both)
            }
            (a, b) => a.or(b),
        };
        Self {
            lock_size,
            is_seam: self.is_seam || other.is_seam,
            layering,
            strand: self.strand.max(other.strand),
        }
    }

    /// The errors at which its lock and its layering end. Each is zero if it does not apply.
    pub(super) fn sizes(&self) -> [f32; 2] {
        [
            self.lock_size,
            self.layering.map_or(0.0, |layering| layering.size),
        ]
    }
}

/// A sparse table of guards, indexed by point, position ID or vertex.
#[derive(Default)]
pub(super) struct Guards {
    /// For each number, one more than its guard's index in `guards`, or 0 for none. Later numbers
    /// have none.
    slots: Vec<u32>,
    guards: Vec<Guard>,
    /// A guard of this size applies to the whole mesh, such as a tile's border.
    whole_size: f32,
}

impl Guards {
    /// The guards of a source mesh's points.
    pub(super) fn find(topology: &Topology, contacts: &Contacts, strands: &[(u32, f32)]) -> Self {
        let mut guards = Self {
            whole_size: topology.extent().min(topology.area().sqrt()) * WHOLE_FRACTION,
            ..Self::default()
        };
        guards.add_layers(contacts);
        guards.add_borders(topology, contacts);
        for &point in &contacts.shared {
            guards.add(
                point,
                Guard {
                    lock_size: topology.extent(),
                    is_seam: true,
                    ..Guard::default()
                },
            );
        }
        for &(point, strand) in strands {
            guards.add(
                point,
                Guard {
                    strand,
                    ..Guard::default()
                },
            );
        }
        guards
    }

    fn add_layers(&mut self, contacts: &Contacts) {
        for layer in &contacts.layers {
            let layering = Layering {
                is_above: layer.is_above,
                slack: layer.gap * SLACK,
                size: layer.size,
            };
            self.add(
                layer.point,
                Guard {
                    layering: Some(layering),
                    ..Guard::default()
                },
            );
        }
    }

    /// Locks the borders that another mesh may share, and the outlines of overlays.
    fn add_borders(&mut self, topology: &Topology, contacts: &Contacts) {
        let mut is_overlay = vec![false; topology.components.len()];
        for layer in &contacts.layers {
            is_overlay[topology.component_of(layer.point)] |= layer.is_overlay;
        }
        let borders: Vec<_> = borders::find(topology).collect();
        for (border, covered) in borders
            .iter()
            .zip(panels::covered_edges(topology, &borders))
        {
            let may_be_shared = border.may_be_shared(topology);
            let lock_size = border
                .sides()
                .max_element()
                .min(topology.components[border.component].size);
            for (&[from, to, _], is_covered) in border.edges.iter().zip(covered) {
                let is_seam = may_be_shared && !is_covered;
                if is_seam || is_overlay[border.component] {
                    let guard = Guard {
                        lock_size,
                        is_seam,
                        ..Guard::default()
                    };
                    self.add(from, guard);
                    self.add(to, guard);
                }
            }
        }
    }

    /// An empty table for another numbering of the same mesh.
    pub(super) fn renumbered(&self) -> Self {
        Self {
            whole_size: self.whole_size,
            ..Self::default()
        }
    }

    /// Chooses the guards to give up when simplification has stalled with `triangles` left. `sizes`
    /// are those of the guards in force. Returns the error that ends the smallest quarter of them,
    /// or `None` if none may be released.
    pub(super) fn next_release(&self, mut sizes: Vec<f32>, triangles: usize) -> Option<f32> {
        sizes.retain(|&size| size < self.whole_size || triangles > MAX_GUARDED_TRIANGLES);
        sizes.sort_by(f32::total_cmp);
        sizes.get(sizes.len() / 4).copied()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.guards.is_empty()
    }

    pub(super) fn get(&self, number: u32) -> Option<Guard> {
        let index = self.slots.get(number as usize)?.checked_sub(1)?;
        Some(self.guards[index as usize])
    }

    /// Adds a guard at `number`, combining it with any existing guard there.
    pub(super) fn add(&mut self, number: u32, guard: Guard) {
        if self.slots.len() <= number as usize {
            self.slots.resize(number as usize + 1, 0);
        }
        match self.slots[number as usize].checked_sub(1) {
            Some(index) => self.guards[index as usize] = self.guards[index as usize].join(guard),
            None => {
                self.guards.push(guard);
                self.slots[number as usize] = self.guards.len() as u32;
            }
        }
    }
}
