//! Packs: a manifest and the artefacts that it references.
//!
//! A `.pack` holds the artefacts after the manifest. A `.cooked` file holds the manifest alone, and
//! the artefacts stay in the cache.

mod artefact;
mod guess;
mod header;
mod manifest;
mod read;
mod scene;
mod sources;
mod validate;

pub use artefact::Artefact;
pub use guess::Guess;
pub use header::{cooked_file, pack_head};
pub use manifest::{ArtefactRef, Asset, Manifest};
pub use read::Pack;
pub use scene::Scene;
pub use sources::Sources;
