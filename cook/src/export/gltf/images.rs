//! Decodes cooked textures, and combines them into the PNG images that glTF's materials read.

use std::collections::HashMap;

use anyhow::Result;
use cookhouse_formats::pack::Pack;
use cookhouse_formats::texture::TextureShape;
use image::imageops::{FilterType, resize};
use image::{Rgba, RgbaImage};
use serde_json::json;

use super::document::Document;
use crate::export::decode::{decode_image, is_normal_map, peak_value, png_file};

/// The channels of an image that a cooked texture goes into.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Channels {
    /// A colour or a normal keeps all of its channels.
    All,
    /// A direction keeps its two channels.
    RedGreen,
    /// A mask goes into red, green and blue.
    Grey,
    Green,
    Blue,
    Alpha,
}

impl Channels {
    /// For each channel of the image, the channel of the texture that multiplies it.
    fn sources(self) -> [Option<usize>; 4] {
        match self {
            Self::All => [Some(0), Some(1), Some(2), Some(3)],
            Self::RedGreen => [Some(0), Some(1), None, None],
            Self::Grey => [Some(0), Some(0), Some(0), None],
            Self::Green => [None, Some(0), None, None],
            Self::Blue => [None, None, Some(0), None],
            Self::Alpha => [None, None, None, Some(0)],
        }
    }
}

/// One texture's share of an image. An image is white, multiplied by each of its layers.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Layer {
    pub(super) texture: u32,
    pub(super) channels: Channels,
    /// The values that the texture's 0 and 255 become.
    pub(super) range: [u8; 2],
    /// Whether it is enlarged without blending texels.
    pub(super) nearest: bool,
}

#[derive(Clone, Copy)]
pub(super) struct StoredImage {
    pub(super) index: usize,
    /// What the image's colours must be multiplied by. It is above 1 only for an HDR texture.
    pub(super) gain: f32,
}

pub(super) struct Images<'a> {
    pack: &'a Pack,
    stored: HashMap<Vec<Layer>, StoredImage>,
}

impl<'a> Images<'a> {
    pub(super) fn new(pack: &'a Pack) -> Self {
        Self {
            pack,
            stored: HashMap::new(),
        }
    }

    /// Returns the image that is made of these layers, of which there is at least one.
    pub(super) fn get_or_add(
        &mut self,
        document: &mut Document,
        mut layers: Vec<Layer>,
    ) -> Result<StoredImage> {
        // A lone layer is never enlarged, so its filter does not matter. Clearing it lets uses with
        // either filter share one image.
        if let [only] = &mut layers[..] {
            only.nearest = false;
        }
        if let Some(&image) = self.stored.get(&layers) {
            return Ok(image);
        }
        let mut gain = 1.0;
        let mut decoded = Vec::new();
        let mut names = Vec::new();
        for layer in &layers {
            let (shape, mip) = self.largest_mip(layer.texture)?;
            let peak = peak_value(shape, &mip)?;
            gain *= peak;
            decoded.push(decode_image(shape, &mip, peak)?);
            // A cooked normal map has green up, as glTF wants. A source's name such as `wall_dx`
            // would tell an importer otherwise.
            if is_normal_map(shape.format) {
                names.push("normals");
            } else {
                names.push(&self.pack.manifest().textures[layer.texture as usize].name);
            }
        }
        names.dedup();
        let view = document
            .binary
            .add_view(png_file(&combine(&layers, decoded))?.into());
        let json =
            json!({ "name": names.join(" + "), "mimeType": "image/png", "bufferView": view });
        let index = document.push("images", json);
        let image = StoredImage { index, gain };
        self.stored.insert(layers, image);
        Ok(image)
    }

    fn largest_mip(&self, index: u32) -> Result<(TextureShape, Vec<u8>)> {
        let (texture, bytes) = self.pack.texture(index)?;
        let mip = texture
            .read_mip(&bytes, 0)
            .map_err(|cause| cause.in_file(bytes.path()))?;
        Ok((texture.shape, mip))
    }
}

/// The result is as wide and as high as the largest of `textures`, which has one for each layer.
fn combine(layers: &[Layer], textures: Vec<RgbaImage>) -> RgbaImage {
    let width = textures.iter().map(RgbaImage::width).fold(1, u32::max);
    let height = textures.iter().map(RgbaImage::height).fold(1, u32::max);
    let mut image = RgbaImage::from_pixel(width, height, Rgba([u8::MAX; 4]));
    for (layer, mut texture) in layers.iter().zip(textures) {
        if texture.dimensions() != (width, height) {
            let filter = if layer.nearest {
                FilterType::Nearest
            } else {
                FilterType::Triangle
            };
            texture = resize(&texture, width, height, filter);
        }
        let sources = layer.channels.sources();
        let [low, high] = layer.range.map(f32::from);
        for (pixel, texel) in image.pixels_mut().zip(texture.pixels()) {
            for (value, source) in pixel.0.iter_mut().zip(sources) {
                if let Some(channel) = source {
                    let factor = low + (high - low) * f32::from(texel[channel]) / 255.0;
                    *value = (f32::from(*value) * factor / 255.0 + 0.5) as u8;
                }
            }
        }
    }
    image
}
