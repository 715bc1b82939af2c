//! The contents of a cooked scene: nodes, cameras, lights, materials and bodies.
//!
//! The same types serve at three stages, and an index of an asset, such as a node's mesh, means
//! something different at each:
//!
//! 1. In a source model, as an importer returns it, it is a position in that model's own list.
//! 2. In a prefab, which is the stored form of a model or a scene, it is a *use index*: a position
//!    in the one list of all the assets that the prefab uses (see `pack/asset/mod.rs`).
//! 3. In a linked scene, which joins the prefabs for the player, it is a position in the whole
//!    scene's list of that kind of asset.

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
mod particle_modules;
mod paths;
mod transform;
mod visibility;

pub use body::{Body, Motion};
pub use boxes::{Boxes, Decal, ProbeVolume, ReflectionProbe, Room};
pub use cloth::{Cloth, ClothWeights};
pub use emitter::{Emitter, ParticleBackend, ParticleLight};
pub use finish::{Finish, Hair, ParallaxMap};
pub use flight::FlightPath;
pub use fog::{FogShape, FogVolume};
pub use layers::{Anisotropy, Clearcoat, Iridescence, Sheen, Volume};
pub use lighting::{ColorLut, Environment, IesProfile, Interior, LightScope, Marks};
pub use material::{AlphaMode, Channel, Material, MeanTexels, Sampler, Slot, TextureUse, Wrap};
pub use node::{
    Camera, Deform, Light, LightKind, MeshUse, Node, Projection, box_corners, world_transforms,
};
pub use overlay::Overlay;
pub use particle_modules::{Bounce, Initialise, Spawn, Spread, Update};
pub use paths::{find_below, find_node, name_matches_node, without_lod_suffix};
pub use transform::Transform;
pub use visibility::{LodRange, MAX_OCCLUDER_TRIANGLES, Occluder};
