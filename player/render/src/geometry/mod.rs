//! Culls meshes and terrain, selects their detail, and draws them into the G-buffer. It imports
//! `scene` and `device`.

pub(crate) mod clusters;
pub(crate) mod gbuffer;
pub(crate) mod occlusion;
pub(crate) mod terrain;
