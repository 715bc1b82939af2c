//! The identity of assets, and the kinds of asset that refer to others.
//!
//! An artefact never holds an asset's name or id. It refers to another asset by a *use index*,
//! which is a position in the list of ids that the pack's table gives for the artefact's own asset.
//! Equal content is therefore stored once, whatever it is called and whatever it uses.

mod entry;
mod id;
mod kind;
mod material;
mod placement;
mod prefab;
mod raw;
mod subset;

pub use entry::AssetEntry;
pub use id::{AssetId, is_part_of, proxy_name};
pub use kind::AssetKind;
pub use material::{read_material, write_material};
pub use placement::{Collision, Copies, ModelCopy, Override, PartShape, Placement, ShapeSet};
pub use prefab::Prefab;
pub use raw::RawFile;
