//! Retargets a clip to another skeleton, by renumbering its tracks if the rigs are the same and
//! by resampling it through a [`RigMap`] otherwise.

use cookhouse_formats::animation::{BoneTransform, Clip, Interpolation, Property, Skeleton, Track};

use super::names::{bones_by_name, strip_namespace};
use super::rig_map::RigMap;
use super::sampling::{SAMPLE_RATE, phases};
use crate::BakeError;

/// The limit on bones times samples. A longer clip is refused.
const MAX_BONE_SAMPLES: usize = 50_000_000;

/// Skeletons with more bones than this are not tested for being the same rig, since the test is
/// quadratic.
const MAX_COMPARED_BONES: usize = 4096;

/// Rotations that differ by fewer radians than this count as equal.
const ANGLE_TOLERANCE: f64 = 1e-3;

pub(super) fn retarget(
    clip: &Clip,
    source: &Skeleton,
    target: &Skeleton,
) -> Result<Clip, BakeError> {
    if source == target {
        return Ok(clip.clone());
    }
    if source.bones.len() <= MAX_COMPARED_BONES && is_same_rig(clip, source, target) {
        return Ok(remap_by_name(clip, source, target));
    }
    let map = RigMap::new(source, target);
    if map.is_empty() {
        let why =
            "the two skeletons have no role and no name in common; give roles in `animation.bones`";
        return Err(BakeError::Clip(why.into()));
    }
    let bones = source.bones.len() + target.bones.len();
    let seconds = clip.seconds();
    if seconds * SAMPLE_RATE * bones as f64 > MAX_BONE_SAMPLES as f64 {
        return Err(BakeError::Clip(format!(
            "{seconds} seconds of {bones} bones are too many"
        )));
    }
    resample(clip, source, target, &map)
}

/// One target bone's values at every sample.
#[derive(Clone, Default)]
struct BoneSamples {
    translations: Vec<f32>,
    rotations: Vec<f32>,
    scales: Vec<f32>,
    morph_weights: Vec<f32>,
}

/// Poses the target at each sample of the clip, and stores the poses as linear tracks.
fn resample(
    clip: &Clip,
    source: &Skeleton,
    target: &Skeleton,
    map: &RigMap,
) -> Result<Clip, BakeError> {
    let times: Vec<f64> = phases(clip, usize::MAX)
        .into_iter()
        .map(|phase| clip.time_at(phase))
        .collect();
    let mut source_pose = source.rest_pose();
    let mut bones = vec![BoneSamples::default(); target.bones.len()];
    for &time in &times {
        source_pose.sample(&clip.tracks, time);
        let pose = map.transfer_pose(&source_pose);
        for ((local, weights), samples) in pose.locals.iter().zip(pose.weights).zip(&mut bones) {
            samples
                .translations
                .extend(local.translation.as_vec3().to_array());
            samples
                .rotations
                .extend(local.rotation.as_quat().to_array());
            samples.scales.extend(local.scale.as_vec3().to_array());
            samples.morph_weights.extend(weights);
        }
    }

    let mut retargeted = clip.clone();
    retargeted.tracks.clear();
    // They drive the materials, lights and cameras of the source's model.
    retargeted.parameter_tracks.clear();
    for (node, samples) in (0..).zip(bones) {
        let count = (samples.morph_weights.len() / times.len()) as u32;
        let channels = [
            (Property::Translation, samples.translations),
            (Property::Rotation, samples.rotations),
            (Property::Scale, samples.scales),
            (Property::Weights { first: 0, count }, samples.morph_weights),
        ];
        for (property, values) in channels {
            if values.is_empty() {
                continue;
            }
            let times = times.iter().map(|&time| time as f32).collect();
            let track = Track::new(node, property, Interpolation::Linear, times, values)
                .map_err(|why| BakeError::Clip(why.into()))?;
            retargeted.tracks.push(track);
        }
    }
    Ok(retargeted)
}

/// Moves each track to the target's bone of the same name, and drops it if there is none.
pub(super) fn remap_by_name(clip: &Clip, source: &Skeleton, target: &Skeleton) -> Clip {
    let target_bones = bones_by_name(target);
    let mut clip = clip.clone();
    clip.tracks.retain_mut(|track| {
        if let Some(bone) = source.bones.get(track.node as usize)
            && let Some(&index) = target_bones.get(strip_namespace(&bone.name))
        {
            track.node = index as u32;
            return true;
        }
        false
    });
    clip
}

/// Returns whether the clip's bones match the target's in name, in length and, if the source has
/// a skin, in bind pose.
fn is_same_rig(clip: &Clip, source: &Skeleton, target: &Skeleton) -> bool {
    let target_bones = bones_by_name(target);
    let tolerance = 1e-4 * target.size;
    let has_skin = source
        .bones
        .iter()
        .any(|bone| bone.dominant_bounds.is_some());
    let mut is_translated = vec![false; source.bones.len()];
    let mut compared: Vec<usize> = source.roles.values().map(|&bone| bone as usize).collect();
    for track in &clip.tracks {
        let bone = track.node as usize;
        if bone < source.bones.len() {
            is_translated[bone] |= track.property == Property::Translation && track.times.len() > 1;
            compared.push(bone);
        }
    }
    compared.into_iter().all(|index| {
        let source_bone = &source.bones[index];
        let Some(&target_index) = target_bones.get(strip_namespace(&source_bone.name)) else {
            return false;
        };
        let target_bone = &target.bones[target_index];
        let length_difference = bone_length(source, index) - bone_length(target, target_index);
        let same_length = is_translated[index] || length_difference.abs() <= tolerance;
        // A track that only held a bone at rest has been dropped, so the rest poses must agree.
        let rest_angle = source_bone
            .rest
            .rotation
            .angle_between(target_bone.rest.rotation);
        let same_rest = rest_angle < ANGLE_TOLERANCE || has_rotation_track(clip, index);
        same_length
            && same_rest
            && (!has_skin || is_same_bind(&source_bone.bind, &target_bone.bind, tolerance))
    })
}

fn is_same_bind(a: &glam::DAffine3, b: &glam::DAffine3, tolerance: f64) -> bool {
    a.translation.distance(b.translation) <= tolerance
        && BoneTransform::from_affine(a)
            .rotation
            .angle_between(BoneTransform::from_affine(b).rotation)
            < ANGLE_TOLERANCE
}

/// Returns the distance to the bone's parent in the bind pose, or 0 for a root.
fn bone_length(skeleton: &Skeleton, bone: usize) -> f64 {
    match skeleton.parent(bone) {
        Some(parent) => skeleton
            .bind_position(parent)
            .distance(skeleton.bind_position(bone)),
        None => 0.0,
    }
}

fn has_rotation_track(clip: &Clip, bone: usize) -> bool {
    clip.tracks
        .iter()
        .any(|track| track.node as usize == bone && track.property == Property::Rotation)
}
