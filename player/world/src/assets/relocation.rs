//! Converts a prefab's indices of assets into the world's.

use cookhouse_formats::ContentHash;
use cookhouse_formats::scene::{Node, Occluder};

/// One of the world's lists of assets.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum List {
    Meshes,
    Textures,
    Deformables,
    Fonts,
    Materials,
    Images,
    Graphs,
    Profiles,
}

/// Identifies an item by its list and its content.
pub(super) type AssetKey = (List, ContentHash);

/// For each list of one prefab, the index that each item has in the world's list of that kind.
#[derive(Default)]
pub(crate) struct Relocation {
    pub(super) meshes: Vec<u32>,
    pub(super) materials: Vec<u32>,
    pub(super) deformables: Vec<u32>,
    pub(super) profiles: Vec<u32>,
    pub(crate) images: Vec<u32>,
    /// Everything in the world's lists that the prefab counts as a user of.
    pub(super) used: Vec<AssetKey>,
}

impl Relocation {
    /// Sets the indices of assets in `node`, which is a copy of the prefab's node `stored`. Skins and
    /// shapes are not relocated, as they are looked up in the prefab.
    pub(crate) fn apply(&self, stored: &Node, node: &mut Node) {
        if let (Some(stored), Some(mesh_use)) = (&stored.mesh, &mut node.mesh) {
            mesh_use.mesh = self.meshes[stored.mesh as usize];
            let stored_materials = stored.material_lists().flatten();
            for (material, &index) in mesh_use.materials_mut().zip(stored_materials) {
                *material = self.materials[index as usize];
            }
            if let (Some(stored), Some(deform)) = (&stored.deform, &mut mesh_use.deform) {
                deform.mesh = self.deformables[stored.mesh as usize];
            }
        }
        if let (Some(stored), Some(light)) = (stored.light, &mut node.light) {
            light.profile = stored.profile.map(|index| self.profiles[index as usize]);
        }
        if let Some(Occluder::Mesh(mesh)) = stored.occluder {
            node.occluder = Some(Occluder::Mesh(self.meshes[mesh as usize]));
        }
    }
}
