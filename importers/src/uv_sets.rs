//! Chooses which of a file's texture coordinate sets a mesh part keeps.
//!
//! A file may have any number of sets, and a mesh stores two.

use cookhouse_formats::scene::{Material, Slot};

use crate::builder::ModelBuilder;

/// The file's number for each of the two sets that a part stores.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct UvSets(pub(crate) [u8; 2]);

impl UvSets {
    /// The file's first two sets.
    pub(crate) const FIRST: Self = Self([0, 1]);

    /// Chooses the sets for a part that is drawn with any of `materials`, whose textures have the
    /// file's set numbers. If they use more than two sets, those of the textures that come first in
    /// [`Slot`] are kept, starting with the base colour.
    pub(crate) fn used_by(materials: &[Material]) -> Self {
        let mut uses = Vec::new();
        for material in materials {
            for (&slot, texture) in &material.textures {
                uses.push((slot, texture.uv_set));
            }
        }
        uses.sort_unstable();
        let mut kept = Vec::new();
        for (_, set) in uses {
            if kept.len() < 2 && !kept.contains(&set) {
                kept.push(set);
            }
        }
        // A scene's overlays use set 0 by default, so that one is the last to be replaced.
        let Self(mut sets) = Self::FIRST;
        for &later_set in kept.iter().filter(|&&set| set > 1) {
            let place = if kept.contains(&sets[1]) { 0 } else { 1 };
            sets[place] = later_set;
        }
        Self(sets)
    }

    /// Changes a material's set numbers from the file's to the stored ones. A texture whose set is
    /// not stored is left out with a warning.
    pub(crate) fn renumber(self, material: &mut Material, builder: &mut ModelBuilder) {
        material.textures.retain(|&slot, texture| {
            if let Some(place) = self.0.iter().position(|&set| set == texture.uv_set) {
                texture.uv_set = place as u8;
                return true;
            }
            builder.warn(format!(
                "the {slot:?} map of material {:?} is left out: its mesh lacks texture coordinate set {}, or already uses two others",
                material.name, texture.uv_set
            ));
            // Without its map, the emissive factor would make the whole surface glow.
            if slot == Slot::Emissive {
                material.emissive = [0.0; 3];
            }
            false
        });
    }
}
