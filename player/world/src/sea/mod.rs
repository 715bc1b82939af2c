//! The sea on the CPU: its wave spectrum, its surf, and queries of its surface.

mod conditions;
mod shore;
mod spectrum;
mod surface;
mod waves;

pub(crate) use conditions::SeaConditions;
pub use surface::{Sea, SeaSample};
pub use waves::{Wave, Waves};
