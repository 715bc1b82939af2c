//! Cooks an image into a texture with a full chain of mips.

mod astc;
mod blocks;
mod bump;
mod channels;
mod cutout;
mod encode;
mod exact;
mod gaussian;
mod ground;
mod hdr;
mod layer;
mod mips;
mod normals;
mod params;
mod pixel_art;
mod plain;
mod resample;
mod texels;

use std::sync::Arc;

use image::DynamicImage;

use crate::decode::{
    BYTES_PER_PIXEL, apply_color_profile, decode_faces, decoders, has_color_profile, only_face,
};
pub use crate::srgb::{srgb_code, srgb_to_linear};
use crate::{BakeError, Recipe};
pub use layer::{LayerKind, LayerParams};
pub use normals::Convention;
pub use params::{Encoding, TextureParams, Usage};

/// Returns the recipe of [`bake`]. The bytes of BC1, BC3, BC6H and ASTC depend on the instruction
/// set that the encoder picks.
pub fn recipe() -> Recipe {
    macro_rules! tools {
        ($instructions:literal) => {
            concat!(
                decoders!(),
                ", ctt-astcenc 0.6.1, intel_tex_2 0.5.0, texpresso 2.0.2, ",
                $instructions
            )
        };
    }
    #[cfg(target_arch = "x86_64")]
    let tools = if std::arch::is_x86_feature_detected!("avx2") {
        tools!("avx2")
    } else {
        tools!("sse")
    };
    #[cfg(not(target_arch = "x86_64"))]
    let tools = tools!("neon");
    Recipe {
        name: "texture",
        version: 6,
        tools,
    }
}

/// The memory that baking an image of this size takes at its peak, roughly, in bytes.
pub fn working_memory(size: (u32, u32)) -> u64 {
    let (width, height) = size;
    u64::from(width) * u64::from(height) * BYTES_PER_PIXEL
}

/// A decoded image file, from which any number of textures can be baked. Clones share the pixels,
/// and the last to be baked reuses their memory.
#[derive(Clone)]
pub struct DecodedImage {
    /// The image, or a cube map's six faces.
    faces: Vec<Arc<DynamicImage>>,
}

impl DecodedImage {
    /// Decodes a file once, and returns an image for each entry of `applies_profile`. That says
    /// whether the image is converted from the file's ICC profile to sRGB.
    pub fn for_each_use(file: &[u8], applies_profile: &[bool]) -> Result<Vec<Self>, BakeError> {
        let faces = decode_faces(file)?.into_iter().map(Arc::new).collect();
        let mut images = vec![Self { faces }; applies_profile.len()];
        if !applies_profile.contains(&true) || images[0].faces.len() > 1 || !has_color_profile(file)
        {
            return Ok(images);
        }
        let mut colors = Vec::new();
        for (image, &applies) in images.iter_mut().zip(applies_profile) {
            if applies {
                colors.push(image);
            }
        }
        let original = colors
            .iter_mut()
            .filter_map(|image| image.faces.pop())
            .last();
        let original = Arc::unwrap_or_clone(original.expect("some use applies the profile"));
        let converted = Arc::new(apply_color_profile(file, original));
        for image in colors {
            image.faces.push(converted.clone());
        }
        Ok(images)
    }

    /// Decodes a file for one use.
    pub fn new(file: &[u8], applies_profile: bool) -> Result<Self, BakeError> {
        Ok(Self::for_each_use(file, &[applies_profile])?.remove(0))
    }

    /// The image, or a cube map's six faces.
    pub fn into_faces(self) -> Vec<DynamicImage> {
        self.faces.into_iter().map(Arc::unwrap_or_clone).collect()
    }

    /// Builds the artefact of a texture.
    pub fn bake(self, params: TextureParams) -> Result<Vec<u8>, BakeError> {
        let baked = if params.allow_cube && self.faces.len() > 1 {
            plain::bake_cube(self.faces, params)
        } else {
            plain::bake_image(only_face(self.faces)?, params)
        };
        Ok(baked.write(params.encoding))
    }

    /// Builds the artefact of one layer of a texture array.
    pub fn bake_layer(self, params: LayerParams) -> Result<Vec<u8>, BakeError> {
        Ok(layer::bake(only_face(self.faces)?, params).write(params.encoding))
    }
}

/// Builds the artefact of a texture from an image file's bytes.
pub fn bake(file: &[u8], params: impl Into<TextureParams>) -> Result<Vec<u8>, BakeError> {
    let params = params.into();
    DecodedImage::new(file, params.apply_profile)?.bake(params)
}

/// Builds the artefact of one layer of a texture array from an image file's bytes.
pub fn bake_layer(file: &[u8], params: LayerParams) -> Result<Vec<u8>, BakeError> {
    DecodedImage::new(file, params.applies_profile())?.bake_layer(params)
}

#[cfg(test)]
mod tests {
    use cookhouse_fixtures::images::png;

    use super::*;

    #[test]
    fn all_uses_of_a_file_share_one_decoded_image() {
        let file = png(8, 8, |x, y| [x as u8, y as u8, 0, 255]);
        let images = DecodedImage::for_each_use(&file, &[true, false, false]).unwrap();
        assert_eq!(Arc::strong_count(&images[0].faces[0]), 3);
    }
}
