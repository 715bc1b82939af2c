//! Plans one scene file: finds the files that it references, and plans the scenes that it places.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use cookhouse_authoring::scene_file::{
    HeightSource, ImportedClips, Placement, Reference, SceneFile, TerrainEntry, is_scene_file,
};
use cookhouse_formats::scene::world_transforms;
use cookhouse_importers::{Format, import_grade, import_profile};
use glam::{DAffine3, DMat3};

use super::game::PlannedGame;
use super::names::AssetName;
use super::placeholders::CUBE;
use super::plan::{ClipSource, LayerSource, LightProfiles, Placed, PlannedScene, copy_transforms};
use super::planner::Planner;
use super::reach::body_bounds;
use super::rules::SettingList;
use super::scale::{scale_of_placed_scene, scale_qualifier};
use super::terrain::{PlannedTerrain, TerrainLayerFiles};
use crate::sources::{find_scene_reference, intended_path};

/// Scenes nest to any depth, so the stack grows by this much whenever less than a quarter of it is left.
const STACK_BYTES: usize = 4 << 20;

impl Planner<'_> {
    /// Returns a scene's index in the plan, and adds the scene if it is new. Its bodies are cooked
    /// for being placed at `scale`.
    ///
    /// If one of its files is missing, the scene is left out and the report says why. Its other
    /// models stay in the plan, so that they are still cooked into the cache.
    pub(super) fn scene(&mut self, path: &Path, scale: DMat3) -> Option<usize> {
        let name = self.plan.namer.name(path).with(scale_qualifier(scale));
        let key = name.to_string();
        if let Some(&index) = self.scene_indices.get(&key) {
            return index;
        }
        let canonical = self.rules.tracker.canonical(path);
        self.open_scenes
            .push((canonical.clone(), name.file().into()));
        let result = stacker::maybe_grow(STACK_BYTES / 4, STACK_BYTES, || {
            add_scene(self, path, name, scale)
        });
        self.open_scenes.pop();
        let result = result.with_context(|| path.display().to_string());
        let index = match result {
            Err(error) if self.plan.broken.is_some() => {
                self.deferred_errors.insert(canonical, error);
                None
            }
            result => self.report.ok_or_fail(result).flatten(),
        };
        self.scene_indices.insert(key, index);
        index
    }
}

fn add_scene(
    build: &mut Planner,
    path: &Path,
    name: AssetName,
    scale: DMat3,
) -> Result<Option<usize>> {
    let file = SceneFile::parse(&build.rules.read_text(path)?)?;
    let mut to_world = world_transforms(&file.nodes);
    if scale != DMat3::IDENTITY {
        // An entry with `prefab = true` is spawned by itself, so the scene's scale does not reach it.
        let mut is_spawned = vec![false; file.nodes.len()];
        for &root in &file.spawnable {
            is_spawned[root as usize] = true;
        }
        for (index, node) in file.nodes.iter().enumerate() {
            is_spawned[index] |= node
                .parent
                .is_some_and(|parent| is_spawned[parent as usize]);
            if !is_spawned[index] {
                to_world[index] = DAffine3::from_mat3(scale) * to_world[index];
            }
        }
    }
    let mut planner = ScenePlanner {
        build,
        path,
        file: &file,
        to_world: &to_world,
        known_files: HashMap::new(),
        known_models: HashMap::new(),
    };

    let layers = planner.layers();
    if !layers.is_empty() || file.terrain.is_some() {
        planner.set_array_settings()?;
    }
    let mut placed = Vec::new();
    for placement in &file.models {
        placed.push(planner.placed(placement));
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
            planner.build.plan.broken.as_ref(),
            planner.build.rules,
            planner.build.report,
        )?),
        None => None,
    };

    let placed: Option<Vec<Placed>> = placed.into_iter().collect();
    let (Some(placed), Some(clip_sources)) = (placed, clip_sources.into_iter().collect()) else {
        return Ok(None);
    };
    if let Some(entry) = &file.terrain {
        ensure!(
            planner.build.plan.terrain.is_none(),
            "line {}: a pack has one terrain, and another scene file has given it",
            entry.line
        );
        planner.build.plan.terrain = planner.terrain(entry).ok();
    }
    let mut scene = PlannedScene {
        path: path.to_owned(),
        name,
        file,
        placed,
        to_world,
        body_bounds: None,
        clip_sources,
        environment_map,
        light_profiles,
        grade,
        game,
        layers,
    };
    let scenes = &mut build.plan.scenes;
    scene.body_bounds = body_bounds(scenes, &scene);
    scenes.push(scene);
    Ok(Some(scenes.len() - 1))
}

fn line_and_path(source: &Reference) -> String {
    format!("line {}: {}", source.line, source.path)
}

/// A file was not found, and the report says so already.
struct Reported;

struct ScenePlanner<'a, 'b> {
    build: &'a mut Planner<'b>,
    path: &'a Path,
    file: &'a SceneFile,
    to_world: &'a [DAffine3],
    /// The scene file at each path that this one has placed, or `None` if there is none to place.
    known_files: HashMap<String, Option<PathBuf>>,
    /// The index in the plan for each path and settings that the scene has referenced, or `None` if
    /// that failed.
    known_models: HashMap<(String, SettingList), Option<usize>>,
}

impl ScenePlanner<'_, '_> {
    fn location_of(&self, source: &Reference) -> String {
        format!("{}: line {}", self.path.display(), source.line)
    }

    fn find(&self, source: &Reference) -> Result<PathBuf> {
        find_scene_reference(&self.build.rules.tracker, self.path, &source.path)
            .with_context(|| self.location_of(source))
    }

    fn find_or_fail(&mut self, source: &Reference) -> Option<PathBuf> {
        let path = self.find(source);
        self.build.report.ok_or_fail(path)
    }

    fn find_optional(&mut self, source: Option<&Reference>) -> Result<Option<PathBuf>, Reported> {
        source
            .map(|source| self.find_or_fail(source).ok_or(Reported))
            .transpose()
    }

    fn read(&self, source: &Reference) -> Result<Vec<u8>> {
        let path = find_scene_reference(&self.build.rules.tracker, self.path, &source.path)
            .with_context(|| format!("line {}", source.line))?;
        self.build.rules.read_bytes(&path)
    }

    fn placed(&mut self, placement: &Placement) -> Option<Placed> {
        let source = &placement.source;
        if is_scene_file(&source.path)
            && !placement.occludes
            && placement.scatter.is_none()
            && !self.is_broken_scene(source)
        {
            return self.placed_scene(placement).map(Placed::Scene);
        }
        let model = self.model(source, &placement.cook_settings)?;
        self.build.plan.models[model].clips_only = false;
        Some(Placed::Model(model))
    }

    /// Whether a scene to place is missing or fails, and is to get a placeholder.
    fn is_broken_scene(&mut self, source: &Reference) -> bool {
        if self.build.plan.broken.is_none() {
            return false;
        }
        match self.find_scene(source) {
            Ok(path) => self.build.scene(&path, DMat3::IDENTITY).is_none(),
            // A cycle is an error in the scenes around it too, so it gets no placeholder.
            Err(_) => self.find(source).is_err(),
        }
    }

    fn placed_scene(&mut self, placement: &Placement) -> Option<usize> {
        let source = &placement.source;
        if !self.known_files.contains_key(&source.path) {
            let path = self.find_scene(source);
            let path = self.build.report.ok_or_fail(path);
            self.known_files.insert(source.path.clone(), path);
        }
        let path = self.known_files[&source.path].clone()?;
        // The scene is first planned at scale 1, to learn whether it has bodies that need another.
        let usual = self.build.scene(&path, DMat3::IDENTITY)?;
        let scale = self.scale_for(placement, &self.build.plan.scenes[usual]);
        let scale = scale.with_context(|| self.location_of(source));
        let scale = self.build.report.ok_or_fail(scale)?;
        self.build.scene(&path, scale)
    }

    /// Finds a scene file to place, and refuses one that would end up within itself.
    fn find_scene(&mut self, source: &Reference) -> Result<PathBuf> {
        let path = self.find(source)?;
        let canonical = self.build.rules.tracker.canonical(&path);
        let open = &self.build.open_scenes;
        if let Some(start) = open.iter().position(|(outer, _)| *outer == canonical) {
            let mut chain: Vec<&str> = open[start..]
                .iter()
                .map(|(_, name)| name.as_str())
                .collect();
            chain.push(chain[0]);
            bail!(
                "{}: a scene places itself: {}",
                self.location_of(source),
                chain.join(" -> ")
            );
        }
        self.build.placed_scenes.insert(canonical);
        Ok(path)
    }

    /// Returns the scale to cook a placed scene's bodies for.
    fn scale_for(&self, placement: &Placement, placed: &PlannedScene) -> Result<DMat3> {
        ensure!(
            placed.file.terrain.is_none() && placed.file.ocean.is_none(),
            "`{}` has a terrain or an ocean, so it cannot be placed; place this scene in it instead",
            placement.source.path
        );
        if placed.body_bounds.is_none() {
            return Ok(DMat3::IDENTITY);
        }
        scale_of_placed_scene(copy_transforms(self.file, self.to_world, placement))
    }

    /// Returns a model's index in the plan.
    fn model(&mut self, source: &Reference, settings: &SettingList) -> Option<usize> {
        let key = (source.path.clone(), settings.clone());
        if let Some(&index) = self.known_models.get(&key) {
            return index;
        }
        let index = self.add_model(source, settings);
        let index = self.build.report.ok_or_fail(index);
        self.known_models.insert(key, index);
        index
    }

    fn add_model(&mut self, source: &Reference, settings: &SettingList) -> Result<usize> {
        let found = self.find(source);
        if self.build.plan.broken.is_some() && (found.is_err() || is_scene_file(&source.path)) {
            let path = found.unwrap_or_else(|_| intended_path(self.path, &source.path));
            return self
                .build
                .model(path, CUBE, &self.file.cook_settings, settings);
        }
        let path = found?;
        let conversion = self
            .build
            .plan
            .steps
            .conversion(&self.build.rules.tracker, &path);
        let cooked_as = conversion.map_or(path.clone(), |conversion| conversion.output_name());
        let format = Format::from_path(&cooked_as).with_context(|| {
            format!(
                "{}: `{}` is not a {} file",
                self.location_of(source),
                source.path,
                Format::list_names()
            )
        })?;
        self.build
            .model(path, format, &self.file.cook_settings, settings)
    }

    fn clip_source(&mut self, clips: &ImportedClips) -> Option<ClipSource> {
        let model = self.model(&clips.source, &clips.cook_settings);
        let rig = match &clips.rig {
            Some(rig) => Some(self.model(rig, &clips.cook_settings)?),
            None => None,
        };
        Some(ClipSource { model: model?, rig })
    }

    /// Finds the images that become layers of the texture array: those of overlays, decals,
    /// material graphs and finishes (skin, hair or relief shading).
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
        for (image, is_mask) in file.graphs.iter().flat_map(|(_, graph)| graph.images()) {
            add(image, is_mask);
        }
        paths
            .into_iter()
            .filter_map(|(layer, path)| Some((layer, path?)))
            .collect()
    }

    /// The first scene that needs the texture arrays decides their settings.
    fn set_array_settings(&mut self) -> Result<()> {
        if self.build.plan.array_settings.is_none() {
            let project = self.build.rules.for_asset(self.path)?.project;
            let settings = self
                .build
                .rules
                .settings(&[&project[..], &self.file.cook_settings].concat())?;
            self.build.plan.array_settings = Some(settings.texture);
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
            // This scene is the next to be added to the plan.
            scene: self.build.plan.scenes.len(),
            scene_path: self.path.to_owned(),
            entry: entry.clone(),
            heightmap: heightmap?,
            layers,
            ocean: None,
        })
    }
}
