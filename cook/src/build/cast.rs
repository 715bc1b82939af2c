//! Which clips each character plays. Those of other files are retargeted from their cooked form, so they come last.

use std::collections::{BTreeSet, HashMap, HashSet};

use anyhow::{Context, Result, bail};
use cookhouse_bake::clip;
use cookhouse_cache::{Digest, Key};
use cookhouse_formats::animation::{Animator, State, find_clip};
use cookhouse_formats::game::unknown;
use cookhouse_formats::pack::ArtefactRef;
use cookhouse_formats::scene_file::{BorrowedClips, Placement};

use super::BuildReport;
use super::graph::{Cooked, CookedModel, Request};
use super::hiding::name_matches_node;
use super::plan::{Plan, SceneJob};
use super::task::HashedSkeleton;
use crate::records::Derivation;

/// The step that moves a clip to another skeleton.
pub(super) struct RetargetJob {
    pub(super) label: String,
    pub(super) derivation: Derivation,
    pub(super) clip: ArtefactRef,
    pub(super) source: HashedSkeleton,
    pub(super) rig: Option<HashedSkeleton>,
    pub(super) target: HashedSkeleton,
    pub(super) error: Option<f32>,
}

/// Each with its name.
pub(super) type Clips = Vec<(String, Key)>;

/// What the characters borrow.
#[derive(Default)]
pub(super) struct Cast {
    /// By scene, animator and model: each clip's name and key.
    pub(super) borrowed: HashMap<(usize, u32, usize), Clips>,
    pub(super) jobs: Vec<RetargetJob>,
    /// The labels of the steps whose clips are yet to be cooked.
    pub(super) unknown: BTreeSet<String>,
}

pub(super) fn plan(plan: &Plan, cooked: &Cooked, report: &mut BuildReport) -> Cast {
    let mut cast = Cast::default();
    let mut dressed = HashSet::new();
    for (scene, job) in plan.scenes.iter().enumerate() {
        for (entry, &index) in job.file.models.iter().zip(&job.models) {
            let Some(model) = cooked.models.get(&index) else {
                continue;
            };
            let place = || format!("{}: line {}", job.path.display(), entry.source.line);
            if dressed.insert((
                index,
                entry.hidden.as_ptr(),
                entry.cloth.as_ptr(),
                entry.finishes.as_ptr(),
            )) {
                report.ok_or_fail(check_nodes(entry, model).with_context(place));
            }
            let Some(animator) = entry.character.as_ref().map(|character| character.animator)
            else {
                continue;
            };
            if !cast.borrowed.contains_key(&(scene, animator, index)) {
                let found = report.ok_or_fail(
                    cast.add(plan, cooked, job, animator as usize, index)
                        .with_context(place),
                );
                let (clips, pruned) = found.unwrap_or_default();
                report
                    .warnings
                    .extend(pruned.iter().map(|why| format!("{}: {why}", place())));
                cast.borrowed.insert((scene, animator, index), clips);
            }
        }
    }
    cast
}

/// Whether the model has the nodes that a placement hides or makes cloth of, and the materials that it names.
fn check_nodes(entry: &Placement, model: &CookedModel) -> Result<()> {
    let materials = || {
        model
            .record
            .materials
            .iter()
            .map(|material| material.name.as_str())
    };
    let mut named = entry.finishes.iter().flat_map(|finish| &finish.0);
    if let Some(name) = named.find(|&name| !materials().any(|own| own == name)) {
        bail!(
            "in `{}`, {}",
            entry.source.path,
            unknown("material", name, materials())
        );
    }
    let names = || model.record.nodes.iter().map(|node| node.name.as_str());
    let mut wanted = entry
        .hidden
        .iter()
        .chain(entry.cloth.iter().flat_map(|cloth| &cloth.0));
    match wanted.find(|&name| !names().any(|node| name_matches_node(name, node))) {
        Some(name) => bail!(
            "in `{}`, {}",
            entry.source.path,
            unknown("node", name, names())
        ),
        None => Ok(()),
    }
}

/// The clips of a file that a row takes, each with the name that it gets.
fn taken(row: &BorrowedClips, lender: &CookedModel) -> Result<Vec<(String, usize)>> {
    let names: Vec<&str> = lender
        .record
        .clips
        .iter()
        .map(|clip| clip.0.as_str())
        .collect();
    let index = match &row.clip {
        _ if names.is_empty() => bail!("`{}` has no clips", row.source.path),
        Some(name) => find_clip(&names, name).with_context(|| {
            format!(
                "in `{}`, {}",
                row.source.path,
                unknown("clip", name, names.iter().copied())
            )
        })?,
        None if row.name.is_some() => 0,
        None => return Ok(names.iter().map(|&name| name.to_owned()).zip(0..).collect()),
    };
    Ok(vec![(
        row.name.clone().unwrap_or_else(|| names[index].to_owned()),
        index,
    )])
}

impl Cast {
    /// Returns the clips that a model borrows, and what its animator has to leave out.
    fn add(
        &mut self,
        plan: &Plan,
        cooked: &Cooked,
        job: &SceneJob,
        animator: usize,
        index: usize,
    ) -> Result<(Clips, Vec<String>)> {
        let entry = &job.file.animators[animator];
        let model = &cooked.models[&index];
        let error = plan.models[index].settings.animation.error;
        let rigging = |index: usize| {
            let own = cooked.models[&index]
                .keys
                .skeleton
                .as_ref()
                .map(|own| own.0.clone());
            own.with_context(|| {
                format!(
                    "{} has no skin and no clip, so it has no skeleton",
                    plan.models[index].path.display()
                )
            })
        };
        let target = rigging(index)?;
        let mut clips = Vec::new();
        for (row, &(lender, rig)) in entry.clips.iter().zip(&job.lenders[animator]) {
            // What has failed is reported already.
            if [lender]
                .iter()
                .chain(&rig)
                .any(|own| !cooked.models.contains_key(own))
            {
                return Ok(Default::default());
            }
            for (name, at) in taken(row, &cooked.models[&lender])? {
                let source = rigging(lender)?;
                let rig = rig.map(rigging).transpose()?;
                let target = target.clone();
                let key = cooked.models[&lender].keys.clips[at];
                let own = &cooked.models[&lender].record.clips[at].0;
                let label = format!(
                    "{}: clip `{own}` of {}",
                    plan.models[index].path.display(),
                    plan.models[lender].path.display()
                );
                let Some(&clip) = cooked.artefacts.get(&Request::Keyed(key)) else {
                    self.unknown.insert(label);
                    clips.push((name, key));
                    continue;
                };
                let derivation =
                    Derivation::new(clip::RECIPE, &format_args!("retargeted, error: {error:?}"))
                        .with("clip", Some(Digest(clip.hash.0)))
                        .with("its skeleton", Some(source.digest))
                        .with("its rig", rig.as_ref().map(|rig| rig.digest))
                        .with("skeleton", Some(target.digest));
                clips.push((name, derivation.key()));
                self.jobs.push(RetargetJob {
                    label,
                    derivation,
                    clip,
                    source,
                    rig,
                    target,
                    error,
                });
            }
        }
        let names: Vec<&str> = clips
            .iter()
            .map(|own| own.0.as_str())
            .chain(model.record.clips.iter().map(|own| own.0.as_str()))
            .collect();
        // A model's `clip` has no other state to fall back on.
        if let Animator { name, states, .. } = &entry.animator
            && let [
                State {
                    clip: Some(clip), ..
                },
            ] = &states[..]
            && name.is_empty()
            && find_clip(&names, clip).is_none()
        {
            bail!("{}", unknown("clip", clip, names.into_iter()));
        }
        let pruned = entry.animator.bind(&names, &target.skeleton).pruned;
        Ok((clips, pruned))
    }
}
