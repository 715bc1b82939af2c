//! The state of the world that one frame is drawn in: the weather, the daylight and the sea.

mod frame_conditions;
mod waterline;

pub(crate) use frame_conditions::FrameConditions;
pub(crate) use waterline::{Waterline, underwater_dimming};
