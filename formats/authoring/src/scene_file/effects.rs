//! The `[[fog]]` and `[[emitter]]` tables.

use cookhouse_formats::scene::{Emitter, FogVolume};

use super::entry::Entry;
use super::tables::{EmitterTable, FogTable};
use super::values::color_or_white;

pub(super) fn fog(mut table: FogTable) -> Result<Entry, &'static str> {
    let mut entry = Entry::new(table.take_common_keys(), None)?;

    let fog = FogVolume {
        shape: table.shape.unwrap_or_default(),
        size: table.size.vector().as_vec3(),
        density: table.density.0 as f32,
        color: color_or_white(table.color)?.into(),
        softness: table.softness.map_or(0.0, |softness| softness.0 as f32),
    };
    fog.check()?;
    entry.node.fog = Some(Box::new(fog));
    Ok(entry)
}

pub(super) fn emitter(mut table: EmitterTable) -> Result<Entry, &'static str> {
    let mut entry = Entry::new(table.take_common_keys(), None)?;
    let defaults = Emitter::default();
    let mut emitter = Emitter {
        spawn: table.spawn,
        initialise: table.initialise.unwrap_or_default(),
        update: table.update.unwrap_or_default(),
        backend: table.backend.unwrap_or(defaults.backend),
        capacity: defaults.capacity,
        seed: table.seed.unwrap_or(defaults.seed),
        prewarm: table.prewarm.unwrap_or(defaults.prewarm),
        tint: color_or_white(table.tint)?.into(),
        glow: table.glow.unwrap_or(defaults.glow),
        soft: table.soft.unwrap_or(defaults.soft),
        stretch: table.stretch.unwrap_or(defaults.stretch),
        wisps: table.wisps.unwrap_or(defaults.wisps),
        light: table.light,
    };
    emitter.capacity = table
        .capacity
        .unwrap_or_else(|| (emitter.max_alive() as u32).max(1));
    emitter.check()?;
    entry.node.emitter = Some(Box::new(emitter));
    Ok(entry)
}
