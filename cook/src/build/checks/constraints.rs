//! Refuses a constraint whose anchor is too far from its body's centre, as the player's physics
//! would.

use std::collections::HashMap;

use anyhow::{Result, ensure};
use cookhouse_bake::shape::accepts_constraint_at;
use cookhouse_formats::game::ConstraintKind;
use cookhouse_formats::pack::Manifest;
use cookhouse_formats::scene::{Body, Motion, world_transforms};

use crate::build::planning::Plan;
use crate::build::storage::TieredCache;

pub(super) fn check(plan: &Plan, manifest: &Manifest, cache: &TieredCache) -> Result<()> {
    let nodes = &manifest.scene.nodes;
    if manifest
        .scene
        .game
        .as_ref()
        .is_none_or(|game| game.constraints.is_empty())
    {
        return Ok(());
    }
    let to_world = world_transforms(nodes);
    // Of several nodes with one name, the first counts.
    let node_by_name: HashMap<&str, usize> = nodes
        .iter()
        .enumerate()
        .rev()
        .map(|(index, node)| (node.name.as_str(), index))
        .collect();
    for scene in &plan.scenes {
        for constraint in scene
            .game
            .iter()
            .flat_map(|planned| &planned.game.constraints)
        {
            let Some(&body_node) = node_by_name.get(constraint.body.as_str()) else {
                continue;
            };
            let position = to_world[body_node].translation;
            let point = constraint.point.unwrap_or(position);
            let end = if constraint.kind == ConstraintKind::Distance {
                constraint.end.unwrap_or(position)
            } else {
                point
            };
            let mut anchors = Vec::new();
            if let Some(name) = &constraint.to
                && let Some(&other) = node_by_name.get(name.as_str())
            {
                anchors.push((other, point));
            }
            anchors.push((body_node, end));
            for (node, point) in anchors {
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
                    scene.path.display(),
                    nodes[node].name
                );
            }
        }
    }
    Ok(())
}
