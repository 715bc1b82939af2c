//! The keys of a scene file, as written.

use std::collections::BTreeMap;

use cookhouse_formats::animation::{Cue, Waypoint};
use cookhouse_formats::game::{
    Bindings, CameraRig, Constraint, Controller, Element, Label, Source,
};
use cookhouse_formats::scene::{
    FogShape, Initialise, Motion, ParticleBackend, ParticleLight, Scope, Spawn, Update,
};
use cookhouse_settings::toml_file::SettingsTable;
use schemars::JsonSchema;
use serde::de::{Error, IgnoredAny};
use serde::{Deserialize, Deserializer};

use super::VERSION;
use super::animators::{AnimatorTable, ClothTable};
use super::finishes::FinishTable;
use super::game::{FontTable, GameTable, ScriptTable, SoundTable};
use super::graphs::GraphTable;
use crate::settings_schema::{CookSettingsSchema, PlayerSettingsSchema};
use crate::spanned::Spanned;

/// A number that is finite, as a single-precision float too.
#[derive(Clone, Copy, JsonSchema)]
#[schemars(transparent)]
pub(super) struct Number(pub(super) f64);

impl<'de> Deserialize<'de> for Number {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let number = f64::deserialize(deserializer)?;
        if (number as f32).is_finite() {
            Ok(Self(number))
        } else {
            Err(D::Error::custom("the number is not finite"))
        }
    }
}

fn numbers<'de, D: Deserializer<'de>, const N: usize>(from: D) -> Result<[f64; N], D::Error> {
    cookhouse_formats::lists::exactly(from).map(|all: [Number; N]| all.map(|own| own.0))
}

/// Exactly three numbers.
#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(transparent)]
pub(super) struct Triple(#[serde(deserialize_with = "numbers")] pub(super) [f64; 3]);

/// Exactly two numbers.
#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(transparent)]
pub(super) struct Pair(#[serde(deserialize_with = "numbers")] pub(super) [f64; 2]);

#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a finite number, or a list of 3")]
pub(super) enum Scale {
    Uniform(Number),
    Axes(Triple),
}

/// The keys that every entry has.
pub(super) struct Place {
    pub(super) name: Option<String>,
    pub(super) parent: Option<Spanned<String>>,
    pub(super) position: Option<Triple>,
    pub(super) rotation: Option<Vec<Number>>,
    pub(super) scale: Option<Scale>,
}

/// Declares an entry with the keys of [`Place`] and its own. Serde's `flatten` would lose the
/// spans, and cannot refuse unknown keys.
macro_rules! entry {
    ($name:ident { $($(#[$meta:meta])* $field:ident: $type:ty,)* }) => {
        #[derive(Deserialize, JsonSchema)]
        #[serde(deny_unknown_fields)]
        pub(super) struct $name {
            name: Option<String>,
            parent: Option<Spanned<String>>,
            position: Option<Triple>,
            /// Three angles in degrees, or a quaternion of four numbers.
            #[schemars(length(min = 3, max = 4))]
            rotation: Option<Vec<Number>>,
            scale: Option<Scale>,
            $($(#[$meta])* pub(super) $field: $type,)*
        }

        impl $name {
            pub(super) fn take_place(&mut self) -> Place {
                Place {
                    name: self.name.take(),
                    parent: self.parent.take(),
                    position: self.position.take(),
                    rotation: self.rotation.take(),
                    scale: self.scale.take(),
                }
            }
        }
    };
}

entry!(NodeEntry {
    path: Option<Vec<Triple>>,
    seconds: Option<Number>,
    audio: Option<Source>,
    trigger: Option<Triple>,
    label: Option<Label>,
});

entry!(OccluderEntry {
    source: Option<Spanned<String>>,
});

entry!(ModelEntry {
    source: Spanned<String>,
    tint: Option<Triple>,
    body: Option<Motion>,
    mass: Option<Number>,
    friction: Option<Number>,
    restitution: Option<Number>,
    velocity: Option<Triple>,
    #[schemars(with = "Option<CookSettingsSchema>")]
    cook: Option<SettingsTable>,
    lods: Option<Vec<LodTable>>,
    scatter: Option<ScatterTable>,
    cast_shadows: Option<bool>,
    receive_shadows: Option<bool>,
    shadow_bias: Option<Number>,
    outline: Option<bool>,
    sway: Option<f32>,
    overlays: Option<Vec<OverlayTable>>,
    materials: Option<Vec<FinishTable>>,
    hide: Option<Vec<String>>,
    cloth: Option<Vec<ClothTable>>,
    clip: Option<String>,
    animator: Option<String>,
    phase: Option<Number>,
    parameters: Option<BTreeMap<String, f64>>,
    route: Option<Vec<Waypoint>>,
    cues: Option<Vec<Cue>>,
    controller: Option<Controller>,
    spares: Option<u32>,
    audio: Option<Source>,
    trigger: Option<Triple>,
    label: Option<Label>,
});

entry!(FogEntry {
    shape: Option<FogShape>,
    size: Scale,
    density: Number,
    color: Option<Triple>,
    softness: Option<Number>,
});

entry!(EmitterEntry {
    spawn: Vec<Spawn>,
    initialise: Option<Vec<Initialise>>,
    update: Option<Vec<Update>>,
    backend: Option<ParticleBackend>,
    capacity: Option<u32>,
    seed: Option<u32>,
    prewarm: Option<f32>,
    tint: Option<Triple>,
    glow: Option<f32>,
    soft: Option<f32>,
    stretch: Option<f32>,
    wisps: Option<f32>,
    light: Option<ParticleLight>,
});

entry!(InteriorEntry {
    min: Triple,
    max: Triple,
    ambient: Option<Triple>,
    color: Option<Triple>,
    building: Option<String>,
});

entry!(ProbeVolumeEntry {
    min: Triple,
    max: Triple,
    spacing: Option<Number>,
});

entry!(ReflectionProbeEntry {
    min: Triple,
    max: Triple,
    blend: Option<Number>,
});

entry!(DecalEntry {
    map: Spanned<String>,
    size: Triple,
    direction: Option<Triple>,
    color: Option<Triple>,
    opacity: Option<Number>,
    roughness: Option<Number>,
    metallic: Option<Number>,
    glow: Option<Number>,
    angle: Option<Number>,
});

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct OverlayTable {
    pub(super) map: Option<Spanned<String>>,
    pub(super) mask: Option<Spanned<String>>,
    pub(super) color: Option<Triple>,
    pub(super) opacity: Option<Number>,
    pub(super) roughness: Option<Number>,
    pub(super) metallic: Option<Number>,
    pub(super) corner: Option<Pair>,
    pub(super) size: Option<Pair>,
    pub(super) repeat: Option<bool>,
    pub(super) uv_set: Option<u8>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct LodTable {
    pub(super) source: Spanned<String>,
    pub(super) distance: Number,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct ScatterTable {
    pub(super) count: u32,
    pub(super) size: Triple,
    #[serde(default)]
    pub(super) seed: u64,
    pub(super) scale: Option<Vec<Number>>,
    pub(super) tint: Option<Triple>,
}

entry!(LightEntry {
    kind: LightShape,
    intensity: Option<Number>,
    size: Option<Vec<Number>>,
    ies: Option<Spanned<String>>,
    color: Option<Triple>,
    direction: Option<Triple>,
    range: Option<Number>,
    inner_angle: Option<Number>,
    outer_angle: Option<Number>,
    scope: Option<Scope>,
    shadows: Option<bool>,
    radius: Option<Number>,
});

entry!(CameraEntry {
    target: Option<Triple>,
    fov: Option<Number>,
    height: Option<Number>,
    near: Option<Number>,
    far: Option<Number>,
    main: Option<bool>,
    guided: Option<bool>,
    rig: Option<CameraRig>,
});

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(super) enum LightShape {
    Directional,
    Point,
    Spot,
    Rect,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct GradeTable {
    pub(super) lut: Spanned<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct EnvironmentTable {
    pub(super) map: Option<Spanned<String>>,
    pub(super) color: Option<Triple>,
    pub(super) intensity: Option<Number>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct File {
    #[serde(rename = "version")]
    #[schemars(with = "u32", range(min = 1, max = VERSION))]
    _version: IgnoredAny,
    pub(super) node: Vec<Spanned<NodeEntry>>,
    pub(super) model: Vec<Spanned<ModelEntry>>,
    pub(super) animator: Vec<Spanned<AnimatorTable>>,
    pub(super) light: Vec<Spanned<LightEntry>>,
    pub(super) camera: Vec<Spanned<CameraEntry>>,
    pub(super) occluder: Vec<Spanned<OccluderEntry>>,
    pub(super) interior: Vec<Spanned<InteriorEntry>>,
    pub(super) probe_volume: Vec<Spanned<ProbeVolumeEntry>>,
    pub(super) reflection_probe: Vec<Spanned<ReflectionProbeEntry>>,
    pub(super) decal: Vec<Spanned<DecalEntry>>,
    pub(super) graph: Vec<Spanned<GraphTable>>,
    pub(super) fog: Vec<Spanned<FogEntry>>,
    pub(super) emitter: Vec<Spanned<EmitterEntry>>,
    pub(super) environment: Option<Spanned<EnvironmentTable>>,
    pub(super) grade: Option<GradeTable>,
    pub(super) terrain: Option<Spanned<super::terrain::TerrainTable>>,
    pub(super) ocean: Option<Spanned<super::ocean::OceanTable>>,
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
