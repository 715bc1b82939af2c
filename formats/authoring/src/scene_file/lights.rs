//! The `[[light]]` and `[[interior]]` tables.

use cookhouse_formats::scene::{Interior, Light, LightKind};
use cookhouse_settings::toml_file::Lines;

use super::entry::Entry;
use super::placement::IesReference;
use super::tables::{InteriorTable, LightShape, LightTable};
use super::values::{Number, Triple, box_bounds, color_or_white, non_negative, number_or};
use crate::reference::Reference;

pub(super) fn light(mut table: LightTable, lines: &Lines) -> Result<Entry, &'static str> {
    let has_cone = table.inner_angle.is_some() || table.outer_angle.is_some();
    if has_cone && table.kind != LightShape::Spot {
        return Err("only a spot light has `inner_angle` and `outer_angle`");
    }
    if (table.kind == LightShape::Rect) != table.size.is_some() {
        return Err("a rect light, and no other, has a `size`");
    }
    if table.ies.is_some()
        && (has_cone || !matches!(table.kind, LightShape::Point | LightShape::Spot))
    {
        return Err("`ies` takes the place of a spot's angles, or shapes a point light");
    }
    let intensity = match table.intensity {
        Some(Number(intensity)) => intensity,
        // The cook multiplies this by the intensity that the IES file states.
        None if table.ies.is_some() => 1.0,
        None => return Err("missing field `intensity`"),
    };
    let kind = light_kind(&table)?;
    let range = table.range.map(|range| range.0 as f32);
    if range.is_some_and(|range| range <= 0.0) {
        return Err("`range` must be above 0");
    }
    let radius = match (table.radius.map(|radius| radius.0 as f32), kind) {
        (Some(..0.0), _) => return Err("`radius` cannot be negative"),
        (Some(45.0..), LightKind::Directional) => {
            return Err("a directional light's `radius` must be under 45 degrees");
        }
        (radius, LightKind::Directional) => radius.map(f32::to_radians),
        (radius, _) => radius,
    };
    let mut entry = Entry::new(
        table.take_common_keys(),
        table.direction.map(Triple::vector),
    )?;
    let color = color_or_white(table.color)?;
    let intensity = non_negative(intensity)?;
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
    entry.profile = table.ies.map(|path| IesReference {
        node: 0,
        source: Reference::new(&path, lines),
        uses_file_intensity: table.intensity.is_none(),
    });
    Ok(entry)
}

pub(super) fn interior(mut table: InteriorTable) -> Result<Entry, &'static str> {
    let bounds = box_bounds(table.min, table.max)?;
    let mut entry = Entry::new(table.take_common_keys(), None)?;
    // An absent `ambient` is black, and not white as other colours are.
    let ambient = color_or_white(table.ambient.or(Some(Triple([0.0; 3]))))?.into();
    let color = color_or_white(table.color)?.into();
    entry.node.interior = Some(Box::new(Interior {
        bounds,
        ambient,
        color,
        building: table.building,
    }));
    Ok(entry)
}

fn light_kind(table: &LightTable) -> Result<LightKind, &'static str> {
    let kind = match table.kind {
        _ if table.ies.is_some() => LightKind::Point,
        LightShape::Rect => match table.size.as_deref() {
            Some(&[Number(x), Number(y)]) if x > 0.0 && y > 0.0 => LightKind::Rect {
                size: [x as f32, y as f32],
            },
            _ => return Err("`size` must be a width and a height, both above 0"),
        },
        LightShape::Directional if table.range.is_some() => {
            return Err("a directional light has no `range`");
        }
        LightShape::Directional => LightKind::Directional,
        LightShape::Point => LightKind::Point,
        LightShape::Spot => {
            let inner = number_or(table.inner_angle, 0.0);
            let outer = number_or(table.outer_angle, 45.0);
            if !(0.0 <= inner && inner <= outer && outer <= 90.0) {
                return Err("a spot light needs 0 <= inner_angle <= outer_angle <= 90");
            }
            LightKind::Spot {
                inner: inner.to_radians() as f32,
                outer: outer.to_radians() as f32,
            }
        }
    };
    Ok(kind)
}
