//! The results that the steps pass to assembly. Each [`Key`] here identifies an entry of
//! [`Cooked::artefacts`].

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::sync::Arc;

use cookhouse_cache::Key;
use cookhouse_formats::ContentHash;
use cookhouse_formats::scene::{Body, Slot};
use glam::DMat3;

use super::artefacts::ArtefactTable;
use crate::build::model::ModelRecord;
use crate::build::planning::{LayerSource, TerrainPart};
use crate::build::storage::{FinishedStep, Pending};
use crate::build::tasks::HashedSkeleton;

/// Everything that the steps made. It is complete if nothing failed.
#[derive(Default)]
pub(crate) struct Cooked {
    pub(crate) artefacts: ArtefactTable,
    /// The imported models, by their index in the plan.
    pub(crate) models: HashMap<usize, CookedModel>,
    /// One entry for each scene of the plan.
    pub(crate) scenes: Vec<CookedScene>,
    /// The images that are inputs themselves, by their indices in the plan.
    pub(crate) standalone_images: Vec<(usize, Key)>,
    /// One entry for each raw file of the plan.
    pub(crate) raw_files: Vec<Key>,
    pub(crate) terrain_parts: HashMap<TerrainPart, Key>,
    pub(crate) terrain_layers: Vec<TerrainLayerTextures>,
    pub(crate) bodies: HashMap<BodyOwner, CookedBody>,
    /// The proxy of each mesh, by the mesh's hash. It is empty unless a scene has probe volumes.
    pub(crate) proxies: HashMap<ContentHash, Key>,
    /// The clips that each character takes from other files, by their order in its list.
    pub(crate) retargeted_clips: HashMap<CharacterId, BTreeMap<usize, RetargetedClip>>,
    /// The image files whose analysis has failed.
    pub(super) unreadable_images: Vec<PathBuf>,
    /// The names of the broken images that were skipped.
    pub(crate) skipped_images: Vec<String>,
    pub(crate) finished: Vec<FinishedStep>,
    pub(crate) pending: Vec<Pending>,
}

impl Cooked {
    pub(super) fn model_mut(&mut self, model: usize) -> &mut CookedModel {
        self.models
            .get_mut(&model)
            .expect("a model is imported before its textures are requested")
    }
}

pub(crate) struct CookedModel {
    pub(crate) record: ModelRecord,
    pub(crate) keys: ModelKeys,
    /// The skeleton that the model's clips are cooked for.
    pub(crate) skeleton: Option<HashedSkeleton>,
    /// The textures, by material and slot. An image that is missing has no entry.
    pub(crate) textures: HashMap<(usize, Slot), CookedTexture>,
}

pub(crate) struct CookedTexture {
    pub(crate) key: Key,
    /// The image's file, unless the model embeds the image.
    pub(crate) file: Option<PathBuf>,
    /// The qualifiers of the texture's name.
    pub(crate) qualifiers: Vec<String>,
}

pub(crate) struct RetargetedClip {
    /// The name by which the animator plays it.
    pub(crate) label: String,
    /// The index in the plan of the model that it comes from.
    pub(crate) source_model: usize,
    pub(crate) key: Key,
}

/// The key of each entry in a [`ModelRecord`]'s lists.
#[derive(Default)]
pub(crate) struct ModelKeys {
    pub(crate) meshes: Vec<Key>,
    pub(crate) deformables: Vec<Key>,
    pub(crate) clips: Vec<Key>,
}

#[derive(Default)]
pub(crate) struct CookedScene {
    pub(crate) environment_map: Option<Key>,
    /// The images of its overlays, finishes, decals and material graphs.
    pub(crate) layers: HashMap<LayerSource, Key>,
    /// One entry for each sound and each font of its game.
    pub(crate) sounds: Vec<Key>,
    pub(crate) fonts: Vec<Key>,
}

#[derive(Default)]
pub(crate) struct TerrainLayerTextures {
    pub(crate) color: Option<Key>,
    pub(crate) normal: Option<Key>,
}

/// What a rigid body belongs to.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum BodyOwner {
    /// One of a scene's placements.
    Placement { scene: usize, placement: usize },
    /// A model of the plan that stands outside any scene file.
    Standalone(usize),
}

/// See [`cookhouse_formats::pack::Collision`].
pub(crate) struct CookedBody {
    pub(crate) body: Body,
    pub(crate) sets: Vec<Arc<CookedShapes>>,
    pub(crate) set_of_copy: Vec<u32>,
}

/// The shapes of one model at one scale.
pub(crate) struct CookedShapes {
    pub(crate) baked_scale: DMat3,
    /// The qualifiers of the shapes' names.
    pub(crate) qualifiers: Vec<String>,
    pub(crate) shapes: Vec<BodyShape>,
}

#[derive(Clone, Copy)]
pub(crate) struct BodyShape {
    /// The model's node that the shape moves with. The shape of everything that does not move has
    /// no node.
    pub(crate) moving_node: Option<usize>,
    pub(crate) key: Key,
}

/// A model under one of a scene's animators. All placements with the same id play the same clips.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct CharacterId {
    pub(crate) scene: usize,
    pub(crate) animator: usize,
    pub(crate) model: usize,
}
