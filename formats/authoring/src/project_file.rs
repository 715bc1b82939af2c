//! Project files: the cook settings, targets, budgets, steps, raw files, exclusions, aliases and packs
//! of a folder of art.
//!
//! `docs/guides/cooking.md` is the reference.

use std::collections::BTreeMap;

use cookhouse_settings::CookSettings;
use cookhouse_settings::toml_file::{self, Lines, SettingsTable, TextError};
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::WarningKind;
use crate::budgets::{self, BudgetTable};
pub use crate::budgets::{Budget, Measure};
pub use crate::custom_steps::DeclaredStep;
use crate::custom_steps::{self, StepTable};
pub use crate::pack_list::DeclaredPack;
use crate::pack_list::{self, PackTable};
use crate::reference::Reference;
use crate::settings_schema::CookSettingsSchema;
use crate::spanned::Spanned;

/// The file name of a project file.
pub const NAME: &str = "cookhouse.toml";

/// The newest project file version that this release reads. A file without `version` is version 1.
pub const VERSION: u32 = 1;

/// The targets that every project has, with their settings. A `[target.NAME]` of the same name adds
/// to those.
pub const BUILT_IN_TARGETS: [(&str, &[(&str, &str)]); 2] = [
    (DEFAULT_TARGET, &[]),
    (
        "mobile",
        &[("texture.family", "astc"), ("texture.max_size", "2048")],
    ),
];

/// The target of a build that names none.
pub const DEFAULT_TARGET: &str = "desktop";

/// Cook settings, as keys and values, by the name of their target.
pub type TargetSettings = BTreeMap<String, Vec<(String, String)>>;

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
    /// Paths or globs of the files that go into a pack as they are.
    pub raw: Vec<Reference>,
    /// Paths or globs that the search of a folder skips.
    pub exclude: Vec<Reference>,
    /// The renamed files and folders, in the order of their lines.
    pub aliases: Vec<Alias>,
    /// The packs that `cook packs` writes.
    pub packs: Vec<DeclaredPack>,
    /// The pack for the assets that several of `packs` share, if the file names one.
    pub common_pack: Option<Reference>,
    /// Each `[target.NAME]`.
    pub targets: TargetSettings,
    /// For each of `assets`, its settings for particular targets.
    pub targets_by_asset: Vec<TargetSettings>,
    /// The limits on what assets may cost.
    pub budgets: Vec<Budget>,
    /// The programs that sources are passed through.
    pub steps: Vec<DeclaredStep>,
}

/// One entry of `[aliases]`. Both paths start at the project file's folder.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Alias {
    /// The path that a file or a folder had.
    pub old: String,
    /// The path that it was given.
    pub new: String,
    /// The line on which the entry is written, counted from 1.
    pub line: usize,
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
    /// Renamed files and folders: each old path, and its new path.
    aliases: BTreeMap<Spanned<String>, String>,
    /// The packs that `cook packs` writes.
    pack: Vec<PackTable>,
    /// Cook settings for each platform, by the name that `--target` takes.
    #[schemars(with = "BTreeMap<String, CookSettingsSchema>")]
    target: BTreeMap<String, SettingsTable>,
    /// Limits on what assets may cost.
    budget: Vec<Spanned<BudgetTable>>,
    /// Programs that sources are passed through before they are cooked.
    step: Vec<Spanned<StepTable>>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct ProjectTable {
    /// Folders outside the project from which its models may also read files.
    extra_folders: Vec<Spanned<String>>,
    /// Paths or globs of the files that go into a pack as they are.
    raw: Vec<Spanned<String>>,
    /// Paths or globs that the search of a folder skips.
    exclude: Vec<Spanned<String>>,
    /// The pack for what several packs share. The default is `common.pack` beside the first pack.
    common_pack: Option<Spanned<String>>,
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
    /// Cook settings for those assets on particular targets. They override a target's caps.
    #[serde(default)]
    #[schemars(with = "BTreeMap<String, CookSettingsSchema>")]
    target: BTreeMap<String, SettingsTable>,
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
        let references = |paths: &[Spanned<String>]| {
            Vec::from_iter(paths.iter().map(|path| Reference::new(path, &lines)))
        };
        let by_target =
            |tables: BTreeMap<String, SettingsTable>| -> Result<TargetSettings, TextError> {
                tables
                    .into_iter()
                    .map(|(name, table)| Ok((name, settings(table)?)))
                    .collect()
            };
        let mut project = Self {
            targets: by_target(file.target)?,
            settings: settings(file.cook)?,
            extra_folders: references(&file.project.extra_folders),
            raw: references(&file.project.raw),
            exclude: references(&file.project.exclude),
            packs: pack_list::check(&file.pack, &lines)?,
            waived: warning_kinds(&file.project.waive, &lines)?,
            ..Self::default()
        };
        for asset in file.asset {
            let waived = warning_kinds(&asset.waive, &lines)?;
            project.waived_by_asset.push(waived);
            let pattern = Reference::new(&asset.path, &lines);
            project.assets.push((pattern, settings(asset.cook)?));
            project.targets_by_asset.push(by_target(asset.target)?);
        }
        for budget in &file.budget {
            project.budgets.push(budgets::check(budget, &lines)?);
        }
        for step in &file.step {
            project.steps.push(custom_steps::check(step, &lines)?);
        }
        for (old, new) in file.aliases {
            project.aliases.push(Alias {
                line: lines.line(&old.span()),
                old: old.into_inner(),
                new,
            });
        }
        project.aliases.sort_by_key(|alias| alias.line);
        if let Some(path) = &file.project.common_pack {
            project.common_pack = Some(pack_list::pack_path(path, &lines)?);
        }
        Ok(project)
    }
}
