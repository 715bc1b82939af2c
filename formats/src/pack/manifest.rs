//! The manifest, which is a pack's table of contents.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::{Guess, Scene, Sources};
use crate::container::header_checksum;
use crate::game::Names;
use crate::{Checksum, ContentHash, FormatError};

/// Identifies one artefact, and lets a reader verify any part of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ArtefactRef {
    /// The hash of all its bytes, which is its name in the cache.
    pub hash: ContentHash,
    /// The artefact's size in bytes.
    pub bytes: u64,
    /// The checksum of its header, which holds the checksums of its chunks.
    pub header: Checksum,
}

impl ArtefactRef {
    /// Describes `artefact`, whose hash the caller knows.
    pub fn new(hash: ContentHash, artefact: &[u8]) -> Result<Self, FormatError> {
        Ok(Self {
            hash,
            bytes: artefact.len() as u64,
            header: header_checksum(&artefact)?,
        })
    }
}

/// An artefact and its display name. Names are kept out of artefacts, so that equal content is
/// shared.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Asset {
    /// The name from the source file, which need not be unique.
    pub name: String,
    /// The reference to the asset's data.
    pub artefact: ArtefactRef,
}

/// A pack's table of contents.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Manifest {
    /// The default scene.
    pub scene: Scene,
    /// Hashes of the source files that the pack was cooked from, if it records them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sources: Option<Sources>,
    /// The pack's meshes, each a [`crate::mesh::Mesh`].
    pub meshes: Vec<Asset>,
    /// The pack's textures, each a [`crate::texture::Texture`].
    pub textures: Vec<Asset>,
    /// The meshes that poses deform, each a [`crate::animation::Deformable`].
    pub deformables: Vec<Asset>,
    /// The animation clips, each a [`crate::animation::Clip`].
    pub clips: Vec<Asset>,
    /// The collision shapes, each a [`crate::shape::Shape`].
    pub shapes: Vec<Asset>,
    /// The terrain's tables, each a [`crate::terrain::TerrainChunkTable`].
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub terrain: Vec<Asset>,
    /// See [`crate::proxy::Proxy`]. There is one for each mesh if the scene has probe volumes.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub proxies: Vec<Asset>,
    /// The pack's sounds, each a [`crate::game::Sound`].
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sounds: Vec<Asset>,
    /// See [`crate::game::Font`]. The first is the default.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub fonts: Vec<Asset>,
    /// The cook's guesses about materials, in order. They do not affect rendering.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub guesses: Vec<Guess>,
}

impl Manifest {
    /// Each distinct artefact once, in the order in which a `.pack` stores them.
    pub fn artefacts(&self) -> Vec<ArtefactRef> {
        let lists = [
            &self.meshes,
            &self.textures,
            &self.deformables,
            &self.clips,
            &self.shapes,
            &self.terrain,
            &self.sounds,
            &self.fonts,
            &self.proxies,
        ];
        let mut seen = HashSet::new();
        lists
            .into_iter()
            .flatten()
            .map(|asset| asset.artefact)
            .filter(|artefact| seen.insert(artefact.hash))
            .collect()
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
            nodes: &self.scene.nodes,
            sounds: &sounds,
            fonts: &fonts,
            // This crate does not know the settings, so only the cook checks setting names.
            check_setting: |_| Ok(()),
        };
        game.check(names)
    }
}
