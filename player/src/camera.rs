//! Which camera takes the picture.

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
    /// The scene's camera on the node with this name.
    Named(String),
    /// A level perspective camera.
    LookAt {
        /// Where it stands.
        eye: DVec3,
        /// What is in the middle of the picture.
        target: DVec3,
    },
    /// A camera that the user steers.
    Free(FreeCamera),
    /// Any camera, anywhere.
    Fixed(Viewpoint),
}

impl CameraChoice {
    /// This, unless it names a camera that `world` lacks.
    pub(crate) fn within(self, world: &World) -> Self {
        match self {
            Self::Named(name) if world.cameras().all(|(own, _)| own != name) => Self::Scene,
            other => other,
        }
    }

    /// The viewpoint for a picture of this aspect. `fov_y`, in radians, replaces the lens of any
    /// camera but a free one.
    pub(crate) fn viewpoint(
        &self,
        world: &World,
        aspect: f64,
        fov_y: Option<f32>,
    ) -> Result<Viewpoint> {
        let own_fov = fov_y.unwrap_or(Viewpoint::DEFAULT_FOV_Y);
        let mut viewpoint = match self {
            Self::Free(camera) => return Ok(camera.viewpoint()),
            Self::Fixed(viewpoint) => *viewpoint,
            Self::LookAt { eye, target } => Viewpoint::looking_at(*eye, *target, own_fov),
            Self::Scene => world
                .main_camera()
                .unwrap_or_else(|| Viewpoint::framing(world.subject(), aspect, own_fov)),
            Self::Named(name) => match world.cameras().find(|(own, _)| own == name) {
                Some((_, viewpoint)) => viewpoint,
                None => match nearest(name, world.cameras().map(|(name, _)| name)) {
                    Some(nearest) => {
                        bail!("no camera is named `{name}`; the nearest is `{nearest}`")
                    }
                    None => bail!("no camera is named `{name}`; the scene has none"),
                },
            },
        };
        if let Some(fov_y) = fov_y {
            viewpoint.camera.projection = Projection::Perspective { fov_y };
            // An orthographic camera's near plane may lie at the eye, or behind it.
            if viewpoint.camera.check().is_err() {
                viewpoint.camera = Viewpoint::framing(world.first_bounds(), aspect, fov_y).camera;
            }
        }
        Ok(viewpoint)
    }
}
