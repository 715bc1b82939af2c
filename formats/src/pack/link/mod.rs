//! Linking: expands prefabs into one flat scene, with one list for each kind of asset.
//!
//! # What is linked
//!
//! - A *prefab* is the stored form of a model or a scene.
//! - An *input* is an asset that the caller asks to link, as opposed to one that a scene places.
//! - An *entry* is one of a prefab's own nodes, such as a scene file's `[[model]]` or `[[light]]`.
//! - A *placement* puts a model or a scene at an entry.
//! - An *override* is a change that a placement makes to one node of what it places.
//! - An entry may have *copies*, as a `scatter` gives it. Each becomes a child of the entry's node.
//! - *Spares* are copies that are inactive until a script spawns them. The spares of one entry are
//!   its *pool*. An entity's `prefab` field is the name of its pool, and not a stored scene.
//! - A *spawnable* entry has `prefab = true`. It is left out, and linked alone when it is spawned.
//! - An *entity* holds the game components of one node, such as a trigger or a label.
//! - A *constraint* is a physics joint, such as a hinge. The joints of a skin are unrelated.
//! - A scene's *rig* is a model's skeleton with its clips. An entity's `rig` is a *camera rig*, the
//!   spring arm that carries a camera.
//!
//! # How it is linked
//!
//! - To *relocate* a reference is to turn its use index (see `pack/asset/mod.rs`) into an index of
//!   the linked scene's lists.
//! - A *template* is a prefab that has been read, with its references relocated.
//! - An *instance* is one expansion of a template.
//! - A *group* is a set of a template's entries that are linked together. Group 0 has the root
//!   entries, and most templates have no other. `groups.rs` says when there are more. A group's
//!   *anchor* is what its top entries hang from.
//! - A *job* links one group of one instance at one anchor. Jobs wait on a stack instead of being
//!   run by recursion, so scenes nest to any depth.
//! - An entry's *targets* are the linked nodes that get its placements and its entity: its copies
//!   if it has any, and otherwise its own node.
//! - A *site* is one placement at one target.
//! - A *scope* is the text, such as `hall/`, that starts the names in an instance and makes them
//!   unique. An input's scope is empty.
//! - A job's *prefix* starts the names of the nodes that the job makes. It equals the scope, except
//!   below a spare, where it is the spare's name, such as `hall/torch.2/`.
//! - A [`Survey`] is a cheaper link for checks, which leaves out repeated copies.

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
mod spawnable;
mod surroundings;
mod template;

pub use linker::Survey;
pub(super) use linker::{find_proxy, link};
pub use spawnable::SpawnSite;
pub(super) use spawnable::{link_below_root, link_prefab};
