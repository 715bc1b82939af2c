//! Rate limits on scripts' saves and loads. They keep their own count of steps, since loading a
//! game rewinds the game's count.
//!
//! A slot is the name under which a game is saved. Loads are limited by a leaky bucket: each load
//! adds to a debt, and each step pays some of it off.

use std::collections::BTreeMap;

/// The most slots that scripts may save to in one run, and their largest total size.
const MAX_SLOTS: usize = 1000;
const MAX_SLOT_BYTES: usize = 512 << 20;

/// Loading replays up to 600 steps, so scripts get a burst of loads and then one every
/// `STEPS_PER_LOAD` steps.
const BURST_LOADS: u64 = 16;
const STEPS_PER_LOAD: u64 = 60;

#[derive(Default)]
pub(super) struct SlotBudget {
    /// The size of each slot that this run has saved to.
    slots: BTreeMap<String, usize>,
    /// The number of steps until scripts can load at the full burst rate again.
    load_debt: u64,
    /// Whether the last load was refused too.
    is_refusing: bool,
}

/// Whether a script's `load` may go ahead.
pub(super) enum Admission {
    Granted,
    /// Contains the error to report, unless the last refusal has already reported it.
    Refused(Option<String>),
}

impl SlotBudget {
    pub(super) fn count_step(&mut self) {
        self.load_debt = self.load_debt.saturating_sub(1);
        self.is_refusing &= self.load_debt > 0;
    }

    pub(super) fn admit_save(&mut self, slot: &str, bytes: usize) -> Result<(), String> {
        let others = self
            .slots
            .iter()
            .filter(|(name, _)| *name != slot)
            .map(|(_, &bytes)| bytes);
        if others.clone().count() >= MAX_SLOTS || others.sum::<usize>() + bytes > MAX_SLOT_BYTES {
            let limit = format!("{MAX_SLOTS} slots and {} MiB", MAX_SLOT_BYTES >> 20);
            return Err(format!(
                "`{slot}` is not saved: the scripts of one run can fill {limit} at most"
            ));
        }
        self.slots.insert(slot.into(), bytes);
        Ok(())
    }

    pub(super) fn admit_load(&mut self) -> Admission {
        if self.load_debt + STEPS_PER_LOAD <= BURST_LOADS * STEPS_PER_LOAD {
            self.load_debt += STEPS_PER_LOAD;
            return Admission::Granted;
        }
        let is_first = !std::mem::replace(&mut self.is_refusing, true);
        let limit = format!("{BURST_LOADS} times at once, and then once in {STEPS_PER_LOAD} steps");
        Admission::Refused(
            is_first.then(|| format!("a script's `load` is ignored: scripts can load {limit}")),
        )
    }
}
