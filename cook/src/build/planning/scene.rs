//! Plans one scene file: finds the files that it references, and lists each of its models once.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use cookhouse_authoring::graph::Graph;
use cookhouse_authoring::scene_file::{
    HeightSource, ImportedClips, Reference, SceneFile, TerrainEntry,
};
use cookhouse_importers::{Format, import_grade, import_profile};

use super::game::PlannedGame;
use super::plan::{ClipSource, LayerSource, LightProfiles, Plan, PlannedModel, PlannedScene};
use super::rules::{ProjectRules, SettingList};
use super::terrain::{PlannedTerrain, TerrainLayerFiles};
use crate::build::report::BuildReport;
use crate::sources::find_scene_reference;

/// Adds the scene to the plan. If one of its models is missing, the scene is left out, but its other models
/// stay in the plan so that they are still cooked into the cache.
pub(super) fn add_scene(
    plan: &mut Plan,
    path: &Path,
    rules: &mut ProjectRules,
    report: &mut BuildReport,
) -> Result<()> {
    let file = SceneFile::parse(&rules.read_text(path)?)?;
    let mut planner = ScenePlanner {
        plan,
        rules,
        report,
        path,
        file: &file,
        known_models: HashMap::new(),
    };

    let mut models = Vec::new();
    for placement in &file.models {
        models.push(planner.model(&placement.source, &placement.cook_settings, false));
    }
    let mut clip_sources: Vec<Option<Vec<ClipSource>>> = Vec::new();
    for animator in &file.animators {
        clip_sources.push(
            animator
                .clips
                .iter()
                .map(|clips| planner.clip_source(clips))
                .collect(),
        );
    }
    let environment_map = file
        .environment
        .as_ref()
        .and_then(|entry| entry.map.as_ref());
    let environment_map = environment_map.and_then(|map| planner.find_or_fail(map));
    let layers = planner.layers();
    if !layers.is_empty() || file.terrain.is_some() {
        planner.set_array_settings()?;
    }
    let light_profiles = planner.light_profiles()?;
    let grade = match &file.grade {
        Some(source) => {
            Some(import_grade(&planner.read(source)?).with_context(|| line_and_path(source))?)
        }
        None => None,
    };
    let game = match &file.game {
        Some(entry) => Some(PlannedGame::new(
            path,
            entry,
            planner.rules,
            planner.report,
        )?),
        None => None,
    };

    let (Some(models), Some(clip_sources)) = (
        models.into_iter().collect(),
        clip_sources.into_iter().collect(),
    ) else {
        return Ok(());
    };
    if let Some(entry) = &file.terrain {
        ensure!(
            planner.plan.terrain.is_none(),
            "line {}: a pack has one terrain, and another scene file has given it",
            entry.line
        );
        planner.plan.terrain = planner.terrain(entry).ok();
    }
    plan.scenes.push(PlannedScene {
        path: path.to_owned(),
        file,
        models,
        clip_sources,
        environment_map,
        light_profiles,
        grade,
        game,
        layers,
    });
    Ok(())
}

fn line_and_path(source: &Reference) -> String {
    format!("line {}: {}", source.line, source.path)
}

/// A file was not found, and the report says so already.
struct Reported;

struct ScenePlanner<'a> {
    plan: &'a mut Plan,
    rules: &'a mut ProjectRules,
    report: &'a mut BuildReport,
    path: &'a Path,
    file: &'a SceneFile,
    /// The index in the plan for each path and settings that the scene has referenced, or `None` if
    /// that failed.
    known_models: HashMap<(String, SettingList), Option<usize>>,
}

impl ScenePlanner<'_> {
    fn location_of(&self, source: &Reference) -> String {
        format!("{}: line {}", self.path.display(), source.line)
    }

    fn find(&self, source: &Reference) -> Result<PathBuf> {
        find_scene_reference(&self.rules.tracker, self.path, &source.path)
            .with_context(|| self.location_of(source))
    }

    fn find_or_fail(&mut self, source: &Reference) -> Option<PathBuf> {
        let path = self.find(source);
        self.report.ok_or_fail(path)
    }

    fn find_optional(&mut self, source: Option<&Reference>) -> Result<Option<PathBuf>, Reported> {
        source
            .map(|source| self.find_or_fail(source).ok_or(Reported))
            .transpose()
    }

    fn read(&self, source: &Reference) -> Result<Vec<u8>> {
        let path = find_scene_reference(&self.rules.tracker, self.path, &source.path)
            .with_context(|| format!("line {}", source.line))?;
        self.rules.read_bytes(&path)
    }

    /// Returns a model's index in the plan, and adds the model if it is new.
    fn model(
        &mut self,
        source: &Reference,
        settings: &SettingList,
        clips_only: bool,
    ) -> Option<usize> {
        let key = (source.path.clone(), settings.clone());
        if let Some(&index) = self.known_models.get(&key) {
            return index;
        }
        let index = self.add_model(source, settings, clips_only);
        let index = self.report.ok_or_fail(index);
        self.known_models.insert(key, index);
        index
    }

    fn add_model(
        &mut self,
        source: &Reference,
        settings: &SettingList,
        clips_only: bool,
    ) -> Result<usize> {
        let path = self.find(source)?;
        let format = Format::from_path(&path).with_context(|| {
            format!(
                "{}: `{}` is not a {} file",
                self.location_of(source),
                source.path,
                Format::list_names()
            )
        })?;
        let mut model =
            PlannedModel::new(path, format, &self.file.cook_settings, settings, self.rules)?;
        model.clips_only = clips_only;
        self.plan.models.push(model);
        Ok(self.plan.models.len() - 1)
    }

    fn clip_source(&mut self, clips: &ImportedClips) -> Option<ClipSource> {
        let model = self.model(&clips.source, &clips.cook_settings, true);
        let rig = match &clips.rig {
            Some(rig) => Some(self.model(rig, &clips.cook_settings, true)?),
            None => None,
        };
        Some(ClipSource { model: model?, rig })
    }

    /// Finds the images of the overlays, decals, finishes and material graphs.
    fn layers(&mut self) -> BTreeMap<LayerSource, PathBuf> {
        let file = self.file;
        let overlays = || {
            file.models
                .iter()
                .flat_map(|placement| placement.overlays.iter())
        };
        let finishes = file
            .models
            .iter()
            .flat_map(|placement| placement.finishes.iter());
        let overlay_maps = overlays().filter_map(|overlay| overlay.map.as_ref());
        let decal_maps = file.boxes.decals.iter().map(|decal| &decal.map);
        let overlay_masks = overlays().filter_map(|overlay| overlay.mask.as_ref());
        let finish_masks = finishes.flat_map(|(_, finish)| finish.images());

        let mut paths = BTreeMap::new();
        let mut add = |source: &Reference, is_mask| {
            let layer = LayerSource {
                path: source.path.clone(),
                is_mask,
            };
            paths
                .entry(layer)
                .or_insert_with(|| self.find_or_fail(source));
        };
        for map in overlay_maps.chain(decal_maps) {
            add(map, false);
        }
        for mask in overlay_masks.chain(finish_masks) {
            add(mask, true);
        }
        for (image, is_mask) in file.graphs.iter().flat_map(Graph::images) {
            add(image, is_mask);
        }
        paths
            .into_iter()
            .filter_map(|(layer, path)| Some((layer, path?)))
            .collect()
    }

    /// The first scene that needs the texture arrays decides their settings.
    fn set_array_settings(&mut self) -> Result<()> {
        if self.plan.array_settings.is_none() {
            let project = self.rules.for_asset(self.path)?.project;
            let settings = self
                .rules
                .settings(&[&project[..], &self.file.cook_settings].concat())?;
            self.plan.array_settings = Some(settings.texture);
        }
        Ok(())
    }

    fn light_profiles(&self) -> Result<LightProfiles> {
        let mut profiles = LightProfiles::default();
        let mut index_by_path = HashMap::new();
        for profile_use in &self.file.profiles {
            let source = &profile_use.source;
            if !index_by_path.contains_key(&source.path) {
                index_by_path.insert(&source.path, profiles.distinct.len());
                let profile =
                    import_profile(&self.read(source)?).with_context(|| line_and_path(source))?;
                profiles.distinct.push(profile);
            }
            profiles.indices.push(index_by_path[&source.path]);
        }
        Ok(profiles)
    }

    fn terrain(&mut self, entry: &TerrainEntry) -> Result<PlannedTerrain, Reported> {
        let heightmap = match &entry.source {
            Some(HeightSource::Map { source, .. }) => self.find_optional(Some(source)),
            _ => Ok(None),
        };
        let mut layers = Vec::new();
        for images in &entry.images {
            layers.push(TerrainLayerFiles {
                color: self.find_optional(images.map.as_ref())?,
                normal: self.find_optional(images.normal.as_ref())?,
                paint: self.find_optional(images.paint.as_ref())?,
            });
        }
        Ok(PlannedTerrain {
            scene: self.plan.scenes.len(),
            scene_path: self.path.to_owned(),
            entry: entry.clone(),
            heightmap: heightmap?,
            layers,
            ocean: None,
        })
    }
}
