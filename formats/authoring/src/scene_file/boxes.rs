//! The tables that declare boxes: `[[probe_volume]]`, `[[reflection_probe]]` and `[[decal]]`.
//!
//! Each box is made at node 0, which `link.rs` replaces with the index of the entry's node.

use cookhouse_formats::scene::{Decal, ProbeVolume, ReflectionProbe, Room};
use cookhouse_settings::toml_file::Lines;
use glam::{UVec3, Vec3};

use super::entry::Entry;
use super::tables::{DecalTable, ProbeVolumeTable, ReflectionProbeTable};
use super::values::{Triple, box_bounds, color_or_white, material_factor, non_negative, number_or};
use crate::reference::Reference;

/// Without a `spacing`, a volume's longest side has this many probes.
const DEFAULT_PROBES_PER_SIDE: f64 = 8.0;

pub(super) fn probe_volume(mut table: ProbeVolumeTable) -> Result<Entry, &'static str> {
    let bounds = box_bounds(table.min, table.max)?;
    let mut entry = Entry::new(table.take_common_keys(), None)?;
    let size = table.max.vector() - table.min.vector();
    let spacing = number_or(table.spacing, size.max_element() / DEFAULT_PROBES_PER_SIDE);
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

pub(super) fn reflection_probe(mut table: ReflectionProbeTable) -> Result<Entry, &'static str> {
    let bounds = box_bounds(table.min, table.max)?;
    let mut entry = Entry::new(table.take_common_keys(), None)?;
    if !(bounds[0].cmplt(Vec3::ZERO) & bounds[1].cmpgt(Vec3::ZERO)).all() {
        return Err(
            "`min` and `max` are relative to the probe's `position`, and lie on either side of it",
        );
    }
    let blend = number_or(table.blend, 0.2) as f32;
    if blend <= 0.0 {
        return Err("`blend` must be above 0");
    }
    entry.boxes.reflections.push(ReflectionProbe {
        room: Room { node: 0, bounds },
        blend,
    });
    Ok(entry)
}

pub(super) fn decal(mut table: DecalTable, lines: &Lines) -> Result<Entry, &'static str> {
    let half_size = table.size.vector().as_vec3() / 2.0;
    let angle = number_or(table.angle, 75.0) as f32;
    if half_size.min_element() <= 0.0 {
        return Err("`size` must be a width, a height and a depth, all above 0");
    } else if !(1.0..=180.0).contains(&angle) {
        return Err("`angle` must be from 1 to 180 degrees");
    }
    let mut entry = Entry::new(
        table.take_common_keys(),
        table.direction.map(Triple::vector),
    )?;
    let opacity = material_factor(table.opacity)?;
    let roughness = material_factor(table.roughness)?;
    let metallic = material_factor(table.metallic)?;
    entry.boxes.decals.push(Decal {
        room: Room {
            node: 0,
            bounds: [-half_size, half_size],
        },
        map: Reference::new(&table.map, lines),
        color: Vec3::from(color_or_white(table.color)?).extend(opacity.unwrap_or(1.0)),
        roughness,
        metallic,
        glow: non_negative(number_or(table.glow, 0.0))?,
        angle: angle.to_radians(),
    });
    Ok(entry)
}
