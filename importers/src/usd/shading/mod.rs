//! Reads materials: networks of shaders that end in a `UsdPreviewSurface`.

mod input;
mod network;
mod preview_surface;
mod surface;
mod texture;

use cookhouse_formats::scene::Material;

use super::compose::Stage;
use super::path::PrimPath;
use crate::error::Result;
use network::{Source, is_node, source_of};
pub(super) use surface::Surface;

/// The outputs of a material that may lead to a preview surface.
const SURFACE_OUTPUTS: [&str; 3] = [
    "outputs:surface",
    "outputs:glslfx:surface",
    "outputs:mtlx:surface",
];

impl Surface {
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
