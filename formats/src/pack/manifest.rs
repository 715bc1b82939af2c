//! What a pack contains.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::{Guess, Scene, Sources};
use crate::animation::{Animator, Rig, Skeleton};
use crate::container::header_checksum;
use crate::error::require;
use crate::game::Names;
use crate::ocean::Ocean;
use crate::scene::{Deform, Environment, MeshUse, Occluder, Overlay};
use crate::terrain::{Heights, Terrain};
use crate::{Checksum, ContentHash, FormatError};

/// Names one artefact, and lets a reader verify any part of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ArtefactRef {
    /// The hash of all its bytes, which is its name in the cache.
    pub hash: ContentHash,
    /// Its size.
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

/// An artefact and what people call it. Names stay out of artefacts, so equal content is shared.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Asset {
    /// From the source; it need not be unique.
    pub name: String,
    /// The bytes.
    pub artefact: ArtefactRef,
}

/// A pack's table of contents.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Manifest {
    /// The default scene.
    pub scene: Scene,
    /// What it was cooked from, if it says.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sources: Option<Sources>,
    /// See [`crate::mesh::Mesh`].
    pub meshes: Vec<Asset>,
    /// See [`crate::texture::Texture`].
    pub textures: Vec<Asset>,
    /// See [`crate::animation::Deformable`].
    pub deformables: Vec<Asset>,
    /// See [`crate::animation::Clip`].
    pub clips: Vec<Asset>,
    /// See [`crate::shape::Shape`].
    pub shapes: Vec<Asset>,
    /// See [`crate::terrain::Table`].
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub terrain: Vec<Asset>,
    /// See [`crate::proxy::Proxy`]. There is one for each mesh if the scene has probe volumes.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub proxies: Vec<Asset>,
    /// See [`crate::game::Sound`].
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sounds: Vec<Asset>,
    /// See [`crate::game::Font`]. The first is the default.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub fonts: Vec<Asset>,
    /// What the cook has guessed about materials, in order. Nothing is drawn from it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub guesses: Vec<Guess>,
}

impl Manifest {
    /// Each distinct artefact once, in the order in which a `.pack` stores them.
    pub fn artefacts(&self) -> Vec<ArtefactRef> {
        let mut seen = HashSet::new();
        let all = [
            &self.meshes,
            &self.textures,
            &self.deformables,
            &self.clips,
            &self.shapes,
            &self.terrain,
        ];
        let all = all
            .into_iter()
            .chain([&self.sounds, &self.fonts, &self.proxies])
            .flatten()
            .map(|asset| asset.artefact);
        all.filter(|artefact| seen.insert(artefact.hash)).collect()
    }

    /// Says what is wrong with the scene's game.
    pub fn check_game(&self) -> Result<(), String> {
        let [sounds, fonts] = [&self.sounds, &self.fonts]
            .map(|all| Vec::from_iter(all.iter().map(|own| own.name.as_str())));
        let names = Names {
            nodes: &self.scene.nodes,
            sounds: &sounds,
            fonts: &fonts,
            // Packs do not know the settings, so the cook alone checks those names.
            check_setting: |_| Ok(()),
        };
        self.scene
            .game
            .iter()
            .try_for_each(|game| game.check(names))
    }

    fn check_terrain(&self, terrain: &Terrain) -> Result<(), FormatError> {
        terrain
            .check()
            .map_err(|why| FormatError::Damaged(why.into()))?;
        let below = |count: usize| move |index: u32| (index as usize) < count;
        let tiles = if let Heights::Stored(tiles) = terrain.heights {
            Some(tiles)
        } else {
            None
        };
        let tables = [tiles, terrain.heightfields, terrain.fields]
            .into_iter()
            .chain(terrain.scatters.iter().map(|own| own.regions));
        let mut maps = terrain
            .layers
            .iter()
            .flat_map(|layer| [layer.map, layer.normal])
            .flatten();
        let is_known = |used: &MeshUse| {
            below(self.meshes.len())(used.mesh)
                && used
                    .material_lists()
                    .flatten()
                    .copied()
                    .all(below(self.scene.materials.len()))
        };
        let known = tables.flatten().all(below(self.terrain.len()))
            && maps.all(below(self.textures.len()))
            && terrain.props().all(is_known)
            && terrain
                .scatters
                .iter()
                .flat_map(|own| &own.shapes)
                .flatten()
                .copied()
                .all(below(self.shapes.len()))
            && terrain.scatters.iter().all(|own| !own.models.is_empty())
            && below(self.scene.nodes.len())(terrain.node);
        require(known, "the terrain names something that does not exist")
    }

    /// Checks every index, so that readers may follow them freely.
    pub(super) fn check(&self) -> Result<(), FormatError> {
        let scene = &self.scene;
        let mut free = 0;
        for Rig {
            nodes,
            clips,
            skeleton,
            character,
        } in &scene.rigs
        {
            let ordered = [
                std::mem::replace(&mut free, nodes.end),
                nodes.start,
                nodes.end,
            ]
            .is_sorted();
            let known =
                nodes.end as usize <= scene.nodes.len() && clips.end as usize <= self.clips.len();
            require(
                ordered && known,
                "a rig names nodes or clips that it cannot have",
            )?;
            let fits = |own: u32| {
                scene
                    .skeletons
                    .get(own as usize)
                    .is_some_and(|own| own.bones.len() == nodes.len())
            };
            let is_sound = character.as_ref().is_none_or(|own| {
                let animator = scene.animators.get(own.animator as usize);
                own.node < nodes.start
                    && animator.is_some_and(|animator| own.check(animator).is_ok())
            });
            require(
                skeleton.is_none_or(fits) && is_sound,
                "a rig's skeleton or character does not suit it",
            )?;
        }
        require(
            scene.skeletons.iter().all(Skeleton::is_whole),
            "a skeleton names a bone that it cannot have",
        )?;
        scene
            .animators
            .iter()
            .try_for_each(Animator::check)
            .map_err(FormatError::Damaged)?;
        let last_joints: Vec<_> = scene
            .skins
            .iter()
            .map(|skin| skin.joints.iter().map(|joint| joint.0).max())
            .collect();
        for (index, node) in scene.nodes.iter().enumerate() {
            require(
                node.parent.is_none_or(|parent| (parent as usize) < index),
                "a node comes before its parent",
            )?;
            require(
                node.transform.affine().is_finite(),
                "a node's transform is not finite",
            )?;
            node.camera
                .map_or(Ok(()), |camera| camera.check())
                .map_err(|why| FormatError::Damaged(why.into()))?;
            if let Some(used) = &node.mesh {
                require(
                    (used.mesh as usize) < self.meshes.len(),
                    "a node names a mesh that does not exist",
                )?;
                let known = used
                    .material_lists()
                    .flatten()
                    .all(|&material| (material as usize) < scene.materials.len());
                require(known, "a node names a material that does not exist")?;
            }
            if let Some(&Deform { mesh, skin, .. }) =
                node.mesh.as_ref().and_then(|used| used.deform.as_ref())
            {
                let nodes =
                    Rig::holding(&scene.rigs, index as u32).map_or(0, |rig| rig.nodes.len() as u32);
                let jointed = |skin: u32| {
                    last_joints
                        .get(skin as usize)
                        .is_some_and(|&last| last < Some(nodes))
                };
                let known = (mesh as usize) < self.deformables.len() && skin.is_none_or(jointed);
                require(
                    known,
                    "a node names a deformable mesh, a skin or a joint that does not exist",
                )?;
            }
            node.flight
                .as_ref()
                .map_or(Ok(()), |path| path.check())
                .map_err(|why| FormatError::Damaged(why.into()))?;
            let effects = node
                .fog
                .iter()
                .map(|fog| fog.check())
                .chain(node.emitter.iter().map(|own| own.check()));
            effects
                .collect::<Result<(), _>>()
                .map_err(|why| FormatError::Damaged(why.into()))?;
            if let Some(Occluder::Mesh(mesh)) = node.occluder {
                require(
                    (mesh as usize) < self.meshes.len(),
                    "an occluder names a mesh that does not exist",
                )?;
            }
            let shaped = node
                .body
                .is_none_or(|body| (body.shape as usize) < self.shapes.len());
            require(shaped, "a node names a shape that does not exist")?;
        }
        scene
            .terrain
            .as_ref()
            .map_or(Ok(()), |terrain| self.check_terrain(terrain))?;
        self.check_game().map_err(FormatError::Damaged)?;
        let is_whole = |ocean: &Ocean| {
            ocean
                .bed
                .is_none_or(|bed| (bed as usize) < self.terrain.len())
        };
        let is_sound = scene
            .ocean
            .iter()
            .all(|ocean| ocean.check().is_ok() && is_whole(ocean));
        require(
            is_sound,
            "the sea's level is impossible, or its bed is missing",
        )?;
        let profiles = scene.nodes.iter().filter_map(|node| node.light?.profile);
        require(
            profiles
                .max()
                .is_none_or(|last| (last as usize) < scene.profiles.len()),
            "a light's profile is missing",
        )?;
        let whole = scene.profiles.iter().all(|own| own.is_whole())
            && scene.grade.iter().all(|own| own.is_whole());
        require(whole, "a profile or the grade has the wrong size")?;
        let map = match scene.environment {
            Environment::Map { texture, .. } => Some(texture),
            _ => None,
        };
        let overlaid = scene.materials.iter().all(|material| {
            let images = material
                .overlays
                .iter()
                .flat_map(|own| own.map.into_iter().chain(own.mask));
            let mut images = images.chain(material.finish.images().copied());
            let has_array = material.overlays.is_empty() || !scene.images.is_empty();
            has_array
                && material.overlays.len() <= Overlay::MOST
                && images.all(|image| (image as usize) < scene.images.len())
        });
        require(
            overlaid,
            "a material has too many overlays, or one names an image that does not exist",
        )?;
        let mut graphs = scene
            .materials
            .iter()
            .filter_map(|material| material.finish.graph);
        require(
            graphs.all(|graph| (graph as usize) < scene.graphs.len()),
            "a material's graph is missing",
        )?;
        let has_proxies = scene.boxes.volumes.is_empty() || self.proxies.len() == self.meshes.len();
        let is_whole = has_proxies && scene.boxes.is_whole(scene.nodes.len(), scene.images.len());
        require(
            is_whole,
            "a probe or a decal is impossible, or names something that does not exist",
        )?;
        let uses = scene
            .materials
            .iter()
            .flat_map(|material| material.textures.values());
        let known = uses
            .map(|used| used.texture)
            .chain(map)
            .chain(scene.images.iter().copied())
            .all(|texture| (texture as usize) < self.textures.len());
        require(known, "the scene names a texture that does not exist")
    }
}
