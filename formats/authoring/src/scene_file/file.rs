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
    /// The version of the file's format. The default is 1.
    #[serde(rename = "version")]
    #[schemars(with = "u32", range(min = 1, max = VERSION))]
    _version: IgnoredAny,
    /// Nodes without a model, which group or move other entries.
    pub(super) node: Vec<Spanned<NodeTable>>,
    /// The models that are placed in the scene.
    pub(super) model: Vec<Spanned<ModelTable>>,
    /// Animation state machines, which models refer to by name.
    pub(super) animator: Vec<Spanned<AnimatorTable>>,
    /// The scene's lights.
    pub(super) light: Vec<Spanned<LightTable>>,
    /// The scene's cameras.
    pub(super) camera: Vec<Spanned<CameraTable>>,
    /// Invisible shapes that cull the instances behind them.
    pub(super) occluder: Vec<Spanned<OccluderTable>>,
    /// Boxes of indoor space, which the environment does not light.
    pub(super) interior: Vec<Spanned<InteriorTable>>,
    /// Boxes that are filled with probes of indirect light.
    pub(super) probe_volume: Vec<Spanned<ProbeVolumeTable>>,
    /// Points from which reflections of the scene are captured. A scene has up to eight.
    pub(super) reflection_probe: Vec<Spanned<ReflectionProbeTable>>,
    /// Images that are projected onto the surfaces within a box.
    pub(super) decal: Vec<Spanned<DecalTable>>,
    /// Material graphs, which a model's `materials` refer to by name.
    pub(super) graph: Vec<Spanned<GraphTable>>,
    /// Local volumes of fog.
    pub(super) fog: Vec<Spanned<FogTable>>,
    /// The scene's particle emitters.
    pub(super) emitter: Vec<Spanned<EmitterTable>>,
    /// The light that arrives from infinitely far away.
    pub(super) environment: Option<Spanned<EnvironmentTable>>,
    /// The colour grade of the finished picture.
    pub(super) grade: Option<GradeTable>,
    /// The scene's terrain.
    pub(super) terrain: Option<Spanned<TerrainTable>>,
    /// Adds a sea. The player's settings control its waves.
    pub(super) ocean: Option<Spanned<OceanTable>>,
    /// Options for the game as a whole.
    pub(super) game: Option<Spanned<GameTable>>,
    /// The sounds that the game can play.
    pub(super) sound: Vec<SoundTable>,
    /// The fonts of the interface and of labels. The first is the default.
    pub(super) font: Vec<FontTable>,
    /// The game's scripts.
    pub(super) script: Vec<ScriptTable>,
    /// Joints between rigid bodies.
    pub(super) constraint: Vec<Spanned<Constraint>>,
    /// The elements of the game's interface.
    pub(super) ui: Vec<Spanned<Element>>,
    /// The controls that are bound to each action.
    pub(super) input: BTreeMap<Spanned<String>, Bindings>,
    /// Cook settings for this scene.
    #[schemars(with = "CookSettingsSchema")]
    pub(super) cook: SettingsTable,
    /// Player settings for this scene.
    #[schemars(with = "PlayerSettingsSchema")]
    pub(super) player: SettingsTable,
}
