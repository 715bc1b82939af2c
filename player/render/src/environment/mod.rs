//! The sky, the air, the sea, the weather and particles. It imports `lighting` and the layers below
//! it.

pub(crate) mod air;
pub(crate) mod billboards;
pub(crate) mod ocean;
pub(crate) mod outdoors;
pub(crate) mod particles;
pub(crate) mod sky;
pub(crate) mod weather;
