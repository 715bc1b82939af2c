//! The manifest: a linked scene, and the lists of the assets that it indexes.

use super::artefact::ArtefactRef;
use super::asset::AssetKind;
use super::guess::Guess;
use super::scene::Scene;
use crate::game::{Names, NodeNames};
use crate::graph::Graph;

/// One entry of a manifest's lists.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Asset {
    /// The asset's name in its source file. A sound or a font has the name that the scene gives it.
    /// It need not be unique.
    pub name: String,
    /// The asset's name in the library. Of several assets with equal content, this is the first.
    pub library_name: String,
    /// The reference to the asset's data.
    pub artefact: ArtefactRef,
}

/// An entry of a scene that has `prefab = true`, and so is left out of the linked scene.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PrefabEntry {
    /// The entry's name in the linked scene, such as `hall/torch`.
    pub name: String,
    /// Its name in the library, such as `hall.scene.toml#torch`. See
    /// [`Pack::link_prefab`](super::Pack::link_prefab).
    pub source: String,
}

/// A linked scene, and the assets that it uses.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Manifest {
    /// The scene.
    pub scene: Scene,
    /// The meshes, each a [`crate::mesh::Mesh`].
    pub meshes: Vec<Asset>,
    /// The textures, each a [`crate::texture::Texture`].
    pub textures: Vec<Asset>,
    /// The meshes that poses deform, each a [`crate::animation::Deformable`].
    pub deformables: Vec<Asset>,
    /// The animation clips, each a [`crate::animation::Clip`].
    pub clips: Vec<Asset>,
    /// The collision shapes, each a [`crate::shape::Shape`].
    pub shapes: Vec<Asset>,
    /// The terrain's tables, each a [`crate::terrain::TerrainChunkTable`].
    pub terrain: Vec<Asset>,
    /// The sounds, each a [`crate::game::Sound`].
    pub sounds: Vec<Asset>,
    /// See [`crate::game::Font`]. The first is the default.
    pub fonts: Vec<Asset>,
    /// If the scene has probe volumes, each mesh's [`crate::proxy::Proxy`]. A mesh from a pack that
    /// was cooked without any probe volume has none.
    pub proxies: Vec<Option<ArtefactRef>>,
    /// The graphs that the scene's `graphs` were compiled from. Their images are layers of the
    /// scene's image array.
    pub graphs: Vec<Graph<u32>>,
    /// The entries that can be spawned.
    pub prefabs: Vec<PrefabEntry>,
    /// The cook's guesses about materials, sorted by subject. They do not affect rendering.
    pub guesses: Vec<Guess>,
}

impl Manifest {
    /// The list of the assets of one kind, if the manifest has one.
    pub(super) fn list_mut(&mut self, kind: AssetKind) -> Option<&mut Vec<Asset>> {
        match kind {
            AssetKind::Mesh => Some(&mut self.meshes),
            AssetKind::Texture => Some(&mut self.textures),
            AssetKind::Deformable => Some(&mut self.deformables),
            AssetKind::Clip => Some(&mut self.clips),
            AssetKind::Shape => Some(&mut self.shapes),
            AssetKind::Terrain => Some(&mut self.terrain),
            AssetKind::Sound => Some(&mut self.sounds),
            AssetKind::Font => Some(&mut self.fonts),
            _ => None,
        }
    }

    /// The entries of every list but `proxies`.
    pub fn assets(&self) -> impl Iterator<Item = &Asset> {
        let lists = [
            &self.meshes,
            &self.textures,
            &self.deformables,
            &self.clips,
            &self.shapes,
            &self.terrain,
            &self.sounds,
            &self.fonts,
        ];
        lists.into_iter().flatten()
    }

    /// Validates the scene's game data.
    pub fn check_game(&self) -> Result<(), String> {
        let Some(game) = &self.scene.game else {
            return Ok(());
        };
        let sounds: Vec<&str> = self
            .sounds
            .iter()
            .map(|asset| asset.name.as_str())
            .collect();
        let fonts: Vec<&str> = self.fonts.iter().map(|asset| asset.name.as_str()).collect();
        let names = Names {
            nodes: &NodeNames::new(&self.scene.nodes),
            sounds: &sounds,
            fonts: &fonts,
            // This crate does not know the settings, so only the cook checks setting names.
            check_setting: |_| Ok(()),
        };
        game.check(names)
    }
}
