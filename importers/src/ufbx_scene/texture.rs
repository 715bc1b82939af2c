//! FBX textures and MTL maps.

use std::collections::BTreeMap;

use cookhouse_formats::scene::{Channel, TextureUse, Wrap};
use glam::DAffine2;

use super::map_options::MapOptions;
use super::placeholder::restore_hash_signs;
use crate::axes::flip_uv_transform;
use crate::builder::ModelBuilder;
use crate::error::Result;
use crate::paths;

/// Words in a file name that suggest a normal map.
const NORMAL_MAP_WORDS: [&str; 7] = ["n", "nm", "nor", "norm", "nrm", "nml", "ddn"];

/// Whether an image's file is named like a normal map.
pub fn is_named_like_normal_map(reference: &str) -> bool {
    let (_, file_name) = paths::split(reference);
    let name = file_name.to_lowercase();
    let mut words = name.split(|c: char| !c.is_alphabetic());
    name.contains("normal") || words.any(|word| NORMAL_MAP_WORDS.contains(&word))
}

/// Adds the images of one material's textures to the model.
pub(super) struct TextureImporter<'a> {
    /// The model's index for each embedded image so far, by the address at which ufbx keeps it.
    pub(super) embedded_images: &'a mut BTreeMap<*const u8, u32>,
    /// The folder that the material's relative paths start from.
    pub(super) folder: &'a str,
    /// The mesh whose coordinate sets the textures name.
    pub(super) mesh: &'a ufbx::Mesh,
    pub(super) builder: &'a mut ModelBuilder,
}

/// The file texture behind a map. A layered or shader texture is reduced to its first image.
pub(super) fn file_texture(map: &ufbx::MaterialMap) -> Option<&ufbx::Texture> {
    let mut files = (&enabled_texture(map)?.file_textures).into_iter();
    files.find(|file| !file.content.is_empty() || !texture_path(file).is_empty())
}

fn enabled_texture(map: &ufbx::MaterialMap) -> Option<&ufbx::Texture> {
    if map.texture_enabled {
        map.texture.as_deref()
    } else {
        None
    }
}

/// The texture's path. The relative path is preferred to the absolute one.
pub(super) fn texture_path(texture: &ufbx::Texture) -> &str {
    match MapOptions::of(texture) {
        Some(options) => options.path,
        None if texture.relative_filename.is_empty() => &texture.absolute_filename,
        None => &texture.relative_filename,
    }
}

/// The number of the mesh's coordinate set that a texture names, or 0 if none has that name.
pub(super) fn uv_set_number(texture: &ufbx::Texture, mesh: &ufbx::Mesh) -> u8 {
    let wanted: &str = &texture.uv_set;
    let mut sets = (0..=u8::MAX).zip(mesh.uv_sets.iter());
    sets.find(|(_, set)| set.name == wanted)
        .map_or(0, |(number, _)| number)
}

impl TextureImporter<'_> {
    /// Imports the map's texture, if it has one. `channel` applies unless an MTL option picks another.
    pub(super) fn import_map(
        &mut self,
        map: &ufbx::MaterialMap,
        channel: Channel,
    ) -> Result<Option<TextureUse>> {
        if enabled_texture(map).is_some_and(|texture| texture.file_textures.len() != 1) {
            self.builder.warn(
                "layered and procedural textures are reduced to their first image, if they have one",
            );
        }
        match file_texture(map) {
            Some(texture) => Ok(Some(self.import_file(texture, channel)?)),
            None => Ok(None),
        }
    }

    /// Imports a texture that is a single image, with its UV set, transform and wrap modes.
    pub(super) fn import_file(
        &mut self,
        texture: &ufbx::Texture,
        channel: Channel,
    ) -> Result<TextureUse> {
        let options = MapOptions::of(texture);
        let channel = options
            .as_ref()
            .and_then(|options| options.channel)
            .unwrap_or(channel);
        let mut texture_use = TextureUse::new(self.import_image(texture)?, channel);
        texture_use.uv_set = uv_set_number(texture, self.mesh);
        texture_use.transform = flip_uv_transform(transform(texture, options.as_ref()));
        let clamp = options.is_some_and(|options| options.clamp);
        texture_use.sampler.wrap = [texture.wrap_u, texture.wrap_v].map(|mode| {
            if clamp || mode == ufbx::WrapMode::Clamp {
                Wrap::Clamp
            } else {
                Wrap::Repeat
            }
        });
        Ok(texture_use)
    }

    fn import_image(&mut self, texture: &ufbx::Texture) -> Result<u32> {
        let reference = texture_path(texture);
        if texture.content.is_empty() {
            return Ok(self
                .builder
                .add_image_file(paths::join(self.folder, &restore_hash_signs(reference))));
        }
        if let Some(&index) = self.embedded_images.get(&texture.content.as_ptr()) {
            return Ok(index);
        }
        let name = if reference.is_empty() {
            &texture.element.name
        } else {
            paths::split(reference).1
        };
        let index = self
            .builder
            .add_embedded_image(name.to_owned(), &texture.content)?;
        self.embedded_images.insert(texture.content.as_ptr(), index);
        Ok(index)
    }
}

/// The transform from the mesh's texture coordinates to the image's. Both start at the bottom left.
fn transform(texture: &ufbx::Texture, options: Option<&MapOptions>) -> DAffine2 {
    let matrix = &texture.texture_to_uv;
    match options {
        Some(options) => {
            DAffine2::from_translation(options.offset) * DAffine2::from_scale(options.scale)
        }
        None => DAffine2::from_cols_array(&[
            matrix.m00, matrix.m10, matrix.m01, matrix.m11, matrix.m03, matrix.m13,
        ]),
    }
}
