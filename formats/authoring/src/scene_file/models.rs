//! The entries that name model files: `[[model]]`, with its body, levels and copies, and `[[occluder]]`.

use std::collections::BTreeSet;
use std::sync::Arc;

use cookhouse_formats::game::Entity;
use cookhouse_formats::scene::{Body, Marks, Motion, Occluder, Overlay, Transform};
use cookhouse_settings::toml_file::Lines;
use glam::{DQuat, DVec2, DVec3, Vec3};

use super::build::{color, entry};
use super::finishes::finish;
use super::link::Entry;
use super::schema::{ModelEntry, Number, OccluderEntry, OverlayTable, ScatterTable};
use super::{Placement, Reference, animators};
use crate::spanned::Spanned;

/// The most models that the `scatter` tables of one file place, counting each level of detail.
const MAX_SCATTERED: u64 = 1_000_000;

pub(super) fn plain(source: &Spanned<String>, lines: &Lines) -> Placement {
    let source = Reference::of(source, lines);
    let cook_settings = Vec::new();
    Placement {
        node: 0,
        source,
        tint: [1.0; 3],
        body: None,
        cook_settings,
        distances: None,
        occludes: false,
        marks: Marks::default(),
        overlays: Default::default(),
        finishes: Default::default(),
        scatter: None,
        hidden: Default::default(),
        cloth: Default::default(),
        character: None,
        lead: 0.0,
    }
}

/// `scattered` counts the copies in the file so far.
pub(super) fn model(
    mut table: ModelEntry,
    cook_settings: Vec<(String, String)>,
    scattered: &mut u64,
    lines: &Lines,
) -> Result<Entry, &'static str> {
    if table.body.is_none()
        && cook_settings
            .iter()
            .any(|(key, _)| key.starts_with("collision."))
    {
        return Err("`cook.collision` needs a `body`");
    }
    let tint = color(table.tint)?;
    let coarser = table.lods.take().unwrap_or_default();
    let swaps = coarser.iter().map(|level| level.distance.0 as f32);
    let swaps: Vec<f32> = [0.0]
        .into_iter()
        .chain(swaps)
        .chain([f32::INFINITY])
        .collect();
    if !swaps.is_sorted_by(|near, far| near < far) {
        return Err("the distances of `lods` must be above 0 and rise");
    }
    let marks = Marks {
        casts_shadows: table.cast_shadows.unwrap_or(true),
        receives_shadows: table.receive_shadows.unwrap_or(true),
        shadow_bias: table.shadow_bias.map_or(1.0, |bias| bias.0 as f32),
        outlined: table.outline.unwrap_or(false),
        sway: sway(table.sway)?,
    };
    if !(0.0..=Marks::MAX_BIAS).contains(&marks.shadow_bias) {
        return Err("`shadow_bias` is from 0 to 15");
    }
    let overlays = table
        .overlays
        .iter()
        .flatten()
        .map(|own| overlay(own, lines))
        .collect::<Result<Arc<[_]>, _>>()?;
    if overlays.len() > Overlay::MOST {
        return Err("a model has 8 `overlays` at most");
    }
    let cloth = table
        .cloth
        .iter()
        .flatten()
        .map(animators::cloth)
        .collect::<Result<_, _>>()?;
    let hidden = table.hide.take().unwrap_or_default().into();
    let finishes = table
        .materials
        .iter()
        .flatten()
        .map(|own| finish(own, lines))
        .collect::<Result<Arc<[_]>, _>>()?;
    if BTreeSet::from_iter(finishes.iter().map(|own| &own.0)).len() < finishes.len() {
        return Err("two of `materials` have the same `name`, or both have none");
    }
    let dressed = Placement {
        tint,
        cook_settings,
        marks,
        overlays,
        finishes,
        hidden,
        cloth,
        ..plain(&table.source, lines)
    };
    let sources = [&table.source]
        .into_iter()
        .chain(coarser.iter().map(|level| &level.source));
    let level = |(source, &distances): (_, &[f32; 2])| {
        let distances = (!coarser.is_empty()).then_some(distances);
        Placement {
            source: Reference::of(source, lines),
            distances,
            ..dressed.clone()
        }
    };
    let mut models: Vec<Placement> = sources.zip(swaps.array_windows()).map(level).collect();
    models[0].body = body(&table)?;

    *scattered += table
        .scatter
        .as_ref()
        .map_or(0, |scatter| u64::from(scatter.count) * models.len() as u64);
    if *scattered > MAX_SCATTERED {
        return Err("a file can scatter 1,000,000 models at most");
    }
    let copies = table
        .scatter
        .as_ref()
        .map_or(Ok(Vec::new()), |scatter| copies(scatter, tint))?;
    if table.controller.is_some() && table.body.is_some() {
        return Err("a model has a `controller` or a `body`, not both");
    }
    let place = table.take_place();
    let trigger = table.trigger.map(|sides| sides.0.into());
    let entity = Entity {
        controller: table.controller,
        audio: table.audio,
        trigger,
        label: table.label,
        ..Entity::default()
    };
    let mut entry = Entry {
        models,
        copies,
        entity,
        ..entry(place, None)?
    };
    table
        .spares
        .map(|count| super::game::keep_spares(&mut entry, count))
        .transpose()?;
    Ok(entry)
}

pub(super) fn sway(share: Option<f32>) -> Result<f32, &'static str> {
    Some(share.unwrap_or(0.0))
        .filter(|share| (0.0..=1.0).contains(share))
        .ok_or("`sway` is from 0 to 1")
}

pub(super) fn shares(numbers: [Option<Number>; 3]) -> Result<[Option<f32>; 3], &'static str> {
    let shares = numbers.map(|share| share.map(|share| share.0 as f32));
    let fit = shares
        .iter()
        .flatten()
        .all(|share| (0.0..=1.0).contains(share));
    if fit {
        Ok(shares)
    } else {
        Err("`opacity`, `roughness` and `metallic` are from 0 to 1")
    }
}

fn overlay(table: &OverlayTable, lines: &Lines) -> Result<Overlay<Reference>, &'static str> {
    let shares = shares([table.opacity, table.roughness, table.metallic])?;
    let [corner, size] = [(table.corner, 0.0), (table.size, 1.0)]
        .map(|(pair, plain)| DVec2::from(pair.map_or([plain; 2], |pair| pair.0)).as_vec2());
    let [opacity, roughness, metallic] = shares;
    let uv_set = table.uv_set.unwrap_or(0);
    match [&table.map, &table.mask].map(|path| path.as_ref().map(|path| Reference::of(path, lines)))
    {
        [None, None] => Err("an overlay needs a `map` or a `mask`"),
        _ if uv_set > 1 => Err("an overlay's `uv_set` is 0 or 1"),
        _ if !size.recip().is_finite() => Err("an overlay's `size` cannot be 0"),
        [map, mask] => {
            let color = Vec3::from(color(table.color)?).extend(opacity.unwrap_or(1.0));
            Ok(Overlay {
                map,
                mask,
                color,
                roughness,
                metallic,
                corner,
                size,
                repeat: table.repeat.unwrap_or(true),
                uv_set,
            })
        }
    }
}

pub(super) fn occluder(mut table: OccluderEntry, lines: &Lines) -> Result<Entry, &'static str> {
    let mut entry = entry(table.take_place(), None)?;
    match &table.source {
        Some(source) => entry.models.push(Placement {
            occludes: true,
            ..plain(source, lines)
        }),
        None => entry.node.occluder = Some(Occluder::Cube),
    }
    Ok(entry)
}

fn copies(
    scatter: &ScatterTable,
    tint: [f32; 3],
) -> Result<Vec<(Transform, [f32; 3])>, &'static str> {
    let (least, most) = match scatter.scale.as_deref() {
        None => (1.0, 1.0),
        Some(&[Number(least), Number(most)]) if 0.0 < least && least <= most => (least, most),
        Some(_) => {
            return Err("`scatter.scale` is the least and the greatest factor, both above 0");
        }
    };
    if scatter.count == 0 {
        return Err("`scatter.count` must be above 0");
    }
    let other_tint = scatter.tint.map_or(Ok(tint), |other| color(Some(other)))?;
    // A hash's output stream is the same on every machine, and a higher count keeps the earlier copies.
    let mut stream = blake3::Hasher::new()
        .update(&scatter.seed.to_le_bytes())
        .finalize_xof();
    let copy = |_| {
        let mut random = [0u32; 6];
        stream.fill(bytemuck::cast_slice_mut(&mut random));
        let [x, y, z, turn, size, shade] = random.map(|bits| f64::from(bits) / f64::from(u32::MAX));
        let transform = Transform::Trs {
            translation: (DVec3::new(x, y, z) - 0.5) * DVec3::from(scatter.size.0),
            rotation: DQuat::from_rotation_y(turn * std::f64::consts::TAU),
            scale: DVec3::splat(least + (most - least) * size),
        };
        (
            transform,
            Vec3::from(tint)
                .lerp(other_tint.into(), shade as f32)
                .into(),
        )
    };
    Ok((0..scatter.count).map(copy).collect())
}

/// The ranges are those that Jolt simulates.
fn body(table: &ModelEntry) -> Result<Option<Body>, &'static str> {
    if table.body != Some(Motion::Dynamic) && (table.mass.is_some() || table.velocity.is_some()) {
        return Err("only a dynamic body has `mass` and `velocity`");
    }
    if table.body.is_none() && (table.friction.is_some() || table.restitution.is_some()) {
        return Err("`friction` and `restitution` need a `body`");
    }
    let within = |number: Option<Number>, range: std::ops::RangeInclusive<f64>, otherwise| {
        number
            .map(|number| {
                range
                    .contains(&number.0)
                    .then_some(number.0 as f32)
                    .ok_or(otherwise)
            })
            .transpose()
    };
    let plain = Body::default();
    let velocity = table
        .velocity
        .map_or(DVec3::ZERO, |velocity| velocity.0.into());
    within(
        Some(Number(velocity.length())),
        0.0..=500.0,
        "`velocity` is at most 500 metres a second",
    )?;
    let body = Body {
        mass: within(
            table.mass,
            1e-3..=1e6,
            "`mass` is from 0.001 to 1,000,000 kilograms",
        )?,
        friction: within(
            table.friction,
            0.0..=1000.0,
            "`friction` is from 0 to 1,000",
        )?
        .unwrap_or(plain.friction),
        restitution: within(table.restitution, 0.0..=1.0, "`restitution` is from 0 to 1")?
            .unwrap_or(plain.restitution),
        velocity: velocity.as_vec3().into(),
        ..plain
    };
    Ok(table.body.map(|motion| Body { motion, ..body }))
}
