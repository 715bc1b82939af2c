//! Reads the `KHR_materials_*` extensions that add to a metallic-roughness material.
//!
//! Each function sets the material's factors, and lists the textures for the caller to import.
//!
//! A slot that reads a whole colour or a normal ignores its channel, and is given `Channel::Red`,
//! the default.

use cookhouse_formats::scene::{Channel, Material, Slot};

use super::schema::{self, MaterialExtensions, TextureInfo};

/// A texture of the file, and how the material uses it.
pub(super) struct TextureBinding<'a> {
    pub(super) slot: Slot,
    pub(super) channel: Channel,
    pub(super) info: &'a TextureInfo,
}

/// The textures that one material references.
#[derive(Default)]
pub(super) struct TextureBindings<'a>(pub(super) Vec<TextureBinding<'a>>);

impl<'a> TextureBindings<'a> {
    /// Lists a texture if the file gives one.
    pub(super) fn add(&mut self, slot: Slot, channel: Channel, info: &'a Option<TextureInfo>) {
        if let Some(info) = info {
            self.0.push(TextureBinding {
                slot,
                channel,
                info,
            });
        }
    }
}

/// Reads every extension that adds a layer or a lobe. An animated material may come to need a layer
/// that it lacks at rest.
pub(super) fn read<'a>(
    source: &'a MaterialExtensions,
    is_animated: bool,
    material: &mut Material,
    textures: &mut TextureBindings<'a>,
) {
    material.ior = source.refraction.ior.unwrap_or(material.ior);
    read_specular(&source.specular, material, textures);
    read_transmission(&source.transmission, material, textures);
    read_volume(&source.volume, material, textures);
    read_clearcoat(&source.clearcoat, material, textures);
    read_sheen(&source.sheen, material, textures);
    read_anisotropy(&source.anisotropy, material, textures);
    read_iridescence(&source.iridescence, material, textures);
    // A material that lets no light through does not need the textures.
    if is_animated || source.diffuse_transmission.diffuse_transmission_factor > 0.0 {
        read_diffuse_transmission(&source.diffuse_transmission, material, textures);
    }
}

fn read_specular<'a>(
    source: &'a schema::Specular,
    material: &mut Material,
    textures: &mut TextureBindings<'a>,
) {
    material.specular = source.specular_factor.unwrap_or(material.specular);
    material.specular_color = source
        .specular_color_factor
        .unwrap_or(material.specular_color);
    textures.add(Slot::Specular, Channel::Alpha, &source.specular_texture);
    textures.add(
        Slot::SpecularColor,
        Channel::Red,
        &source.specular_color_texture,
    );
}

fn read_transmission<'a>(
    source: &'a schema::Transmission,
    material: &mut Material,
    textures: &mut TextureBindings<'a>,
) {
    material.transmission = source.transmission_factor;
    textures.add(
        Slot::Transmission,
        Channel::Red,
        &source.transmission_texture,
    );
}

fn read_volume<'a>(
    source: &'a schema::Volume,
    material: &mut Material,
    textures: &mut TextureBindings<'a>,
) {
    let volume = &mut material.volume;
    volume.thickness = source.thickness_factor;
    volume.attenuation_distance = source.attenuation_distance;
    volume.attenuation_color = source.attenuation_color.unwrap_or(volume.attenuation_color);
    textures.add(Slot::Thickness, Channel::Green, &source.thickness_texture);
}

fn read_clearcoat<'a>(
    source: &'a schema::Clearcoat,
    material: &mut Material,
    textures: &mut TextureBindings<'a>,
) {
    let roughness_texture = &source.clearcoat_roughness_texture;
    let normal_texture = &source.clearcoat_normal_texture;
    let clearcoat = &mut material.clearcoat;
    clearcoat.strength = source.clearcoat_factor;
    clearcoat.roughness = source.clearcoat_roughness_factor;
    clearcoat.normal_scale = normal_texture
        .as_ref()
        .and_then(|info| info.scale)
        .unwrap_or(1.0);
    textures.add(Slot::Clearcoat, Channel::Red, &source.clearcoat_texture);
    textures.add(Slot::ClearcoatRoughness, Channel::Green, roughness_texture);
    textures.add(Slot::ClearcoatNormal, Channel::Red, normal_texture);
}

fn read_sheen<'a>(
    source: &'a schema::Sheen,
    material: &mut Material,
    textures: &mut TextureBindings<'a>,
) {
    material.sheen.color = source.sheen_color_factor;
    material.sheen.roughness = source.sheen_roughness_factor;
    textures.add(Slot::SheenColor, Channel::Red, &source.sheen_color_texture);
    textures.add(
        Slot::SheenRoughness,
        Channel::Alpha,
        &source.sheen_roughness_texture,
    );
}

fn read_anisotropy<'a>(
    source: &'a schema::Anisotropy,
    material: &mut Material,
    textures: &mut TextureBindings<'a>,
) {
    material.anisotropy.strength = source.anisotropy_strength;
    material.anisotropy.rotation = source.anisotropy_rotation;
    // One texture holds the direction in red and green, and the strength in blue.
    let texture = &source.anisotropy_texture;
    textures.add(Slot::Anisotropy, Channel::Blue, texture);
    textures.add(Slot::AnisotropyDirection, Channel::Red, texture);
}

fn read_iridescence<'a>(
    source: &'a schema::Iridescence,
    material: &mut Material,
    textures: &mut TextureBindings<'a>,
) {
    let iridescence = &mut material.iridescence;
    iridescence.strength = source.iridescence_factor;
    iridescence.ior = source.iridescence_ior.unwrap_or(iridescence.ior);
    let [default_min, default_max] = iridescence.thickness;
    iridescence.thickness = [
        source.iridescence_thickness_minimum.unwrap_or(default_min),
        source.iridescence_thickness_maximum.unwrap_or(default_max),
    ];
    textures.add(Slot::Iridescence, Channel::Red, &source.iridescence_texture);
    textures.add(
        Slot::IridescenceThickness,
        Channel::Green,
        &source.iridescence_thickness_texture,
    );
}

fn read_diffuse_transmission<'a>(
    source: &'a schema::DiffuseTransmission,
    material: &mut Material,
    textures: &mut TextureBindings<'a>,
) {
    material.scattering = source.diffuse_transmission_factor;
    material.scattering_color = Some(source.diffuse_transmission_color_factor.unwrap_or([1.0; 3]));
    textures.add(
        Slot::Scattering,
        Channel::Alpha,
        &source.diffuse_transmission_texture,
    );
    textures.add(
        Slot::ScatteringColor,
        Channel::Red,
        &source.diffuse_transmission_color_texture,
    );
}

/// Drops a transmission colour that equals the base colour, so that the material fits the G-buffer.
pub(super) fn simplify_diffuse_transmission(material: &mut Material) {
    let same_factor = material
        .scattering_color
        .is_some_and(|color| color == material.base_color[..3]);
    let same_texture =
        material.textures.get(&Slot::ScatteringColor) == material.textures.get(&Slot::BaseColor);
    if same_factor && same_texture {
        material.scattering_color = None;
        material.textures.remove(&Slot::ScatteringColor);
    }
}

/// Converts specular-glossiness without loss, to a dielectric whose reflectance is its specular colour.
/// As in `KHR_materials_ior`, an index of 0 stands for an infinite index of refraction.
pub(super) fn read_specular_glossiness<'a>(
    source: &'a schema::SpecularGlossiness,
    material: &mut Material,
    textures: &mut TextureBindings<'a>,
) {
    let packed_texture = &source.specular_glossiness_texture;
    let roughness = 1.0 - source.glossiness_factor.unwrap_or(1.0);
    material.base_color = source.diffuse_factor.unwrap_or([1.0; 4]);
    material.specular_color = source.specular_factor.unwrap_or([1.0; 3]);
    material.metallic = 0.0;
    material.ior = 0.0;
    if packed_texture.is_some() {
        // The texture scales the glossiness, so it moves the roughness from the factor's value up to 1.
        material.min_roughness = roughness;
        material.roughness = 1.0;
    } else {
        material.min_roughness = 0.0;
        material.roughness = roughness;
    }
    textures.add(Slot::BaseColor, Channel::Red, &source.diffuse_texture);
    textures.add(Slot::SpecularColor, Channel::Red, packed_texture);
    textures.add(Slot::Roughness, Channel::InverseAlpha, packed_texture);
}
