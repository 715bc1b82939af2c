//! Linking: expands prefabs into one flat scene, with one list for each kind of asset.
//!
//! A *template* is a prefab that has been read, with its references turned into indices of those
//! lists. An *instance* is one expansion of a template. An *entry* is one of a template's own
//! nodes. A *scope* is the prefix, such as `hall/`, that makes the names in a placed scene unique.
//!
//! A *placement* puts a model or a scene at an entry. An *input* is an asset that the caller asks
//! to link, and that no scene places. *Spares* are the inactive copies of an entry that scripts can
//! spawn. To *relocate* a reference is to turn its use index (see `pack/asset/mod.rs`) into an
//! index of the lists. A [`Survey`] is a cheaper link for checks, which leaves out repeated copies.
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
