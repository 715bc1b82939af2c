//! The lights, cameras and bodies of nodes.

use cookhouse_formats::scene::{Body, Camera, Light, LightKind, Motion, Projection};

use crate::error::Fallible;

/// The shape of a light.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CookhouseLightKind {
    /// Parallel rays. The intensity is in lux.
    Directional,
    /// Equal in all directions. The intensity is in candela.
    Point,
    /// A cone. The intensity is in candela, on the axis.
    Spot,
    /// A rectangle in the node's XY plane. The intensity is in nits.
    Rect,
}

/// A light that shines along its node's -Z.
#[repr(C)]
pub struct CookhouseLight {
    /// The shape.
    pub kind: CookhouseLightKind,
    /// The linear colour, which multiplies the intensity.
    pub color: [f32; 3],
    /// In the unit of the light's kind.
    pub intensity: f32,
    /// The distance in metres at which it has faded out. It may be infinite.
    pub range: f32,
    /// For a spot, the radians from the axis at which it starts to fade and at which it ends.
    pub cone: [f32; 2],
    /// For a rectangle, its size along X and Y.
    pub size: [f32; 2],
    /// Whether it casts shadows.
    pub casts_shadows: bool,
}

/// A camera that looks along its node's -Z, with +Y up.
#[repr(C)]
pub struct CookhouseCamera {
    /// The vertical field of view in radians, or 0 if the camera is orthographic.
    pub fov_y: f32,
    /// The height of an orthographic camera's picture in metres, or else 0.
    pub height: f32,
    /// The distance to the near plane in metres.
    pub near_distance: f32,
    /// The distance to the far plane in metres. It may be infinite.
    pub far_distance: f32,
    /// Whether the scene starts with this camera.
    pub is_main: bool,
}

/// A rigid body. It takes its node's position and rotation, as the scale is cooked into the shape.
#[repr(C)]
pub struct CookhouseBody {
    /// The id for `cookhouse_read_shape`.
    pub shape: u64,
    /// Enlarges the shape, so that placements of similar size share one.
    pub shape_scale: f32,
    /// Whether it falls and can be pushed.
    pub is_dynamic: bool,
    /// The mass in kilograms, or 0 if the body has the density of water.
    pub mass: f32,
    /// The coefficient of friction.
    pub friction: f32,
    /// The fraction of its speed that it keeps in a bounce.
    pub restitution: f32,
    /// The initial velocity in the world, in metres per second.
    pub velocity: [f32; 3],
}

impl CookhouseLight {
    pub(crate) fn new(light: Light) -> Fallible<Self> {
        let mut cone = [0.0; 2];
        let mut rectangle = [0.0; 2];
        let kind = match light.kind {
            LightKind::Directional => CookhouseLightKind::Directional,
            LightKind::Point => CookhouseLightKind::Point,
            LightKind::Spot { inner, outer } => {
                cone = [inner, outer];
                CookhouseLightKind::Spot
            }
            LightKind::Rect { size } => {
                rectangle = size;
                CookhouseLightKind::Rect
            }
            other => return Err(format!("the C library does not know the light {other:?}").into()),
        };
        let is_directional = kind == CookhouseLightKind::Directional;
        Ok(Self {
            kind,
            color: light.color,
            intensity: light.intensity,
            range: light.range.unwrap_or(f32::INFINITY),
            cone,
            size: rectangle,
            casts_shadows: light.shadows.unwrap_or(is_directional),
        })
    }
}

impl CookhouseCamera {
    pub(crate) fn new(camera: Camera) -> Self {
        let mut converted = Self {
            fov_y: 0.0,
            height: 0.0,
            near_distance: camera.near,
            far_distance: camera.far.unwrap_or(f32::INFINITY),
            is_main: camera.main,
        };
        match camera.projection {
            Projection::Perspective { fov_y } => converted.fov_y = fov_y,
            Projection::Orthographic { height } => converted.height = height,
        }
        converted
    }
}

impl CookhouseBody {
    pub(crate) fn new(body: Body, shape: u64) -> Self {
        Self {
            shape,
            shape_scale: body.shape_scale,
            is_dynamic: body.motion == Motion::Dynamic,
            mass: body.mass.unwrap_or(0.0),
            friction: body.friction,
            restitution: body.restitution,
            velocity: body.velocity,
        }
    }
}
