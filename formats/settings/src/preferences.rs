//! A user's settings and bindings for one game, which are stored in `settings.toml`.

use std::collections::BTreeMap;

use cookhouse_formats::game::{Actions, Binding, Bindings};
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::PlayerSettings;
use crate::toml_file::{self, Lines, SettingsTable, TextError};

const VERSION: u32 = 1;

/// The settings and bindings that a user has changed.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Preferences {
    /// Valid keys and values for [`PlayerSettings`].
    pub settings: BTreeMap<String, String>,
    /// The user's bindings. Each replaces the game's action of the same name.
    pub actions: Actions,
}

impl Preferences {
    /// Parses and checks the file's text.
    pub fn parse(text: &str) -> Result<Self, TextError> {
        #[derive(Default, Deserialize)]
        #[serde(default, deny_unknown_fields)]
        struct File {
            #[serde(rename = "version")]
            _version: IgnoredAny,
            player: SettingsTable,
            input: BTreeMap<String, Bindings>,
        }
        let lines = Lines::of(text);
        let File { player, input, .. } = toml_file::parse(text, &lines, "settings", VERSION)?;
        let settings = toml_file::settings::<PlayerSettings>(player, &lines)?
            .into_iter()
            .collect();
        Ok(Self {
            settings,
            actions: input
                .into_iter()
                .map(|(name, Bindings(bindings))| (name, bindings))
                .collect(),
        })
    }

    /// Returns these preferences as the text of a `settings.toml`.
    pub fn text(&self) -> String {
        let mut settings = String::new();
        for (key, value) in &self.settings {
            settings += &format!("{key} = {}\n", toml::Value::from(value.as_str()));
        }
        let mut actions = toml::Table::new();
        for (name, bindings) in &self.actions {
            let texts: Vec<String> = bindings.iter().map(Binding::to_string).collect();
            actions.insert(name.clone(), texts.into());
        }
        format!("version = {VERSION}\n\n[player]\n{settings}\n[input]\n{actions}")
    }
}
