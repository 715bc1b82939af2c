//! Collects the effects that have registered themselves, and creates them in a fixed order.

use super::effect::Effect;
use crate::device::gpu::Gpu;
use crate::error::RenderError;

type Constructor = fn(&Gpu) -> Result<Box<dyn Effect>, RenderError>;

/// What an effect passes to `inventory::submit!`.
pub(super) struct Registration {
    order: u32,
    /// Decides between equal orders, which the linker would otherwise do.
    type_name: fn() -> &'static str,
    create: Constructor,
}

inventory::collect!(Registration);

impl Registration {
    /// Each method of [`Effect`] is called on the effects in rising `order`.
    pub(super) const fn new<E: Effect + 'static>(order: u32) -> Self {
        Self {
            order,
            type_name: std::any::type_name::<E>,
            create: create::<E>,
        }
    }
}

fn create<E: Effect + 'static>(gpu: &Gpu) -> Result<Box<dyn Effect>, RenderError> {
    Ok(Box::new(E::new(gpu)?))
}

pub(crate) fn create_effects(gpu: &Gpu) -> Result<Vec<Box<dyn Effect>>, RenderError> {
    let mut registrations: Vec<_> = inventory::iter::<Registration>().collect();
    registrations.sort_by_key(|registration| (registration.order, (registration.type_name)()));
    let mut effects = Vec::new();
    for registration in registrations {
        effects.push((registration.create)(gpu)?);
    }
    Ok(effects)
}
