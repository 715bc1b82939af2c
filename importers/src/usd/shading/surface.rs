//! What is read from a material.

use std::collections::BTreeMap;

use cookhouse_formats::scene::{Material, Slot};

use crate::usd::path::Token;

/// A material before it meets a mesh, whose primvars decide the rest.
#[derive(Default)]
pub(in crate::usd) struct Surface {
    pub(in crate::usd) material: Material,
    /// The primvar with each texture's coordinates. Other textures use the mesh's first set.
    pub(in crate::usd) uv_primvars: BTreeMap<Slot, Token>,
    /// The primvar that replaces the base colour, on a mesh that has it.
    pub(in crate::usd) color_primvar: Option<Token>,
    /// The primvar that replaces the opacity, on a mesh that has it.
    pub(in crate::usd) opacity_primvar: Option<Token>,
}

impl Surface {
    /// The look of geometry that has no material.
    pub(in crate::usd) fn unbound() -> Self {
        Self {
            color_primvar: Some("displayColor".into()),
            opacity_primvar: Some("displayOpacity".into()),
            ..Self::default()
        }
    }
}
