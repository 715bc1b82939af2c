//! The entries that reference model files: `[[model]]`, with its body, LODs and copies, and
//! `[[occluder]]`.
//!
//! A placement is one model file at one node. `Marks` are a mesh's shadow, outline and wind
//! options, and a finish is a set of material overrides.

use std::collections::BTreeSet;
use std::sync::Arc;

use cookhouse_formats::pack::ModelCopy;
use cookhouse_formats::scene::{Body, Marks, Motion, Occluder, Overlay};
use cookhouse_settings::toml_file::Lines;
use glam::{DVec2, DVec3, Vec3};

use super::cloth::cloth;
use super::entry::Entry;
use super::finishes::finish;
use super::overrides::overrides;
use super::placement::{Placement, is_scene_file};
use super::tables::{ModelTable, OccluderTable, OverlayTable, ScatterTable};
use super::values::{Number, Triple, color_or_white, in_range, material_factor, number_or, sway};
use crate::reference::Reference;

/// The maximum number of models that the `scatter` tables of one file place, counting each level of
/// detail.
const MAX_SCATTERED: u64 = 1_000_000;

/// The maximum number of copies of a prefab that are kept ready to be spawned.
const MAX_SPARES: u32 = 10_000;

/// Converts a `[[model]]`. `scattered_count` counts the file's scattered models so far.
pub(super) fn model(
    mut table: ModelTable,
    cook_settings: Vec<(String, String)>,
    scattered_count: &mut u64,
    lines: &Lines,
) -> Result<Entry, &'static str> {
    let sets_collision = cook_settings
        .iter()
        .any(|(key, _)| key.starts_with("collision."));
    if sets_collision && table.body.is_none() {
        return Err("`cook.collision` needs a `body`");
    }
    let tint = color_or_white(table.tint)?;
    let distances = lod_distances(&table)?;
    let finest = Placement {
        tint,
        cook_settings,
        ..appearance(&table, lines)?
    };
    let mut models = vec![finest.clone()];
    for level in table.lods.iter().flatten() {
        models.push(Placement {
            source: Reference::new(&level.source, lines),
            ..finest.clone()
        });
    }
    if models.len() > 1 {
        for (model, &range) in models.iter_mut().zip(distances.array_windows()) {
            model.lod_distances = Some(range);
        }
    }
    models[0].body = body(&table)?;

    let mut copies = Vec::new();
    if let Some(scatter) = &table.scatter {
        *scattered_count += u64::from(scatter.count) * models.len() as u64;
        if *scattered_count > MAX_SCATTERED {
            return Err("a file can scatter 1,000,000 models at most");
        }
        copies = scatter_copies(scatter, tint)?;
    }
    if table.controller.is_some() && table.body.is_some() {
        return Err("a model has a `controller` or a `body`, not both");
    }

    let mut entry = Entry::new(table.take_common_keys(), None)?;
    entry.models = models;
    entry.copies = copies;
    entry.entity.controller = table.controller;
    entry.entity.audio = table.audio;
    entry.entity.trigger = table.trigger.map(Triple::vector);
    entry.entity.label = table.label;
    match (table.prefab, table.spares) {
        (Some(false), Some(_)) => return Err("a model with `spares` cannot have `prefab = false`"),
        (_, Some(count)) => add_spares(&mut entry, count)?,
        (Some(true), None) => make_spawnable(&mut entry)?,
        _ => {}
    }
    Ok(entry)
}

/// Fails if the table places a scene file, and has a key that only a model file can take.
pub(super) fn check_scene_keys(table: &ModelTable) -> Result<(), String> {
    if !is_scene_file(table.source.get_ref()) {
        return Ok(());
    }
    let model_keys = [
        ("body", table.body.is_some()),
        ("cook", table.cook.is_some()),
        ("lods", table.lods.is_some()),
        ("cast_shadows", table.cast_shadows.is_some()),
        ("receive_shadows", table.receive_shadows.is_some()),
        ("shadow_bias", table.shadow_bias.is_some()),
        ("outline", table.outline.is_some()),
        ("sway", table.sway.is_some()),
        ("overlays", table.overlays.is_some()),
        ("materials", table.materials.is_some()),
        ("cloth", table.cloth.is_some()),
        ("clip", table.clip.is_some()),
        ("animator", table.animator.is_some()),
    ];
    match model_keys.iter().find(|(_, is_given)| *is_given) {
        Some((key, _)) => Err(format!(
            "a placed scene cannot have `{key}`; give that to the models in `{}`",
            table.source.get_ref()
        )),
        None => Ok(()),
    }
}

/// Returns the distances that bound the levels of detail, from 0 to infinity.
fn lod_distances(table: &ModelTable) -> Result<Vec<f32>, &'static str> {
    let mut distances = vec![0.0];
    for level in table.lods.iter().flatten() {
        distances.push(level.distance.0 as f32);
    }
    distances.push(f32::INFINITY);
    if !distances.is_sorted_by(|near, far| near < far) {
        return Err("the distances of `lods` must be above 0 and rise");
    }
    Ok(distances)
}

/// Returns a placement of the model with its shadow options, overlays, cloth and materials.
fn appearance(table: &ModelTable, lines: &Lines) -> Result<Placement, &'static str> {
    let marks = Marks {
        casts_shadows: table.cast_shadows.unwrap_or(true),
        receives_shadows: table.receive_shadows.unwrap_or(true),
        shadow_bias: number_or(table.shadow_bias, 1.0) as f32,
        outlined: table.outline.unwrap_or(false),
        sway: sway(table.sway)?,
    };
    if !(0.0..=Marks::MAX_BIAS).contains(&marks.shadow_bias) {
        return Err("`shadow_bias` must be from 0 to 15");
    }
    let overlays = convert_all(&table.overlays, |table| overlay(table, lines))?;
    if overlays.len() > Overlay::MAX_PER_MATERIAL {
        return Err("a model has 8 `overlays` at most");
    }
    let cloth = convert_all(&table.cloth, cloth)?;
    let finishes = convert_all(&table.materials, |table| finish(table, lines))?;
    let material_names: BTreeSet<_> = finishes.iter().map(|(name, _)| name).collect();
    if material_names.len() < finishes.len() {
        return Err("two of `materials` have the same `name`, or both have none");
    }
    // A scene's entries are hidden by path, and a model's nodes by name.
    let mut hidden_names = table.hide.as_deref().unwrap_or_default();
    let mut hidden_paths: &[String] = &[];
    if is_scene_file(table.source.get_ref()) {
        hidden_paths = std::mem::take(&mut hidden_names);
    }
    Ok(Placement {
        marks,
        overlays,
        finishes,
        hidden: hidden_names.into(),
        overrides: overrides(&table.overrides, hidden_paths)?.into(),
        cloth,
        ..Placement::new(Reference::new(&table.source, lines))
    })
}

fn convert_all<T, R>(
    tables: &Option<Vec<T>>,
    convert: impl Fn(&T) -> Result<R, &'static str>,
) -> Result<Arc<[R]>, &'static str> {
    tables.iter().flatten().map(convert).collect()
}

/// Turns an entry into a prefab that is not placed, and can be spawned any number of times.
fn make_spawnable(entry: &mut Entry) -> Result<(), &'static str> {
    if entry.node.name.is_empty() || !entry.copies.is_empty() || entry.parent.is_some() {
        return Err(
            "`prefab = true` is for a model that has a `name`, and no `scatter` or `parent`",
        );
    }
    entry.is_spawnable = true;
    Ok(())
}

/// Turns an entry into a prefab, which is not placed itself but has a pool of `count` inactive
/// copies, its spares, for scripts to spawn.
fn add_spares(entry: &mut Entry, count: u32) -> Result<(), &'static str> {
    if entry.node.name.is_empty() || !entry.copies.is_empty() || !(1..=MAX_SPARES).contains(&count)
    {
        return Err("`spares` is from 1 to 10,000, for a model that has a `name` and no `scatter`");
    }
    let spare = ModelCopy::in_place(entry.models[0].tint);
    entry.entity.prefab = Some(entry.node.name.clone());
    entry.copies = vec![spare; count as usize];
    Ok(())
}

fn overlay(table: &OverlayTable, lines: &Lines) -> Result<Overlay<Reference>, &'static str> {
    let opacity = material_factor(table.opacity)?;
    let roughness = material_factor(table.roughness)?;
    let metallic = material_factor(table.metallic)?;
    let corner = table
        .corner
        .map_or(DVec2::ZERO, |corner| corner.0.into())
        .as_vec2();
    let size = table
        .size
        .map_or(DVec2::ONE, |size| size.0.into())
        .as_vec2();
    let uv_set = table.uv_set.unwrap_or(0);
    if table.map.is_none() && table.mask.is_none() {
        return Err("an overlay needs a `map` or a `mask`");
    }
    if uv_set > 1 {
        return Err("an overlay's `uv_set` must be 0 or 1");
    }
    if !size.recip().is_finite() {
        return Err("an overlay's `size` cannot be 0");
    }
    Ok(Overlay {
        map: Reference::optional(&table.map, lines),
        mask: Reference::optional(&table.mask, lines),
        color: Vec3::from(color_or_white(table.color)?).extend(opacity.unwrap_or(1.0)),
        roughness,
        metallic,
        corner,
        size,
        repeat: table.repeat.unwrap_or(true),
        uv_set,
    })
}

pub(super) fn occluder(mut table: OccluderTable, lines: &Lines) -> Result<Entry, &'static str> {
    let mut entry = Entry::new(table.take_common_keys(), None)?;
    match &table.source {
        Some(source) => entry.models.push(Placement {
            occludes: true,
            ..Placement::new(Reference::new(source, lines))
        }),
        None => entry.node.occluder = Some(Occluder::Cube),
    }
    Ok(entry)
}

fn scatter_copies(scatter: &ScatterTable, tint: [f32; 3]) -> Result<Vec<ModelCopy>, &'static str> {
    let (min_scale, max_scale) = match scatter.scale.as_deref() {
        None => (1.0, 1.0),
        Some(&[Number(min_scale), Number(max_scale)])
            if 0.0 < min_scale && min_scale <= max_scale =>
        {
            (min_scale, max_scale)
        }
        Some(_) => {
            return Err("`scatter.scale` must be the least and the greatest factor, both above 0");
        }
    };
    if scatter.count == 0 {
        return Err("`scatter.count` must be above 0");
    }
    let other_tint = match scatter.tint {
        Some(_) => color_or_white(scatter.tint)?,
        None => tint,
    };
    // The random numbers are BLAKE3's output stream, which is the same on every machine. Each copy
    // takes the next six, so raising `count` does not move the earlier copies.
    let mut stream = blake3::Hasher::new()
        .update(&scatter.seed.to_le_bytes())
        .finalize_xof();
    let copy = |_| {
        let mut random = [0u32; 6];
        stream.fill(bytemuck::cast_slice_mut(&mut random));
        let [x, y, z, yaw, size, tint_blend] =
            random.map(|bits| f64::from(bits) / f64::from(u32::MAX));
        ModelCopy {
            translation: (DVec3::new(x, y, z) - 0.5) * DVec3::from(scatter.size.0),
            yaw: yaw * std::f64::consts::TAU,
            scale: min_scale + (max_scale - min_scale) * size,
            padding: 0,
            tint: Vec3::from(tint)
                .lerp(other_tint.into(), tint_blend as f32)
                .into(),
        }
    };
    Ok((0..scatter.count).map(copy).collect())
}

/// Converts the keys of a rigid body. Their ranges are those that Jolt, the physics engine, can
/// simulate.
fn body(table: &ModelTable) -> Result<Option<Body>, &'static str> {
    if table.body != Some(Motion::Dynamic) && (table.mass.is_some() || table.velocity.is_some()) {
        return Err("only a dynamic body has `mass` and `velocity`");
    }
    if table.body.is_none() && (table.friction.is_some() || table.restitution.is_some()) {
        return Err("`friction` and `restitution` need a `body`");
    }
    let Some(motion) = table.body else {
        return Ok(None);
    };
    let velocity = table.velocity.map_or(DVec3::ZERO, Triple::vector);
    in_range(
        velocity.length(),
        0.0..=500.0,
        "`velocity` must be at most 500 metres a second",
    )?;
    let mut body = Body {
        motion,
        velocity: velocity.as_vec3().into(),
        ..Body::default()
    };
    if let Some(Number(mass)) = table.mass {
        body.mass = Some(in_range(
            mass,
            1e-3..=1e6,
            "`mass` is from 0.001 to 1,000,000 kilograms",
        )?);
    }
    if let Some(Number(friction)) = table.friction {
        body.friction = in_range(friction, 0.0..=1000.0, "`friction` must be from 0 to 1,000")?;
    }
    if let Some(Number(restitution)) = table.restitution {
        body.restitution = in_range(restitution, 0.0..=1.0, "`restitution` must be from 0 to 1")?;
    }
    Ok(Some(body))
}
