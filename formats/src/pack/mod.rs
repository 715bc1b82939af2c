//! Packs: named assets, the library that mounted packs form, and the scenes that are linked from
//! it.
//!
//! A [`PackFile`] is a table of assets and their bytes. A `.pack` holds all the bytes, and a
//! `.cooked` file leaves the large ones in the cache. Mounted files form a [`Library`], in which a
//! later asset replaces an earlier one of the same name. A pack's *inputs* are the assets that the
//! cook was asked for, and its *bases* are the packs that it needs mounted before it.
//!
//! A scene or a model is stored as a [`Prefab`], which only refers to what it places. *Linking*
//! expands prefabs into one flat [`Scene`] with its lists of meshes, textures and so on. A [`Pack`]
//! is the result, and is what a renderer reads. What is spawned or streamed while a scene plays is
//! linked into a `Pack` of its own: see [`Pack::link_prefab`] and [`Cells`].

mod artefact;
mod asset;
mod cells;
mod guess;
mod link;
mod manifest;
mod read;
mod scene;
mod sources;
mod store;
mod validate;

pub use artefact::{Artefact, ArtefactRef, StoredAsset};
pub use asset::{
    AssetEntry, AssetId, AssetKind, Collision, Copies, ModelCopy, Override, PartShape, Placement,
    Prefab, RawFile, ShapeSet, is_part_of, proxy_name, read_material, write_material,
};
pub use cells::{CellId, Cells};
pub use guess::Guess;
pub use link::{SpawnSite, Survey};
pub use manifest::{Asset, Manifest, PrefabEntry};
pub use read::{OpenOptions, Pack};
pub use scene::Scene;
pub use sources::Sources;
pub use store::{AssetRecord, Base, Library, ObjectPath, PackContents, PackFile};
