//! The converted scene, in which instances still share their subtrees.
//!
//! Each subtree knows how many nodes it expands to, so that a small file whose instances multiply is
//! refused before any node is made.

use std::rc::Rc;

use cookhouse_formats::scene::{Camera, Light, Node, Transform};
use glam::{DAffine3, DVec3};

use super::geometry::Geometry;
use super::xform::Xform;
use crate::builder::ModelBuilder;
use crate::error::Result;
use crate::limits;

/// A prim without its transform.
#[derive(Default)]
pub(super) struct Object {
    pub(super) name: String,
    pub(super) geometry: Option<Geometry>,
    pub(super) camera: Option<Camera>,
    pub(super) light: Option<Light>,
    pub(super) children: Rc<Children>,
}

#[derive(Clone)]
pub(super) struct Placement {
    pub(super) xform: Xform,
    pub(super) object: Rc<Object>,
}

#[derive(Default)]
pub(super) struct Children {
    placements: Vec<Placement>,
    /// The number of objects in the children's subtrees, counting each use of a shared one.
    object_count: u64,
    /// The number of levels in the deepest subtree.
    height: u64,
}

impl Children {
    pub(super) fn push(&mut self, placement: Placement) -> Result<()> {
        let below = &placement.object.children;
        self.object_count += below.object_count + 1;
        self.height = self.height.max(below.height + 1);
        limits::NODES.check(self.object_count)?;
        limits::USD_NESTING.check(self.height)?;
        self.placements.push(placement);
        Ok(())
    }

    pub(super) fn is_empty(&self) -> bool {
        self.placements.is_empty()
    }

    /// Adds a node for each object. `stage_to_model` converts the stage's units and axes.
    pub(super) fn add_nodes(
        &self,
        stage_to_model: DAffine3,
        builder: &mut ModelBuilder,
    ) -> Result<()> {
        let mut pending: Vec<(&Placement, Option<u32>)> = Vec::new();
        pending.extend(
            self.placements
                .iter()
                .rev()
                .map(|placement| (placement, None)),
        );
        while let Some((placement, mut parent)) = pending.pop() {
            let mut matrix = placement.xform.matrix;
            if placement.xform.resets_stack {
                parent = None;
            }
            if parent.is_none() {
                matrix = stage_to_model * matrix;
            }
            let object = &placement.object;
            let node = add_node(object, parent, matrix, builder)
                .map_err(|error| error.context(format_args!("prim {:?}", object.name)))?;
            let children = object.children.placements.iter();
            pending.extend(children.rev().map(|child| (child, Some(node))));
        }
        Ok(())
    }
}

fn add_node(
    object: &Object,
    parent: Option<u32>,
    matrix: DAffine3,
    builder: &mut ModelBuilder,
) -> Result<u32> {
    let mut node = Node::new(&object.name, parent, Transform::default());
    if matrix != DAffine3::IDENTITY {
        node.transform = Transform::Matrix(matrix);
    }
    node.camera = object.camera;
    node.light = object.light;
    let Some(geometry) = &object.geometry else {
        return builder.add_node(node);
    };
    let mesh_use = geometry.mesh_use.clone();
    if geometry.origin == DVec3::ZERO {
        node.mesh = Some(mesh_use);
        return builder.add_node(node);
    }
    // A recentred mesh needs a separate node, so that the prim's children do not move with it.
    let index = builder.add_node(node)?;
    builder.add_mesh_node(
        &object.name,
        Some(index),
        Transform::at(geometry.origin),
        mesh_use,
    )?;
    Ok(index)
}
