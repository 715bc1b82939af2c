//! Steps that make one artefact: their keys, and their way through the cache.

use std::path::Path;

use anyhow::{Context, Result};
use cookhouse_bake::texture::{self, TextureParams};
use cookhouse_bake::{BakeError, Recipe, lighting};
use cookhouse_cache::{Digest, Key, KeyBuilder};
use cookhouse_formats::ContentHash;
use cookhouse_formats::pack::ArtefactRef;

use super::Cache;

/// A finished step.
#[derive(Clone, Copy)]
pub(super) struct Made {
    pub(super) artefact: ArtefactRef,
    pub(super) cached: bool,
}

/// Parameters enter a key in their `Debug` form, which is derived and so cannot leave a field out.
pub(super) fn key(recipe: Recipe, parameters: &impl std::fmt::Debug, content: Digest) -> Key {
    let tools = KeyBuilder::new(recipe.name, recipe.version).bytes(recipe.tools.as_bytes());
    tools.bytes(format!("{parameters:?}").as_bytes()).content(Some(content)).finish()
}

/// What to make of an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum ImageRecipe {
    Texture(TextureParams),
    Environment,
}

impl ImageRecipe {
    pub(super) fn key(self, content: Digest) -> Key {
        let recipe = match self {
            Self::Texture(_) => texture::recipe(),
            Self::Environment => lighting::RECIPE,
        };
        key(recipe, &self, content)
    }

    pub(super) fn bake(self, file: &[u8]) -> Result<Vec<u8>, BakeError> {
        match self {
            Self::Texture(params) => texture::bake(file, params),
            Self::Environment => lighting::environment(file),
        }
    }
}

/// The memory that baking an image takes. One that cannot be read takes none: its step soon fails.
pub(super) fn image_memory(file: &[u8]) -> u64 {
    cookhouse_bake::decoded_size(file).map_or(0, texture::working_memory)
}

impl Cache {
    /// The artefact recorded for `key`, if its object is there and whole.
    pub(super) fn find(&self, key: Key) -> Option<Made> {
        let artefact: ArtefactRef = rmp_serde::from_slice(&self.store.result(key)?).ok()?;
        let digest = Digest(artefact.hash.0);
        (self.hashes.digest(&self.store.object_path(digest)).ok()? == digest).then_some(Made { artefact, cached: true })
    }

    /// The bytes of an artefact that this build made or found.
    pub(super) fn bytes(&self, artefact: &ArtefactRef) -> Result<Vec<u8>> {
        let lost = || format!("the cache lost object {} during the build; cook again", artefact.hash);
        self.store.object(Digest(artefact.hash.0)).with_context(lost)
    }

    /// Stores a new artefact. The object goes first, so a result never names one that is yet to come.
    pub(super) fn keep(&self, key: Key, bytes: &[u8]) -> Result<Made> {
        let digest = self.store.put_object(bytes).with_context(|| self.unwritable())?;
        let artefact = ArtefactRef::new(ContentHash(digest.0), bytes)?;
        self.record(key, &artefact)?;
        Ok(Made { artefact, cached: false })
    }

    pub(super) fn record(&self, key: Key, result: &impl serde::Serialize) -> Result<()> {
        self.store.put_result(key, &rmp_serde::to_vec_named(result)?).with_context(|| self.unwritable())
    }

    fn unwritable(&self) -> String {
        format!("cannot write to the cache {}", self.store.root().display())
    }

    /// The artefact for an image file, or else the memory that baking it takes.
    pub(super) fn probe_image(&self, path: &Path, recipe: ImageRecipe) -> Result<Result<Made, u64>> {
        if let Some(made) = self.hashes.remembered(path).and_then(|content| self.find(recipe.key(content))) {
            return Ok(Ok(made));
        }
        let (content, bytes) = self.hashes.read(path)?;
        Ok(self.find(recipe.key(content)).ok_or_else(|| image_memory(&bytes)))
    }

    /// Bakes an image file. The key comes from the very bytes that are baked, whatever was probed.
    pub(super) fn bake_image(&self, path: &Path, recipe: ImageRecipe) -> Result<Made> {
        let (content, bytes) = self.hashes.read(path)?;
        self.keep(recipe.key(content), &recipe.bake(&bytes)?)
    }
}
