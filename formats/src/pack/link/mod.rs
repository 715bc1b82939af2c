//! Linking: expands prefabs into one flat scene, with one list for each kind of asset.
//!
//! A *template* is a prefab that has been read, with its references turned into indices of those
//! lists. An *instance* is one expansion of a template. An *entry* is one of a template's own nodes.
//! A *scope* is the prefix, such as `hall/`, that makes the names in a placed scene unique.
//!
//! Instances wait on a stack instead of being expanded by recursion, so scenes nest to any depth.

mod collision;
mod entries;
mod game;
mod groups;
mod imports;
mod joints;
mod linker;
mod materials;
mod models;
mod overrides;
mod particles;
mod scopes;
mod size;
mod surroundings;
mod template;

pub use linker::Survey;
pub(super) use linker::link;
