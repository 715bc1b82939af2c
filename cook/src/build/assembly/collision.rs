//! Adds the collision shapes of a placed model.
//!
//! A *moving part* is a node of a static model that can move, such as a door. Each has a shape of
//! its own, and the rest of the model shares the *main shape*.

use cookhouse_formats::pack::{AssetKind, Collision, PartShape, ShapeSet};

use super::assembler::{Assembler, Uses};
use crate::build::asset_names::shape_names;
use crate::build::steps::{BodyOwner, CookedShapes};

/// Returns `None` if the placement or standalone model `owner` has no rigid body, or if its model
/// has no collision shape.
pub(super) fn add_collision(
    assembler: &mut Assembler,
    owner: BodyOwner,
    model: usize,
    uses: &mut Uses,
) -> Option<Box<Collision>> {
    let cooked = assembler.cooked.bodies.get(&owner)?;
    let mut collision = Collision {
        body: cooked.body,
        sets: Vec::new(),
        set_of_copy: cooked.set_of_copy.clone(),
    };
    for shapes in &cooked.sets {
        collision
            .sets
            .push(add_shapes(assembler, shapes, model, uses));
    }
    Some(collision.into())
}

fn add_shapes(
    assembler: &mut Assembler,
    cooked: &CookedShapes,
    model: usize,
    uses: &mut Uses,
) -> ShapeSet {
    let planned = &assembler.plan.models[model];
    let nodes = &assembler.cooked.models[&model].record.nodes;
    let stem = planned
        .path
        .file_stem()
        .unwrap_or_default()
        .to_string_lossy();
    let mut set = ShapeSet {
        baked_scale: cooked.baked_scale,
        ..ShapeSet::default()
    };
    let mut moving_nodes = Vec::new();
    for shape in &cooked.shapes {
        moving_nodes.push(shape.moving_node.map(|node| nodes[node].name.as_str()));
    }
    let names = shape_names(planned, &cooked.qualifiers, &moving_nodes);
    for (shape, name) in cooked.shapes.iter().zip(names) {
        let node_name = shape.moving_node.map_or("", |node| &nodes[node].name);
        let mut label = stem.to_string();
        if shape.moving_node.is_some() {
            label = format!("{stem}/{node_name}");
        }
        let use_index =
            uses.index_of(assembler.add_cooked(&name, AssetKind::Shape, &label, shape.key));
        match shape.moving_node {
            None => set.main = Some(use_index),
            Some(node) => set.parts.push(PartShape {
                node: node as u32,
                name: node_name.into(),
                shape: use_index,
            }),
        }
    }
    set
}
