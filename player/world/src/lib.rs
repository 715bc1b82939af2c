//! The scene graph and its cameras. Nothing here touches a GPU.

mod bounds;
mod free_camera;
mod ground;
mod props;
mod viewpoint;
mod world;

pub use bounds::Bounds;
pub use free_camera::FreeCamera;
pub use viewpoint::Viewpoint;
pub use world::{Line, NodeId, World};
