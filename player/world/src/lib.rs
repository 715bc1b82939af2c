//! The scene graph and its cameras. Nothing here touches a GPU.

mod free_camera;
mod viewpoint;
mod world;

pub use free_camera::FreeCamera;
pub use viewpoint::Viewpoint;
pub use world::{Bounds, Line, NodeId, World};
