//! The tasks that bake a game's sounds and fonts.

use cookhouse_bake::{BakeError, Recipe, font, sound};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::task::Task;

#[derive(Serialize, Deserialize)]
pub(crate) struct SoundTask {
    pub(crate) file: ByteBuf,
}

impl Task for SoundTask {
    const NAME: &'static str = "Sound";

    fn recipe(&self) -> Recipe {
        sound::RECIPE
    }

    fn run(self) -> Result<Vec<u8>, BakeError> {
        sound::bake(self.file.into_vec())
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct FontTask {
    pub(crate) file: ByteBuf,
    /// The characters to bake besides ASCII.
    pub(crate) characters: String,
}

impl Task for FontTask {
    const NAME: &'static str = "Font";

    fn recipe(&self) -> Recipe {
        font::RECIPE
    }

    fn run(self) -> Result<Vec<u8>, BakeError> {
        font::bake(&self.file, &self.characters)
    }
}
