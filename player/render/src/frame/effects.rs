//! The list of the optional effects that implement [`Effect`].

use cookhouse_formats::pack::Pack;
use cookhouse_world::World;

use crate::device::gpu::Gpu;
use crate::error::RenderError;
use crate::lighting::decals::Decals;
use crate::lighting::effect::Effect;
use crate::lighting::volumes::ProbeVolumes;

fn boxed(effect: Option<impl Effect + 'static>) -> Option<Box<dyn Effect>> {
    Some(Box::new(effect?))
}

/// Creates the effects that the scene uses, in the order of their passes.
pub(super) fn create_effects(
    gpu: &Gpu,
    pack: &Pack,
    world: &World,
) -> Result<Vec<Box<dyn Effect>>, RenderError> {
    let effects = [
        boxed(ProbeVolumes::new(gpu, pack, world)?),
        boxed(Decals::new(gpu, world)?),
    ];
    Ok(effects.into_iter().flatten().collect())
}
