//! The top level of a scene file, as written.

use std::collections::BTreeMap;

use cookhouse_formats::game::{Bindings, Constraint, Element};
use cookhouse_settings::toml_file::SettingsTable;
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::animators::AnimatorTable;
use super::game::{FontTable, GameTable, ScriptTable, SoundTable};
use super::graphs::GraphTable;
use super::ocean::OceanTable;
use super::tables::{
    CameraTable, DecalTable, EmitterTable, EnvironmentTable, FogTable, GradeTable, InteriorTable,
    LightTable, ModelTable, NodeTable, OccluderTable, ProbeVolumeTable, ReflectionProbeTable,
};
use super::terrain::TerrainTable;
use crate::settings_schema::{CookSettingsSchema, PlayerSettingsSchema};
use crate::spanned::Spanned;

/// The newest scene file version that this release reads. A file without `version` is version 1.
pub const VERSION: u32 = 1;

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct File {
    #[serde(rename = "version")]
    #[schemars(with = "u32", range(min = 1, max = VERSION))]
    _version: IgnoredAny,
    pub(super) node: Vec<Spanned<NodeTable>>,
    pub(super) model: Vec<Spanned<ModelTable>>,
    pub(super) animator: Vec<Spanned<AnimatorTable>>,
    pub(super) light: Vec<Spanned<LightTable>>,
    pub(super) camera: Vec<Spanned<CameraTable>>,
    pub(super) occluder: Vec<Spanned<OccluderTable>>,
    pub(super) interior: Vec<Spanned<InteriorTable>>,
    pub(super) probe_volume: Vec<Spanned<ProbeVolumeTable>>,
    pub(super) reflection_probe: Vec<Spanned<ReflectionProbeTable>>,
    pub(super) decal: Vec<Spanned<DecalTable>>,
    pub(super) graph: Vec<Spanned<GraphTable>>,
    pub(super) fog: Vec<Spanned<FogTable>>,
    pub(super) emitter: Vec<Spanned<EmitterTable>>,
    pub(super) environment: Option<Spanned<EnvironmentTable>>,
    pub(super) grade: Option<GradeTable>,
    pub(super) terrain: Option<Spanned<TerrainTable>>,
    pub(super) ocean: Option<Spanned<OceanTable>>,
    pub(super) game: Option<Spanned<GameTable>>,
    pub(super) sound: Vec<SoundTable>,
    pub(super) font: Vec<FontTable>,
    pub(super) script: Vec<ScriptTable>,
    pub(super) constraint: Vec<Spanned<Constraint>>,
    pub(super) ui: Vec<Spanned<Element>>,
    pub(super) input: BTreeMap<Spanned<String>, Bindings>,
    #[schemars(with = "CookSettingsSchema")]
    pub(super) cook: SettingsTable,
    #[schemars(with = "PlayerSettingsSchema")]
    pub(super) player: SettingsTable,
}
