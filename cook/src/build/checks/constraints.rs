//! Refuses a constraint whose anchor is too far from its body's centre, as the player's physics
//! would.

use anyhow::{Result, ensure};
use cookhouse_bake::shape::accepts_constraint_at;
use cookhouse_formats::game::{Constraint, ConstraintKind, NodeNames};
use cookhouse_formats::pack::Manifest;
use cookhouse_formats::scene::{Body, Motion, world_transforms};
use glam::{DAffine3, DVec3};

use crate::build::planning::Plan;
use crate::build::storage::TieredCache;

pub(super) fn check(plan: &Plan, manifest: &Manifest, cache: &TieredCache) -> Result<()> {
    let nodes = &manifest.scene.nodes;
    let game = manifest.scene.game.as_ref();
    let Some(game) = game.filter(|game| !game.constraints.is_empty()) else {
        return Ok(());
    };
    let to_world = world_transforms(nodes);
    let names = NodeNames::new(nodes);
    for constraint in &game.constraints {
        for (node, point) in anchors(constraint, &to_world, &names) {
            let Some(body) = nodes[node]
                .body
                .filter(|body| body.motion == Motion::Dynamic)
            else {
                continue;
            };
            let (rotation, _) = Body::split_rotation(&to_world[node]);
            let point = rotation.inverse() * (point - to_world[node].translation);
            let shape = cache.bytes(&manifest.shapes[body.shape as usize].artefact)?;
            ensure!(
                accepts_constraint_at(&shape, body.shape_scale, point)?,
                "{}: a constraint holds `{}` further from its middle than about 7 times its size; use `distance`, or a longer body",
                file_of(plan, constraint),
                nodes[node].name
            );
        }
    }
    Ok(())
}

/// Each node that a constraint holds, with the point in the world at which it does.
fn anchors(
    constraint: &Constraint,
    to_world: &[DAffine3],
    names: &NodeNames,
) -> Vec<(usize, DVec3)> {
    let Some(body_node) = names.find(&constraint.body) else {
        return Vec::new();
    };
    let position = to_world[body_node].translation;
    let point = constraint.point.unwrap_or(position);
    let end = match constraint.kind {
        ConstraintKind::Distance => constraint.end.unwrap_or(position),
        _ => point,
    };
    let mut anchors = Vec::new();
    if let Some(other) = constraint.to.as_deref().and_then(|name| names.find(name)) {
        anchors.push((other, point));
    }
    anchors.push((body_node, end));
    anchors
}

/// The path of the scene file that declares a constraint. Linking may have put a prefix before the
/// name of the constraint's body, so only the end of that name is compared.
fn file_of(plan: &Plan, linked: &Constraint) -> String {
    let is_same =
        |written: &Constraint| written.kind == linked.kind && linked.body.ends_with(&written.body);
    for scene in &plan.scenes {
        if let Some(planned) = &scene.game
            && planned.game.constraints.iter().any(is_same)
        {
            return scene.path.display().to_string();
        }
    }
    String::new()
}
