//! The textures of the sky and the sea that the player embeds.

mod clouds;
mod foam;
mod moon;
mod noise;
mod rg8;

pub use clouds::{cloud_map, cloud_noise};
pub use foam::foam;
pub use moon::moon;
