//! The components that a node can have, beside a body and an animator.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::{CameraRig, Names, need};

/// Walks over the ground as an upright capsule. Its lengths are in metres, whatever the node's scale.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Controller {
    /// Whether the input moves it. If not, scripts do.
    pub player: bool,
    /// The capsule's.
    pub height: f32,
    /// The capsule's.
    pub radius: f32,
    /// In metres a second.
    pub walk: f32,
    /// The same, while the action `run` is held.
    pub run: f32,
    /// The height of a jump.
    pub jump: f32,
    /// The highest step that it walks up.
    pub step: f32,
    /// The steepest slope that it walks up, in degrees.
    pub slope: f32,
    /// The most newtons that it pushes bodies with.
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

/// A channel of the mixer, whose volume is the setting `audio.` and its name.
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
    /// What it is mixed on.
    pub bus: Bus,
    /// Multiplies its amplitude.
    pub volume: f32,
    /// Whether it starts again as it ends.
    pub repeat: bool,
    /// Whether it plays from the start, or waits for a script.
    pub playing: bool,
    /// Whether it is heard from the node's place, or the same everywhere.
    pub spatial: bool,
    /// The metres within which it has its full volume. Beyond them that falls with the distance.
    pub near: f32,
    /// The metres at which it has faded away.
    pub range: f32,
}

impl Default for Source {
    fn default() -> Self {
        let (sound, bus) = Default::default();
        Self {
            sound,
            bus,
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
    /// Lines are centred.
    pub text: String,
    /// The name of a `[[font]]`; the theme's if absent.
    pub font: Option<String>,
    /// The em, in metres.
    pub size: f32,
    /// sRGB from 0 to 1, and opacity.
    #[serde(deserialize_with = "crate::lists::paint")]
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::lists::Rgba>"))]
    pub color: Option<[f32; 4]>,
    /// Whether it turns to the camera. If not, it is read from the node's +Z.
    pub billboard: bool,
    /// The metres at which it has faded away.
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
    /// Only at a camera.
    pub rig: Option<CameraRig>,
    /// The entry that it is a spare copy of. It is not in the game until it is spawned.
    pub recipe: Option<String>,
}

impl Entity {
    /// Says what is wrong with the components.
    pub fn check(&self, names: Names) -> Result<(), String> {
        if let Some(Controller {
            height,
            radius,
            walk,
            run,
            jump,
            step,
            slope,
            strength,
            ..
        }) = self.controller
        {
            need(
                (0.01..=10.0).contains(&radius),
                "a controller's `radius` is from 0.01 to 10",
            )?;
            need(
                height > 2.0 * radius && height <= 100.0,
                "a controller's `height` is above twice its `radius`, and 100 at most",
            )?;
            need(
                [walk, run, jump]
                    .iter()
                    .all(|own| (0.0..=100.0).contains(own)),
                "`walk`, `run` and `jump` are from 0 to 100",
            )?;
            need(
                (0.0..=height).contains(&step),
                "a controller's `step` is from 0 to its `height`",
            )?;
            need(
                (1.0..=89.0).contains(&slope),
                "a controller's `slope` is from 1 to 89 degrees",
            )?;
            need(
                (0.0..=1e6).contains(&strength),
                "a controller's `strength` is from 0 to 1,000,000",
            )?;
        }
        if let Some(Source {
            sound,
            volume,
            near,
            range,
            ..
        }) = &self.audio
        {
            Names::among("sound", sound, names.sounds)?;
            need((0.0..=10.0).contains(volume), "`volume` is from 0 to 10")?;
            need(
                0.0 < *near && near < range && range.is_finite(),
                "`near` is above 0, and `range` above that",
            )?;
        }
        if let Some(Label {
            font, size, range, ..
        }) = &self.label
        {
            for font in font.iter() {
                Names::among("font", font, names.fonts)?;
            }
            need(
                [size, range].iter().all(|own| (1e-3..=1e6).contains(*own)),
                "a label's `size` and `range` are from 0.001 to 1,000,000",
            )?;
        }
        let is_sound =
            |sides: DVec3| sides.cmpge(DVec3::splat(0.01)).all() && sides.max_element() <= 2000.0;
        need(
            self.trigger.is_none_or(is_sound),
            "a trigger's sides are from 0.01 to 2,000",
        )?;
        self.rig.iter().try_for_each(|rig| rig.check(names))
    }
}
