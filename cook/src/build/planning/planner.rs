//! Makes a [`Plan`] from the inputs on the command line.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use cookhouse_importers::Format;
use glam::DMat3;

use super::game::share_font_characters;
use super::placeholders::{BrokenSources, CUBE};
use super::plan::{Plan, PlannedImage, PlannedModel, PlannedScene};
use super::reach::check_reach;
use super::rules::{ProjectRules, SettingList};
use crate::build::report::BuildReport;
use crate::sources::{InputFile, InputKind};

/// Builds a plan, in which each model and each scene is listed once however often it is placed.
pub(super) struct Planner<'a> {
    pub(super) plan: Plan,
    pub(super) rules: &'a mut ProjectRules,
    pub(super) report: &'a mut BuildReport,
    /// The index of each model, by its file's name and its settings.
    model_indices: HashMap<(String, SettingList), usize>,
    /// The index of each scene by its asset's name, or `None` if it has failed.
    pub(super) scene_indices: HashMap<String, Option<usize>>,
    /// The scenes that are being planned, from the outermost. Each has its canonical path and its name.
    pub(super) open_scenes: Vec<(PathBuf, String)>,
    /// The canonical paths of the scene files that some scene places.
    pub(super) placed_scenes: HashSet<PathBuf>,
    /// The errors of the scenes that have failed while placeholders are in use, by canonical path.
    /// A placed scene just gets a placeholder, so its error is reported only if it is also played
    /// by itself.
    pub(super) deferred_errors: HashMap<PathBuf, anyhow::Error>,
}

/// An input that cannot be read becomes a failure in `report`, and the rest are still planned. With
/// `broken`, a source that is in it or is missing gets a placeholder, and is not reported again.
pub(crate) fn plan_build(
    inputs: &[PathBuf],
    broken: Option<BrokenSources>,
    rules: &mut ProjectRules,
    report: &mut BuildReport,
) -> Plan {
    report.ok_or_fail(rules.allow_inputs(inputs));
    let root = rules.root_rules(inputs, report);
    let mut files = Vec::new();
    for input in inputs {
        for file in root.files_of(input) {
            match (file, InputKind::of(input)) {
                (Ok(file), _) => files.push(file),
                // A missing model or image stays in the plan. Its step then fails, which marks it
                // as broken and gets it a placeholder in the next attempt.
                (Err(_), Some(kind @ (InputKind::Model(_) | InputKind::Image)))
                    if broken.is_some() && !root.namer.is_raw(input) =>
                {
                    files.push(InputFile {
                        path: input.clone(),
                        kind,
                        path_in_folder: None,
                    });
                }
                (Err(message), _) => report.failed.push(message),
            }
        }
    }
    let mut planner = Planner {
        plan: Plan::new(root, broken),
        rules,
        report,
        model_indices: HashMap::new(),
        scene_indices: HashMap::new(),
        open_scenes: Vec::new(),
        placed_scenes: HashSet::new(),
        deferred_errors: HashMap::new(),
    };
    planner.add_input_scenes(&files);
    planner.add_standalone_files(files);

    let mut plan = planner.plan;
    if plan.broken.is_some() {
        plan.drop_references_into_placeholders();
    }
    for (placement, model) in plan.scenes.iter().flat_map(PlannedScene::placements) {
        let is_plain = placement.overlays.is_empty()
            && placement.finishes.is_empty()
            && placement.cloth.is_empty();
        if !is_plain {
            plan.models[model].is_refinished = true;
        }
    }
    let mut override_texts = String::new();
    for placement in plan.scenes.iter().flat_map(|scene| &scene.file.models) {
        override_texts.extend(
            placement
                .overrides
                .iter()
                .filter_map(|change| change.text.as_deref()),
        );
    }
    let games = plan
        .scenes
        .iter_mut()
        .filter_map(|scene| scene.game.as_mut());
    share_font_characters(games.collect(), &override_texts);
    let ocean = plan.ocean();
    if let Some(terrain) = &mut plan.terrain {
        terrain.ocean = ocean;
    }
    for &scene in &plan.input_scenes {
        report.ok_or_fail(check_reach(&plan, &plan.scenes[scene]));
    }
    plan
}

impl Planner<'_> {
    /// A scene that was only found in a folder is not played by itself if another scene places it.
    fn add_input_scenes(&mut self, files: &[InputFile]) {
        let mut scenes = Vec::new();
        for file in files {
            if matches!(file.kind, InputKind::Scene) {
                scenes.push((file, self.scene(&file.path, DMat3::IDENTITY)));
            }
        }
        for (file, scene) in scenes {
            let canonical = self.rules.tracker.canonical(&file.path);
            let is_prefab =
                file.path_in_folder.is_some() && self.placed_scenes.contains(&canonical);
            if is_prefab {
                self.plan.library_scenes.extend(scene);
            } else {
                self.plan.input_scenes.extend(scene);
                if let Some(error) = self.deferred_errors.remove(&canonical) {
                    self.report.failed.push(format!("{error:#}"));
                }
            }
        }
    }

    /// Returns a model's index in the plan, and adds the model if it is new. Of the settings that
    /// apply to it, the more specific override the more general.
    pub(super) fn model(
        &mut self,
        path: PathBuf,
        format: Format,
        scene_settings: &[(String, String)],
        placement_settings: &[(String, String)],
    ) -> Result<usize> {
        let is_broken = self.plan.is_broken(&self.rules.tracker, &path);
        let format = if is_broken { CUBE } else { format };
        let from_rules = self.rules.for_asset(&path)?;
        let setting_list = [
            &from_rules.project,
            scene_settings,
            &from_rules.asset,
            placement_settings,
        ]
        .concat();
        let name = self.plan.namer.name(&path);
        let key = (name.file().to_owned(), setting_list);
        if let Some(&index) = self.model_indices.get(&key) {
            return Ok(index);
        }
        let usual_list = [from_rules.project, from_rules.asset].concat();
        let model = PlannedModel::new(path, name, format, key.1.clone(), &usual_list, self.rules)?;
        self.plan.models.push(model);
        self.model_indices.insert(key, self.plan.models.len() - 1);
        Ok(self.plan.models.len() - 1)
    }

    /// Adds the models, the images and the raw files. A model that was only found in a folder is skipped if a
    /// scene places it.
    fn add_standalone_files(&mut self, files: Vec<InputFile>) {
        let tracker = self.rules.tracker.clone();
        let models = self.plan.models.iter();
        let placed: HashSet<PathBuf> = models.map(|model| tracker.canonical(&model.path)).collect();
        let mut raw_names = HashSet::new();
        for InputFile {
            path,
            kind,
            path_in_folder,
        } in files
        {
            let found_in_folder = path_in_folder.is_some();
            match kind {
                InputKind::Model(format) => {
                    if found_in_folder
                        && !placed.is_empty()
                        && placed.contains(&tracker.canonical(&path))
                    {
                        continue;
                    }
                    let model = self.model(path, format, &[], &[]);
                    if let Some(model) = self.report.ok_or_fail(model) {
                        self.plan.models[model].clips_only = false;
                        self.plan.standalone_models.push(model);
                    }
                }
                InputKind::Image => {
                    let label = path_in_folder
                        .as_deref()
                        .or(path.file_name().map(Path::new))
                        .unwrap_or(&path);
                    let label = label.to_string_lossy().replace('\\', "/");
                    self.plan.images.push(PlannedImage {
                        path,
                        label,
                        found_in_folder,
                    });
                }
                InputKind::Raw => {
                    let name = self.plan.namer.name(&path);
                    if raw_names.insert(name.file().to_owned()) {
                        self.plan.raw_files.push(path);
                    }
                }
                InputKind::Scene => {}
            }
        }
    }
}
