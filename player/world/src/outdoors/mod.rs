//! The time of day, the weather, and the light that they give.

mod astronomy;
mod climate;
mod daylight;
mod lightning;
mod weather;

pub use astronomy::CelestialBodies;
pub use climate::{Climate, Outdoors};
pub use daylight::Daylight;
pub use lightning::{Strike, WeatherEvent};
pub use weather::Weather;
