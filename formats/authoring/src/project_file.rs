//! Project files: cook settings for a folder of art, and for the assets in it that match a pattern.
//!
//! `docs/guides/cooking.md` is the reference.

use cookhouse_settings::CookSettings;
use cookhouse_settings::toml_file::{self, Lines, SettingsTable, TextError};
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::WarningKind;
use crate::reference::Reference;
use crate::settings_schema::CookSettingsSchema;
use crate::spanned::Spanned;

/// The file name of a project file.
pub const NAME: &str = "cookhouse.toml";

/// The newest project file version that this release reads. A file without `version` is version 1.
pub const VERSION: u32 = 1;

/// A checked project file. Its settings are valid keys and values for [`CookSettings`].
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ProjectFile {
    /// The settings for every asset.
    pub settings: Vec<(String, String)>,
    /// Each `[[asset]]`: a path or a glob below the file's folder, and the settings for the assets
    /// that it matches.
    pub assets: Vec<(Reference, Vec<(String, String)>)>,
    /// Folders outside the project from which its models may also read files.
    pub extra_folders: Vec<Reference>,
    /// The warnings that are waived for every asset.
    pub waived: Vec<WarningKind>,
    /// For each of `assets`, the warnings that are waived for what it matches.
    pub waived_by_asset: Vec<Vec<WarningKind>>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct File {
    /// The version of the file's format. The default is 1.
    #[serde(rename = "version")]
    #[schemars(with = "u32", range(min = 1, max = VERSION))]
    _version: IgnoredAny,
    /// Options for the project as a whole.
    project: ProjectTable,
    /// Cook settings that apply to every asset.
    #[schemars(with = "CookSettingsSchema")]
    cook: SettingsTable,
    /// Cook settings for particular assets.
    asset: Vec<AssetTable>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct ProjectTable {
    /// Folders outside the project from which its models may also read files.
    extra_folders: Vec<Spanned<String>>,
    /// Warnings that are not printed, and do not fail a strict build.
    #[schemars(with = "Vec<WarningKind>")]
    waive: Vec<Spanned<String>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct AssetTable {
    /// A path or a glob below the project file's folder.
    path: Spanned<String>,
    /// Warnings about these assets that are not printed, and do not fail a strict build.
    #[serde(default)]
    #[schemars(with = "Vec<WarningKind>")]
    waive: Vec<Spanned<String>>,
    /// Cook settings for the assets that `path` matches.
    #[serde(default)]
    #[schemars(with = "CookSettingsSchema")]
    cook: SettingsTable,
}

fn warning_kinds(names: &[Spanned<String>], lines: &Lines) -> Result<Vec<WarningKind>, TextError> {
    let kind = |name: &Spanned<String>| {
        WarningKind::from_name(name.get_ref()).map_err(|why| lines.error(&name.span(), why))
    };
    names.iter().map(kind).collect()
}

impl ProjectFile {
    /// Parses and checks a project file's text.
    pub fn parse(text: &str) -> Result<Self, TextError> {
        let lines = Lines::of(text);
        let file: File = toml_file::parse(text, &lines, "project", VERSION)?;
        let settings = |table| toml_file::settings::<CookSettings>(table, &lines);
        let mut project = Self {
            settings: settings(file.cook)?,
            waived: warning_kinds(&file.project.waive, &lines)?,
            ..Self::default()
        };
        for asset in file.asset {
            let waived = warning_kinds(&asset.waive, &lines)?;
            project.waived_by_asset.push(waived);
            let pattern = Reference::new(&asset.path, &lines);
            project.assets.push((pattern, settings(asset.cook)?));
        }
        for folder in &file.project.extra_folders {
            project.extra_folders.push(Reference::new(folder, &lines));
        }
        Ok(project)
    }
}
