//! Reads materials: networks of shaders that end in a `UsdPreviewSurface`.

mod input;
mod network;
mod preview_surface;
mod texture;

use std::collections::BTreeMap;

use cookhouse_formats::scene::{Material, Slot};

use super::compose::Stage;
use super::path::{PrimPath, Token};
use crate::error::Result;
use network::{Source, is_node, source_of};

/// The outputs of a material that may lead to a preview surface.
const SURFACE_OUTPUTS: [&str; 3] = [
    "outputs:surface",
    "outputs:glslfx:surface",
    "outputs:mtlx:surface",
];

/// A material before it meets a mesh, whose primvars decide the rest.
#[derive(Default)]
pub(super) struct Surface {
    pub(super) material: Material,
    /// The primvar with each texture's coordinates. Other textures use the mesh's first set.
    pub(super) uv_primvars: BTreeMap<Slot, Token>,
    /// The primvar that replaces the base colour, on a mesh that has it.
    pub(super) color_primvar: Option<Token>,
    /// The primvar that replaces the opacity, on a mesh that has it.
    pub(super) opacity_primvar: Option<Token>,
}

impl Surface {
    /// The look of geometry that has no material.
    pub(super) fn unbound() -> Self {
        Self {
            color_primvar: Some("displayColor".into()),
            opacity_primvar: Some("displayOpacity".into()),
            ..Self::default()
        }
    }

    /// Reads the material at `path`.
    pub(super) fn read(stage: &mut Stage, path: &PrimPath) -> Result<Self> {
        let name = path.name();
        let found = stage.prim_at(path)?;
        let Some(prim) = found.filter(|prim| prim.type_name() == "Material") else {
            stage
                .builder
                .warn(format!("material {path} is not defined; magenta stands in"));
            let mut surface = Self::default();
            name.clone_into(&mut surface.material.name);
            surface.material.base_color[..3].copy_from_slice(&Material::MISSING);
            return Ok(surface);
        };
        for output in SURFACE_OUTPUTS {
            let source = source_of(stage, &prim, output).map_err(|error| prim.locate(error))?;
            if let Source::Output(shader, _) = source
                && is_node(&shader, "UsdPreviewSurface")
            {
                return preview_surface::read(stage, &shader, name)
                    .map_err(|error| prim.locate(error));
            }
        }
        stage.builder.warn(format!(
            "material {name:?} has no UsdPreviewSurface, so its meshes show their display colours"
        ));
        let mut surface = Self::unbound();
        name.clone_into(&mut surface.material.name);
        Ok(surface)
    }
}
