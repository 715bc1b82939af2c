//! Finds where a scene's bodies are, and refuses those beyond the reach of the physics.

use anyhow::{Context, Result, ensure};
use cookhouse_authoring::scene_file::Placement;
use glam::{BVec3, DVec3};

use super::plan::{Placed, Plan, PlannedScene};

/// How far from the origin Jolt keeps bodies, in metres along each axis.
const MAX_BODY_DISTANCE: f64 = 5000.0;

/// The minimum and the maximum corner of a box.
pub(crate) type Bounds = [DVec3; 2];

fn union(bounds: Option<Bounds>, other: Bounds) -> Bounds {
    let [min, max] = bounds.unwrap_or(other);
    [min.min(other[0]), max.max(other[1])]
}

/// The box around the positions of the bodies that one placement adds, in its scene's space.
fn bounds_of_placement(
    scenes: &[PlannedScene],
    scene: &PlannedScene,
    placement: &Placement,
    placed: Placed,
) -> Option<Bounds> {
    let [min, max] = match placed {
        Placed::Model(_) => placement.body.map(|_| [DVec3::ZERO; 2])?,
        Placed::Scene(index) => scenes[index].body_bounds?,
    };
    let corner_count = if min == max { 1 } else { 8 };
    let mut bounds = None;
    for to_scene in scene.transforms_of(placement) {
        for corner in 0..corner_count {
            let is_max = BVec3::new(corner & 1 != 0, corner & 2 != 0, corner & 4 != 0);
            let point = to_scene.transform_point3(DVec3::select(is_max, max, min));
            bounds = Some(union(bounds, [point; 2]));
        }
    }
    bounds
}

/// The box around all of a scene's bodies. `scenes` has the scenes that it places.
pub(super) fn body_bounds(scenes: &[PlannedScene], scene: &PlannedScene) -> Option<Bounds> {
    let mut bounds = None;
    for (placement, &placed) in scene.file.models.iter().zip(&scene.placed) {
        if let Some(more) = bounds_of_placement(scenes, scene, placement, placed) {
            bounds = Some(union(bounds, more));
        }
    }
    bounds
}

/// Checks a scene that is played by itself. A pack with a terrain has no such limit, and neither has a
/// scene that streams in cells, because the simulation's origin then follows the viewer.
pub(super) fn check_reach(plan: &Plan, scene: &PlannedScene) -> Result<()> {
    let check = |bounds: Option<Bounds>| {
        let [min, max] = bounds.unwrap_or_default();
        ensure!(
            min.abs().max(max.abs()).max_element() <= MAX_BODY_DISTANCE,
            "a body must lie within {MAX_BODY_DISTANCE} m of the origin"
        );
        Ok(())
    };
    let has_cells = scene.file.player_settings.iter().any(|(key, value)| {
        key == "stream.cell_distance" && value.parse().is_ok_and(|metres: f32| metres > 0.0)
    });
    if plan.terrain.is_some() || has_cells || check(scene.body_bounds).is_ok() {
        return Ok(());
    }
    for (placement, &placed) in scene.file.models.iter().zip(&scene.placed) {
        if let Placed::Model(model) = placed
            && !plan.models[model].collides()
        {
            continue;
        }
        check(bounds_of_placement(&plan.scenes, scene, placement, placed))
            .with_context(|| scene.location_of(placement))?;
    }
    Ok(())
}
