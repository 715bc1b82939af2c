//! The record of an imported model, and the guesses and bake parameters that are derived from it.

mod guesses;
mod mesh_params;
mod moving_parts;
mod node_names;
mod record;
mod tangents;
mod texture_params;

pub(crate) use guesses::{ImageAnalysis, OPACITY_SLOTS, channel_to_analyse, image_decoder_version};
pub(crate) use mesh_params::mesh_params;
pub(crate) use moving_parts::{ScriptStrings, movable_by_name, moving_ancestors};
pub(crate) use node_names::hidden_nodes;
pub(crate) use record::{ImageOrigin, ModelRecord};
pub(crate) use texture_params::texture_params;
