//! Decides what a file's extensions mean for the import.

use super::schema::Document;
use crate::builder::ModelBuilder;
use crate::error::{Result, bail};

/// These extensions are either read in full or have no effect on rendering.
const SUPPORTED: &[&str] = &[
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_animation_pointer",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_materials_anisotropy",
    "KHR_materials_clearcoat",
    "KHR_materials_diffuse_transmission",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_iridescence",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_sheen",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_materials_variants",
    "KHR_materials_volume",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
    "KHR_texture_basisu",
    "KHR_texture_transform",
    "KHR_xmp",
    "KHR_xmp_json_ld",
];

/// Fails if the file's `extensionsRequired` lists an extension that is not in [`SUPPORTED`]. Any
/// other unsupported extension that the file uses is ignored, with a warning.
pub(super) fn check(document: &Document, builder: &mut ModelBuilder) -> Result<()> {
    let is_unknown = |name: &&String| !SUPPORTED.contains(&name.as_str());
    if let Some(name) = document.extensions_required.iter().find(is_unknown) {
        bail!("the required extension {name} is not supported");
    }
    for name in document.extensions_used.iter().filter(is_unknown) {
        builder.warn(format!("the optional extension {name} is ignored"));
    }
    Ok(())
}
