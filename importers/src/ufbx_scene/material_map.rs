//! Reads a ufbx `MaterialMap`, which is one input of a shader: a constant, a texture or both.

use cookhouse_formats::scene::{Channel, Material, Slot};
use ufbx::MaterialMap;

use super::texture::TextureImporter;
use crate::error::Result;

/// The map's constant as a number, if it has one.
pub(super) fn scalar(map: &MaterialMap) -> Option<f32> {
    map.has_value.then_some(map.value_vec4.x as f32)
}

/// The map's constant as a colour, if it has one. A single number gives grey.
pub(super) fn color(map: &MaterialMap) -> Option<[f32; 3]> {
    if !map.has_value {
        return None;
    }
    let ufbx::Vec4 { x, y, z, .. } = map.value_vec4;
    let color = if map.value_components == 1 {
        [x; 3]
    } else {
        [x, y, z]
    };
    Some(color.map(|value| value as f32))
}

/// The mean of the components of the map's colour.
pub(super) fn mean(map: &MaterialMap) -> Option<f32> {
    color(map).map(|[r, g, b]| (r + g + b) / 3.0)
}

/// Puts the map's texture in `slot` of `material`. Returns whether the map has a texture.
pub(super) fn attach_texture(
    material: &mut Material,
    slot: Slot,
    map: &MaterialMap,
    channel: Channel,
    textures: &mut TextureImporter,
) -> Result<bool> {
    let Some(texture) = textures.import_map(map, channel)? else {
        return Ok(false);
    };
    material.textures.insert(slot, texture);
    Ok(true)
}
