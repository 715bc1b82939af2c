//! The optional effects, each in a folder. They import `lighting` and the layers below it, and no
//! other code references them.

mod decals;
mod volumes;

use cookhouse_formats::pack::Pack;
use cookhouse_world::World;

use crate::device::gpu::Gpu;
use crate::error::RenderError;
use crate::lighting::effect::Effect;

type Constructor = fn(&Gpu, &Pack, &World) -> Result<Option<Box<dyn Effect>>, RenderError>;

/// The effects add their passes in this order.
const EFFECTS: &[Constructor] = &[
    // Each effect has one line here.
    create::<volumes::ProbeVolumes>,
    create::<decals::Decals>,
];

fn create<E: Effect + 'static>(
    gpu: &Gpu,
    pack: &Pack,
    world: &World,
) -> Result<Option<Box<dyn Effect>>, RenderError> {
    match E::new(gpu, pack, world)? {
        Some(effect) => Ok(Some(Box::new(effect))),
        None => Ok(None),
    }
}

/// Creates the effects that the scene uses.
pub(crate) fn create_effects(
    gpu: &Gpu,
    pack: &Pack,
    world: &World,
) -> Result<Vec<Box<dyn Effect>>, RenderError> {
    let mut effects = Vec::new();
    for constructor in EFFECTS {
        if let Some(effect) = constructor(gpu, pack, world)? {
            effects.push(effect);
        }
    }
    Ok(effects)
}
