//! The texture slots of a material, in the order of `shading/material.wgsl`.

use cookhouse_formats::scene::Slot;
use cookhouse_shaders::shared::{Sampler, Texture};

/// The base slots, each with the names of its texture and its sampler in WGSL.
pub(super) const SLOTS: [(Slot, Texture, Sampler); 7] = [
    (
        Slot::BaseColor,
        Texture::BaseColorMap,
        Sampler::BaseColorSampler,
    ),
    (Slot::Normal, Texture::NormalMap, Sampler::NormalSampler),
    (
        Slot::Roughness,
        Texture::RoughnessMap,
        Sampler::RoughnessSampler,
    ),
    (
        Slot::Metallic,
        Texture::MetallicMap,
        Sampler::MetallicSampler,
    ),
    (
        Slot::Occlusion,
        Texture::OcclusionMap,
        Sampler::OcclusionSampler,
    ),
    (
        Slot::Emissive,
        Texture::EmissiveMap,
        Sampler::EmissiveSampler,
    ),
    (Slot::Opacity, Texture::OpacityMap, Sampler::OpacitySampler),
];

/// The slots of the optional layers, which follow the base slots and share one sampler.
pub(super) const LAYER_SLOTS: [(Slot, Texture); 15] = [
    (Slot::Specular, Texture::SpecularMap),
    (Slot::SpecularColor, Texture::SpecularColorMap),
    (Slot::Transmission, Texture::TransmissionMap),
    (Slot::Thickness, Texture::ThicknessMap),
    (Slot::Clearcoat, Texture::ClearcoatMap),
    (Slot::ClearcoatRoughness, Texture::ClearcoatRoughnessMap),
    (Slot::ClearcoatNormal, Texture::ClearcoatNormalMap),
    (Slot::SheenColor, Texture::SheenMap),
    (Slot::SheenRoughness, Texture::SheenRoughnessMap),
    (Slot::Anisotropy, Texture::AnisotropyMap),
    (Slot::AnisotropyDirection, Texture::AnisotropyDirectionMap),
    (Slot::Iridescence, Texture::IridescenceMap),
    (Slot::IridescenceThickness, Texture::IridescenceThicknessMap),
    (Slot::Scattering, Texture::DiffuseTransmissionMap),
    (Slot::ScatteringColor, Texture::DiffuseTransmissionColorMap),
];
