//! The plan: everything that the inputs ask for, with its files found and its settings resolved.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use cookhouse_authoring::scene_file::{OceanEntry, Placement, SceneFile};
use cookhouse_formats::scene::{ColorLut, IesProfile};
use cookhouse_importers::Format;
use cookhouse_settings::{CookSettings, TextureSettings};

use super::game::PlannedGame;
use super::rules::{ProjectRules, SettingList};
use super::terrain::PlannedTerrain;
use crate::sources::{Boundary, ModelReferences, SourceTracker};

#[derive(Default)]
pub(crate) struct Plan {
    pub(crate) models: Vec<PlannedModel>,
    /// The indices of the models that stand at the origin, outside any scene file.
    pub(crate) standalone_models: Vec<usize>,
    pub(crate) scenes: Vec<PlannedScene>,
    pub(crate) images: Vec<PlannedImage>,
    pub(crate) terrain: Option<PlannedTerrain>,
    /// The settings of the texture arrays, if a scene has overlays or terrain.
    pub(crate) array_settings: Option<TextureSettings>,
}

impl Plan {
    /// The ocean of the last scene that has one.
    pub(crate) fn ocean(&self) -> Option<OceanEntry> {
        self.scenes.iter().rev().find_map(|scene| scene.file.ocean)
    }

    pub(crate) fn games(&self) -> impl Iterator<Item = &PlannedGame> {
        self.scenes.iter().filter_map(|scene| scene.game.as_ref())
    }
}

/// A model file to cook under one set of settings.
pub(crate) struct PlannedModel {
    pub(crate) path: PathBuf,
    pub(crate) format: Format,
    /// The assignments that give `settings`, without those from the command line. The rules for the
    /// model's images are applied after them.
    pub(crate) setting_list: SettingList,
    pub(crate) settings: CookSettings,
    /// Whether only its skeleton and its clips are wanted.
    pub(crate) clips_only: bool,
    boundary: Boundary,
}

impl PlannedModel {
    /// Of the settings that apply to a model, the more specific override the more general.
    pub(super) fn new(
        path: PathBuf,
        format: Format,
        scene_settings: &[(String, String)],
        placement_settings: &[(String, String)],
        rules: &mut ProjectRules,
    ) -> Result<Self> {
        let from_rules = rules.for_asset(&path)?;
        let setting_list = [
            &from_rules.project,
            scene_settings,
            &from_rules.asset,
            placement_settings,
        ]
        .concat();
        let settings = rules.settings(&setting_list)?;
        let boundary = rules.boundary(&path)?;
        Ok(Self {
            path,
            format,
            setting_list,
            settings,
            clips_only: false,
            boundary,
        })
    }

    /// Finds the files that the model references.
    pub(crate) fn references<'a>(&'a self, tracker: &'a SourceTracker) -> ModelReferences<'a> {
        ModelReferences {
            tracker,
            model: &self.path,
            boundary: &self.boundary,
        }
    }
}

/// An image that is an input itself.
pub(crate) struct PlannedImage {
    pub(crate) path: PathBuf,
    /// The path below its input folder, or else the file's name.
    pub(crate) name: String,
    /// An image that was only found in a folder is skipped if a material or a scene uses it.
    pub(crate) found_in_folder: bool,
}

pub(crate) struct PlannedScene {
    pub(crate) path: PathBuf,
    pub(crate) file: SceneFile,
    /// For each placement, an index into [`Plan::models`].
    pub(crate) models: Vec<usize>,
    /// For each animator, the files of each of its `clips`.
    pub(crate) clip_sources: Vec<Vec<ClipSource>>,
    pub(crate) environment_map: Option<PathBuf>,
    pub(crate) light_profiles: LightProfiles,
    pub(crate) grade: Option<ColorLut>,
    pub(crate) game: Option<PlannedGame>,
    /// The files that become layers of the pack's texture array.
    pub(crate) layers: BTreeMap<LayerSource, PathBuf>,
}

impl PlannedScene {
    /// Each placement, with its model's index in the plan.
    pub(crate) fn placements(&self) -> impl Iterator<Item = (&Placement, usize)> {
        self.file.models.iter().zip(self.models.iter().copied())
    }

    /// The file and the line of a placement, for messages.
    pub(crate) fn location_of(&self, placement: &Placement) -> String {
        format!("{}: line {}", self.path.display(), placement.source.line)
    }
}

/// A file from which an animator takes clips. Both fields are indices into [`Plan::models`].
pub(crate) struct ClipSource {
    pub(crate) model: usize,
    pub(crate) rig: Option<usize>,
}

/// The IES files of a scene.
#[derive(Default)]
pub(crate) struct LightProfiles {
    /// Each distinct file, with its peak intensity in candela.
    pub(crate) distinct: Vec<(IesProfile, f32)>,
    /// For each light that has a profile, an index into `distinct`.
    pub(crate) indices: Vec<usize>,
}

/// An image that a scene file uses as a layer of the texture array.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct LayerSource {
    /// The path as the scene file writes it.
    pub(crate) path: String,
    pub(crate) is_mask: bool,
}
