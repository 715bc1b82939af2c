//! Decides what a file's extensions mean for the import.

use super::schema::Document;
use crate::builder::Builder;
use crate::error::{Result, ensure};

/// Read in full, or without any bearing on the picture.
const SUPPORTED: &[&str] = &[
    "EXT_mesh_gpu_instancing",
    "EXT_texture_webp",
    "KHR_lights_punctual",
    "KHR_materials_emissive_strength",
    "KHR_materials_specular",
    "KHR_mesh_quantization",
    "KHR_texture_basisu",
    "KHR_texture_transform",
    "KHR_xmp",
    "KHR_xmp_json_ld",
];

/// These only refine a surface's look, so the base material stands in even when one is required.
const APPROXIMATED: &[&str] = &[
    "KHR_materials_anisotropy",
    "KHR_materials_clearcoat",
    "KHR_materials_diffuse_transmission",
    "KHR_materials_dispersion",
    "KHR_materials_ior",
    "KHR_materials_iridescence",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_sheen",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_materials_variants",
    "KHR_materials_volume",
];

/// Refuses a file that cannot be read without an unknown extension, and warns of what is ignored.
pub(super) fn check(document: &Document, builder: &mut Builder) -> Result<()> {
    for name in &document.extensions_required {
        let known = SUPPORTED.contains(&name.as_str()) || APPROXIMATED.contains(&name.as_str());
        ensure!(known, "the required extension {name} is not supported");
    }
    for name in document.extensions_used.iter().chain(&document.extensions_required) {
        if APPROXIMATED.contains(&name.as_str()) {
            builder.warn(format!("{name} is not supported; plain metallic-roughness materials stand in"));
        } else if !SUPPORTED.contains(&name.as_str()) {
            builder.warn(format!("the optional extension {name} is ignored"));
        }
    }
    Ok(())
}
