//! Settings, each declared once. `--set`, scene files, the player's panel and
//! `docs/reference/settings.md` all work from [`Settings::fields`].

#[macro_use]
mod declare;
mod cook;
mod field;
mod interface;
mod ocean;
mod optics;
mod player;
mod preferences;
mod registry;
mod sky;
pub mod toml_file;
mod weather;

pub use cook::*;
pub use field::{Choice, Field, Value};
pub use interface::check_controllable;
pub use ocean::*;
pub use optics::*;
pub use player::*;
pub use preferences::Preferences;
pub use registry::{PRESET_KEY, PRESET_NAMES, SettingError, Settings};
pub use sky::*;
pub use weather::*;
