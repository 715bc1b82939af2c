//! The optional effects. Each is a folder that registers itself, and its `mod` line here is the
//! only code outside the folder that names it. They import `lighting` and the layers below it.
//!
//! `docs/architecture.md` walks through adding one.

mod bloom;
mod decals;
mod depth_of_field;
mod flare;
mod motion_blur;
mod volumes;

// These files are what the effects share.
mod effect;
mod glare;
pub(crate) mod image_chain;
mod image_inputs;
mod registry;
#[cfg(test)]
mod test_image;
mod tile_max;

pub(crate) use effect::{Effect, EffectContext, Refresh};
pub(crate) use glare::Glare;
pub(crate) use image_inputs::ImageInputs;
use image_inputs::scaled_texture;
use registry::Registration;
pub(crate) use registry::create_effects;
