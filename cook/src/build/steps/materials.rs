//! Requests the textures of a model's materials.
//!
//! How an FBX or MTL material's colour and opacity are cooked depends on the content of its images.
//! Such a material gets a step of its own, which waits until they have been analysed.

use std::collections::HashMap;
use std::path::PathBuf;
use std::rc::Rc;

use anyhow::Result;
use cookhouse_authoring::WarningKind;
use cookhouse_bake::texture::{TextureParams, Usage};
use cookhouse_cache::Digest;
use cookhouse_formats::ContentHash;
use cookhouse_formats::scene::{Channel, Slot};
use cookhouse_settings::{CookSettings, MaterialSettings};

use super::artefacts::{PlanOrder, Requester};
use super::cooked::CookedTexture;
use super::state::{AnalysisKey, BuildGraph, BuildState};
use super::{image_analysis, images};
use crate::build::model::{
    ImageOrigin, ModelRecord, OPACITY_SLOTS, channel_to_analyse, texture_params,
};
use crate::build::planning::Variation;
use crate::build::scheduler::{Action, Input, Step};
use crate::build::tasks::ImageParams;
use crate::build::warnings::Warning;

/// An image file that a model references.
struct ImageFile {
    path: PathBuf,
    canonical_path: PathBuf,
    /// The model's settings, overridden by the project's rules for this image.
    settings: CookSettings,
    /// How `settings` differ from those that the project gives the image itself.
    variation: Variation,
}

/// One material of one of the plan's models.
#[derive(Clone, Copy)]
struct MaterialId {
    model: usize,
    material: usize,
}

/// Requests the textures of a model that has just been imported.
pub(super) fn request_textures<'a>(
    state: &mut BuildState<'a>,
    graph: &mut BuildGraph<'a>,
    model: usize,
) {
    let mut files_by_image: HashMap<u32, Option<Rc<ImageFile>>> = HashMap::new();
    for material in 0..state.cooked.models[&model].record.materials.len() {
        let id = MaterialId { model, material };
        let record = &state.cooked.models[&model].record;
        let is_deferred = record.depends_on_image_files(material);
        let mut deferred_files = [None, None];
        for (slot, texture) in record.materials[material].textures.clone() {
            let (_, origin) = &state.cooked.models[&model].record.images[texture.texture as usize];
            let reference = match origin.clone() {
                ImageOrigin::File(reference) => reference,
                ImageOrigin::Embedded(content) => {
                    use_embedded_image(state, id, slot, content);
                    continue;
                }
            };
            let file = files_by_image.entry(texture.texture).or_insert_with(|| {
                let file = find_image_file(state, model, &reference);
                state.report.ok_or_fail(file).flatten().map(Rc::new)
            });
            let opacity_slot = OPACITY_SLOTS.iter().position(|&other| other == slot);
            if is_deferred && let Some(index) = opacity_slot {
                deferred_files[index] = file.clone();
            } else if let Some(file) = file {
                use_image_file(state, graph, id, slot, file);
            }
        }
        if is_deferred {
            let step = graph.add(ResolveMaterialStep {
                id,
                files: deferred_files,
            });
            state.material_steps.push(step);
        }
    }
}

fn find_image_file(
    state: &mut BuildState,
    model: usize,
    reference: &str,
) -> Result<Option<ImageFile>> {
    let model = &state.plan.models[model];
    let tracker = state.context.tracker;
    let mut warn = |kind, message| {
        let warning = Warning::about(&model.path, kind, message);
        state.report.raised.push(warning);
    };
    let found = model.references(tracker).find_image(reference, &mut warn);
    if found.is_err() && state.plan.broken.is_some() {
        let name = model.name.part(format!("texture/{reference}"));
        state.cooked.skipped_images.push(name.to_string());
        return Ok(None);
    }
    let Some(path) = found? else {
        let message = format!("the texture `{reference}` is missing");
        warn(WarningKind::MissingTexture, message);
        return Ok(None);
    };
    if state.skip_if_broken(&path) {
        return Ok(None);
    }
    let from_rules = state.rules.for_asset(&path)?;
    let settings_after = |first: &[_]| state.rules.settings(&[first, &from_rules.asset].concat());
    let settings = settings_after(&model.setting_list)?;
    let mut variation = Variation::default();
    if model.setting_list != from_rules.project {
        variation = Variation::between(&settings_after(&from_rules.project)?, &settings);
    }
    Ok(Some(ImageFile {
        canonical_path: tracker.canonical(&path),
        path,
        settings,
        variation,
    }))
}

/// The import has already requested the bakes of embedded images, so this only works out the key of
/// the one that `slot` uses.
fn use_embedded_image(state: &mut BuildState, id: MaterialId, slot: Slot, content: ContentHash) {
    let planned = &state.plan.models[id.model];
    let model = state.cooked.model_mut(id.model);
    let params = texture_params(&model.record, id.material, slot, &planned.settings.texture);
    let texture = CookedTexture {
        key: ImageParams::Texture(params)
            .derivation(Digest(content.0))
            .key(),
        file: None,
        qualifiers: qualifiers(&params, &planned.variation),
    };
    if state.plan.is_broken_texture(texture.key) {
        let image = model.record.materials[id.material].textures[&slot].texture;
        let (label, _) = &model.record.images[image as usize];
        let name = planned.name.part(format!("texture/{label}"));
        state.cooked.skipped_images.push(name.to_string());
        return;
    }
    model.textures.insert((id.material, slot), texture);
}

fn use_image_file<'a>(
    state: &mut BuildState<'a>,
    graph: &mut BuildGraph<'a>,
    id: MaterialId,
    slot: Slot,
    file: &ImageFile,
) {
    let record = &state.cooked.models[&id.model].record;
    let params = texture_params(record, id.material, slot, &file.settings.texture);
    let order = PlanOrder(id.model, id.material);
    let qualifiers = qualifiers(&params, &file.variation);
    let name = state.plan.namer.name(&file.path).with(&qualifiers);
    let params = ImageParams::Texture(params);
    let texture = CookedTexture {
        key: images::request(state, graph, &file.path, name, params, order),
        file: Some(file.path.clone()),
        qualifiers,
    };
    let model = state.cooked.model_mut(id.model);
    model.textures.insert((id.material, slot), texture);
}

/// The qualifiers for a texture's name, such as `normal` in `wall.png?normal`. They say how a
/// material uses the image. Opaque colour is the usual way, and needs no qualifier.
pub(super) fn qualifiers(params: &TextureParams, variation: &Variation) -> Vec<String> {
    let mut qualifiers = Vec::new();
    match params.usage {
        Usage::Color { alpha: true } => qualifiers.push("alpha".into()),
        Usage::Normal if params.bump.is_some() => qualifiers.push("bump".into()),
        Usage::Normal => qualifiers.push("normal".into()),
        Usage::Mask(channel) => qualifiers.push(format!("{channel:?}").to_lowercase()),
        _ => {}
    }
    if let Some(cutoff) = params.cutoff {
        qualifiers.push(format!("cutoff={cutoff}"));
    }
    if params.nearest {
        qualifiers.push("nearest".into());
    }
    qualifiers.extend(
        variation
            .within(&["texture."])
            .filter(|setting| !setting.starts_with("texture.array_size"))
            .cloned(),
    );
    qualifiers
}

/// Decides a material's opacity from its image files, and then requests their textures.
struct ResolveMaterialStep {
    id: MaterialId,
    /// The file of each of [`OPACITY_SLOTS`] that has one.
    files: [Option<Rc<ImageFile>>; 2],
}

impl ResolveMaterialStep {
    fn analysis_key(
        &self,
        record: &ModelRecord,
        slot: Slot,
        file: &ImageFile,
        settings: &MaterialSettings,
    ) -> AnalysisKey {
        let mut channel = channel_to_analyse(&record.materials[self.id.material], slot, settings);
        let [color_map, _] = &self.files;
        let is_color_map = color_map
            .as_ref()
            .is_some_and(|color| color.canonical_path == file.canonical_path);
        if is_color_map && channel == Channel::Coverage {
            channel = Channel::Alpha;
        }
        (file.canonical_path.clone(), channel)
    }
}

impl<'a> Step<'a, BuildState<'a>> for ResolveMaterialStep {
    type Output = ();

    fn start(&mut self, state: &mut BuildState<'a>, graph: &mut BuildGraph<'a>) -> Action<'a, ()> {
        let MaterialId { model, material } = self.id;
        // The project's rules for the image that gives the opacity apply to the whole material.
        // That is the opacity map if there is one, and else the colour map.
        let settings = match self.files.iter().flatten().last() {
            Some(file) => &file.settings.material,
            None => &state.plan.models[model].settings.material,
        };

        let mut analyses = [None; 2];
        let record = &state.cooked.models[&model].record;
        if !record.is_explicit {
            for (index, file) in self.files.iter().enumerate() {
                let Some(file) = file else { continue };
                state.used_images.insert(file.canonical_path.clone());
                let key = self.analysis_key(record, OPACITY_SLOTS[index], file, settings);
                analyses[index] = state.analyses.get(&key).copied();
                if analyses[index].is_none() {
                    let analysis = image_analysis::request(state, graph, &file.path, key);
                    return Action::WaitFor(vec![Input::Needs(analysis)]);
                }
            }
        }

        state
            .cooked
            .model_mut(model)
            .record
            .resolve_material(material, analyses, settings);
        for (slot, file) in OPACITY_SLOTS.into_iter().zip(&self.files) {
            let resolved = &state.cooked.models[&model].record.materials[material];
            if resolved.textures.contains_key(&slot)
                && let Some(file) = file
            {
                use_image_file(state, graph, self.id, slot, file);
            }
        }
        Action::Done
    }

    fn skip(&mut self, state: &mut BuildState<'a>) {
        for file in self.files.iter().flatten() {
            state.used_images.insert(file.canonical_path.clone());
            // The texture's qualifiers depend on the analysis that has not been made.
            let name = state.plan.namer.name(&file.path);
            let requester = Requester::file(&file.path, name, PlanOrder::default());
            state.blocked_labels.insert(requester.label());
        }
    }
}
