//! Chooses the camera that takes the picture.

use anyhow::{Result, bail};
use cookhouse_formats::scene::Projection;
use cookhouse_formats::text::nearest;
use cookhouse_world::{FreeCamera, Viewpoint, World};
use glam::DVec3;

/// Which camera takes the picture.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum CameraChoice {
    /// The scene's main camera, or else its first, or else one that frames the scene.
    #[default]
    Scene,
    /// The scene's camera on the node with this name or this path.
    Named(String),
    /// A perspective camera with no roll.
    LookAt {
        /// The camera's position.
        eye: DVec3,
        /// The point in the middle of the picture.
        target: DVec3,
    },
    /// A camera that the user controls.
    Free(FreeCamera),
    /// A camera with exactly this position, rotation and lens.
    Fixed(Viewpoint),
}

fn named_camera(world: &World, name: &str) -> Result<Viewpoint> {
    for (camera_name, viewpoint) in world.cameras() {
        if camera_name == name {
            return Ok(viewpoint);
        }
    }
    if let Some(viewpoint) = world.find(name).and_then(|node| world.camera_at(node)) {
        return Ok(viewpoint);
    }
    match nearest(name, world.cameras().map(|(name, _)| name)) {
        Some(nearest) => bail!("no camera is named `{name}`; the nearest is `{nearest}`"),
        None => bail!("no camera is named `{name}`; the scene has none"),
    }
}

impl CameraChoice {
    /// Falls back to the scene's camera if this refers to a camera that `world` does not have.
    pub(crate) fn or_scene_camera(self, world: &World) -> Self {
        match self {
            Self::Named(name) if named_camera(world, &name).is_err() => Self::Scene,
            other => other,
        }
    }

    /// The viewpoint for a picture of this size. `fov_y`, in radians, replaces the lens of any
    /// camera but a free one.
    pub(crate) fn viewpoint(
        &self,
        world: &World,
        [width, height]: [u32; 2],
        fov_y: Option<f32>,
    ) -> Result<Viewpoint> {
        let aspect = f64::from(width) / f64::from(height);
        let fov_or_default = fov_y.unwrap_or(Viewpoint::DEFAULT_FOV_Y);
        let mut viewpoint = match self {
            Self::Free(camera) => return Ok(camera.viewpoint()),
            Self::Fixed(viewpoint) => *viewpoint,
            Self::LookAt { eye, target } => Viewpoint::looking_at(*eye, *target, fov_or_default),
            Self::Named(name) => named_camera(world, name)?,
            Self::Scene => match world.main_camera() {
                Some(viewpoint) => viewpoint,
                None => Viewpoint::framing(world.framing_bounds(), aspect, fov_or_default),
            },
        };
        if let Some(fov_y) = fov_y {
            viewpoint.camera.projection = Projection::Perspective { fov_y };
            // An orthographic camera's near plane may lie at or behind the eye, which a perspective
            // camera does not allow.
            if viewpoint.camera.check().is_err() {
                viewpoint.camera = Viewpoint::framing(world.initial_bounds(), aspect, fov_y).camera;
            }
        }
        Ok(viewpoint)
    }
}
