//! The textures of a material, and how each is sampled.

use cookhouse_formats::scene::{Slot, TextureUse, Wrap};

use crate::error::Fallible;

/// The material input that a texture drives. A slot with one channel reads red.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CookhouseSlot {
    /// sRGB colour, with opacity in alpha.
    BaseColor,
    /// Tangent-space normals, with green pointing up the image.
    Normal,
    /// The roughness, in one channel.
    Roughness,
    /// The metallic factor, in one channel.
    Metallic,
    /// One channel; it dims light from the environment.
    Occlusion,
    /// The emitted colour, in sRGB.
    Emissive,
    /// One channel, for sources that keep opacity apart from colour.
    Opacity,
    /// The specular strength, in one channel.
    Specular,
    /// The specular colour, in sRGB.
    SpecularColor,
    /// The transmission, in one channel.
    Transmission,
    /// One channel, for `thickness`.
    Thickness,
    /// The clear coat's strength, in one channel.
    Clearcoat,
    /// The clear coat's roughness, in one channel.
    ClearcoatRoughness,
    /// The clear coat's normals, in tangent space.
    ClearcoatNormal,
    /// The sheen's colour, in sRGB.
    SheenColor,
    /// The sheen's roughness, in one channel.
    SheenRoughness,
    /// One channel, for `anisotropy`.
    Anisotropy,
    /// A direction along the tangent and the bitangent, in red and green.
    AnisotropyDirection,
    /// The strength of iridescence, in one channel.
    Iridescence,
    /// One channel, which interpolates between the two values of `iridescence_thickness`.
    IridescenceThickness,
    /// One channel, for `scattering`.
    Scattering,
    /// sRGB colour, for `scattering_color`.
    ScatteringColor,
}

/// How texture coordinates outside the range 0 to 1 are treated.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CookhouseWrap {
    /// The image tiles.
    Repeat,
    /// The edge pixel repeats.
    Clamp,
    /// The image tiles, flipped each time.
    Mirror,
}

/// A texture in one of a material's slots.
#[repr(C)]
pub struct CookhouseTextureUse {
    /// The input whose factor the texture multiplies.
    pub slot: CookhouseSlot,
    /// The id for `cookhouse_open_texture`.
    pub texture: u64,
    /// The set of texture coordinates, 0 or 1.
    pub uv_set: u32,
    /// The coordinates to look up are `u * uv_transform[0] + v * uv_transform[1] + uv_transform[2]`.
    pub uv_transform: [[f32; 2]; 3],
    /// The wrap modes along U and V.
    pub wrap: [CookhouseWrap; 2],
    /// Whether magnification uses nearest-neighbour filtering.
    pub is_nearest: bool,
}

impl CookhouseTextureUse {
    pub(crate) fn new(slot: Slot, texture_use: &TextureUse, texture: u64) -> Fallible<Self> {
        Ok(Self {
            slot: convert_slot(slot)?,
            texture,
            uv_set: texture_use.uv_set.into(),
            uv_transform: texture_use.transform.to_cols_array_2d(),
            wrap: texture_use.sampler.wrap.map(convert_wrap),
            is_nearest: texture_use.sampler.nearest,
        })
    }
}

fn convert_wrap(wrap: Wrap) -> CookhouseWrap {
    match wrap {
        Wrap::Repeat => CookhouseWrap::Repeat,
        Wrap::Clamp => CookhouseWrap::Clamp,
        Wrap::Mirror => CookhouseWrap::Mirror,
    }
}

fn convert_slot(slot: Slot) -> Fallible<CookhouseSlot> {
    Ok(match slot {
        Slot::BaseColor => CookhouseSlot::BaseColor,
        Slot::Normal => CookhouseSlot::Normal,
        Slot::Roughness => CookhouseSlot::Roughness,
        Slot::Metallic => CookhouseSlot::Metallic,
        Slot::Occlusion => CookhouseSlot::Occlusion,
        Slot::Emissive => CookhouseSlot::Emissive,
        Slot::Opacity => CookhouseSlot::Opacity,
        Slot::Specular => CookhouseSlot::Specular,
        Slot::SpecularColor => CookhouseSlot::SpecularColor,
        Slot::Transmission => CookhouseSlot::Transmission,
        Slot::Thickness => CookhouseSlot::Thickness,
        Slot::Clearcoat => CookhouseSlot::Clearcoat,
        Slot::ClearcoatRoughness => CookhouseSlot::ClearcoatRoughness,
        Slot::ClearcoatNormal => CookhouseSlot::ClearcoatNormal,
        Slot::SheenColor => CookhouseSlot::SheenColor,
        Slot::SheenRoughness => CookhouseSlot::SheenRoughness,
        Slot::Anisotropy => CookhouseSlot::Anisotropy,
        Slot::AnisotropyDirection => CookhouseSlot::AnisotropyDirection,
        Slot::Iridescence => CookhouseSlot::Iridescence,
        Slot::IridescenceThickness => CookhouseSlot::IridescenceThickness,
        Slot::Scattering => CookhouseSlot::Scattering,
        Slot::ScatteringColor => CookhouseSlot::ScatteringColor,
        _ => return Err(format!("the C library does not know the slot {slot:?}").into()),
    })
}
