//! Reads and generates the sources that the benchmarks cook.

use std::path::Path;

use cookhouse_fixtures::images::{clouds, png};
use cookhouse_fixtures::noise::Random;
use cookhouse_importers::{Files, Format, Model};

use crate::timing::Result;

struct SiblingFiles<'a>(&'a Path);

impl Files for SiblingFiles<'_> {
    fn read(&mut self, reference: &str) -> std::io::Result<Option<Vec<u8>>> {
        Ok(std::fs::read(self.0.with_file_name(reference)).ok())
    }
}

pub(crate) fn import(path: &Path, format: Format) -> Result<Model> {
    let bytes = std::fs::read(path)?;
    Ok(cookhouse_importers::import(
        format,
        &bytes,
        &mut SiblingFiles(path),
    )?)
}

/// Returns a PNG file of clouds with a little random noise added to each channel.
pub(crate) fn grain(side: u32, variation: u64) -> Vec<u8> {
    let mut random = Random(variation);
    png(side, side, |x, y| {
        clouds(x % 2048, y % 2048).map(|code| code.saturating_add(random.below(6) as u8))
    })
}

/// The `cook` program, which is built beside this one's folder.
pub(crate) fn cook_program() -> Result<String> {
    let path = std::env::current_exe()?.with_file_name("../cook");
    Ok(path.display().to_string())
}
