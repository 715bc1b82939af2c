//! Asset names, and the ids that derive from them.
//!
//! A name is `FILE`, `FILE#PART`, or either of them followed by `?QUALIFIERS`. `FILE` is the
//! source's path from the project's root, and `PART` is one asset within that file, such as a mesh.
//! The qualifiers tell apart the ways in which one source is cooked, as in `art/wall.png?normal`.

use std::fmt;

use bytemuck::{Pod, Zeroable};

use crate::ContentHash;

/// The first 8 bytes of the hash of an asset's name, read as little-endian.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct AssetId(pub u64);

impl AssetId {
    /// The id of the asset with this name.
    pub fn of(name: &str) -> Self {
        let ContentHash(hash) = ContentHash::of(name.as_bytes());
        Self(u64::from_le_bytes(std::array::from_fn(|index| hash[index])))
    }
}

impl fmt::Display for AssetId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

impl fmt::Debug for AssetId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Whether `name` is `whole` itself, one of its parts, or one of the ways in which it is cooked.
pub fn is_part_of(name: &str, whole: &str) -> bool {
    name.strip_prefix(whole)
        .is_some_and(|rest| rest.is_empty() || rest.starts_with(['#', '?']))
}

/// The name of the proxy of the mesh named `mesh`. A proxy is a coarse copy that probe volumes
/// trace rays against.
pub fn proxy_name(mesh: &str) -> String {
    let separator = if mesh.contains('?') { '&' } else { '?' };
    format!("{mesh}{separator}proxy")
}
