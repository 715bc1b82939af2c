//! Lights surfaces: lights, shadows and indirect light, on the deferred and the forward
//! path. It imports `geometry` and the layers below it.

pub(crate) mod ao;
pub(crate) mod clustered;
pub(crate) mod forward;
pub(crate) mod lights;
pub(crate) mod reflections;
pub(crate) mod screen_space;
pub(crate) mod shadow;
pub(crate) mod transparency;
