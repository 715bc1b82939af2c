//! One row of a pack's table, as readers see it.

use super::{AssetId, AssetKind};
use crate::pack::artefact::ArtefactRef;

/// An asset of an open pack.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct AssetEntry<'a> {
    /// The id, which derives from the name alone.
    pub id: AssetId,
    /// The kind of asset.
    pub kind: AssetKind,
    /// The name, such as `art/props/crate.glb#Lid`.
    pub name: &'a str,
    /// What the source calls the asset, such as `Lid`. Animators find clips by it.
    pub label: &'a str,
    /// The assets that it refers to. Its artefact names them by their positions in this list, which
    /// are called use indices.
    pub uses: &'a [AssetId],
    /// The hash and size of its bytes. Both are zero for an [`AssetKind::Alias`], which has no
    /// bytes: it is a renamed asset's former name, and only points to that asset through `uses`.
    pub artefact: ArtefactRef,
}
