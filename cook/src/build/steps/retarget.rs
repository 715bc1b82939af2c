//! Decides which clips each character plays, and retargets those that come from other files.
//!
//! A *character* is a model under one of a scene's animators. An *animator* is a state machine that
//! chooses which clips play.

use std::collections::HashSet;

use anyhow::{Context as _, Result, bail};
use cookhouse_authoring::WarningKind;
use cookhouse_authoring::scene_file::ImportedClips;
use cookhouse_bake::clip;
use cookhouse_cache::{Digest, Key};
use cookhouse_formats::animation::{Animator, Clip, find_clip};
use cookhouse_formats::pack::ArtefactRef;
use cookhouse_formats::text::unknown_name;

use super::artefacts::{PlanOrder, Requester};
use super::bake::{self, Bake, LoadedTask};
use super::context::Context;
use super::cooked::{CharacterId, RetargetedClip};
use super::state::{BuildGraph, BuildState};
use crate::build::asset_names::retargeted_clip_name;
use crate::build::model::ModelRecord;
use crate::build::planning::Plan;
use crate::build::scheduler::{Action, Input, Step, StepId};
use crate::build::tasks::{HashedSkeleton, RetargetTask};
use crate::build::warnings::Warning;
use crate::records::Derivation;

/// Adds a step for each distinct character.
pub(super) fn add_steps(plan: &Plan, imports: &[StepId], graph: &mut BuildGraph) {
    let mut seen = HashSet::new();
    for (scene_index, scene) in plan.scenes.iter().enumerate() {
        for (placement, model) in scene.placements() {
            let Some(character) = &placement.character else {
                continue;
            };
            let id = CharacterId {
                scene: scene_index,
                animator: character.animator as usize,
                model,
            };
            if !seen.insert(id) {
                continue;
            }
            let mut inputs = vec![Input::Needs(imports[model])];
            for source in &scene.clip_sources[id.animator] {
                inputs.push(Input::After(imports[source.model]));
                if let Some(rig) = source.rig {
                    inputs.push(Input::After(imports[rig]));
                }
            }
            graph.add(CharacterStep {
                id,
                inputs,
                line: placement.source.line,
                order: seen.len(),
            });
        }
    }
}

/// Checks a character's animator against its clips, and reveals a [`RetargetStep`] for each clip from another file.
struct CharacterStep {
    id: CharacterId,
    inputs: Vec<Input>,
    /// The line of the character's first placement.
    line: usize,
    order: usize,
}

impl<'a> Step<'a, BuildState<'a>> for CharacterStep {
    type Output = ();

    fn inputs(&self) -> Vec<Input> {
        self.inputs.clone()
    }

    fn start(&mut self, state: &mut BuildState<'a>, graph: &mut BuildGraph<'a>) -> Action<'a, ()> {
        let scene = &state.plan.scenes[self.id.scene].path;
        let warnings = self
            .add_clips(state, graph)
            .with_context(|| format!("{}: line {}", scene.display(), self.line));
        for warning in state.report.ok_or_fail(warnings).unwrap_or_default() {
            let message = format!("line {}: {warning}", self.line);
            state
                .report
                .raised
                .push(Warning::about(scene, WarningKind::Animator, message));
        }
        Action::Done
    }
}

impl CharacterStep {
    /// Returns a warning for each part of the animator that has to be left out.
    fn add_clips<'a>(
        &self,
        state: &BuildState<'a>,
        graph: &mut BuildGraph<'a>,
    ) -> Result<Vec<String>> {
        let models = &state.cooked.models;
        let scene = &state.plan.scenes[self.id.scene];
        let entry = &scene.file.animators[self.id.animator];
        let planned = &state.plan.models[self.id.model];
        let target = skeleton_of(state, self.id.model)?;

        let mut clip_names = Vec::new();
        for (selection, source) in entry
            .clips
            .iter()
            .zip(&scene.clip_sources[self.id.animator])
        {
            let rig_has_failed = source.rig.is_some_and(|rig| !models.contains_key(&rig));
            if rig_has_failed || !models.contains_key(&source.model) {
                // The import that failed has reported why.
                return Ok(Vec::new());
            }
            let source_model = &models[&source.model];
            let source_path = state.plan.models[source.model].path.display();
            for (name, index) in selected_clips(selection, &source_model.record)? {
                let clip = source_model.keys.clips[index];
                let (source_name, _) = &source_model.record.clips[index];
                let part = format!("clip `{source_name}` of {source_path}");
                let asset = retargeted_clip_name(planned, &state.plan.models[source.model], &name);
                graph.add(RetargetStep {
                    character: self.id,
                    position: clip_names.len(),
                    name: name.clone(),
                    source_model: source.model,
                    clip,
                    clip_step: state.cooked.artefacts.step(clip),
                    requester: Requester::part(
                        &planned.path,
                        part,
                        asset,
                        PlanOrder(self.order, clip_names.len()),
                    ),
                    params: RetargetParams {
                        source: skeleton_of(state, source.model)?,
                        rig: source.rig.map(|rig| skeleton_of(state, rig)).transpose()?,
                        target: target.clone(),
                        max_error: planned.settings.animation.error,
                    },
                });
                clip_names.push(name);
            }
        }

        let mut names: Vec<&str> = clip_names.iter().map(String::as_str).collect();
        names.extend(models[&self.id.model].record.clip_names());
        check_single_clip(&entry.animator, &names)?;
        Ok(entry.animator.bind(&names, &target.skeleton).pruned)
    }
}

fn skeleton_of(state: &BuildState, model: usize) -> Result<HashedSkeleton> {
    let path = state.plan.models[model].path.display();
    let skeleton = state.cooked.models[&model].skeleton.clone();
    skeleton.with_context(|| format!("{path} has no skin and no clip, so it has no skeleton"))
}

/// The clips that an animator selects from a file, each with its new name and its index in that file.
fn selected_clips(selection: &ImportedClips, source: &ModelRecord) -> Result<Vec<(String, usize)>> {
    let file = &selection.source.path;
    let names: Vec<&str> = source.clip_names().collect();
    if names.is_empty() {
        bail!("`{file}` has no clips");
    }
    let index = match &selection.clip {
        Some(name) => find_clip(&names, name).with_context(|| {
            format!(
                "in `{file}`, {}",
                unknown_name("clip", name, names.iter().copied())
            )
        })?,
        None if selection.name.is_some() => 0,
        None => return Ok(names.iter().map(|&name| name.to_owned()).zip(0..).collect()),
    };
    let name = selection.name.as_deref().unwrap_or(names[index]);
    Ok(vec![(name.to_owned(), index)])
}

/// Refuses an unknown clip in a placement's `clip` key. That key makes an unnamed animator with one
/// state. In other animators an unknown clip is only a warning, but this one has no other state to
/// fall back on.
fn check_single_clip(animator: &Animator, names: &[&str]) -> Result<()> {
    if animator.name.is_empty()
        && let [state] = &animator.states[..]
        && let Some(clip) = &state.clip
        && find_clip(names, clip).is_none()
    {
        bail!("{}", unknown_name("clip", clip, names.iter().copied()));
    }
    Ok(())
}

/// See the fields of [`RetargetTask`].
#[derive(Clone)]
struct RetargetParams {
    source: HashedSkeleton,
    rig: Option<HashedSkeleton>,
    target: HashedSkeleton,
    max_error: Option<f32>,
}

/// Requests a retargeted clip once the original is cooked.
struct RetargetStep {
    character: CharacterId,
    /// The clip's position in the character's list, and its name there.
    position: usize,
    name: String,
    source_model: usize,
    clip: Key,
    clip_step: StepId,
    requester: Requester,
    params: RetargetParams,
}

impl<'a> Step<'a, BuildState<'a>> for RetargetStep {
    type Output = ();

    fn inputs(&self) -> Vec<Input> {
        vec![Input::Needs(self.clip_step)]
    }

    fn start(&mut self, state: &mut BuildState<'a>, graph: &mut BuildGraph<'a>) -> Action<'a, ()> {
        let clip = state.cooked.artefacts.cooked(self.clip);
        let params = self.params.clone();
        let derivation = Derivation::new(
            clip::RECIPE,
            &format_args!("retargeted, error: {:?}", params.max_error),
        )
        .with_input("clip", Some(Digest(clip.hash.0)))
        .with_input("its skeleton", Some(params.source.digest))
        .with_input("its rig", params.rig.as_ref().map(|rig| rig.digest))
        .with_input("skeleton", Some(params.target.digest));
        let key = derivation.key();
        let clips = state
            .cooked
            .retargeted_clips
            .entry(self.character)
            .or_default();
        let retargeted = RetargetedClip {
            label: self.name.clone(),
            source_model: self.source_model,
            key,
        };
        clips.insert(self.position, retargeted);
        bake::request(
            state,
            graph,
            key,
            self.requester.clone(),
            RetargetBake {
                derivation,
                clip,
                params,
            },
        );
        Action::Done
    }

    fn skip(&mut self, state: &mut BuildState<'a>) {
        state.blocked_labels.insert(self.requester.label());
    }
}

struct RetargetBake {
    derivation: Derivation,
    clip: ArtefactRef,
    params: RetargetParams,
}

impl Bake for RetargetBake {
    fn derivation(&self, _: &Context) -> Result<Derivation> {
        Ok(self.derivation.clone())
    }

    fn memory(&self, _: &Context) -> Result<u64> {
        Ok(0)
    }

    fn load(self, context: &Context) -> Result<LoadedTask> {
        let RetargetParams {
            source,
            rig,
            target,
            max_error,
        } = self.params;
        let clip = Clip::open(&context.cache.bytes(&self.clip)?.as_slice())?;
        let task = RetargetTask {
            clip,
            source,
            rig,
            target,
            max_error,
        };
        Ok(LoadedTask {
            derivation: self.derivation,
            task: Box::new(task),
        })
    }
}
