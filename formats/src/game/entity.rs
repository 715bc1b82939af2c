//! The components that a node can have, besides a body and an animator. An [`Entity`] is the set of
//! them on one node.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::{CameraRig, Names};
use crate::check::{ensure, ensure_all_within, ensure_within};

/// A character controller, which walks over the ground as an upright capsule. Its lengths are in
/// metres, whatever the node's scale.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Controller {
    /// Whether the player's input moves the character. If not, scripts do.
    pub player: bool,
    /// The capsule's height.
    pub height: f32,
    /// The capsule's radius.
    pub radius: f32,
    /// The walking speed, in metres a second.
    pub walk: f32,
    /// The speed while the action `run` is held.
    pub run: f32,
    /// The height of a jump.
    pub jump: f32,
    /// The height of the highest step that the character can walk up.
    pub step: f32,
    /// The steepest slope that the character can walk up, in degrees.
    pub slope: f32,
    /// The maximum force with which the character pushes bodies, in newtons.
    pub strength: f32,
}

impl Default for Controller {
    fn default() -> Self {
        Self {
            player: true,
            height: 1.8,
            radius: 0.3,
            walk: 1.5,
            run: 4.0,
            jump: 0.8,
            step: 0.35,
            slope: 45.0,
            strength: 400.0,
        }
    }
}

impl Controller {
    fn check(&self) -> Result<(), &'static str> {
        ensure_within(
            self.radius,
            0.01..=10.0,
            "a controller's `radius` must be from 0.01 to 10",
        )?;
        ensure(
            self.height > 2.0 * self.radius && self.height <= 100.0,
            "a controller's `height` must be above twice its `radius`, and 100 at most",
        )?;
        ensure_all_within(
            &[self.walk, self.run, self.jump],
            0.0..=100.0,
            "`walk`, `run` and `jump` must be from 0 to 100",
        )?;
        ensure_within(
            self.step,
            0.0..=self.height,
            "a controller's `step` must be from 0 to its `height`",
        )?;
        ensure_within(
            self.slope,
            1.0..=89.0,
            "a controller's `slope` must be from 1 to 89 degrees",
        )?;
        ensure_within(
            self.strength,
            0.0..=1e6,
            "a controller's `strength` must be from 0 to 1,000,000",
        )
    }
}

/// A channel of the mixer. Its volume is the `audio` setting of the same name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Bus {
    #[default]
    Effects,
    Music,
    Ambience,
    Interface,
}

/// A sound that a node makes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Source {
    /// The name of a `[[sound]]`.
    pub sound: String,
    /// The mixer bus that the sound plays on.
    pub bus: Bus,
    /// Multiplies the sound's amplitude.
    pub volume: f32,
    /// Whether the sound loops.
    pub repeat: bool,
    /// Whether the sound plays from the start. If not, it waits for a script.
    pub playing: bool,
    /// Whether the sound comes from the node's position. If not, it is the same everywhere.
    pub spatial: bool,
    /// The distance within which the sound has its full volume, in metres. Beyond it, the volume
    /// falls off.
    pub near: f32,
    /// The distance at which the sound has faded out, in metres.
    pub range: f32,
}

impl Default for Source {
    fn default() -> Self {
        Self {
            sound: String::new(),
            bus: Bus::Effects,
            volume: 1.0,
            repeat: true,
            playing: true,
            spatial: true,
            near: 2.0,
            range: 60.0,
        }
    }
}

/// Text that stands in the world, centred on its node.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Label {
    /// The text, whose lines are centred.
    pub text: String,
    /// The name of a `[[font]]`. The default is the theme's font.
    pub font: Option<String>,
    /// The font size, as the height of one em in metres.
    pub size: f32,
    /// The text's sRGB colour and optional opacity, each from 0 to 1.
    #[serde(deserialize_with = "crate::lists::paint")]
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::lists::Rgba>"))]
    pub color: Option<[f32; 4]>,
    /// Whether the label turns to face the camera. If not, it faces the node's +Z.
    pub billboard: bool,
    /// The distance at which the label has faded out, in metres.
    pub range: f32,
}

impl Default for Label {
    fn default() -> Self {
        Self {
            text: String::new(),
            font: None,
            size: 0.25,
            color: None,
            billboard: true,
            range: 30.0,
        }
    }
}

/// A node's components.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[allow(missing_docs)]
pub struct Entity {
    pub node: u32,
    pub controller: Option<Controller>,
    pub audio: Option<Source>,
    /// The sides of a box around the node, in its space, that reports what enters and leaves.
    pub trigger: Option<DVec3>,
    pub label: Option<Label>,
    /// Moves the node, which must be a camera.
    pub rig: Option<CameraRig>,
    /// The prefab whose pool this node belongs to. The node is inactive until it is spawned.
    #[serde(rename = "recipe")]
    pub prefab: Option<String>,
}

impl Entity {
    /// Validates the components.
    pub fn check(&self, names: Names) -> Result<(), String> {
        if let Some(controller) = &self.controller {
            controller.check()?;
        }
        if let Some(audio) = &self.audio {
            names.check_sound(&audio.sound)?;
            ensure_within(audio.volume, 0.0..=10.0, "`volume` must be from 0 to 10")?;
            ensure(
                0.0 < audio.near && audio.near < audio.range && audio.range.is_finite(),
                "`near` must be above 0, and `range` above that",
            )?;
        }
        if let Some(label) = &self.label {
            if let Some(font) = &label.font {
                names.check_font(font)?;
            }
            ensure_all_within(
                &[label.size, label.range],
                1e-3..=1e6,
                "a label's `size` and `range` must be from 0.001 to 1,000,000",
            )?;
        }
        if let Some(sides) = self.trigger {
            ensure_all_within(
                &sides.to_array(),
                0.01..=2000.0,
                "a trigger's sides must be from 0.01 to 2,000",
            )?;
        }
        if let Some(rig) = &self.rig {
            rig.check(names)?;
        }
        Ok(())
    }
}
