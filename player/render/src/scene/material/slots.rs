//! The texture slots of a material, in the order of `shading/material.wgsl`.

use cookhouse_formats::scene::Slot;

/// The base slots, each with the names of its texture and its sampler in WGSL.
pub(super) const SLOTS: [(Slot, &str, &str); 7] = [
    (Slot::BaseColor, "base_color_map", "base_color_sampler"),
    (Slot::Normal, "normal_map", "normal_sampler"),
    (Slot::Roughness, "roughness_map", "roughness_sampler"),
    (Slot::Metallic, "metallic_map", "metallic_sampler"),
    (Slot::Occlusion, "occlusion_map", "occlusion_sampler"),
    (Slot::Emissive, "emissive_map", "emissive_sampler"),
    (Slot::Opacity, "opacity_map", "opacity_sampler"),
];

/// The slots of the optional layers, which follow the base slots and share one sampler.
pub(super) const LAYER_SLOTS: [(Slot, &str); 15] = [
    (Slot::Specular, "specular_map"),
    (Slot::SpecularColor, "specular_color_map"),
    (Slot::Transmission, "transmission_map"),
    (Slot::Thickness, "thickness_map"),
    (Slot::Clearcoat, "clearcoat_map"),
    (Slot::ClearcoatRoughness, "clearcoat_roughness_map"),
    (Slot::ClearcoatNormal, "clearcoat_normal_map"),
    (Slot::SheenColor, "sheen_map"),
    (Slot::SheenRoughness, "sheen_roughness_map"),
    (Slot::Anisotropy, "anisotropy_map"),
    (Slot::AnisotropyDirection, "anisotropy_direction_map"),
    (Slot::Iridescence, "iridescence_map"),
    (Slot::IridescenceThickness, "iridescence_thickness_map"),
    (Slot::Scattering, "diffuse_transmission_map"),
    (Slot::ScatteringColor, "diffuse_transmission_color_map"),
];
