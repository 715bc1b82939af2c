//! Reads the user's settings and key bindings, and keeps their choices for the next run.

use cookhouse_settings::Preferences;
use cookhouse_settings::{PlayerSettings, Settings};

use super::{Game, settings_file};
use crate::files::{read_text, write_atomically};
use crate::{GameError, UserFolders};

impl Game {
    /// Keeps saved games and the user's settings in these folders, and applies those settings and
    /// bindings. If `settings.toml` cannot be read, saving games still works, and the file is never
    /// overwritten.
    pub fn keep_in(
        &mut self,
        folders: UserFolders,
        settings: &mut PlayerSettings,
    ) -> Result<(), GameError> {
        let path = self.folders.insert(folders).settings.join("settings.toml");
        let text = if path.exists() {
            read_text(&path)?
        } else {
            String::new()
        };
        let preferences =
            Preferences::parse(&text).map_err(|error| GameError::in_file(&path, error))?;
        for (key, value) in &preferences.settings {
            settings
                .set(key, value)
                .map_err(|error| GameError::in_file(&path, error))?;
        }
        for (name, bindings) in &preferences.actions {
            if let Some(known) = self.devices.actions.get_mut(name) {
                known.clone_from(bindings);
            } else if !self.possible_actions().contains_key(name) {
                let path = path.display();
                self.faults
                    .push(format!("{path}: the game has no action `{name}`"));
            }
        }
        self.preferences = Some(preferences);
        Ok(())
    }

    /// Stores settings as the user's preferences, which the next run applies too.
    pub fn prefer(&mut self, chosen: Vec<(String, String)>) {
        let (Some(preferences), Some(folders)) = (&mut self.preferences, &self.folders) else {
            return;
        };
        if chosen
            .iter()
            .all(|(key, value)| preferences.settings.get(key) == Some(value))
        {
            return;
        }
        preferences.settings.extend(chosen);
        let path = folders.settings.join("settings.toml");
        let text = settings_file::updated(&read_text(&path).unwrap_or_default(), preferences);
        if let Err(error) = write_atomically(&path, text.as_bytes()) {
            self.faults.push(error.to_string());
        }
    }
}
