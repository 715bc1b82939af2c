//! The contents of a cooked scene: nodes, cameras, lights, materials and bodies.
//!
//! The importers describe a source model with the same types. Indices then count within the model.
//! In a prefab, which is the stored form of a model or a scene, an index of another asset is a *use
//! index*: a position in the list of the assets that the prefab uses (see `pack/asset/mod.rs`).
//! Linking joins the prefabs into one scene, and renumbers these indices as it does so.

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
