//! The `KHR_materials_*` extensions that add to a metallic-roughness material.

use cookhouse_formats::scene::{Channel, Material, Slot};

use super::schema::{DiffuseTransmission, MaterialExtensions, SpecularGlossiness, TextureInfo};

/// A slot, the channel that glTF gives it, and its texture if it has one.
pub(super) type Map<'a> = (Slot, Channel, &'a Option<TextureInfo>);

/// Sets the factors, and returns the maps.
pub(super) fn read<'a>(source: &'a MaterialExtensions, material: &mut Material) -> [Map<'a>; 13] {
    let MaterialExtensions {
        specular,
        transmission,
        volume,
        clearcoat,
        sheen,
        anisotropy,
        iridescence,
        ..
    } = source;
    let m = material;
    m.specular = specular.specular_factor.unwrap_or(m.specular);
    m.specular_color = specular.specular_color_factor.unwrap_or(m.specular_color);
    m.ior = source.refraction.ior.unwrap_or(m.ior);
    m.transmission = transmission.transmission_factor;
    m.volume.thickness = volume.thickness_factor;
    m.volume.attenuation_distance = volume.attenuation_distance;
    m.volume.attenuation_color = volume
        .attenuation_color
        .unwrap_or(m.volume.attenuation_color);
    m.clearcoat.strength = clearcoat.clearcoat_factor;
    m.clearcoat.roughness = clearcoat.clearcoat_roughness_factor;
    m.clearcoat.normal_scale = clearcoat
        .clearcoat_normal_texture
        .as_ref()
        .and_then(|info| info.scale)
        .unwrap_or(1.0);
    m.sheen.color = sheen.sheen_color_factor;
    m.sheen.roughness = sheen.sheen_roughness_factor;
    m.anisotropy.strength = anisotropy.anisotropy_strength;
    m.anisotropy.rotation = anisotropy.anisotropy_rotation;
    let film = &mut m.iridescence;
    film.strength = iridescence.iridescence_factor;
    film.ior = iridescence.iridescence_ior.unwrap_or(film.ior);
    film.thickness[0] = iridescence
        .iridescence_thickness_minimum
        .unwrap_or(film.thickness[0]);
    film.thickness[1] = iridescence
        .iridescence_thickness_maximum
        .unwrap_or(film.thickness[1]);
    [
        (Slot::Specular, Channel::Alpha, &specular.specular_texture),
        (
            Slot::SpecularColor,
            Channel::Red,
            &specular.specular_color_texture,
        ),
        (
            Slot::Transmission,
            Channel::Red,
            &transmission.transmission_texture,
        ),
        (Slot::Thickness, Channel::Green, &volume.thickness_texture),
        (Slot::Clearcoat, Channel::Red, &clearcoat.clearcoat_texture),
        (
            Slot::ClearcoatRoughness,
            Channel::Green,
            &clearcoat.clearcoat_roughness_texture,
        ),
        (
            Slot::ClearcoatNormal,
            Channel::Red,
            &clearcoat.clearcoat_normal_texture,
        ),
        (Slot::SheenColor, Channel::Red, &sheen.sheen_color_texture),
        (
            Slot::SheenRoughness,
            Channel::Alpha,
            &sheen.sheen_roughness_texture,
        ),
        (
            Slot::Anisotropy,
            Channel::Blue,
            &anisotropy.anisotropy_texture,
        ),
        (
            Slot::AnisotropyDirection,
            Channel::Red,
            &anisotropy.anisotropy_texture,
        ),
        (
            Slot::Iridescence,
            Channel::Red,
            &iridescence.iridescence_texture,
        ),
        (
            Slot::IridescenceThickness,
            Channel::Green,
            &iridescence.iridescence_thickness_texture,
        ),
    ]
}

/// Sets the factors, and returns the maps, of which a material that lets no light through needs none.
pub(super) fn read_diffuse_transmission<'a>(
    source: &'a DiffuseTransmission,
    material: &mut Material,
) -> Vec<Map<'a>> {
    if source.diffuse_transmission_factor <= 0.0 {
        return Vec::new();
    }
    material.scattering = source.diffuse_transmission_factor;
    material.scattering_color = Some(source.diffuse_transmission_color_factor.unwrap_or([1.0; 3]));
    vec![
        (
            Slot::Scattering,
            Channel::Alpha,
            &source.diffuse_transmission_texture,
        ),
        (
            Slot::ScatteringColor,
            Channel::Red,
            &source.diffuse_transmission_color_texture,
        ),
    ]
}

/// Light that passes in the base colour needs no colour of its own, and so fits the G-buffer.
pub(super) fn simplify_diffuse_transmission(material: &mut Material) {
    let same_factor = material
        .scattering_color
        .is_some_and(|color| color == material.base_color[..3]);
    let same_map =
        material.textures.get(&Slot::ScatteringColor) == material.textures.get(&Slot::BaseColor);
    if same_factor && same_map {
        material.scattering_color = None;
        material.textures.remove(&Slot::ScatteringColor);
    }
}

/// Specular-glossiness without loss: a dielectric of infinite index, whose reflectance is its specular colour.
pub(super) fn read_glossy<'a>(
    source: &'a SpecularGlossiness,
    material: &mut Material,
) -> [Map<'a>; 3] {
    let packed = &source.specular_glossiness_texture;
    let smoothest = 1.0 - source.glossiness_factor.unwrap_or(1.0);
    material.base_color = source.diffuse_factor.unwrap_or([1.0; 4]);
    material.specular_color = source.specular_factor.unwrap_or([1.0; 3]);
    material.metallic = 0.0;
    material.ior = 0.0;
    (material.min_roughness, material.roughness) = if packed.is_some() {
        (smoothest, 1.0)
    } else {
        (0.0, smoothest)
    };
    [
        (Slot::BaseColor, Channel::Red, &source.diffuse_texture),
        (Slot::SpecularColor, Channel::Red, packed),
        (Slot::Roughness, Channel::InverseAlpha, packed),
    ]
}
