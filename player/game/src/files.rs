//! The locations of saved games and user settings, and the functions that read and write those
//! files.

use std::io::Read;
use std::path::{Path, PathBuf};

use crate::GameError;

/// The most bytes in a saved game, a recording or a file of settings.
pub(crate) const MAX_FILE_BYTES: u64 = 256 << 20;

/// The folders of one game for one user.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct UserFolders {
    /// The folder that holds `settings.toml`.
    pub settings: PathBuf,
    /// The folder that holds `SLOT.save` for each saved game.
    pub saves: PathBuf,
}

impl UserFolders {
    /// The platform's folders for a game of this name, if the platform has any.
    pub fn of(game: &str) -> Option<Self> {
        let game_folder = |base: PathBuf| base.join("cookhouse").join(game);
        Some(Self {
            settings: game_folder(dirs::config_dir()?),
            saves: game_folder(dirs::data_dir()?).join("saves"),
        })
    }

    /// Keeps both the settings and the saved games within one folder.
    pub fn within(folder: &Path) -> Self {
        Self {
            settings: folder.into(),
            saves: folder.join("saves"),
        }
    }
}

/// Reads a text file of limited size, without its byte order mark.
pub(crate) fn read_text(path: &Path) -> Result<String, GameError> {
    let mut text = String::new();
    let read = std::fs::File::open(path)
        .and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_string(&mut text));
    let length = read.map_err(|cause| GameError::in_file(path, cause))?;
    if length as u64 > MAX_FILE_BYTES {
        return Err(GameError::in_file(path, "it is over 256 MiB"));
    }
    Ok(text
        .strip_prefix('\u{feff}')
        .map(String::from)
        .unwrap_or(text))
}

/// Replaces a file only once the new bytes are on disk, so `path` always has either the complete
/// old contents or the complete new ones.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<(), GameError> {
    cookhouse_outputs::write_durably(path, bytes)
        .map_err(|cause| GameError::in_file(path, format!("cannot write it: {cause}")))
}
