//! The assets that a world's nodes refer to, and the loading of prefabs that add to them.
//!
//! A *prefab* here is anything that can be spawned: a model, a scene, a scene's entry that has
//! `prefab = true`, or a cell. Each is linked into a pack of its own, whose indices refer to that
//! pack's lists. Loading it adds what is new to the world's lists, and gives a [`Relocation`] from
//! the one kind of index to the other.

mod lists;
mod loader;
mod pack_assets;
mod prefabs;
mod relocation;

pub use lists::{Assets, Fonts};
pub(crate) use loader::{LoadedPrefab, PrefabLoader, cell_name, parse_cell_name};
pub(crate) use pack_assets::PackAssets;
pub(crate) use prefabs::{Prefabs, ResidentPrefab};
pub(crate) use relocation::Relocation;
