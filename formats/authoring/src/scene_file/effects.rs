//! The entries for what hangs in the air: `[[fog]]` and `[[emitter]]`.

use cookhouse_formats::scene::{Emitter, FogVolume};
use glam::DVec3;

use super::build::{color, entry};
use super::link::Entry;
use super::schema::{EmitterEntry, FogEntry, Scale};

pub(super) fn fog(mut table: FogEntry) -> Result<Entry, &'static str> {
    let mut entry = entry(table.take_place(), None)?;
    let size = match table.size {
        Scale::Uniform(size) => DVec3::splat(size.0),
        Scale::Axes(size) => size.0.into(),
    };
    let fog = FogVolume {
        shape: table.shape.unwrap_or_default(),
        size: size.as_vec3(),
        density: table.density.0 as f32,
        color: color(table.color)?.into(),
        softness: table.softness.map_or(0.0, |softness| softness.0 as f32),
    };
    fog.check()?;
    entry.node.fog = Some(Box::new(fog));
    Ok(entry)
}

pub(super) fn emitter(mut table: EmitterEntry) -> Result<Entry, &'static str> {
    let mut entry = entry(table.take_place(), None)?;
    let usual = Emitter::default();
    let mut emitter = Emitter {
        spawn: table.spawn,
        initialise: table.initialise.unwrap_or_default(),
        update: table.update.unwrap_or_default(),
        backend: table.backend.unwrap_or(usual.backend),
        capacity: usual.capacity,
        seed: table.seed.unwrap_or(usual.seed),
        prewarm: table.prewarm.unwrap_or(usual.prewarm),
        tint: color(table.tint)?.into(),
        glow: table.glow.unwrap_or(usual.glow),
        soft: table.soft.unwrap_or(usual.soft),
        stretch: table.stretch.unwrap_or(usual.stretch),
        wisps: table.wisps.unwrap_or(usual.wisps),
        light: table.light,
    };
    emitter.capacity = table
        .capacity
        .unwrap_or_else(|| (emitter.most_alive() as u32).max(1));
    emitter.check()?;
    entry.node.emitter = Some(Box::new(emitter));
    Ok(entry)
}
