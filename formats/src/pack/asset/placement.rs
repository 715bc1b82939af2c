//! How a prefab places a model or another prefab at one of its nodes.
//!
//! A use index is a position in the prefab's [`uses`](super::AssetEntry::uses). Linking is the
//! expansion of prefabs into one flat scene.

use bytemuck::{Pod, Zeroable};
use glam::{DMat3, DQuat, DVec3};
use serde::{Deserialize, Serialize};

use crate::animation::Character;
use crate::container::{is_default, pod_table};
use crate::scene::{Body, Cloth, Finish, Marks, Overlay, Transform};

/// A model or a scene at a node. A scene takes only `tint` and `overrides`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Placement {
    /// The node that becomes the parent of the placed asset's roots.
    pub node: u32,
    /// The use index of the model or the scene.
    pub asset: u32,
    /// Multiplies the base colour of everything that is placed. If absent, it is white.
    #[serde(skip_serializing_if = "is_default")]
    pub tint: Option<[f32; 3]>,
    /// Changes to the placed asset's nodes. A later one takes precedence.
    #[serde(skip_serializing_if = "is_default")]
    pub overrides: Vec<Override>,
    /// The shadow, outline and wind options of each mesh.
    #[serde(skip_serializing_if = "is_default")]
    pub marks: Marks,
    /// If the model is one of several LODs, the distances from the node between which it is drawn.
    #[serde(skip_serializing_if = "is_default")]
    pub lod_distances: Option<[f32; 2]>,
    /// Whether the meshes are occluders, which are not drawn and only hide what is behind them.
    #[serde(skip_serializing_if = "is_default")]
    pub occludes: bool,
    /// If the model is a terrain prop, the index in the terrain's `scatters` of the rule that
    /// places it.
    #[serde(skip_serializing_if = "is_default")]
    pub prop_of: Option<u32>,
    /// The overlays that are painted over each material. Their images are use indices.
    #[serde(skip_serializing_if = "is_default")]
    pub overlays: Vec<Overlay>,
    /// A finish is a set of material overrides. Each applies to the materials of its name, or to
    /// all others if it has none. Its images and its graph are use indices.
    #[serde(skip_serializing_if = "is_default")]
    pub finishes: Vec<(Option<String>, Finish)>,
    /// The names of the model's nodes whose meshes are not drawn.
    #[serde(skip_serializing_if = "is_default")]
    pub hidden: Vec<String>,
    /// Cloth options. Each applies to the node of its name, or to the whole model if it has none. A
    /// pin's direction is in the model's space.
    #[serde(skip_serializing_if = "is_default")]
    pub cloth: Vec<(Option<String>, Cloth)>,
    /// The character that animates the model. Linking fills in its node.
    #[serde(skip_serializing_if = "is_default")]
    pub character: Option<Box<Character>>,
    /// The use indices of the clips that the character plays besides the model's.
    #[serde(skip_serializing_if = "is_default")]
    pub clips: Vec<u32>,
    /// The rigid body and its shapes.
    #[serde(skip_serializing_if = "is_default")]
    pub collision: Option<Box<Collision>>,
}

/// A placement's rigid body. A shape has its scale baked in, so copies may need different shapes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Collision {
    /// The body. Linking fills in its shape and the shape's scale.
    pub body: Body,
    /// The shapes for each distinct scale.
    pub sets: Vec<ShapeSet>,
    /// For each copy, an index into `sets`. If it is empty, all take the first.
    #[serde(skip_serializing_if = "is_default")]
    pub set_of_copy: Vec<u32>,
}

/// The shapes of one model at one scale.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ShapeSet {
    /// The scale, mirroring and shear that are baked in. Linking adds a uniform factor.
    #[serde(skip_serializing_if = "is_default")]
    pub baked_scale: DMat3,
    /// The use index of the shape of the model without `parts`.
    pub main: Option<u32>,
    /// The parts that can move, such as doors. Each gets a body of its own.
    #[serde(skip_serializing_if = "is_default")]
    pub parts: Vec<PartShape>,
}

/// The shape of one moving part of a static model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PartShape {
    /// The index of the part's node in the model.
    pub node: u32,
    /// That node's name, which finds it if a later pack has replaced the model.
    pub name: String,
    /// The use index of the shape.
    pub shape: u32,
}

/// A change to one node of a placed model or scene. What is absent stays as it is.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Override {
    /// The names that lead to the node, joined by `/`.
    pub path: String,
    /// The node's position in its parent's space.
    #[serde(skip_serializing_if = "is_default")]
    pub position: Option<DVec3>,
    /// The node's rotation.
    #[serde(skip_serializing_if = "is_default")]
    pub rotation: Option<DQuat>,
    /// The node's scale.
    #[serde(skip_serializing_if = "is_default")]
    pub scale: Option<DVec3>,
    /// Whether everything at and below the node is left out.
    #[serde(skip_serializing_if = "is_default")]
    pub hide: Option<bool>,
    /// The tint of what the node places, or of the meshes at and below a model's node.
    #[serde(skip_serializing_if = "is_default")]
    pub tint: Option<[f32; 3]>,
    /// The colour of the node's light.
    #[serde(skip_serializing_if = "is_default")]
    pub color: Option<[f32; 3]>,
    /// The intensity of the node's light.
    #[serde(skip_serializing_if = "is_default")]
    pub intensity: Option<f32>,
    /// The range of the node's light.
    #[serde(skip_serializing_if = "is_default")]
    pub range: Option<f32>,
    /// The text of the node's label.
    #[serde(skip_serializing_if = "is_default")]
    pub text: Option<String>,
}

/// The copies of one node's placements, from a `scatter` table or a pool of `spares`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Copies {
    /// The node. Each copy becomes a child of it, and takes its placements and its game components.
    pub node: u32,
    /// The copies, of which there is at least one.
    #[serde(with = "pod_table")]
    pub table: Vec<ModelCopy>,
}

/// One of a node's [`Copies`].
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct ModelCopy {
    /// The position in the node's space.
    pub translation: DVec3,
    /// The rotation about +Y, in radians.
    pub yaw: f64,
    /// The uniform scale.
    pub scale: f64,
    /// Replaces the placements' tint.
    pub tint: [f32; 3],
    /// Pads the row to a multiple of 8 bytes, and is 0.
    pub padding: u32,
}

impl ModelCopy {
    /// A copy that stands exactly at its node.
    pub fn in_place(tint: [f32; 3]) -> Self {
        Self {
            scale: 1.0,
            tint,
            ..Self::zeroed()
        }
    }

    /// The transform from the copy's space to its node's.
    pub fn transform(&self) -> Transform {
        Transform::Trs {
            translation: self.translation,
            rotation: DQuat::from_rotation_y(self.yaw),
            scale: DVec3::splat(self.scale),
        }
    }
}
