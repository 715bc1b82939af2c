//! WGSL modules, one topic to a file, and their composition into variants.

mod catalogue;
mod compose;

pub use catalogue::*;
pub use compose::{Binding, Composed, ShaderError};
pub use naga;

/// A WGSL file with entry points.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shader {
    /// The file's path below `wgsl/`.
    pub path: &'static str,
    /// The names that the file tests with `#ifdef`. Every subset of them is a valid variant.
    pub switches: &'static [&'static str],
    source: &'static str,
}

impl Shader {
    /// Those of `switches` that it has.
    pub fn own(&self, switches: &[&'static str]) -> Vec<&'static str> {
        switches
            .iter()
            .copied()
            .filter(|switch| self.switches.contains(switch))
            .collect()
    }

    /// Every subset of a few switches. Of many: none, all, each alone, and all but each.
    pub fn variants(&self) -> impl Iterator<Item = Vec<&'static str>> {
        let chosen = |bits: u64| {
            (0..)
                .zip(self.switches)
                .filter(|(i, _)| bits >> i & 1 == 1)
                .map(|(_, s)| *s)
                .collect()
        };
        let count = self.switches.len();
        let all = (1u64 << self.switches.len()) - 1;
        let few = (0..count).map(|index| 1 << index).chain([0]);
        std::collections::BTreeSet::from_iter(few.flat_map(|bits| [bits, all ^ bits]))
            .into_iter()
            .map(chosen)
    }
}
