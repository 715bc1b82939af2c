//! The kinds of asset.

use std::fmt;

/// Each line gives a kind, and its name in messages and reports. A kind's position is its number in
/// a pack's table, so new kinds go at the end.
macro_rules! asset_kinds {
    ($($(#[$meta:meta])* $kind:ident = $name:literal,)+) => {
        /// What an asset is, and so which reader opens its bytes.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum AssetKind {
            $($(#[$meta])* $kind,)+
        }

        impl AssetKind {
            /// Every kind, in the order of their numbers.
            pub const ALL: &[Self] = &[$(Self::$kind,)+];

            /// The kind's name in lower case, such as `mesh`.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$kind => $name,)+
                }
            }
        }
    };
}

asset_kinds! {
    /// A former name of the one asset that it uses. It has no bytes.
    Alias = "alias",
    /// A scene file, stored as a [`super::Prefab`]. It can be played, or placed in another scene.
    Scene = "scene",
    /// A model file, stored as a [`super::Prefab`].
    Model = "model",
    /// A material, which [`super::read_material`] reads.
    Material = "material",
    /// A [`crate::graph::Graph`].
    Graph = "graph",
    /// A script's text, stored as a [`super::RawFile`].
    Script = "script",
    /// A [`super::RawFile`].
    Raw = "raw",
    /// A [`crate::mesh::Mesh`].
    Mesh = "mesh",
    /// A [`crate::texture::Texture`].
    Texture = "texture",
    /// A [`crate::animation::Deformable`].
    Deformable = "deformable",
    /// A [`crate::animation::Clip`].
    Clip = "clip",
    /// A [`crate::shape::Shape`].
    Shape = "shape",
    /// A [`crate::terrain::TerrainChunkTable`].
    Terrain = "terrain",
    /// A [`crate::proxy::Proxy`].
    Proxy = "proxy",
    /// A [`crate::game::Sound`].
    Sound = "sound",
    /// A [`crate::game::Font`].
    Font = "font",
}

impl fmt::Display for AssetKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
