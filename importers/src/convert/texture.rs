//! FBX textures and MTL maps.

use std::collections::BTreeMap;

use cookhouse_formats::scene::{Channel, TextureUse, Wrap};
use glam::{Affine2, DAffine2, DVec2};

use super::map_options::MapOptions;
use crate::builder::Builder;
use crate::error::Result;
use crate::obj::number_signs;
use crate::paths;

/// Between coordinates that start at the image's bottom left and at its top left.
const FLIP_V: DAffine2 = DAffine2::from_cols(DVec2::X, DVec2::NEG_Y, DVec2::Y);

/// Adds the images of one material's textures to the model.
pub(super) struct Textures<'a> {
    /// The model's index for each embedded image so far, by the address at which ufbx keeps it.
    pub(super) embedded: &'a mut BTreeMap<*const u8, u32>,
    /// What the material's relative paths start from.
    pub(super) folder: &'a str,
    /// The name of the mesh's second coordinate set.
    pub(super) second_set: Option<&'a str>,
    pub(super) builder: &'a mut Builder,
}

/// The file texture behind a map. A layered or shader texture is reduced to its first.
pub(super) fn file_of(map: &ufbx::MaterialMap) -> Option<&ufbx::Texture> {
    let files = &map
        .texture
        .as_deref()
        .filter(|_| map.texture_enabled)?
        .file_textures;
    files
        .into_iter()
        .find(|file| !file.content.is_empty() || !reference(file).is_empty())
}

/// The path that the texture gives; the relative one if it has both.
pub(super) fn reference(texture: &ufbx::Texture) -> &str {
    match MapOptions::of(texture) {
        Some(options) => options.path,
        None if texture.relative_filename.is_empty() => &texture.absolute_filename,
        None => &texture.relative_filename,
    }
}

impl Textures<'_> {
    /// `channel` applies unless an MTL option picks another.
    pub(super) fn get(
        &mut self,
        map: &ufbx::MaterialMap,
        channel: Channel,
    ) -> Result<Option<TextureUse>> {
        let layers = map
            .texture
            .as_deref()
            .filter(|_| map.texture_enabled)
            .map(|texture| texture.file_textures.len());
        if layers.is_some_and(|layers| layers != 1) {
            self.builder.warn("layered and procedural textures are reduced to their first image, if they have one");
        }
        file_of(map)
            .map(|texture| self.get_file(texture, channel))
            .transpose()
    }

    /// The same for a texture that is a file.
    pub(super) fn get_file(
        &mut self,
        texture: &ufbx::Texture,
        channel: Channel,
    ) -> Result<TextureUse> {
        let options = MapOptions::of(texture);
        let channel = options
            .as_ref()
            .and_then(|options| options.channel)
            .unwrap_or(channel);
        let mut used = TextureUse::new(self.image(texture)?, channel);
        used.uv_set = u8::from(self.second_set == Some(&texture.uv_set));
        let flipped = FLIP_V * transform(texture, options.as_ref()) * FLIP_V;
        used.transform =
            Affine2::from_cols_array(&flipped.to_cols_array().map(|value| value as f32));
        let clamp = options.is_some_and(|options| options.clamp);
        used.sampler.wrap = [texture.wrap_u, texture.wrap_v].map(|mode| {
            if clamp || mode == ufbx::WrapMode::Clamp {
                Wrap::Clamp
            } else {
                Wrap::Repeat
            }
        });
        Ok(used)
    }

    fn image(&mut self, texture: &ufbx::Texture) -> Result<u32> {
        let reference = reference(texture);
        if texture.content.is_empty() {
            return Ok(self
                .builder
                .image_file(paths::join(self.folder, &number_signs::restored(reference))));
        }
        if let Some(&known) = self.embedded.get(&texture.content.as_ptr()) {
            return Ok(known);
        }
        let name = if reference.is_empty() {
            &texture.element.name
        } else {
            paths::split(reference).1
        };
        let added = self
            .builder
            .embedded_image(name.to_owned(), &texture.content)?;
        self.embedded.insert(texture.content.as_ptr(), added);
        Ok(added)
    }
}

/// From the file's coordinates to the image's, both starting at the bottom left.
fn transform(texture: &ufbx::Texture, options: Option<&MapOptions>) -> DAffine2 {
    let m = &texture.texture_to_uv;
    match options {
        Some(options) => {
            DAffine2::from_translation(options.offset) * DAffine2::from_scale(options.scale)
        }
        None => DAffine2::from_cols_array(&[m.m00, m.m10, m.m01, m.m11, m.m03, m.m13]),
    }
}
