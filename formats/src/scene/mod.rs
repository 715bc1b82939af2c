//! What a cooked scene holds: nodes, cameras, lights, materials and bodies.
//!
//! The importers describe a source model with the same types. Indices then count within the model,
//! and the cooker renumbers them as it joins models into one scene.

mod body;
mod boxes;
mod cloth;
mod emitter;
mod finish;
mod flight;
mod fog;
mod layers;
mod lighting;
mod material;
mod node;
mod overlay;
mod visibility;

pub use body::{Body, Motion};
pub use boxes::{Boxes, Decal, ProbeVolume, ReflectionProbe, Room};
pub use cloth::{Cloth, ClothWeights};
pub use emitter::{
    Bounce, Emitter, Initialise, ParticleBackend, ParticleLight, Spawn, Spread, Update,
};
pub use finish::{Finish, Hair, Relief};
pub use flight::Flight;
pub(crate) use flight::catmull_rom;
pub use fog::{FogShape, FogVolume};
pub use layers::{Anisotropy, Clearcoat, Iridescence, Sheen, Volume};
pub use lighting::{Grade, Interior, Marks, Profile, Scope};
pub use material::{AlphaMode, Channel, Material, MeanTexels, Sampler, Slot, TextureUse, Wrap};
pub use node::{
    Camera, Deform, Light, LightKind, MeshUse, Node, Projection, Transform, corners,
    world_transforms,
};
pub use overlay::Overlay;
pub use visibility::{LodRange, MAX_OCCLUDER_TRIANGLES, Occluder};

use serde::{Deserialize, Serialize};

use crate::animation::{Animator, Rig, Skeleton, Skin};

/// Light that arrives from infinitely far away.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Environment {
    /// Darkness.
    #[default]
    None,
    /// The player's built-in studio.
    Studio,
    /// The same radiance from every direction, in nits.
    Uniform([f32; 3]),
    /// A prefiltered cube map.
    Map {
        /// Index into the pack's textures.
        texture: u32,
        /// Multiplies the map, whose unit is the nit.
        scale: [f32; 3],
    },
}

/// A scene, ready to play.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Scene {
    /// Every node. A parent comes before its children.
    pub nodes: Vec<Node>,
    /// The materials that [`MeshUse::materials`] index.
    pub materials: Vec<Material>,
    /// The skins that [`Deform::skin`] indexes.
    pub skins: Vec<Skin>,
    /// The placed models that have skins or clips.
    pub rigs: Vec<Rig>,
    /// The skeletons that [`Rig::skeleton`] indexes.
    #[serde(skip_serializing_if = "is_default")]
    pub skeletons: Vec<Skeleton>,
    /// The animators that the rigs' characters index.
    #[serde(skip_serializing_if = "is_default")]
    pub animators: Vec<Animator>,
    /// The distant light.
    pub environment: Environment,
    /// The profiles that [`Light::profile`] indexes.
    #[serde(skip_serializing_if = "is_default")]
    pub profiles: Vec<Profile>,
    /// The image array that [`Overlay`]s, [`Decal`]s and [`Finish`]es index: indices into the pack's textures, which all have one shape.
    #[serde(skip_serializing_if = "is_default")]
    pub images: Vec<u32>,
    /// Probe volumes, reflection probes and decals.
    #[serde(skip_serializing_if = "is_default")]
    pub boxes: Boxes,
    /// The graphs that [`Finish::graph`] indexes, as statements in WGSL. No two are the same.
    #[serde(skip_serializing_if = "is_default")]
    pub graphs: Vec<String>,
    /// The ground.
    #[serde(skip_serializing_if = "is_default")]
    pub terrain: Option<Box<crate::terrain::Terrain>>,
    /// The sea.
    #[serde(skip_serializing_if = "is_default")]
    pub ocean: Option<crate::ocean::Ocean>,
    /// What it says to the game layer.
    #[serde(skip_serializing_if = "is_default")]
    pub game: Option<Box<crate::game::Game>>,
    /// The colour grade.
    #[serde(skip_serializing_if = "is_default")]
    pub grade: Option<Grade>,
    /// Player settings from the scene file, as `--set` keys and values.
    pub settings: Vec<(String, String)>,
}

/// For `skip_serializing_if`: a field at its default takes no bytes.
fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
