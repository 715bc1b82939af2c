//! Bakes image files: for materials, for scenes, and as inputs in their own right.

use std::path::Path;

use anyhow::Result;
use cookhouse_bake::texture::{Encoding, LayerKind, LayerParams, TextureParams, Usage};
use cookhouse_cache::Key;
use cookhouse_formats::scene::Channel;
use cookhouse_formats::texture::AstcBlock;
use cookhouse_settings::{Texels, TextureRole};

use super::artefacts::{PlanOrder, Requester, request_key};
use super::cooked::CookedScene;
use super::image_batch::{self, ImageSource};
use super::state::{BuildGraph, BuildState};
use crate::build::planning::{AssetName, PlannedImage};
use crate::build::scheduler::{Action, Input, Step, StepId};
use crate::build::tasks::ImageParams;

/// Requests a bake of an image file. Paths that lead to the same file share one bake.
pub(super) fn request<'a>(
    state: &mut BuildState<'a>,
    graph: &mut BuildGraph<'a>,
    path: &Path,
    name: AssetName,
    params: ImageParams,
    order: PlanOrder,
) -> Key {
    let canonical = state.context.tracker.canonical(path);
    let key = request_key("image", &(&canonical, params));
    state.used_images.insert(canonical);
    let source = ImageSource::File(path.to_owned());
    image_batch::request(
        state,
        graph,
        source,
        key,
        params,
        Requester::file(path, name, order),
    );
    key
}

/// Requests an image as a layer of a texture array.
pub(super) fn request_layer<'a>(
    state: &mut BuildState<'a>,
    graph: &mut BuildGraph<'a>,
    path: &Path,
    kind: LayerKind,
) -> Key {
    let settings = state.plan.array_settings.clone().unwrap_or_default();
    let texels = texels_of_image(state, path);
    let texels = match state.report.ok_or_fail(texels) {
        Some(Texels::Auto) | None => settings.texels,
        Some(texels) => texels,
    };
    let params = LayerParams {
        side: settings.array_size.next_power_of_two(),
        kind,
        encoding: Encoding::new(&settings, AstcBlock::B4x4),
        texels,
    };
    request(
        state,
        graph,
        path,
        state.plan.layer_name(path, kind),
        ImageParams::Layer(params),
        PlanOrder::default(),
    )
}

/// The setting `texture.texels`, as the project's rules for one image give it.
fn texels_of_image(state: &mut BuildState, path: &Path) -> Result<Texels> {
    let image_rules = state.rules.for_asset(path)?.asset;
    Ok(state.rules.settings(&image_rules)?.texture.texels)
}

/// Requests the images that the scene files reference.
pub(super) fn add_scene_steps<'a>(state: &mut BuildState<'a>, graph: &mut BuildGraph<'a>) {
    for scene in &state.plan.scenes {
        let mut cooked = CookedScene::default();
        for (source, path) in &scene.layers {
            cooked.layers.insert(
                source.clone(),
                request_layer(state, graph, path, source.kind()),
            );
        }
        if let Some(path) = &scene.environment_map {
            let key = request(
                state,
                graph,
                path,
                state.plan.environment_name(path),
                ImageParams::Environment,
                PlanOrder::default(),
            );
            cooked.environment_map = Some(key);
        }
        state.cooked.scenes.push(cooked);
    }
}

pub(super) fn add_standalone_step(
    state: &mut BuildState,
    imports: &[StepId],
    graph: &mut BuildGraph,
) {
    state.last_image_request = Some(graph.add(StandaloneImagesStep {
        imports: imports.to_vec(),
    }));
}

/// Requests the images that are inputs themselves. An image in an input folder counts only if no model
/// uses it, so this step waits until every material has chosen its textures.
struct StandaloneImagesStep {
    imports: Vec<StepId>,
}

impl<'a> Step<'a, BuildState<'a>> for StandaloneImagesStep {
    type Output = ();

    fn inputs(&self) -> Vec<Input> {
        self.imports.iter().copied().map(Input::After).collect()
    }

    fn start(&mut self, state: &mut BuildState<'a>, graph: &mut BuildGraph<'a>) -> Action<'a, ()> {
        if !state.material_steps.is_empty() {
            return Action::WaitFor(state.material_steps.drain(..).map(Input::After).collect());
        }
        // The list is taken out first, because `request` below adds to it.
        let used_images = std::mem::take(&mut state.used_images);
        for (index, image) in state.plan.images.iter().enumerate() {
            if image.found_in_folder
                && used_images.contains(&state.context.tracker.canonical(&image.path))
            {
                continue;
            }
            if state.skip_if_broken(&image.path) {
                continue;
            }
            let params = standalone_params(state, image);
            let Some(params) = state.report.ok_or_fail(params) else {
                continue;
            };
            let after_models = PlanOrder(state.plan.models.len(), index);
            let key = request(
                state,
                graph,
                &image.path,
                state.plan.namer.name(&image.path),
                ImageParams::Texture(params),
                after_models,
            );
            state.cooked.standalone_images.push((index, key));
        }
        Action::Done
    }
}

fn standalone_params(state: &mut BuildState, image: &PlannedImage) -> Result<TextureParams> {
    let rules = state.rules.for_asset(&image.path)?;
    let settings = state
        .rules
        .settings(&[rules.project, rules.asset].concat())?
        .texture;
    let usage = match settings.role {
        TextureRole::Color => Usage::Color { alpha: true },
        TextureRole::Normal => Usage::Normal,
        TextureRole::Mask => Usage::Mask(Channel::Red),
        TextureRole::Hdr => Usage::Hdr,
        _ => Usage::ColorOrHdr { alpha: true },
    };
    Ok(TextureParams::of_input(usage, &image.label, &settings))
}
