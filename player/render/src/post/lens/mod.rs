//! Depth of field, motion blur and flare. See the shaders in `lens/`.

mod common;
mod depth_of_field;
mod flare;
mod motion_blur;

pub(crate) use common::LensInputs;
pub(crate) use depth_of_field::add_depth_of_field_passes;
pub(crate) use flare::add_flare_passes;
pub(crate) use motion_blur::{MotionBlur, Shot};
