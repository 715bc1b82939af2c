//! Describes what a collision shape is made from.

use cookhouse_formats::shape::ShapeKind;
use cookhouse_importers::ColliderKind;
use glam::DAffine3;

/// The parameters that, together with the meshes, determine a cooked collision shape.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct ShapeParams {
    /// A compound is made of the authored colliders if there are any, and otherwise by convex
    /// decomposition.
    pub kind: ShapeKind,
    /// How far the triangles that the shape is made from may deviate from the source, in metres. If
    /// absent, 1/500 of the longest side, from 1 mm to 2 cm.
    pub tolerance: Option<f32>,
    /// The largest scale factor that the player will apply to the shape. The tolerance holds even
    /// then.
    pub enlargement: f32,
    /// The smallest scale factor that the player will apply to the shape, which is at most 1. A
    /// mesh keeps all of its triangles even then.
    pub smallest_scale: f32,
    /// The maximum number of hulls in a convex decomposition.
    pub max_pieces: u32,
}

/// One placed mesh of a model.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Part {
    /// The index of the mesh among the input artefacts.
    pub mesh: usize,
    /// The transform from the mesh's space to the body's space.
    pub to_body: DAffine3,
    /// The kind of collider that the mesh represents, if it was authored as one.
    pub authored: Option<ColliderKind>,
}
