//! The scene of a pack, which joins its nodes with their materials, rigs, terrain and game.

use serde::{Deserialize, Serialize};

use crate::animation::{Animator, Rig, Skeleton, Skin};
use crate::container::is_default;
use crate::game::Game;
use crate::ocean::Ocean;
use crate::scene::{Boxes, ColorLut, Environment, IesProfile, Material, Node};
use crate::terrain::Terrain;

/// A scene. Once linked it is ready to play, and its indices refer to its manifest's lists.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Scene {
    /// Every node. A parent comes before its children.
    pub nodes: Vec<Node>,
    /// The materials that `MeshUse::materials` index.
    #[serde(skip_serializing_if = "is_default")]
    pub materials: Vec<Material>,
    /// The skins that `Deform::skin` indexes.
    #[serde(skip_serializing_if = "is_default")]
    pub skins: Vec<Skin>,
    /// The placed models that have skins or clips.
    #[serde(skip_serializing_if = "is_default")]
    pub rigs: Vec<Rig>,
    /// The skeletons that [`Rig::skeleton`] indexes.
    #[serde(skip_serializing_if = "is_default")]
    pub skeletons: Vec<Skeleton>,
    /// The animators that the rigs' characters index.
    #[serde(skip_serializing_if = "is_default")]
    pub animators: Vec<Animator>,
    /// The distant light.
    #[serde(skip_serializing_if = "is_default")]
    pub environment: Environment,
    /// The profiles that `Light::profile` indexes.
    #[serde(skip_serializing_if = "is_default")]
    pub profiles: Vec<IesProfile>,
    /// The image array that `Overlay`s, `Decal`s and `Finish`es index: indices into the pack's
    /// textures, which all have the same size and format.
    #[serde(skip_serializing_if = "is_default")]
    pub images: Vec<u32>,
    /// Probe volumes, reflection probes and decals.
    #[serde(skip_serializing_if = "is_default")]
    pub boxes: Boxes,
    /// The graphs that `Finish::graph` indexes, as statements in WGSL. No two are the same.
    #[serde(skip_serializing_if = "is_default")]
    pub graphs: Vec<String>,
    /// The terrain, if the scene has one.
    #[serde(skip_serializing_if = "is_default")]
    pub terrain: Option<Box<Terrain>>,
    /// The ocean, if the scene has one.
    #[serde(skip_serializing_if = "is_default")]
    pub ocean: Option<Ocean>,
    /// The scene's game data, if it has any.
    #[serde(skip_serializing_if = "is_default")]
    pub game: Option<Box<Game>>,
    /// The colour grade.
    #[serde(skip_serializing_if = "is_default")]
    pub grade: Option<ColorLut>,
    /// Player settings from the scene file, as `--set` keys and values.
    #[serde(skip_serializing_if = "is_default")]
    pub settings: Vec<(String, String)>,
}
