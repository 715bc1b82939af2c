//! What the authoring tools' PBR shaders and MTL's PBR fields add to a metallic-roughness material.

use cookhouse_formats::scene::{Channel, Material, Slot};
use ufbx::{MaterialMap, ShaderType};

use super::material::{attach, color, scalar};
use super::texture::Textures;
use crate::error::Result;

/// The map's value, or 1 if it has a texture for `slot`, or else 0.
fn factor(
    material: &mut Material,
    slot: Slot,
    map: &MaterialMap,
    textures: &mut Textures,
) -> Result<f32> {
    if map.feature_disabled {
        return Ok(0.0);
    }
    Ok(if attach(material, slot, map, Channel::Red, textures)? {
        1.0
    } else {
        scalar(map).unwrap_or(0.0)
    })
}

/// A shader keeps values for the layers that it has switched off, so only layers with a strength are read.
pub(super) fn set(
    m: &mut Material,
    source: &ufbx::Material,
    textures: &mut Textures,
) -> Result<()> {
    let pbr = &source.pbr;
    let is_mtl = source.shader_type == ShaderType::WavefrontMtl;
    m.ior = scalar(&pbr.specular_ior)
        .filter(|&ior| ior >= 1.0)
        .unwrap_or(m.ior);

    // MTL's `Tf` is a filter colour, which exporters set to white on opaque materials too.
    if source.features.transmission.enabled && !is_mtl {
        m.transmission = factor(m, Slot::Transmission, &pbr.transmission_factor, textures)?;
    }
    m.clearcoat.strength = factor(m, Slot::Clearcoat, &pbr.coat_factor, textures)?;
    if m.clearcoat.strength > 0.0 {
        m.clearcoat.roughness = factor(m, Slot::ClearcoatRoughness, &pbr.coat_roughness, textures)?;
        attach(
            m,
            Slot::ClearcoatNormal,
            &pbr.coat_normal,
            Channel::Red,
            textures,
        )?;
    }
    let sheen = scalar(&pbr.sheen_factor).unwrap_or(f32::from(is_mtl));
    if source.features.sheen.enabled && sheen > 0.0 {
        let textured = attach(
            m,
            Slot::SheenColor,
            &pbr.sheen_color,
            Channel::Red,
            textures,
        )?;
        m.sheen.color = color(&pbr.sheen_color)
            .filter(|_| !textured)
            .unwrap_or([1.0; 3])
            .map(|value| value * sheen);
        m.sheen.roughness = scalar(&pbr.sheen_roughness).unwrap_or(m.roughness);
    }
    m.anisotropy.strength = factor(m, Slot::Anisotropy, &pbr.specular_anisotropy, textures)?;
    if m.anisotropy.strength > 0.0 {
        m.anisotropy.rotation =
            scalar(&pbr.specular_rotation).unwrap_or(0.0) * std::f32::consts::TAU;
    }
    // OpenPBR gives its film a weight and micrometres; the older shaders give nanometres alone.
    let weight = scalar(&pbr.thin_film_factor);
    let thickness = scalar(&pbr.thin_film_thickness).unwrap_or(0.0);
    if thickness > 0.0 && weight != Some(0.0) {
        let nanometres = if source.shader_type == ShaderType::OpenpbrMaterial {
            thickness * 1000.0
        } else {
            thickness
        };
        m.iridescence.strength = weight.unwrap_or(1.0);
        m.iridescence.thickness = [nanometres; 2];
        m.iridescence.ior = scalar(&pbr.thin_film_ior).unwrap_or(m.iridescence.ior);
    }
    Ok(())
}
