//! Scene files: the TOML that people write, checked and turned into nodes.
//!
//! A type named `…Table` holds keys as they are written, and one named `…Entry` holds the checked
//! result. [`SceneFile::parse`] reads the tables, converts each to an entry, and links the entries
//! to their parents. `docs/guides/scenes.md` is the reference.
//!
//! An *entry* of a scene is a table that makes a node, such as a `[[model]]` or a `[[light]]`. It
//! *places* a model or another scene if it names that file as its `source`.

mod animators;
mod boxes;
mod build;
mod checked;
mod cloth;
mod effects;
mod entry;
mod file;
mod finishes;
mod game;
mod graphs;
mod lights;
mod link;
mod models;
mod nodes;
mod ocean;
mod overrides;
mod placement;
mod props;
mod tables;
mod terrain;
mod values;

pub use animators::{AnimatorEntry, ImportedClips};
pub use checked::{EnvironmentEntry, SceneFile};
pub(crate) use file::File;
pub use file::VERSION;
pub use game::{FontEntry, GameEntry};
pub use ocean::OceanEntry;
pub use placement::{IesReference, Placement, is_scene_file};
pub use terrain::{HeightSource, LayerImages, TerrainEntry};

pub use crate::reference::Reference;
