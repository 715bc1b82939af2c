//! Reads where a `PointInstancer` places its prototypes.

use std::collections::HashSet;

use glam::{DAffine3, DQuat, DVec3};

use super::primvar::varies;
use super::topology::read_indices;
use super::tree::{Children, Placement};
use crate::builder::ModelBuilder;
use crate::error::{Result, ensure};
use crate::usd::compose::Prim;
use crate::usd::value::to_rotation;

/// Returns the visible instances. A prototype that is `None` has nothing to draw.
pub(super) fn instances(
    prim: &Prim,
    prototypes: &[Option<Placement>],
    builder: &mut ModelBuilder,
) -> Result<Children> {
    let prototype_indices = read_indices(prim, "protoIndices", prototypes.len())?;
    let count = prototype_indices.len();
    builder.check_room_for_nodes(count)?;
    let positions = per_instance::<3>(prim, "positions", count)?;
    ensure!(
        positions.len() == count,
        "there are no `positions` for the {count} instances"
    );
    let scales = per_instance::<3>(prim, "scales", count)?;
    let ids = per_instance::<1>(prim, "ids", count)?;
    let mut orientations = per_instance::<4>(prim, "orientationsf", count)?;
    if orientations.is_empty() {
        orientations = per_instance::<4>(prim, "orientations", count)?;
    }
    let mut hidden_ids: HashSet<i64> = prim.inactive_ids().into_iter().collect();
    hidden_ids.extend(prim.array("invisibleIds", 1)?.iter().map(|&id| id as i64));
    if varies(prim, "displayColor") || varies(prim, "displayOpacity") {
        builder.warn("the colours of a point instancer's instances are left out");
    }

    let mut instances = Children::default();
    for (index, prototype_index) in prototype_indices.into_iter().enumerate() {
        let id = ids.get(index).map_or(index as i64, |&[id]| id as i64);
        if !hidden_ids.contains(&id)
            && let Some(prototype) = &prototypes[prototype_index]
        {
            let scale = scales.get(index).copied().map_or(DVec3::ONE, DVec3::from);
            let rotation = orientations
                .get(index)
                .copied()
                .map_or(DQuat::IDENTITY, to_rotation);
            let matrix =
                DAffine3::from_scale_rotation_translation(scale, rotation, positions[index].into());
            // The prototype keeps its transform, but not those of its ancestors.
            let mut instance = prototype.clone();
            instance.xform.matrix = matrix * prototype.xform.matrix;
            instance.xform.resets_stack = false;
            instances.push(instance)?;
        }
    }
    Ok(instances)
}

/// Reads an attribute that has an element for each of `count` instances, or none at all.
fn per_instance<const N: usize>(prim: &Prim, name: &str, count: usize) -> Result<Vec<[f64; N]>> {
    let elements = prim.array(name, N)?.as_chunks().0.to_vec();
    ensure!(
        elements.is_empty() || elements.len() == count,
        "`{name}` has {} values for {count} instances",
        elements.len()
    );
    Ok(elements)
}
