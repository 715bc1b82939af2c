//! Saves and restores every setting and the camera, as JSON.

use std::collections::BTreeMap;
use std::f32::consts::PI;

use anyhow::{Result, ensure};
use cookhouse_formats::scene::Camera;
use cookhouse_settings::{PRESET_KEY, PlayerSettings, Settings};
use cookhouse_world::Viewpoint;
use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Player;
use crate::camera::CameraChoice;

const VERSION: u32 = 1;

/// The byte order mark, which some editors put at the start of a file.
const BOM: char = '\u{feff}';

/// The version alone. It is read first, so that another version is not reported as a syntax error.
#[derive(Deserialize)]
struct Versioned {
    version: u32,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "lowercase")]
enum SavedCamera {
    #[default]
    Scene,
    Named(String),
    Fixed {
        position: DVec3,
        rotation: DQuat,
        lens: Camera,
    },
}

impl SavedCamera {
    fn into_choice(self) -> Result<CameraChoice> {
        match self {
            Self::Scene => Ok(CameraChoice::Scene),
            Self::Named(name) => Ok(CameraChoice::Named(name)),
            Self::Fixed {
                position,
                rotation,
                lens,
            } => {
                lens.check().map_err(anyhow::Error::msg)?;
                ensure!(
                    rotation.is_normalized(),
                    "the camera's rotation is not a unit quaternion"
                );
                // A `Viewpoint` cannot be built from its fields outside its crate.
                let mut viewpoint =
                    Viewpoint::looking_at(DVec3::Z, DVec3::ZERO, Viewpoint::DEFAULT_FOV_Y);
                viewpoint.position = position;
                viewpoint.rotation = rotation;
                viewpoint.camera = lens;
                Ok(CameraChoice::Fixed(viewpoint))
            }
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Snapshot {
    version: u32,
    #[serde(default)]
    camera: SavedCamera,
    /// The vertical field of view, in radians.
    fov_y: Option<f32>,
    settings: BTreeMap<String, Value>,
}

fn settings_to_json(mut settings: PlayerSettings) -> BTreeMap<String, Value> {
    let mut values = BTreeMap::new();
    for field in settings.fields() {
        // Numbers, flags and lists are valid JSON as they are printed. Anything else is a string.
        let text = field.value.to_string();
        let value = serde_json::from_str(&text).unwrap_or_else(|_| Value::from(text.as_str()));
        values.insert(field.key.to_owned(), value);
    }
    values
}

fn set_from_json(settings: &mut PlayerSettings, key: &str, value: &Value) -> Result<()> {
    match value {
        Value::String(text) => settings.set(key, text)?,
        other => settings.set(key, &other.to_string())?,
    }
    Ok(())
}

impl Player {
    /// Returns every setting and the camera, as JSON for [`Self::restore`].
    pub fn snapshot(&self) -> Result<String> {
        let mut fov_y = self.fov_y;
        let camera = match &self.camera {
            CameraChoice::Scene => SavedCamera::Scene,
            CameraChoice::Named(name) => SavedCamera::Named(name.clone()),
            _ => {
                // The saved lens already includes any field of view that was set.
                fov_y = None;
                // These cameras do not depend on the picture's size, so any size will do.
                let viewpoint = self.viewpoint([1, 1])?;
                SavedCamera::Fixed {
                    position: viewpoint.position,
                    rotation: viewpoint.rotation,
                    lens: viewpoint.camera,
                }
            }
        };
        // A running clock and a cycling weather write to the settings. The snapshot keeps the
        // values that the user gave instead.
        let user_settings = self.world().climate.user_settings(self.settings.clone());
        let snapshot = Snapshot {
            version: VERSION,
            camera,
            fov_y,
            settings: settings_to_json(user_settings),
        };
        Ok(serde_json::to_string_pretty(&snapshot)?)
    }

    /// Applies a snapshot. Settings that it lacks stay as they are. After an error, nothing
    /// changes.
    pub fn restore(&mut self, json: &str) -> Result<()> {
        let json = json.trim_start_matches(BOM);
        let Versioned { version } = serde_json::from_str(json)?;
        ensure!(
            version == VERSION,
            "it is a snapshot of version {version}; this release reads version {VERSION}"
        );
        let mut snapshot: Snapshot = serde_json::from_str(json)?;

        let mut settings = self.settings.clone();
        // A preset changes many settings, so it goes first and the others override it.
        if let Some(preset) = snapshot.settings.remove(PRESET_KEY) {
            set_from_json(&mut settings, PRESET_KEY, &preset)?;
        }
        for (key, value) in &snapshot.settings {
            set_from_json(&mut settings, key, value)?;
        }
        ensure!(
            snapshot.fov_y.is_none_or(|fov| fov > 0.0 && fov < PI),
            "`fov_y` must lie between 0 and π"
        );
        self.camera = snapshot.camera.into_choice()?;
        self.settings = settings;
        self.fov_y = snapshot.fov_y;
        Ok(())
    }
}
