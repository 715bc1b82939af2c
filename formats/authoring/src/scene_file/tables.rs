//! The keys of the tables that make nodes, as written.

use std::collections::BTreeMap;

use cookhouse_formats::animation::{Cue, Waypoint};
use cookhouse_formats::game::{CameraRig, Controller, Label, Source};
use cookhouse_formats::scene::{
    FogShape, Initialise, Motion, ParticleBackend, ParticleLight, Scope, Spawn, Update,
};
use cookhouse_settings::toml_file::SettingsTable;
use schemars::JsonSchema;
use serde::Deserialize;

use super::cloth::ClothTable;
use super::entry::CommonKeys;
use super::finishes::FinishTable;
use super::values::{Number, Pair, Scale, Triple};
use crate::settings_schema::CookSettingsSchema;
use crate::spanned::Spanned;

/// Declares an entry with the keys of [`CommonKeys`] and its own. Serde's `flatten` would lose the
/// spans, and cannot refuse unknown keys.
macro_rules! entry_table {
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
            pub(super) fn take_common_keys(&mut self) -> CommonKeys {
                CommonKeys {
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

entry_table!(NodeTable {
    path: Option<Vec<Triple>>,
    seconds: Option<Number>,
    audio: Option<Source>,
    trigger: Option<Triple>,
    label: Option<Label>,
});

entry_table!(OccluderTable {
    source: Option<Spanned<String>>,
});

entry_table!(ModelTable {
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

entry_table!(FogTable {
    shape: Option<FogShape>,
    size: Scale,
    density: Number,
    color: Option<Triple>,
    softness: Option<Number>,
});

entry_table!(EmitterTable {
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

entry_table!(InteriorTable {
    min: Triple,
    max: Triple,
    ambient: Option<Triple>,
    color: Option<Triple>,
    building: Option<String>,
});

entry_table!(ProbeVolumeTable {
    min: Triple,
    max: Triple,
    spacing: Option<Number>,
});

entry_table!(ReflectionProbeTable {
    min: Triple,
    max: Triple,
    blend: Option<Number>,
});

entry_table!(DecalTable {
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

entry_table!(LightTable {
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

entry_table!(CameraTable {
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
