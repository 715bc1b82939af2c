//! The game's own files: where they lie, and how they are written.

use std::io::Read;
use std::path::{Path, PathBuf};

use crate::GameError;

/// The most bytes in a saved game, a recording or a file of settings.
pub(crate) const MOST_BYTES: u64 = 256 << 20;

/// The folders of one game for one user.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct UserFolders {
    /// Has `settings.toml`.
    pub settings: PathBuf,
    /// Has `SLOT.save` for each saved game.
    pub saves: PathBuf,
}

impl UserFolders {
    /// The platform's own for a game of this name, if it has any.
    pub fn of(game: &str) -> Option<Self> {
        let own = |base: PathBuf| base.join("cookhouse").join(game);
        Some(Self {
            settings: own(dirs::config_dir()?),
            saves: own(dirs::data_dir()?).join("saves"),
        })
    }

    /// Both within one folder.
    pub fn within(folder: &Path) -> Self {
        Self {
            settings: folder.into(),
            saves: folder.join("saves"),
        }
    }
}

pub(crate) fn read_text(path: &Path) -> Result<String, GameError> {
    let mut text = String::new();
    let read = std::fs::File::open(path)
        .and_then(|file| file.take(MOST_BYTES + 1).read_to_string(&mut text));
    match read.map_err(|cause| GameError::in_file(path, cause))? as u64 {
        ..=MOST_BYTES => Ok(text
            .strip_prefix('\u{feff}')
            .map(String::from)
            .unwrap_or(text)),
        _ => Err(GameError::in_file(path, "it is over 256 MiB")),
    }
}

/// Replaces a file once its new bytes are on the disk. So `path` is always whole, old or new.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<(), GameError> {
    cookhouse_outputs::write_durably(path, bytes)
        .map_err(|cause| GameError::in_file(path, format!("cannot write it: {cause}")))
}
