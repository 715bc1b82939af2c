//! The plan: everything that the inputs ask for, with its files found and its settings resolved.

use std::collections::{BTreeMap, VecDeque};
use std::path::{Path, PathBuf};

use anyhow::Result;
use cookhouse_authoring::project_file::Budget;
use cookhouse_authoring::scene_file::{OceanEntry, Placement, SceneFile};
use cookhouse_bake::texture::LayerKind;
use cookhouse_cache::Key;
use cookhouse_formats::scene::{ColorLut, IesProfile, world_transforms};
use cookhouse_importers::Format;
use cookhouse_settings::{CollisionShape, CookSettings, TextureSettings};
use glam::{DAffine3, DVec3};

use super::aliases::Aliases;
use super::custom_steps::CustomSteps;
use super::game::PlannedGame;
use super::names::{AssetName, Namer, Variation};
use super::placeholders::{BrokenSources, CUBE};
use super::root::RootRules;
use super::rules::{ProjectRules, SettingList};
use super::terrain::PlannedTerrain;
use crate::sources::{Boundary, ModelReferences, SourceTracker};

pub(crate) struct Plan {
    pub(crate) namer: Namer,
    pub(crate) aliases: Aliases,
    pub(crate) steps: CustomSteps,
    /// The budgets that apply to the build's target.
    pub(crate) budgets: Vec<Budget>,
    pub(crate) models: Vec<PlannedModel>,
    /// The indices of the models that stand at the origin, outside any scene file.
    pub(crate) standalone_models: Vec<usize>,
    /// Each scene comes after the scenes that it places.
    pub(crate) scenes: Vec<PlannedScene>,
    /// The indices of the scenes that the pack plays.
    pub(crate) input_scenes: Vec<usize>,
    /// The indices of the scenes that were found in an input folder, and that another scene places.
    pub(super) library_scenes: Vec<usize>,
    pub(crate) images: Vec<PlannedImage>,
    /// The inputs that are stored as they are. Each is listed once.
    pub(crate) raw_files: Vec<PathBuf>,
    pub(crate) terrain: Option<PlannedTerrain>,
    /// The settings of the texture arrays, if a scene has overlays or terrain.
    pub(crate) array_settings: Option<TextureSettings>,
    /// This is present if broken sources are to get placeholders, instead of failing again.
    pub(crate) broken: Option<BrokenSources>,
}

impl Plan {
    pub(super) fn new(root: RootRules, broken: Option<BrokenSources>) -> Self {
        Self {
            namer: root.namer,
            aliases: root.aliases,
            steps: root.steps,
            budgets: root.budgets,
            models: Vec::new(),
            standalone_models: Vec::new(),
            scenes: Vec::new(),
            input_scenes: Vec::new(),
            library_scenes: Vec::new(),
            images: Vec::new(),
            raw_files: Vec::new(),
            terrain: None,
            array_settings: None,
            broken,
        }
    }

    /// Whether an earlier attempt has found this file to be broken.
    pub(crate) fn is_broken(&self, tracker: &SourceTracker, path: &Path) -> bool {
        let broken = self.broken.as_ref();
        broken.is_some_and(|broken| broken.has_file(tracker, path))
    }

    pub(crate) fn is_broken_texture(&self, key: Key) -> bool {
        let broken = self.broken.as_ref();
        broken.is_some_and(|broken| broken.embedded_textures.contains(&key))
    }

    /// The index of the last played scene that has an ocean.
    pub(crate) fn ocean_scene(&self) -> Option<usize> {
        let mut scenes = self.input_scenes.iter().copied();
        scenes.rfind(|&scene| self.scenes[scene].file.ocean.is_some())
    }

    pub(super) fn ocean(&self) -> Option<OceanEntry> {
        self.scenes[self.ocean_scene()?].file.ocean
    }

    pub(crate) fn has_probe_volumes(&self) -> bool {
        let mut scenes = self.scenes.iter();
        scenes.any(|scene| !scene.file.boxes.volumes.is_empty())
    }

    /// For each scene, how often it appears when the inputs play together.
    pub(crate) fn scene_counts(&self) -> Vec<u64> {
        self.count_scenes(&self.input_scenes)
    }

    /// For each scene, whether it goes into the pack. A placed scene is first planned at scale 1.
    /// If it is then only placed at other scales, that first form is not needed.
    pub(crate) fn needed_scenes(&self) -> Vec<bool> {
        let counts = self.count_scenes(&[&self.input_scenes[..], &self.library_scenes].concat());
        counts.into_iter().map(|count| count > 0).collect()
    }

    fn count_scenes(&self, roots: &[usize]) -> Vec<u64> {
        let mut counts = vec![0u64; self.scenes.len()];
        for &root in roots {
            counts[root] += 1;
        }
        for (index, scene) in self.scenes.iter().enumerate().rev() {
            for (placement, &placed) in scene.file.models.iter().zip(&scene.placed) {
                if let Placed::Scene(inner) = placed {
                    let copies = counts[index].saturating_mul(scene.copy_count(placement));
                    counts[inner] = counts[inner].saturating_add(copies);
                }
            }
        }
        counts
    }

    /// The first `limit` models that stand in the world when the inputs play together, each with its
    /// transform. Props that a terrain scatters are left out.
    pub(crate) fn placed_models(&self, limit: usize) -> Vec<(usize, DAffine3)> {
        let at_origin = |&index: &usize| (index, DAffine3::IDENTITY);
        let mut models: Vec<_> = self.standalone_models.iter().map(at_origin).collect();
        let mut scenes: VecDeque<_> = self.input_scenes.iter().map(at_origin).collect();
        let mut count = 0;
        while let Some((index, scene_to_world)) = scenes.pop_front() {
            let scene = &self.scenes[index];
            let to_scene = world_transforms(&scene.file.nodes);
            for (placement, &placed) in scene.file.models.iter().zip(&scene.placed) {
                if placement.scatter.is_some() {
                    continue;
                }
                for transform in copy_transforms(&scene.file, &to_scene, placement) {
                    count += 1;
                    if count > limit {
                        return models;
                    }
                    let to_world = scene_to_world * transform;
                    match placed {
                        Placed::Model(model) => models.push((model, to_world)),
                        Placed::Scene(inner) => scenes.push_back((inner, to_world)),
                    }
                }
            }
        }
        models
    }

    /// The name of an image as a layer of a texture array.
    pub(crate) fn layer_name(&self, path: &Path, kind: LayerKind) -> AssetName {
        let role = match kind {
            LayerKind::Mask => "mask",
            LayerKind::Ground => "ground",
            LayerKind::Normal(_) => "normal",
            _ => "color",
        };
        let name = self.namer.name(path).with([format!("layer={role}")]);
        let usual_size = TextureSettings::default().array_size;
        match &self.array_settings {
            Some(settings) if settings.array_size != usual_size => {
                name.with([format!("size={}", settings.array_size)])
            }
            _ => name,
        }
    }

    /// The name of an image as an environment map.
    pub(crate) fn environment_name(&self, path: &Path) -> AssetName {
        self.namer.name(path).with(["environment"])
    }

    pub(crate) fn games(&self) -> impl Iterator<Item = &PlannedGame> {
        self.scenes.iter().filter_map(|scene| scene.game.as_ref())
    }
}

/// A model file to cook under one set of settings.
pub(crate) struct PlannedModel {
    pub(crate) path: PathBuf,
    /// The file's name, without any qualifiers.
    pub(crate) name: AssetName,
    /// How a scene or a placement has changed the settings that the project gives the file.
    pub(crate) variation: Variation,
    pub(crate) format: Format,
    /// The assignments that give `settings`, without those from the command line. The rules for the
    /// model's images are applied after them.
    pub(crate) setting_list: SettingList,
    pub(crate) settings: CookSettings,
    /// Whether only its skeleton and its clips are wanted.
    pub(crate) clips_only: bool,
    /// Whether a scene gives it overlays, finishes or cloth, which may read any attribute of its
    /// vertices.
    pub(crate) is_refinished: bool,
    boundary: Boundary,
}

impl PlannedModel {
    /// `usual_list` has the assignments that the project alone gives the file. Only the model's clips
    /// are wanted until something places it.
    pub(super) fn new(
        path: PathBuf,
        name: AssetName,
        format: Format,
        setting_list: SettingList,
        usual_list: &SettingList,
        rules: &mut ProjectRules,
    ) -> Result<Self> {
        let settings = rules.settings(&setting_list)?;
        let mut variation = Variation::default();
        if setting_list != *usual_list {
            variation = Variation::between(&rules.settings(usual_list)?, &settings);
        }
        Ok(Self {
            boundary: rules.boundary(&path)?,
            path,
            name,
            variation,
            format,
            setting_list,
            settings,
            clips_only: true,
            is_refinished: false,
        })
    }

    /// Whether a cube stands in for the file, which is then not read.
    pub(crate) fn is_placeholder(&self) -> bool {
        self.format == CUBE
    }

    /// Whether a body on this model gets any shape.
    pub(crate) fn collides(&self) -> bool {
        self.settings.collision.shape != CollisionShape::None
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
    pub(crate) label: String,
    /// An image that was only found in a folder is skipped if a material or a scene uses it.
    pub(crate) found_in_folder: bool,
}

/// What a placement places, as an index into one of the plan's lists.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Placed {
    Model(usize),
    Scene(usize),
}

pub(crate) struct PlannedScene {
    pub(crate) path: PathBuf,
    pub(crate) name: AssetName,
    pub(crate) file: SceneFile,
    /// For each of the file's placements, what it places.
    pub(crate) placed: Vec<Placed>,
    /// Each node's transform to the scene's space, multiplied by the scale that this form of the
    /// scene is cooked for.
    pub(super) to_world: Vec<DAffine3>,
    /// The box around the positions of its bodies, with those of the scenes that it places.
    pub(super) body_bounds: Option<[DVec3; 2]>,
    /// For each animator, the files of each of its `clips`.
    pub(crate) clip_sources: Vec<Vec<ClipSource>>,
    pub(crate) environment_map: Option<PathBuf>,
    pub(crate) light_profiles: LightProfiles,
    /// The lookup table for colour grading.
    pub(crate) grade: Option<ColorLut>,
    pub(crate) game: Option<PlannedGame>,
    /// The files that become layers of the pack's texture array.
    pub(crate) layers: BTreeMap<LayerSource, PathBuf>,
}

impl PlannedScene {
    /// Each placement of a model, with the model's index in the plan.
    pub(crate) fn placements(&self) -> impl Iterator<Item = (&Placement, usize)> {
        let all = self.file.models.iter().zip(&self.placed);
        all.filter_map(|(placement, &placed)| match placed {
            Placed::Model(model) => Some((placement, model)),
            Placed::Scene(_) => None,
        })
    }

    /// How often one instance of the scene repeats a placement. That is its own number of copies,
    /// times the `spares` of each ancestor that has any. Spares are the copies that scripts can
    /// spawn.
    pub(crate) fn copy_count(&self, placement: &Placement) -> u64 {
        let file = &self.file;
        let copies_of = |node: u32| {
            file.copies
                .get(&node)
                .map_or(1, |copies| copies.len() as u64)
        };
        let mut count = copies_of(placement.node);
        let Some(entry) = &file.game else {
            return count;
        };
        let parent = |&node: &u32| file.nodes[node as usize].parent;
        for ancestor in std::iter::successors(parent(&placement.node), parent) {
            if entry.game.is_pool(ancestor) {
                count = count.saturating_mul(copies_of(ancestor));
            }
        }
        count
    }

    /// The transform of each copy of a placement, or of the placement itself.
    pub(crate) fn transforms_of(&self, placement: &Placement) -> impl Iterator<Item = DAffine3> {
        copy_transforms(&self.file, &self.to_world, placement)
    }

    /// The file and the line of a placement, for messages.
    pub(crate) fn location_of(&self, placement: &Placement) -> String {
        format!("{}: line {}", self.path.display(), placement.source.line)
    }
}

/// See [`PlannedScene::transforms_of`]. `to_world` has the transform of each of the file's nodes.
pub(super) fn copy_transforms(
    file: &SceneFile,
    to_world: &[DAffine3],
    placement: &Placement,
) -> impl Iterator<Item = DAffine3> {
    let to_world = to_world[placement.node as usize];
    let copies = file.copies.get(&placement.node);
    (0..copies.map_or(1, Vec::len)).map(move |index| match copies {
        Some(copies) => to_world * copies[index].transform().affine(),
        None => to_world,
    })
}

/// A file from which an animator takes clips. Both fields are indices into [`Plan::models`].
pub(crate) struct ClipSource {
    pub(crate) model: usize,
    /// Another file, whose skeleton replaces that of `model` when the clips are retargeted.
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

impl LayerSource {
    pub(crate) fn kind(&self) -> LayerKind {
        if self.is_mask {
            LayerKind::Mask
        } else {
            LayerKind::Color
        }
    }
}
