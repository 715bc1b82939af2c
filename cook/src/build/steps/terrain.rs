//! The terrain's steps. Each part is made from the artefact of an earlier one, so editing a layer does not
//! run the erosion again.

use std::path::{Path, PathBuf};

use anyhow::Result;
use cookhouse_bake::terrain;
use cookhouse_bake::texture::{Convention, LayerKind};
use cookhouse_cache::{Digest, Key};
use cookhouse_formats::pack::ArtefactRef;
use cookhouse_settings::NormalConvention;

use super::artefacts::{BakeOutput, PlanOrder, Requester, request_key};
use super::bake::{Bake, LoadedTask, lookup_job};
use super::context::Context;
use super::cooked::TerrainLayerTextures;
use super::images;
use super::state::{BuildGraph, BuildState};
use crate::build::asset_names::terrain_name;
use crate::build::planning::{PlannedTerrain, TerrainPart};
use crate::build::scheduler::{Action, Input, Status, Step, StepId};
use crate::build::storage::PendingCause;
use crate::build::tasks::TerrainTask;
use crate::records::Derivation;

pub(super) fn add_steps<'a>(state: &mut BuildState<'a>, graph: &mut BuildGraph<'a>) {
    let Some(terrain) = &state.plan.terrain else {
        return;
    };
    for part in terrain.parts() {
        add_part(state, graph, terrain, part);
    }
    for layer in &terrain.layers {
        let mut textures = TerrainLayerTextures::default();
        if let Some(path) = &layer.color {
            textures.color = Some(images::request_layer(state, graph, path, LayerKind::Ground));
        }
        if let Some(path) = &layer.normal {
            let convention = normal_convention(state, path);
            let convention = state
                .report
                .ok_or_fail(convention)
                .unwrap_or(Convention::Unknown);
            textures.normal = Some(images::request_layer(
                state,
                graph,
                path,
                LayerKind::Normal(convention),
            ));
        }
        state.cooked.terrain_layers.push(textures);
    }
    for path in terrain.files() {
        state
            .used_images
            .insert(state.context.tracker.canonical(path));
    }
}

/// The convention of a layer's normal map. The project's rules for the image override the scene's settings.
fn normal_convention(state: &mut BuildState, path: &Path) -> Result<Convention> {
    let image_rules = state.rules.for_asset(path)?.asset;
    let mut setting = state
        .rules
        .settings(&image_rules)?
        .texture
        .normal_convention;
    if setting == NormalConvention::Auto
        && let Some(scene_settings) = &state.plan.array_settings
    {
        setting = scene_settings.normal_convention;
    }
    Ok(Convention::of(
        setting,
        &path.to_string_lossy(),
        Convention::Unknown,
    ))
}

fn add_part<'a>(
    state: &mut BuildState<'a>,
    graph: &mut BuildGraph<'a>,
    terrain: &'a PlannedTerrain,
    part: TerrainPart,
) {
    let cooked = &mut state.cooked;
    let key = request_key("terrain", &part);
    let scene = match state.plan.ocean_scene() {
        Some(scene) if part == TerrainPart::SeaBed => scene,
        _ => terrain.scene,
    };
    let name = terrain_name(&state.plan.scenes[scene], part);
    let requester = match &terrain.heightmap {
        Some(path) if part == TerrainPart::Fields => {
            Requester::file(path, name, PlanOrder::default())
        }
        _ => Requester::part(
            &terrain.scene_path,
            format!("terrain {}", part.name()),
            name,
            PlanOrder::default(),
        ),
    };
    let input = terrain.input_of(part).map(|input| {
        let key = cooked.terrain_parts[&input];
        (key, cooked.artefacts.step(key))
    });
    let step = TerrainStep {
        terrain,
        part,
        key,
        label: requester.asset.clone(),
        input,
    };
    cooked.artefacts.request(key, requester, || graph.add(step));
    cooked.terrain_parts.insert(part, key);
}

struct TerrainStep<'a> {
    terrain: &'a PlannedTerrain,
    part: TerrainPart,
    key: Key,
    label: String,
    /// The key and the step of the part that this one is made from.
    input: Option<(Key, StepId)>,
}

impl<'a> Step<'a, BuildState<'a>> for TerrainStep<'a> {
    type Output = BakeOutput;

    fn inputs(&self) -> Vec<Input> {
        match self.input {
            Some((_, step)) => vec![Input::Needs(step)],
            None => Vec::new(),
        }
    }

    fn start(
        &mut self,
        state: &mut BuildState<'a>,
        _: &mut BuildGraph<'a>,
    ) -> Action<'a, BakeOutput> {
        let bake = TerrainBake {
            params: self.terrain.bake_params(self.part),
            input: self
                .input
                .map(|(key, _)| state.cooked.artefacts.cooked(key)),
            files: self.terrain.files_read_by(self.part),
        };
        Action::Run(lookup_job(state.context, self.label.clone(), bake))
    }

    fn finish(
        &mut self,
        output: Result<BakeOutput>,
        state: &mut BuildState<'a>,
        _: &mut BuildGraph<'a>,
    ) -> Status {
        state.cooked.artefacts.record(self.key, output)
    }

    fn skip(&mut self, state: &mut BuildState<'a>) {
        let output = BakeOutput::Pending(PendingCause::InputNotCooked);
        state.cooked.artefacts.record(self.key, Ok(output));
    }
}

struct TerrainBake<'a> {
    params: terrain::Step,
    input: Option<ArtefactRef>,
    files: Vec<&'a PathBuf>,
}

impl TerrainBake<'_> {
    fn derivation_without_files(&self) -> Derivation {
        let derivation = Derivation::new(self.params.recipe(), &self.params);
        match self.input {
            Some(input) => derivation.with_input("terrain", Some(Digest(input.hash.0))),
            None => derivation,
        }
    }
}

impl Bake for TerrainBake<'_> {
    fn derivation(&self, context: &Context) -> Result<Derivation> {
        let mut derivation = self.derivation_without_files();
        for path in &self.files {
            derivation = derivation.with_input("image", Some(context.tracker.digest(path)?));
        }
        Ok(derivation)
    }

    fn memory(&self, _: &Context) -> Result<u64> {
        let mut input_bytes = self.input.map_or(0, |input| input.bytes);
        for path in &self.files {
            input_bytes += path.metadata().map_or(0, |file| file.len());
        }
        Ok(self.params.memory(input_bytes))
    }

    fn load(self, context: &Context) -> Result<LoadedTask> {
        let mut derivation = self.derivation_without_files();
        let mut inputs = Vec::new();
        if let Some(input) = &self.input {
            inputs.push(context.cache.bytes(input)?.into());
        }
        for path in self.files {
            let (content, bytes) = context.tracker.read(path)?;
            derivation = derivation.with_input("image", Some(content));
            inputs.push(bytes.into());
        }
        Ok(LoadedTask {
            derivation,
            task: Box::new(TerrainTask {
                inputs,
                params: self.params,
            }),
        })
    }
}
