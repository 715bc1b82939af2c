//! Reads the clearcoat, sheen and other layers of the authoring tools' PBR shaders and of MTL's PBR extension.

use cookhouse_formats::scene::{Channel, Material, Slot};
use ufbx::{MaterialMap, ShaderType};

use super::material_map::{attach_texture, color, scalar};
use super::texture::TextureImporter;
use crate::error::Result;

/// Returns the factor for `slot`: 1 if the map has a texture, which is then attached, or else its constant or 0.
fn read_factor(
    material: &mut Material,
    slot: Slot,
    map: &MaterialMap,
    textures: &mut TextureImporter,
) -> Result<f32> {
    if map.feature_disabled {
        return Ok(0.0);
    }
    if attach_texture(material, slot, map, Channel::Red, textures)? {
        return Ok(1.0);
    }
    Ok(scalar(map).unwrap_or(0.0))
}

/// A shader keeps values for the layers that it has switched off, so only layers with a strength are read.
pub(super) fn set_layers(
    material: &mut Material,
    source: &ufbx::Material,
    textures: &mut TextureImporter,
) -> Result<()> {
    let pbr = &source.pbr;
    let is_mtl = source.shader_type == ShaderType::WavefrontMtl;
    material.ior = scalar(&pbr.specular_ior)
        .filter(|&ior| ior >= 1.0)
        .unwrap_or(material.ior);

    // MTL's `Tf` is a filter colour, which exporters set to white on opaque materials too.
    if source.features.transmission.enabled && !is_mtl {
        material.transmission = read_factor(
            material,
            Slot::Transmission,
            &pbr.transmission_factor,
            textures,
        )?;
    }
    set_clearcoat(material, source, textures)?;
    set_sheen(material, source, textures)?;
    material.anisotropy.strength = read_factor(
        material,
        Slot::Anisotropy,
        &pbr.specular_anisotropy,
        textures,
    )?;
    if material.anisotropy.strength > 0.0 {
        // These shaders give the rotation as a fraction of a full turn.
        material.anisotropy.rotation =
            scalar(&pbr.specular_rotation).unwrap_or(0.0) * std::f32::consts::TAU;
    }
    set_thin_film(material, source);
    Ok(())
}

fn set_clearcoat(
    material: &mut Material,
    source: &ufbx::Material,
    textures: &mut TextureImporter,
) -> Result<()> {
    let pbr = &source.pbr;
    material.clearcoat.strength =
        read_factor(material, Slot::Clearcoat, &pbr.coat_factor, textures)?;
    if material.clearcoat.strength > 0.0 {
        material.clearcoat.roughness = read_factor(
            material,
            Slot::ClearcoatRoughness,
            &pbr.coat_roughness,
            textures,
        )?;
        attach_texture(
            material,
            Slot::ClearcoatNormal,
            &pbr.coat_normal,
            Channel::Red,
            textures,
        )?;
    }
    Ok(())
}

fn set_sheen(
    material: &mut Material,
    source: &ufbx::Material,
    textures: &mut TextureImporter,
) -> Result<()> {
    let pbr = &source.pbr;
    // MTL gives sheen only a colour, so its weight is 1 there.
    let is_mtl = source.shader_type == ShaderType::WavefrontMtl;
    let sheen = scalar(&pbr.sheen_factor).unwrap_or(if is_mtl { 1.0 } else { 0.0 });
    if source.features.sheen.enabled && sheen > 0.0 {
        let has_texture = attach_texture(
            material,
            Slot::SheenColor,
            &pbr.sheen_color,
            Channel::Red,
            textures,
        )?;
        let sheen_color = match color(&pbr.sheen_color) {
            Some(constant) if !has_texture => constant,
            _ => [1.0; 3],
        };
        material.sheen.color = sheen_color.map(|value| value * sheen);
        material.sheen.roughness = scalar(&pbr.sheen_roughness).unwrap_or(material.roughness);
    }
    Ok(())
}

/// OpenPBR gives its film a weight and a thickness in micrometres. The older shaders give only nanometres.
fn set_thin_film(material: &mut Material, source: &ufbx::Material) {
    let pbr = &source.pbr;
    let weight = scalar(&pbr.thin_film_factor);
    let thickness = scalar(&pbr.thin_film_thickness).unwrap_or(0.0);
    if thickness > 0.0 && weight != Some(0.0) {
        let nanometres = if source.shader_type == ShaderType::OpenpbrMaterial {
            thickness * 1000.0
        } else {
            thickness
        };
        material.iridescence.strength = weight.unwrap_or(1.0);
        material.iridescence.thickness = [nanometres; 2];
        material.iridescence.ior = scalar(&pbr.thin_film_ior).unwrap_or(material.iridescence.ior);
    }
}
