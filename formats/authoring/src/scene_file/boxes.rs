//! The entries that are boxes of light or of paint: `[[probe_volume]]`, `[[reflection_probe]]` and `[[decal]]`.

use cookhouse_formats::scene::{Decal, ProbeVolume, ReflectionProbe, Room};
use cookhouse_settings::toml_file::Lines;
use glam::{DVec3, UVec3, Vec3};

use super::Reference;
use super::build::{amount, color, entry};
use super::link::Entry;
use super::models::shares;
use super::schema::{DecalEntry, Number, ProbeVolumeEntry, ReflectionProbeEntry, Triple};

/// Without a `spacing`, a volume's longest side has this many probes.
const USUAL_PROBES: f64 = 8.0;

pub(super) fn corners(min: Triple, max: Triple) -> Result<[Vec3; 2], &'static str> {
    let bounds = [min, max].map(|corner| DVec3::from(corner.0).as_vec3());
    if bounds[0].cmplt(bounds[1]).all() {
        Ok(bounds)
    } else {
        Err("`min` must be below `max` on every axis")
    }
}

pub(super) fn volume(mut table: ProbeVolumeEntry) -> Result<Entry, &'static str> {
    let bounds = corners(table.min, table.max)?;
    let mut entry = entry(table.take_place(), None)?;
    let size = DVec3::from(table.max.0) - DVec3::from(table.min.0);
    let spacing = table
        .spacing
        .map_or(size.max_element() / USUAL_PROBES, |spacing| spacing.0);
    if spacing <= 0.0 {
        return Err("`spacing` must be above 0");
    }
    let counts = (size / spacing).round().as_uvec3().max(UVec3::splat(2));
    entry.boxes.volumes.push(ProbeVolume {
        room: Room { node: 0, bounds },
        counts,
    });
    Ok(entry)
}

pub(super) fn reflection(mut table: ReflectionProbeEntry) -> Result<Entry, &'static str> {
    let bounds = corners(table.min, table.max)?;
    let mut entry = entry(table.take_place(), None)?;
    if !(bounds[0].cmplt(Vec3::ZERO) & bounds[1].cmpgt(Vec3::ZERO)).all() {
        return Err(
            "`min` and `max` are relative to the probe's `position`, and lie on either side of it",
        );
    }
    let blend = Some(table.blend.map_or(0.2, |blend| blend.0 as f32)).filter(|&blend| blend > 0.0);
    let blend = blend.ok_or("`blend` must be above 0")?;
    entry.boxes.reflections.push(ReflectionProbe {
        room: Room { node: 0, bounds },
        blend,
    });
    Ok(entry)
}

pub(super) fn decal(mut table: DecalEntry, lines: &Lines) -> Result<Entry, &'static str> {
    let half = DVec3::from(table.size.0).as_vec3() / 2.0;
    let angle = table.angle.map_or(75.0, |angle| angle.0 as f32);
    if half.min_element() <= 0.0 {
        return Err("`size` is a width, a height and a depth, all above 0");
    } else if !(1.0..=180.0).contains(&angle) {
        return Err("`angle` is from 1 to 180 degrees");
    }
    let mut entry = entry(
        table.take_place(),
        table.direction.map(|direction| direction.0.into()),
    )?;
    let [opacity, roughness, metallic] = shares([table.opacity, table.roughness, table.metallic])?;
    entry.boxes.decals.push(Decal {
        room: Room {
            node: 0,
            bounds: [-half, half],
        },
        map: Reference::of(&table.map, lines),
        color: Vec3::from(color(table.color)?).extend(opacity.unwrap_or(1.0)),
        roughness,
        metallic,
        glow: amount(table.glow.unwrap_or(Number(0.0)))?,
        angle: angle.to_radians(),
    });
    Ok(entry)
}
