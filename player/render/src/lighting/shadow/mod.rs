//! Shadow maps. Each culls the geometry and selects its LODs as seen from its light, and is drawn
//! again only when its content could differ.

mod array;
mod maps;
mod moments;
mod views;

pub(crate) use maps::Shadows;
pub(crate) use views::MAX_SHELTER_CASCADES;
