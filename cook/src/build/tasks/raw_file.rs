//! The task that stores a file as it is.

use cookhouse_bake::{BakeError, Recipe};
use cookhouse_formats::pack::RawFile;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::task::Task;

#[derive(Serialize, Deserialize)]
pub(crate) struct RawFileTask {
    pub(crate) file: ByteBuf,
}

impl RawFileTask {
    pub(crate) const RECIPE: Recipe = Recipe {
        name: "raw",
        version: 2,
        tools: "",
    };
}

impl Task for RawFileTask {
    const NAME: &'static str = "RawFile";

    fn recipe(&self) -> Recipe {
        Self::RECIPE
    }

    fn run(self) -> Result<Vec<u8>, BakeError> {
        Ok(RawFile::write(&self.file))
    }
}
