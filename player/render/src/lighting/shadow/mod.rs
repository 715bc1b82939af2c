//! Shadow maps. Each selects a cut of the geometry from its light, and is drawn again only when its
//! content could differ.

mod array;
mod maps;
mod moments;
mod views;

pub(crate) use maps::Shadows;
