//! The keys of the tables that make nodes, as written.

use std::collections::BTreeMap;

use cookhouse_formats::animation::{Cue, Waypoint};
use cookhouse_formats::game::{CameraRig, Controller, Label, Source};
use cookhouse_formats::scene::{
    FogShape, Initialise, LightScope, Motion, ParticleBackend, ParticleLight, Spawn, Update,
};
use cookhouse_settings::toml_file::SettingsTable;
use schemars::JsonSchema;
use serde::Deserialize;

use super::cloth::ClothTable;
use super::entry::CommonKeys;
use super::finishes::FinishTable;
use super::overrides::OverrideTable;
use super::values::{Number, Pair, Scale, Triple};
use crate::settings_schema::CookSettingsSchema;
use crate::spanned::Spanned;

/// Declares an entry with the keys of [`CommonKeys`] and the given ones. Serde's `flatten` would
/// lose the spans, and cannot refuse unknown keys.
macro_rules! entry_table {
    ($name:ident { $($(#[$meta:meta])* $field:ident: $type:ty,)* }) => {
        #[derive(Deserialize, JsonSchema)]
        #[serde(deny_unknown_fields)]
        pub(super) struct $name {
            /// The name by which other entries, scripts and `player --camera` refer to this entry.
            name: Option<String>,
            /// The name of the entry that this one is attached to. No other entry may have that
            /// name. A path such as `house/Door` leads on into what that entry places.
            parent: Option<Spanned<String>>,
            /// The position in the parent's space, in metres.
            position: Option<Triple>,
            /// The rotation, as angles in degrees about `[x, y, z]` or as a quaternion `[x, y, z,
            /// w]`. Angles are applied as roll (Z), then pitch (X), then yaw (Y).
            #[schemars(length(min = 3, max = 4))]
            rotation: Option<Vec<Number>>,
            /// The scale, as one factor or as one for each axis. Negative factors mirror.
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
    /// At least three points of a closed Catmull-Rom spline. The node flies round it, with its -Z
    /// pointing along the path.
    path: Option<Vec<Triple>>,
    /// The time that one lap of `path` takes, in seconds.
    seconds: Option<Number>,
    /// A sound that plays from this node.
    audio: Option<Source>,
    /// The size of a trigger box around the node. Dynamic bodies and characters that enter or leave
    /// it send events to scripts.
    trigger: Option<Triple>,
    /// Text that is drawn in the world at this node.
    label: Option<Label>,
});

entry_table!(OccluderTable {
    /// A model whose front faces hide what is behind them. If absent, the occluder is a cube of
    /// side 1.
    source: Option<Spanned<String>>,
});

entry_table!(ModelTable {
    /// The model or scene file to place. It is stored once, however often it is
    /// placed.
    source: Spanned<String>,
    /// Changes to the entries of a placed scene or the nodes of a model, each under its path.
    overrides: Option<BTreeMap<String, OverrideTable>>,
    /// A linear colour that multiplies the base colour.
    tint: Option<Triple>,
    /// Gives the model a static or a dynamic rigid body.
    body: Option<Motion>,
    /// The body's mass in kilograms. If absent, the body has the density of water.
    mass: Option<Number>,
    /// The body's coefficient of friction. The default is 0.5.
    friction: Option<Number>,
    /// The fraction of its speed that the body keeps in a bounce. The default is 0.
    restitution: Option<Number>,
    /// The body's initial velocity in world space, in metres per second.
    velocity: Option<Triple>,
    /// Cook settings that apply to this placement only.
    #[schemars(with = "Option<CookSettingsSchema>")]
    cook: Option<SettingsTable>,
    /// Hand-made coarser models that replace this one in the distance. Automatic levels of detail
    /// are cooked with or without them.
    lods: Option<Vec<LodTable>>,
    /// Places many copies at random instead of a single model.
    scatter: Option<ScatterTable>,
    /// Whether the model casts shadows. The default is `true`.
    cast_shadows: Option<bool>,
    /// Whether shadows fall on the model. The default is `true`.
    receive_shadows: Option<bool>,
    /// Multiplies how far from the surface shadows are looked up, from 0 to 15. The default is 1.
    shadow_bias: Option<Number>,
    /// Draws an outline around the visible parts of the model.
    outline: Option<bool>,
    /// How far the strongest wind moves the top of each mesh, as a fraction of its height from 0 to
    /// 1.
    sway: Option<f32>,
    /// Up to 8 layers and decals, which are painted over the model's materials in order.
    overlays: Option<Vec<OverlayTable>>,
    /// Adds skin, hair, relief or a graph to the model's materials.
    materials: Option<Vec<FinishTable>>,
    /// The names of nodes in the model whose meshes and collision are left out, or the paths of the
    /// entries of a placed scene that are left out.
    hide: Option<Vec<String>>,
    /// The parts of the model that move in the wind as cloth.
    cloth: Option<Vec<ClothTable>>,
    /// The name of a clip to loop, in place of an `animator`.
    clip: Option<String>,
    /// The name of the `[[animator]]` in this file that animates the model.
    animator: Option<String>,
    /// The point at which the first clip starts, from 0 to 1.
    phase: Option<Number>,
    /// Initial values that override those of the animator's parameters.
    parameters: Option<BTreeMap<String, f64>>,
    /// The waypoints that the character walks through, in a loop.
    route: Option<Vec<Waypoint>>,
    /// Timed cues that set the animator's parameters and fire its triggers.
    cues: Option<Vec<Cue>>,
    /// Gives the model a character controller.
    controller: Option<Controller>,
    /// Makes the model a prefab that is not placed. Scripts can `create` any number of copies of it.
    prefab: Option<bool>,
    /// Makes the model a prefab that is not placed. Scripts can `create` up to this many copies of
    /// it at once.
    spares: Option<u32>,
    /// A sound that plays from this model.
    audio: Option<Source>,
    /// The size of a trigger box around the model. Dynamic bodies and characters that enter or
    /// leave it send events to scripts.
    trigger: Option<Triple>,
    /// Text that is drawn in the world at this model.
    label: Option<Label>,
});

entry_table!(FogTable {
    /// The shape of the volume. The default is `box`.
    shape: Option<FogShape>,
    /// The full size of the volume, as one length or as one for each axis.
    size: Scale,
    /// The fraction of light that each metre of fog removes, up to 100.
    density: Number,
    /// The fraction of the removed light that is scattered. The default is white.
    color: Option<Triple>,
    /// The fraction of the distance from the edge to the centre over which the density rises. The
    /// default is 0.
    softness: Option<Number>,
});

entry_table!(EmitterTable {
    /// The modules that control when particles spawn. Their counts add up.
    spawn: Vec<Spawn>,
    /// The modules that set up each new particle, in the node's space.
    initialise: Option<Vec<Initialise>>,
    /// The modules that change each particle in every step, in world space.
    update: Option<Vec<Update>>,
    /// Where the particles are simulated. The default is `compute`.
    backend: Option<ParticleBackend>,
    /// The maximum number of live particles, beyond which each new one replaces the oldest. If
    /// absent, there is room for all of them.
    capacity: Option<u32>,
    /// Seeds the particles' random numbers.
    seed: Option<u32>,
    /// How long the emitter has already run when the scene starts, in seconds.
    prewarm: Option<f32>,
    /// A linear colour that multiplies the particles' colour.
    tint: Option<Triple>,
    /// Makes the particles additive and unlit, with this brightness in nits.
    glow: Option<f32>,
    /// Particles fade within this distance of a surface behind them, in metres. The default is 0.2.
    soft: Option<f32>,
    /// Each particle is stretched over the distance that it covers in this many seconds.
    stretch: Option<f32>,
    /// The shape of the particles, from round spots at 0 to ragged puffs at 1.
    wisps: Option<f32>,
    /// Makes some of the particles carry point lights.
    light: Option<ParticleLight>,
});

entry_table!(InteriorTable {
    /// The box's minimum corner, in the entry's space.
    min: Triple,
    /// The box's maximum corner, in the entry's space.
    max: Triple,
    /// The ambient radiance inside the box, in nits. If absent, there is none.
    ambient: Option<Triple>,
    /// A colour that multiplies all light inside the box.
    color: Option<Triple>,
    /// Boxes with the same name here form one building, which uses the first box's `ambient` and
    /// `color`.
    building: Option<String>,
});

entry_table!(ProbeVolumeTable {
    /// The volume's minimum corner, in the entry's space.
    min: Triple,
    /// The volume's maximum corner, in the entry's space.
    max: Triple,
    /// The distance between probes, in metres. The default is an eighth of the longest side.
    spacing: Option<Number>,
});

entry_table!(ReflectionProbeTable {
    /// The minimum corner of the room, relative to the probe's `position`.
    min: Triple,
    /// The maximum corner of the room, relative to the probe's `position`.
    max: Triple,
    /// The distance beyond the box over which the probe fades out, in metres. The default is 0.2.
    blend: Option<Number>,
});

entry_table!(DecalTable {
    /// The image to project, with colour and alpha.
    map: Spanned<String>,
    /// The width, height and depth of the projection box, which is centred on the entry.
    size: Triple,
    /// The direction of projection, in place of `rotation`. It is -Z if neither is given.
    direction: Option<Triple>,
    /// A linear colour that multiplies the image.
    color: Option<Triple>,
    /// Multiplies the image's alpha.
    opacity: Option<Number>,
    /// Replaces the surface's roughness, if given.
    roughness: Option<Number>,
    /// Replaces the surface's metallic factor, if given.
    metallic: Option<Number>,
    /// The light that the decal emits where it is white, in nits.
    glow: Option<Number>,
    /// The angle between a surface and the decal, in degrees, at which the decal has faded out. The
    /// default is 75.
    angle: Option<Number>,
});

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct OverlayTable {
    /// An image with colour and alpha, which follows the model's texture coordinates.
    pub(super) map: Option<Spanned<String>>,
    /// An image whose alpha, or else red, multiplies the opacity. It uses the model's unchanged
    /// texture coordinates.
    pub(super) mask: Option<Spanned<String>>,
    /// A linear colour that multiplies the image.
    pub(super) color: Option<Triple>,
    /// Multiplies the image's alpha.
    pub(super) opacity: Option<Number>,
    /// Replaces the material's roughness, if given.
    pub(super) roughness: Option<Number>,
    /// Replaces the material's metallic factor, if given.
    pub(super) metallic: Option<Number>,
    /// The texture coordinates at which the image starts.
    pub(super) corner: Option<Pair>,
    /// The extent of the image in texture coordinates.
    pub(super) size: Option<Pair>,
    /// Whether the image tiles. Use `false` for a decal that appears once.
    pub(super) repeat: Option<bool>,
    /// The set of texture coordinates to use, which is 0 or 1.
    pub(super) uv_set: Option<u8>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct LodTable {
    /// The file of the coarser model.
    pub(super) source: Spanned<String>,
    /// The distance from which this model is drawn, in metres.
    pub(super) distance: Number,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct ScatterTable {
    /// The number of copies.
    pub(super) count: u32,
    /// The size of the box around the entry in which the copies are placed.
    pub(super) size: Triple,
    /// Seeds the arrangement of the copies.
    #[serde(default)]
    pub(super) seed: u64,
    /// The minimum and maximum factor by which the copies' sizes vary.
    pub(super) scale: Option<Vec<Number>>,
    /// A second tint. Each copy's tint lies between the model's and this one.
    pub(super) tint: Option<Triple>,
}

entry_table!(LightTable {
    /// The type of light.
    kind: LightShape,
    /// The brightness, in lux for a directional light, nits for a rectangle, and candela for the
    /// others.
    intensity: Option<Number>,
    /// The width and height of a `rect` light, which shines to one side.
    size: Option<Vec<Number>>,
    /// An IES LM-63 profile of type C, in place of a spot light's angles. Without `intensity`, the
    /// light has the file's brightness.
    ies: Option<Spanned<String>>,
    /// The light's linear colour. The default is white.
    color: Option<Triple>,
    /// The direction in which the light travels in the parent's space, in place of `rotation`. It
    /// is -Z if neither is given.
    direction: Option<Triple>,
    /// The distance at which the light has faded out, in metres. If absent, the range is unlimited.
    range: Option<Number>,
    /// The angle from a spot light's axis at which it starts to fade, in degrees. The default is 0.
    inner_angle: Option<Number>,
    /// The angle from a spot light's axis at which it ends, in degrees. The default is 45.
    outer_angle: Option<Number>,
    /// Limits the light to interiors or to the exterior. If absent, it lights both.
    scope: Option<LightScope>,
    /// Whether the light casts shadows. By default only directional lights do.
    shadows: Option<bool>,
    /// The radius of the source, for soft shadows. It is in degrees for a directional light, and in
    /// metres for the others.
    radius: Option<Number>,
});

entry_table!(CameraTable {
    /// The point to look at in the parent's space, in place of `rotation`. The camera looks along
    /// -Z if neither is given.
    target: Option<Triple>,
    /// The vertical field of view, in degrees. The default is 45.
    fov: Option<Number>,
    /// In place of `fov`, makes an orthographic camera that sees this many metres from bottom to
    /// top.
    height: Option<Number>,
    /// The distance to the near clipping plane, in metres. The default is 0.05.
    near: Option<Number>,
    /// The distance to the far clipping plane, in metres. If absent, there is none.
    far: Option<Number>,
    /// Makes the player start with this camera.
    main: Option<bool>,
    /// Stops the user from flying away. Dragging turns the camera, and W and S move it along its
    /// parent's `path`.
    guided: Option<bool>,
    /// A rig that makes the camera follow, orbit or run on a rail.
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
    /// A three-dimensional `.cube` table with up to 65 points a side. It is applied after the tone
    /// curve.
    pub(super) lut: Spanned<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct EnvironmentTable {
    /// An equirectangular image or a cube map, in which 1.0 is 1 nit.
    pub(super) map: Option<Spanned<String>>,
    /// A linear colour that multiplies the map. Without a map, it is the colour of a uniform
    /// environment.
    pub(super) color: Option<Triple>,
    /// Multiplies the map. Without a map, `color` times this is the radiance in nits.
    pub(super) intensity: Option<Number>,
}
