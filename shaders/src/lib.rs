//! WGSL modules, one topic to a file, and their composition into variants.

mod catalogue;
mod compose;

use std::collections::BTreeSet;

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
    /// Returns those of `switches` that this shader has.
    pub fn supported_switches(&self, switches: &[&'static str]) -> Vec<&'static str> {
        switches
            .iter()
            .copied()
            .filter(|switch| self.switches.contains(switch))
            .collect()
    }

    /// Returns the extreme variants: no switch, every switch, each switch alone, and every switch
    /// but one. With up to three switches, those are all the variants that there are.
    pub fn variants(&self) -> impl Iterator<Item = Vec<&'static str>> {
        let all = self.switches.to_vec();
        let mut variants = BTreeSet::from([Vec::new(), all.clone()]);
        for (index, &switch) in all.iter().enumerate() {
            let mut all_but_one = all.clone();
            all_but_one.remove(index);
            variants.insert(all_but_one);
            variants.insert(vec![switch]);
        }
        variants.into_iter()
    }
}
