//! The task that bakes an image into a texture, an array layer or an environment map.

use cookhouse_bake::texture::{self, DecodedImage, LayerParams, TextureParams};
use cookhouse_bake::{BakeError, Recipe, lighting};
use cookhouse_cache::Digest;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::task::Task;
use crate::records::Derivation;

/// The kind of artefact to bake from an image, with its parameters.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) enum ImageParams {
    Texture(TextureParams),
    /// A layer of the texture arrays that overlays, decals and terrain sample.
    Layer(LayerParams),
    Environment,
}

impl ImageParams {
    fn recipe(self) -> Recipe {
        match self {
            Self::Texture(_) | Self::Layer(_) => texture::recipe(),
            Self::Environment => lighting::RECIPE,
        }
    }

    /// Whether the image is converted from its ICC profile to sRGB.
    pub(crate) fn applies_profile(self) -> bool {
        match self {
            Self::Texture(params) => params.apply_profile,
            Self::Layer(params) => params.applies_profile(),
            Self::Environment => false,
        }
    }

    pub(crate) fn bake(self, image: DecodedImage) -> Result<Vec<u8>, BakeError> {
        match self {
            Self::Texture(params) => image.bake(params),
            Self::Layer(params) => image.bake_layer(params),
            Self::Environment => Ok(lighting::environment_of_faces(image.into_faces())),
        }
    }

    pub(crate) fn derivation(self, content: Digest) -> Derivation {
        Derivation::new(self.recipe(), &self).with_input("image", Some(content))
    }
}

/// Estimates the memory that baking an image file takes. An unreadable one counts as 0, as its bake soon fails.
pub(crate) fn image_memory(file: &[u8]) -> u64 {
    cookhouse_bake::decoded_size(file).map_or(0, texture::working_memory)
}

#[derive(Serialize, Deserialize)]
pub(crate) struct ImageTask {
    pub(crate) file: ByteBuf,
    pub(crate) params: ImageParams,
}

impl Task for ImageTask {
    const NAME: &'static str = "Image";

    fn recipe(&self) -> Recipe {
        self.params.recipe()
    }

    fn run(self) -> Result<Vec<u8>, BakeError> {
        let image = DecodedImage::new(&self.file, self.params.applies_profile())?;
        drop(self.file);
        self.params.bake(image)
    }
}
