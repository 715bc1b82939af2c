//! The entries that say where light falls: `[[light]]` and `[[interior]]`.

use cookhouse_formats::scene::{Interior, Light, LightKind};
use cookhouse_settings::toml_file::Lines;
use glam::Vec3;

use super::build::{amount, color, entry};
use super::link::Entry;
use super::schema::{InteriorEntry, LightEntry, LightShape, Number, Triple};
use super::{ProfileUse, Reference};

pub(super) fn light(mut table: LightEntry, lines: &Lines) -> Result<Entry, &'static str> {
    if table.kind != LightShape::Spot
        && (table.inner_angle.is_some() || table.outer_angle.is_some())
    {
        return Err("only a spot light has `inner_angle` and `outer_angle`");
    }
    if (table.kind == LightShape::Rect) != table.size.is_some() {
        return Err("a rect light, and no other, has a `size`");
    }
    let has_cone = table.inner_angle.is_some() || table.outer_angle.is_some();
    if table.ies.is_some()
        && (has_cone || !matches!(table.kind, LightShape::Point | LightShape::Spot))
    {
        return Err("`ies` takes the place of a spot's angles, or shapes a point light");
    }
    let intensity = table
        .intensity
        .or(table.ies.as_ref().map(|_| Number(1.0)))
        .ok_or("missing field `intensity`")?;
    let kind = match table.kind {
        _ if table.ies.is_some() => LightKind::Point,
        LightShape::Rect => match table.size.as_deref() {
            Some(&[Number(x), Number(y)]) if x > 0.0 && y > 0.0 => LightKind::Rect {
                size: [x as f32, y as f32],
            },
            _ => return Err("`size` is a width and a height, both above 0"),
        },
        LightShape::Directional if table.range.is_some() => {
            return Err("a directional light has no `range`");
        }
        LightShape::Directional => LightKind::Directional,
        LightShape::Point => LightKind::Point,
        LightShape::Spot => {
            let inner = table.inner_angle.map_or(0.0, |a| a.0);
            let outer = table.outer_angle.map_or(45.0, |a| a.0);
            if !(0.0 <= inner && inner <= outer && outer <= 90.0) {
                return Err("a spot light needs 0 <= inner_angle <= outer_angle <= 90");
            }
            LightKind::Spot {
                inner: inner.to_radians() as f32,
                outer: outer.to_radians() as f32,
            }
        }
    };
    let range = table.range.map(|range| range.0 as f32);
    if range.is_some_and(|range| range <= 0.0) {
        return Err("`range` must be above 0");
    }
    let radius = match (table.radius.map(|radius| radius.0 as f32), kind) {
        (Some(..0.0), _) => return Err("`radius` cannot be negative"),
        (Some(45.0..), LightKind::Directional) => {
            return Err("a directional light's `radius` is under 45 degrees");
        }
        (radius, LightKind::Directional) => radius.map(f32::to_radians),
        (radius, _) => radius,
    };
    let mut entry = entry(
        table.take_place(),
        table.direction.map(|direction| direction.0.into()),
    )?;
    let color = color(table.color)?;
    let intensity = amount(intensity)?;
    let scope = table.scope.unwrap_or_default();
    entry.node.light = Some(Light {
        kind,
        color,
        intensity,
        range,
        scope,
        shadows: table.shadows,
        radius,
        profile: None,
    });
    let lends_intensity = table.intensity.is_none();
    entry.profile = table.ies.map(|path| ProfileUse {
        node: 0,
        source: Reference::of(&path, lines),
        lends_intensity,
    });
    Ok(entry)
}

pub(super) fn interior(mut table: InteriorEntry) -> Result<Entry, &'static str> {
    let bounds = super::boxes::corners(table.min, table.max)?;
    let mut entry = entry(table.take_place(), None)?;
    let [ambient, color] = [
        color(table.ambient.or(Some(Triple([0.0; 3]))))?,
        color(table.color)?,
    ]
    .map(Vec3::from);
    entry.node.interior = Some(Box::new(Interior {
        bounds,
        ambient,
        color,
        building: table.building,
    }));
    Ok(entry)
}
