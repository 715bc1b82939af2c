//! Gives placed models their rigid bodies and collision shapes.
//!
//! A *moving part* is a node of a static model that can move, such as a door. Each gets a body of
//! its own, and the rest of the model shares the *main body*.

use std::collections::HashSet;

use cookhouse_formats::scene::Body;

use super::assembler::Assembler;
use super::models::Prefab;
use crate::build::asset_kinds::AssetKind;
use crate::build::steps::BodyOwner;

pub(super) fn has_shape(assembler: &Assembler, owner: BodyOwner) -> bool {
    assembler
        .cooked
        .bodies
        .get(&owner)
        .is_some_and(|body| !body.shapes.is_empty())
}

/// Returns the body of everything that is in no moving part, and adds its shape to the pack.
pub(super) fn main_body(
    assembler: &mut Assembler,
    owner: BodyOwner,
    prefab: &Prefab,
) -> Option<Body> {
    let cooked = assembler.cooked.bodies.get(&owner)?;
    let shape = cooked
        .shapes
        .iter()
        .find(|shape| shape.moving_node.is_none())?;
    let mut body = cooked.body;
    body.shape = assembler.add_shared(AssetKind::Shape, prefab.name.clone(), shape.key);
    Some(body)
}

/// Gives bodies to the moving parts of the prefab's copy that starts at `first_node`.
pub(super) fn add_part_bodies(
    assembler: &mut Assembler,
    owner: BodyOwner,
    prefab: &Prefab,
    first_node: usize,
) {
    let Some(cooked) = assembler.cooked.bodies.get(&owner) else {
        return;
    };
    for shape in cooked.shapes.iter() {
        let Some(node) = shape.moving_node else {
            continue;
        };
        let name = part_name(prefab, node);
        let artefact = assembler.cooked.artefacts.cooked(shape.key);
        let entry = assembler.part_shapes.entry((name.clone(), artefact.hash));
        let mut body = cooked.body;
        body.shape =
            *entry.or_insert_with(|| assembler.assets.push(AssetKind::Shape, name, artefact));
        assembler.manifest.scene.nodes[first_node + node].body = Some(body);
    }
}

/// A part's shape is named by the path to its node, as in `house/Wing/Door`. The player counts the
/// path's components to find the placement above the part.
fn part_name(prefab: &Prefab, node: usize) -> String {
    let mut names = Vec::new();
    let mut next = Some(node);
    while let Some(index) = next {
        names.push(prefab.nodes[index].name.replace('/', "_"));
        next = prefab.nodes[index].parent.map(|parent| parent as usize);
    }
    names.push(prefab.name.clone());
    names.reverse();
    names.join("/")
}

/// A constraint to a static placement that has no body of its own becomes a constraint to the world.
pub(super) fn anchor_constraints(assembler: &mut Assembler) {
    let scene = &mut assembler.manifest.scene;
    let Some(game) = &mut scene.game else { return };
    let bodiless: HashSet<&String> = assembler
        .bodiless_placements
        .iter()
        .map(|&node| &scene.nodes[node as usize].name)
        .collect();
    for constraint in &mut game.constraints {
        constraint.to.take_if(|name| bodiless.contains(name));
    }
}
