//! Refuses the constraints that the player's physics would.

use std::collections::HashMap;

use anyhow::{Result, ensure};
use cookhouse_bake::shape::can_be_held_at;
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
    // The first of a name counts.
    let named: HashMap<&str, usize> = nodes
        .iter()
        .enumerate()
        .rev()
        .map(|(at, node)| (node.name.as_str(), at))
        .collect();
    for scene in &plan.scenes {
        for constraint in scene.game.iter().flat_map(|job| &job.game.constraints) {
            let Some(&held) = named.get(constraint.body.as_str()) else {
                continue;
            };
            let position = to_world[held].translation;
            let point = constraint.point.unwrap_or(position);
            let end = if constraint.kind == ConstraintKind::Distance {
                constraint.end.unwrap_or(position)
            } else {
                point
            };
            let other = constraint
                .to
                .as_ref()
                .and_then(|name| named.get(name.as_str()))
                .map(|&other| (other, point));
            for (node, point) in other.into_iter().chain([(held, end)]) {
                let Some(body) = nodes[node]
                    .body
                    .filter(|body| body.motion == Motion::Dynamic)
                else {
                    continue;
                };
                let (rotation, _) = Body::split(&to_world[node]);
                let point = rotation.inverse() * (point - to_world[node].translation);
                let shape = cache.bytes(&manifest.shapes[body.shape as usize].artefact)?;
                ensure!(
                    can_be_held_at(&shape, body.shape_scale, point)?,
                    "{}: a constraint holds `{}` further from its middle than about 7 times its size; use `distance`, or a longer body",
                    scene.path.display(),
                    nodes[node].name
                );
            }
        }
    }
    Ok(())
}
