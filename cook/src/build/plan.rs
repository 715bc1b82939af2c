//! What the inputs ask for: scene files read, and each model listed once.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use cookhouse_formats::graph::Graph;
use cookhouse_formats::scene::{Grade, Profile};
use cookhouse_formats::scene_file::{
    BorrowedClips, HeightSource, OceanEntry, ProfileUse, Reference, SceneFile,
};
use cookhouse_formats::settings::{CookSettings, TextureSettings};
use cookhouse_importers::{Format, import_grade, import_profile};

use super::BuildReport;
use super::boundary::Boundary;
use super::game::{GameJob, share_characters};
use super::inputs::{Input, Kind};
use super::rules::{ProjectRules, SettingList};
use super::terrain::TerrainJob;

/// A model to cook, under one set of settings.
pub(super) struct ModelJob {
    pub(super) path: PathBuf,
    pub(super) format: Format,
    /// What gives `settings`, without the command line. The rules for the model's images go on top.
    pub(super) layers: SettingList,
    pub(super) settings: CookSettings,
    /// Only its skeleton and its clips are wanted.
    pub(super) clips_only: bool,
    pub(super) boundary: Boundary,
}

/// An image that is an input itself.
pub(super) struct ImageJob {
    pub(super) path: PathBuf,
    /// The path below its input folder, or the file's name.
    pub(super) name: String,
    /// An image that was only found in a folder is skipped if a material or a scene uses it.
    pub(super) in_folder: bool,
}

pub(super) struct SceneJob {
    pub(super) path: PathBuf,
    pub(super) file: SceneFile,
    /// For each placement, an index into [`Plan::models`].
    pub(super) models: Vec<usize>,
    /// The same for the source and the rig of each animator's borrowed clips.
    pub(super) lenders: Vec<Vec<(usize, Option<usize>)>>,
    pub(super) environment_map: Option<PathBuf>,
    /// Each distinct IES file, with its peak in candela.
    pub(super) profiles: Vec<(Profile, f32)>,
    /// For each of the file's profiles, an index into those.
    pub(super) profile_uses: Vec<usize>,
    pub(super) grade: Option<Grade>,
    pub(super) game: Option<GameJob>,
    /// The files of the array of images, by how the scene names them and whether they are masks.
    pub(super) layers: BTreeMap<(String, bool), PathBuf>,
}

#[derive(Default)]
pub(super) struct Plan {
    pub(super) models: Vec<ModelJob>,
    /// The models that stand at the origin, outside any scene file.
    pub(super) bare_models: Vec<usize>,
    pub(super) scenes: Vec<SceneJob>,
    pub(super) images: Vec<ImageJob>,
    pub(super) terrain: Option<TerrainJob>,
    /// What shapes the arrays of images, if a scene has overlays or terrain.
    pub(super) array_settings: Option<TextureSettings>,
}

impl Plan {
    /// The last that a scene gives.
    pub(super) fn ocean(&self) -> Option<OceanEntry> {
        self.scenes.iter().rev().find_map(|scene| scene.file.ocean)
    }

    /// Inputs that cannot be read go into the report's failures.
    pub(super) fn new(
        paths: &[PathBuf],
        rules: &mut ProjectRules,
        report: &mut BuildReport,
    ) -> Self {
        let mut plan = Self::default();
        let tracker = rules.tracker;
        report.ok_or_fail(rules.admit(paths));
        let files = paths
            .iter()
            .flat_map(|path| tracker.list(path).files.clone());
        let inputs: Vec<Input> = files
            .filter_map(|input| report.ok_or_fail(input.map_err(anyhow::Error::msg)))
            .collect();
        for Input { path, .. } in inputs
            .iter()
            .filter(|input| matches!(input.kind, Kind::Scene))
        {
            let added = plan.add_scene(path, rules, report);
            report.ok_or_fail(added.with_context(|| path.display().to_string()));
        }
        share_characters(
            plan.scenes
                .iter_mut()
                .filter_map(|scene| scene.game.as_mut())
                .collect(),
        );
        let ocean = plan.ocean();
        for job in plan.terrain.iter_mut() {
            job.ocean = ocean;
        }
        let placed: HashSet<PathBuf> = plan
            .models
            .iter()
            .map(|model| tracker.identity(&model.path))
            .collect();
        for Input { path, kind, below } in inputs {
            match kind {
                Kind::Model(_)
                    if below.is_some()
                        && !placed.is_empty()
                        && placed.contains(&tracker.identity(&path)) => {}
                Kind::Model(format) => {
                    let added = report.ok_or_fail(plan.add_model(path, format, [&[], &[]], rules));
                    plan.bare_models.extend(added);
                }
                Kind::Image => {
                    let name = below
                        .as_deref()
                        .or(path.file_name().map(Path::new))
                        .unwrap_or(&path);
                    let name = name.to_string_lossy().replace('\\', "/");
                    plan.images.push(ImageJob {
                        path,
                        name,
                        in_folder: below.is_some(),
                    });
                }
                Kind::Scene => {}
            }
        }
        plan
    }

    /// `from_scene` has the settings of a whole scene file and of one placement. The more particular win.
    fn add_model(
        &mut self,
        path: PathBuf,
        format: Format,
        from_scene: [&[(String, String)]; 2],
        rules: &mut ProjectRules,
    ) -> Result<usize> {
        let [project, asset] = rules.of(&path)?;
        let layers = [&project, from_scene[0], &asset, from_scene[1]].concat();
        let settings = rules.settings(&layers)?;
        let boundary = rules.boundary(&path)?;
        self.models.push(ModelJob {
            path,
            format,
            settings,
            layers,
            clips_only: false,
            boundary,
        });
        Ok(self.models.len() - 1)
    }

    fn add_scene(
        &mut self,
        path: &Path,
        rules: &mut ProjectRules,
        report: &mut BuildReport,
    ) -> Result<()> {
        let file = SceneFile::parse(&rules.read_text(path)?)?;
        let tracker = rules.tracker;
        let place = |source: &Reference| format!("{}: line {}", path.display(), source.line);
        let find = |source: &Reference| {
            tracker
                .scene_file(path, &source.path)
                .with_context(|| place(source))
        };
        let mut add = |source: &Reference, cook_settings: &[(String, String)], clips_only| {
            let path = find(source)?;
            let not_a_model = || {
                format!(
                    "{}: `{}` is not a glTF, FBX or OBJ file",
                    place(source),
                    source.path
                )
            };
            let format = Format::of(&path).with_context(not_a_model)?;
            let added = self.add_model(path, format, [&file.cook_settings, cook_settings], rules);
            added.inspect(|&index| self.models[index].clips_only = clips_only)
        };
        // A placement that fails is left out, so that the others are still cooked into the cache.
        let mut known = HashMap::new();
        let mut once = |source: &Reference, settings: &Vec<(String, String)>, clips_only| {
            let entry = known.entry((source.path.clone(), settings.clone()));
            *entry.or_insert_with(|| report.ok_or_fail(add(source, settings, clips_only)))
        };
        let models: Vec<Option<usize>> = file
            .models
            .iter()
            .map(|placement| once(&placement.source, &placement.cook_settings, false))
            .collect();
        let mut lender = |BorrowedClips {
                              source,
                              rig,
                              cook_settings,
                              ..
                          }: &BorrowedClips| {
            let [source, rig] = [Some(source), rig.as_ref()]
                .map(|own| own.map(|own| once(own, cook_settings, true)));
            Some((source??, rig.map_or(Some(None), |rig| rig.map(Some))?))
        };
        let lenders: Vec<Option<Vec<_>>> = file
            .animators
            .iter()
            .map(|entry| entry.clips.iter().map(&mut lender).collect())
            .collect();
        let map = file
            .environment
            .as_ref()
            .and_then(|entry| entry.map.as_ref());
        let environment_map = map.and_then(|map| report.ok_or_fail(find(map)));
        let mut layers = BTreeMap::new();
        let overlays = file
            .models
            .iter()
            .flat_map(|placement| placement.overlays.iter());
        let finishes = file
            .models
            .iter()
            .flat_map(|placement| placement.finishes.iter());
        let maps = overlays
            .clone()
            .filter_map(|own| own.map.as_ref())
            .chain(file.boxes.decals.iter().map(|own| &own.map));
        let masks = overlays
            .filter_map(|own| own.mask.as_ref())
            .chain(finishes.flat_map(|own| own.1.images()));
        for (source, is_mask) in maps
            .map(|map| (map, false))
            .chain(masks.map(|mask| (mask, true)))
            .chain(file.graphs.iter().flat_map(Graph::images))
        {
            layers
                .entry((source.path.clone(), is_mask))
                .or_insert_with(|| report.ok_or_fail(find(source)));
        }
        let layers: BTreeMap<_, _> = layers
            .into_iter()
            .filter_map(|(name, path)| Some((name, path?)))
            .collect();
        if (!layers.is_empty() || file.terrain.is_some()) && self.array_settings.is_none() {
            let [project, _] = rules.of(path)?;
            self.array_settings = Some(
                rules
                    .settings(&[&project[..], &file.cook_settings].concat())?
                    .texture,
            );
        }
        let read = |source: &Reference| {
            rules.read_bytes(
                &tracker
                    .scene_file(path, &source.path)
                    .with_context(|| format!("line {}", source.line))?,
            )
        };
        let within = |source: &Reference| format!("line {}: {}", source.line, source.path);
        let mut profiles = Vec::new();
        let mut profile_uses = Vec::new();
        let mut known = HashMap::new();
        for ProfileUse { source, .. } in &file.profiles {
            let index = *known.entry(&source.path).or_insert(profiles.len());
            if index == profiles.len() {
                profiles.push(import_profile(&read(source)?).with_context(|| within(source))?);
            }
            profile_uses.push(index);
        }
        let grade = file
            .grade
            .as_ref()
            .map(|source| import_grade(&read(source)?).with_context(|| within(source)));
        let grade = grade.transpose()?;
        let game = file
            .game
            .as_ref()
            .map(|entry| GameJob::new(path, entry, rules, report))
            .transpose()?;
        if let (Some(models), Some(lenders)) =
            (models.into_iter().collect(), lenders.into_iter().collect())
        {
            if let Some(entry) = file.terrain.clone() {
                ensure!(
                    self.terrain.is_none(),
                    "line {}: a pack has one terrain, and another scene file has given it",
                    entry.line
                );
                let mut found = |source: Option<&Reference>| {
                    source.map_or(Some(None), |source| {
                        report.ok_or_fail(find(source)).map(Some)
                    })
                };
                let heightmap = found(
                    if let Some(HeightSource::Map { source, .. }) = &entry.source {
                        Some(source)
                    } else {
                        None
                    },
                );
                let images = entry.images.iter().map(|own| {
                    Some([
                        found(own.map.as_ref())?,
                        found(own.normal.as_ref())?,
                        found(own.paint.as_ref())?,
                    ])
                });
                let scene = (self.scenes.len(), path.to_owned());
                let files = heightmap.zip(images.collect());
                self.terrain = files.map(|(heightmap, images)| TerrainJob {
                    scene,
                    entry,
                    heightmap,
                    images,
                    ocean: None,
                });
            }
            self.scenes.push(SceneJob {
                path: path.to_owned(),
                file,
                models,
                lenders,
                environment_map,
                profiles,
                profile_uses,
                grade,
                game,
                layers,
            });
        }
        Ok(())
    }
}

/// The folder against which a file's references resolve.
pub(super) fn folder_of(path: &Path) -> &Path {
    path.parent()
        .filter(|folder| !folder.as_os_str().is_empty())
        .unwrap_or(Path::new("."))
}
