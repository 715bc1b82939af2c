//! Project files: cook settings for a folder of art, and for the assets in it that match a pattern.
//!
//! `docs/cooking.md` is the reference.

use cookhouse_settings::CookSettings;
use cookhouse_settings::toml_file::{self, Lines, SettingsTable, TextError};
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::scene_file::Reference;
use crate::settings_schema::CookSettingsSchema;
use crate::spanned::Spanned;

/// What a project file is called.
pub const NAME: &str = "cookhouse.toml";

/// The newest project file version that this release reads. A file without `version` is version 1.
pub const VERSION: u32 = 1;

/// A checked project file. Its settings are valid keys and values for [`CookSettings`].
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ProjectFile {
    /// For every asset.
    pub settings: Vec<(String, String)>,
    /// Each `[[asset]]`: a path or a glob below the file's folder, and the settings for what it matches.
    pub assets: Vec<(Reference, Vec<(String, String)>)>,
    /// Folders outside the project from which its models may take files too.
    pub extra_folders: Vec<Reference>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct File {
    #[serde(rename = "version")]
    #[schemars(with = "u32", range(min = 1, max = VERSION))]
    _version: IgnoredAny,
    project: ProjectEntry,
    #[schemars(with = "CookSettingsSchema")]
    cook: SettingsTable,
    asset: Vec<AssetEntry>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct ProjectEntry {
    extra_folders: Vec<Spanned<String>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct AssetEntry {
    path: Spanned<String>,
    #[serde(default)]
    #[schemars(with = "CookSettingsSchema")]
    cook: SettingsTable,
}

impl ProjectFile {
    /// Parses and checks a project file's text.
    pub fn parse(text: &str) -> Result<Self, TextError> {
        let lines = Lines::of(text);
        let file: File = toml_file::parse(text, &lines, "project", VERSION)?;
        let settings = |table| toml_file::settings::<CookSettings>(table, &lines);
        let asset =
            |entry: AssetEntry| Ok((Reference::of(&entry.path, &lines), settings(entry.cook)?));
        Ok(Self {
            settings: settings(file.cook)?,
            assets: file
                .asset
                .into_iter()
                .map(asset)
                .collect::<Result<_, _>>()?,
            extra_folders: file
                .project
                .extra_folders
                .iter()
                .map(|path| Reference::of(path, &lines))
                .collect(),
        })
    }
}
