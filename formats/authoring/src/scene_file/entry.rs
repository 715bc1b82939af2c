//! The name, parent and transform that all tables which make a node have in common.

use std::ops::Range;

use cookhouse_formats::game::Entity;
use cookhouse_formats::pack::ModelCopy;
use cookhouse_formats::scene::{Boxes, Node, Transform};
use glam::{DQuat, DVec3};

use super::placement::{IesReference, Placement};
use super::values::{Number, Scale, Triple, rotation};
use crate::reference::Reference;
use crate::spanned::Spanned;

/// The keys that every entry has.
pub(super) struct CommonKeys {
    pub(super) name: Option<String>,
    pub(super) parent: Option<Spanned<String>>,
    pub(super) position: Option<Triple>,
    pub(super) rotation: Option<Vec<Number>>,
    pub(super) scale: Option<Scale>,
}

impl CommonKeys {
    pub(super) fn translation(&self) -> DVec3 {
        self.position.map_or(DVec3::ZERO, Triple::vector)
    }

    fn orientation(&self, facing: Option<DVec3>) -> Result<DQuat, &'static str> {
        match (self.rotation.as_deref(), facing) {
            (None, None) => Ok(DQuat::IDENTITY),
            (Some(_), Some(_)) => {
                Err("`rotation` cannot be given together with `direction` or `target`")
            }
            (None, Some(facing)) => {
                // Only the check matters here, as `looking_to` normalises the direction itself.
                facing
                    .try_normalize()
                    .ok_or("the direction has no length")?;
                let transform = Transform::looking_to(self.translation(), facing);
                Ok(DQuat::from_mat3(&transform.affine().matrix3))
            }
            (Some(numbers), None) => rotation(numbers),
        }
    }
}

/// A node and its components, before its parent's name is resolved to an index.
pub(super) struct Entry {
    /// The byte range of its table in the file.
    pub(super) span: Range<usize>,
    pub(super) node: Node,
    pub(super) parent: Option<Spanned<String>>,
    /// The levels of detail of its model, finest first.
    pub(super) models: Vec<Placement>,
    /// If this is not empty, the model is placed at each copy instead of at the node itself.
    pub(super) copies: Vec<ModelCopy>,
    /// Whether it has `prefab = true` without `spares`.
    pub(super) is_spawnable: bool,
    pub(super) profile: Option<IesReference>,
    /// Whether its animator moves the node.
    pub(super) is_moved_by_animator: bool,
    /// The game components of the node, or of each copy.
    pub(super) entity: Entity,
    /// The probe volume, reflection probe or decal that the entry declares. Its node index is 0
    /// until `link.rs` fills it in.
    pub(super) boxes: Boxes<Reference>,
}

impl Entry {
    /// Makes an entry without components. If `facing` is given, the node's -Z points in that
    /// direction.
    pub(super) fn new(keys: CommonKeys, facing: Option<DVec3>) -> Result<Self, &'static str> {
        let transform = Transform::Trs {
            translation: keys.translation(),
            rotation: keys.orientation(facing)?,
            scale: keys.scale.as_ref().map_or(DVec3::ONE, Scale::vector),
        };
        Ok(Self {
            span: 0..0,
            node: Node::new(keys.name.unwrap_or_default(), None, transform),
            parent: keys.parent,
            models: Vec::new(),
            copies: Vec::new(),
            is_spawnable: false,
            profile: None,
            is_moved_by_animator: false,
            entity: Entity::default(),
            boxes: Boxes::default(),
        })
    }
}
