//! A user's own settings and bindings for one game, as `settings.toml` holds them.

use std::collections::BTreeMap;

use cookhouse_formats::game::{Actions, Binding, Bindings};
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::PlayerSettings;
use crate::toml_file::{self, Lines, SettingsTable, TextError};

const VERSION: u32 = 1;

/// What a user has chosen.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Preferences {
    /// Valid keys and values for [`PlayerSettings`].
    pub settings: BTreeMap<String, String>,
    /// Each replaces the game's action of its name.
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
            actions: input.into_iter().map(|(name, own)| (name, own.0)).collect(),
        })
    }

    /// The file's text.
    pub fn text(&self) -> String {
        let settings = self
            .settings
            .iter()
            .map(|(key, value)| format!("{key} = {}\n", toml::Value::from(value.as_str())));
        let bindings = |all: &Vec<Binding>| {
            toml::Value::from(Vec::from_iter(all.iter().map(Binding::to_string)))
        };
        let actions: toml::Table = self
            .actions
            .iter()
            .map(|(name, all)| (name.clone(), bindings(all)))
            .collect();
        format!(
            "version = {VERSION}\n\n[player]\n{}\n[input]\n{actions}",
            String::from_iter(settings)
        )
    }
}
