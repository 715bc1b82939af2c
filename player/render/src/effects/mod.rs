//! The optional effects, each in a folder. They import `lighting` and the layers below it, and no
//! other code names them.

use cookhouse_formats::pack::Pack;
use cookhouse_world::World;

use crate::device::gpu::Gpu;
use crate::error::RenderError;
use crate::lighting::effect::Effect;

/// Declares each effect's module, and the function that creates the effects.
macro_rules! effects {
    ($($module:ident::$effect:ident,)+) => {
        $(mod $module;)+

        /// Creates the effects that the scene uses.
        pub(crate) fn create_effects(
            gpu: &Gpu,
            pack: &Pack,
            world: &World,
        ) -> Result<Vec<Box<dyn Effect>>, RenderError> {
            let mut effects: Vec<Box<dyn Effect>> = Vec::new();
            $(
                if let Some(effect) = $module::$effect::new(gpu, pack, world)? {
                    effects.push(Box::new(effect));
                }
            )+
            Ok(effects)
        }
    };
}

// The effects add their passes in this order.
effects! {
    volumes::ProbeVolumes,
    decals::Decals,
}
