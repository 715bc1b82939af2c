//! Rigid bodies.

use glam::{DAffine3, DMat3, DQuat, DVec3};
use serde::{Deserialize, Serialize};

/// Whether a body moves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Motion {
    /// The body stays where it is placed.
    #[default]
    Static,
    /// The body falls and can be pushed, and it carries its node along.
    Dynamic,
}

/// A rigid body at a node.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Body {
    /// Whether the body is static or dynamic.
    pub motion: Motion,
    /// Index into the pack's shapes.
    pub shape: u32,
    /// Enlarges the shape, so that placements of similar size share one.
    pub shape_scale: f32,
    /// The mass in kilograms. If absent, the body has the density of water.
    pub mass: Option<f32>,
    /// The coefficient of friction. A contact uses the geometric mean of the two bodies' values.
    pub friction: f32,
    /// The fraction of its speed that the body keeps in a bounce. A contact uses the greater of the
    /// two bodies' values.
    pub restitution: f32,
    /// The initial velocity in world space, in metres per second.
    pub velocity: [f32; 3],
    /// For a moving part of a static model, such as a door, how many levels its node lies below the
    /// node that places the model. Linking fills it in.
    #[serde(skip)]
    pub part_depth: u32,
}

impl Default for Body {
    fn default() -> Self {
        Self {
            motion: Motion::Static,
            shape: 0,
            shape_scale: 1.0,
            mass: None,
            friction: 0.5,
            restitution: 0.0,
            velocity: [0.0; 3],
            part_depth: 0,
        }
    }
}

impl Body {
    /// Splits a node's world transform into a rotation, which the body uses, and the remaining
    /// scale, mirroring and shear, which are cooked into the shape.
    pub fn split_rotation(to_world: &DAffine3) -> (DQuat, DMat3) {
        let linear = to_world.matrix3;
        let x = linear.x_axis.normalize_or(DVec3::X);
        let y = linear
            .y_axis
            .reject_from_normalized(x)
            .normalize_or(x.any_orthonormal_vector());
        let rotation = DMat3::from_cols(x, y, x.cross(y));
        (
            DQuat::from_mat3(&rotation).normalize(),
            rotation.transpose() * linear,
        )
    }
}
