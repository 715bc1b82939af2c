//! Every setting and the camera, as JSON.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use cookhouse_formats::scene::Camera;
use cookhouse_formats::settings::{Field, PlayerSettings, Settings};
use cookhouse_world::Viewpoint;
use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{CameraChoice, Player};

const VERSION: u32 = 1;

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

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Snapshot {
    version: u32,
    #[serde(default)]
    camera: SavedCamera,
    /// In radians.
    fov_y: Option<f32>,
    settings: BTreeMap<String, Value>,
}

impl Player {
    /// Every setting and the camera, as JSON for [`Self::restore`].
    pub fn snapshot(&self) -> Result<String> {
        let camera = match &self.camera {
            CameraChoice::Scene => SavedCamera::Scene,
            CameraChoice::Named(name) => SavedCamera::Named(name.clone()),
            _ => {
                let Viewpoint {
                    position,
                    rotation,
                    camera,
                    ..
                } = self.viewpoint([1; 2])?;
                SavedCamera::Fixed {
                    position,
                    rotation,
                    lens: camera,
                }
            }
        };
        let fov_y = self
            .fov_y
            .filter(|_| !matches!(camera, SavedCamera::Fixed { .. }));
        let pair = |Field { key, value, .. }: Field| {
            (
                key.to_owned(),
                serde_json::from_str(&value.to_string())
                    .unwrap_or_else(|_| value.to_string().into()),
            )
        };
        let settings = self
            .world()
            .climate
            .as_set(self.settings.clone())
            .fields()
            .into_iter()
            .map(pair)
            .collect();
        Ok(serde_json::to_string_pretty(&Snapshot {
            version: VERSION,
            camera,
            fov_y,
            settings,
        })?)
    }

    /// Takes on a snapshot. Settings that it lacks stay as they are, and after an error all do.
    pub fn restore(&mut self, json: &str) -> Result<()> {
        let json = json.trim_start_matches('\u{feff}');
        let Versioned { version } = serde_json::from_str(json)?;
        ensure!(
            version == VERSION,
            "it is a snapshot of version {version}; this release reads version {VERSION}"
        );
        let Snapshot {
            camera,
            fov_y,
            settings: mut values,
            ..
        } = serde_json::from_str(json)?;
        let mut settings: PlayerSettings = self.settings.clone();
        for (key, value) in values
            .remove_entry(cookhouse_formats::settings::PRESET_KEY)
            .into_iter()
            .chain(values)
        {
            settings.set(
                &key,
                &value
                    .as_str()
                    .map_or_else(|| value.to_string(), str::to_owned),
            )?;
        }
        ensure!(
            fov_y.is_none_or(|fov| fov > 0.0 && fov < std::f32::consts::PI),
            "`fov_y` must lie between 0 and π"
        );
        self.camera = match camera {
            SavedCamera::Scene => CameraChoice::Scene,
            SavedCamera::Named(name) => CameraChoice::Named(name),
            SavedCamera::Fixed {
                position,
                rotation,
                lens,
            } => {
                lens.check().map_err(anyhow::Error::msg)?;
                ensure!(
                    rotation.is_normalized(),
                    "the camera's rotation is not a unit quaternion"
                );
                let mut viewpoint =
                    Viewpoint::looking_at(DVec3::Z, DVec3::ZERO, Viewpoint::DEFAULT_FOV_Y);
                viewpoint.position = position;
                viewpoint.rotation = rotation;
                viewpoint.camera = lens;
                CameraChoice::Fixed(viewpoint)
            }
        };
        self.settings = settings;
        self.fov_y = fov_y;
        Ok(())
    }
}
