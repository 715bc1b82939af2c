//! Skins, morphs and clips, and the poses that they give on the CPU.
//!
//! A model that can move is a [`Rig`]: a run of the scene's nodes. Skins and clips count nodes from
//! the start of that run, so every placement of a model shares them.

mod clip;
mod deformable;
mod deformation;
mod pose;

pub use clip::{Clip, Interpolation, Property, Track};
pub use deformable::{Deformable, Level, Surface};
pub use deformation::{Deformation, Influence, Morph, MorphShape, Offset};
pub use pose::{Pose, Rig, Skin};
