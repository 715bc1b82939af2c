//! The scene's lights, and the interiors that confine them.

mod interiors;
mod world_light;

pub(crate) use interiors::{Interiors, Room};
pub(crate) use world_light::{Light, WorldLight};
