//! The step that imports a model, and reveals the bakes of its meshes, clips and textures.

use std::collections::{BTreeSet, HashMap};

use anyhow::{Context as _, Result};
use cookhouse_authoring::WarningKind;
use cookhouse_cache::Digest;

use super::artefacts::{BakeOutput, PlanOrder, Requester};
use super::bake::{BakeStep, bake_job};
use super::context::Context;
use super::cooked::CookedModel;
use super::custom::{self, SourceFile};
use super::embedded::{EmbeddedAsset, EmbeddedAssets, EmbeddedWork};
use super::image_batch::{self, ImageSource};
use super::import_cache::{self, StoredImport};
use super::materials;
use super::state::{BuildGraph, BuildState};
use crate::build::model::ModelRecord;
use crate::build::planning::PlannedModel;
use crate::build::scheduler::{Action, Input, Job, JobResult, Stage, Status, Step, StepId};
use crate::build::storage::{FinishedStep, Origin, PendingCause, StepLabel};
use crate::build::warnings::Warning;

/// An import's peak memory for each byte of its main file, roughly.
const MEMORY_PER_BYTE: u64 = 8;

/// Adds an import for each of the plan's models, and returns the steps in the same order.
pub(super) fn add_steps<'a>(state: &mut BuildState<'a>, graph: &mut BuildGraph<'a>) -> Vec<StepId> {
    let mut steps = Vec::new();
    for (model, planned) in state.plan.models.iter().enumerate() {
        let mut inputs = Vec::new();
        if !planned.is_placeholder() {
            inputs = custom::inputs_for(state, graph, &planned.path);
        }
        steps.push(graph.add(ImportStep { model, inputs }));
    }
    steps
}

struct ImportStep {
    model: usize,
    inputs: Vec<Input>,
}

struct ImportOutput {
    import: StoredImport,
    assets: EmbeddedAssets,
    /// Whether a cache had the record. The file is imported even so if one of its assets has to be baked.
    record_was_cached: bool,
}

impl<'a> Step<'a, BuildState<'a>> for ImportStep {
    type Output = ImportOutput;

    fn inputs(&self) -> Vec<Input> {
        self.inputs.clone()
    }

    fn start(
        &mut self,
        state: &mut BuildState<'a>,
        _: &mut BuildGraph<'a>,
    ) -> Action<'a, ImportOutput> {
        let planned = &state.plan.models[self.model];
        let file = SourceFile::new(state, &planned.path);
        Action::Run(lookup_job(state.context, planned, file))
    }

    fn finish(
        &mut self,
        output: Result<ImportOutput>,
        state: &mut BuildState<'a>,
        graph: &mut BuildGraph<'a>,
    ) -> Status {
        let planned = &state.plan.models[self.model];
        let label = planned.path.display().to_string();
        let Some(output) = state
            .report
            .ok_or_fail(output.with_context(|| label.clone()))
        else {
            return Status::NoResult;
        };
        let step_label = StepLabel {
            asset: planned.name.to_string(),
            source: label.clone(),
        };
        report_import(state, step_label, &output);
        let record = output.import.record;
        let assets = output.assets;
        for (index, asset) in assets.list.into_iter().enumerate() {
            if !state.plan.is_broken_texture(asset.key) {
                request_embedded(state, graph, planned, asset, PlanOrder(self.model, index));
            }
        }

        let warnings = model_warnings(planned, &record, &assets.skeleton_warnings);
        state.report.raised.extend(warnings);
        let model = CookedModel {
            record,
            keys: assets.keys,
            skeleton: assets.skeleton,
            textures: HashMap::new(),
        };
        state.cooked.models.insert(self.model, model);
        if !planned.clips_only {
            materials::request_textures(state, graph, self.model);
        }
        Status::Succeeded
    }
}

/// Looks up the model and every asset in it, and continues with an import if any of them is missing.
fn lookup_job<'a>(
    context: &'a Context<'a>,
    planned: &'a PlannedModel,
    file: SourceFile,
) -> Job<'a, ImportOutput> {
    let label = planned.name.to_string();
    Job::new(label.clone(), context.lookup_stage(), 0, move || {
        let content = if planned.is_placeholder() {
            Digest::of(&[])
        } else {
            file.digest(context)?
        };
        let cached = import_cache::find(context, planned, content);
        let record_was_cached = cached.is_some();
        if let Some(mut import) = cached {
            import
                .record
                .resolve_embedded_materials(&planned.settings.material);
            if let Some(assets) = EmbeddedAssets::look_up(context, planned, &import.record, None) {
                return Ok(JobResult::Output(ImportOutput {
                    import,
                    assets,
                    record_was_cached,
                }));
            }
        }
        let memory = file.stored_bytes() * MEMORY_PER_BYTE;
        Ok(JobResult::Continue(Job::new(
            label,
            Stage::Import,
            memory,
            move || {
                let (mut import, model) = import_cache::import_and_store(context, planned, &file)?;
                import
                    .record
                    .resolve_embedded_materials(&planned.settings.material);
                let assets = EmbeddedAssets::look_up(context, planned, &import.record, Some(model))
                    .expect("the model holds the source of every asset");
                Ok(JobResult::Output(ImportOutput {
                    import,
                    assets,
                    record_was_cached,
                }))
            },
        )))
    })
}

/// A dry run has to import a model to learn its steps, but lists that import as pending.
fn report_import(state: &mut BuildState, label: StepLabel, output: &ImportOutput) {
    let result = &output.import.result;
    if state.context.dry_run && result.origin == Origin::Cooked {
        let cause = if output.record_was_cached {
            PendingCause::SourceDataNeeded
        } else {
            PendingCause::NotCached(result.stored.derivation.clone())
        };
        state.add_pending(label, cause);
    } else {
        let mut finished = FinishedStep::new(label, result);
        finished.read_list = output.import.read_list;
        state.cooked.finished.push(finished);
    }
}

/// The import's job has already looked the asset up, so it needs a bake at most.
fn request_embedded<'a>(
    state: &mut BuildState<'a>,
    graph: &mut BuildGraph<'a>,
    planned: &PlannedModel,
    asset: EmbeddedAsset,
    order: PlanOrder,
) {
    let requester = Requester::part(&planned.path, asset.label, asset.name, order);
    let output = match asset.work {
        EmbeddedWork::Cached(result) => BakeOutput::Cooked(result),
        EmbeddedWork::Image {
            content,
            file,
            params,
        } => {
            let source = ImageSource::Embedded(content, file);
            return image_batch::request(state, graph, source, asset.key, params, requester);
        }
        EmbeddedWork::Bake { loaded, .. } if state.context.dry_run => {
            BakeOutput::Pending(PendingCause::NotCached(loaded.derivation))
        }
        EmbeddedWork::Bake { loaded, memory } => {
            let job = bake_job(state.context, requester.asset.clone(), memory, loaded);
            state.cooked.artefacts.request(asset.key, requester, || {
                graph.add(BakeStep::new(asset.key, job))
            });
            return;
        }
    };
    let artefacts = &mut state.cooked.artefacts;
    let is_new = artefacts.request(asset.key, requester, || graph.add_ended(output.status()));
    if is_new {
        artefacts.record(asset.key, Ok(output));
    }
}

fn model_warnings(
    planned: &PlannedModel,
    record: &ModelRecord,
    skeleton_warnings: &[String],
) -> Vec<Warning> {
    let mut warnings = Vec::new();
    let mut warn =
        |kind, message: &str| warnings.push(Warning::about(&planned.path, kind, message));
    for message in &record.warnings {
        warn(WarningKind::Import, message);
    }
    for message in skeleton_warnings {
        warn(WarningKind::BoneRoles, message);
    }
    if record.meshes.is_empty() && !planned.clips_only {
        warn(WarningKind::EmptyModel, "the model has no triangles");
    }
    let variants: BTreeSet<&String> = record
        .mesh_uses()
        .flat_map(|mesh_use| mesh_use.variants.keys())
        .collect();
    let variant = &planned.settings.material.variant;
    if !variant.is_empty() && !variants.is_empty() && !variants.contains(variant) {
        let message = format!("no material variant is named `{variant}`; there are {variants:?}");
        warn(WarningKind::UnknownVariant, &message);
    }
    warnings
}
