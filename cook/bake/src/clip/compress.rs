//! Compresses a clip within an error bound that is measured at the skinned vertices.
//!
//! An error in a bone moves all the skin below it, so each track's tolerance follows from the
//! distance to that skin. The result is then measured at the corners of each bone's bounding box.
//! The skin lies within those boxes, and a blend of bones has no more error than its worst bone.

use std::collections::HashSet;

use cookhouse_formats::animation::{Bone, Clip, Interpolation, Property, Skeleton, Track};
use cookhouse_formats::scene::box_corners;
use glam::DVec3;

use super::key_reduction::{distance, reduce_track};

/// Errors along a chain of bones seldom add up, so these multiples of the worst-case tolerances are
/// tried in turn, until the measured error is within the bound.
const TOLERANCE_FACTORS: [f64; 4] = [4.0, 2.0, 1.0, 0.25];

/// If the number of bones times the number of key times exceeds this, half the worst-case
/// tolerances are used and the error is not measured.
const MAX_MEASURED_POSES: usize = 20_000_000;

/// The fraction of the bound that the measured error may use. The remainder is a margin for
/// unmeasured times.
const MEASURED_FRACTION: f64 = 0.9;

/// Compresses `source`. It stays lossless if `max_error` is 0 or cannot be met.
pub(super) fn compress(source: &Clip, skeleton: &Skeleton, max_error: f64) -> Clip {
    let mut lossless = source.clone();
    lossless.error = 0.0;
    if max_error <= 0.0 {
        return lossless;
    }
    let tracks = effective_tracks(source, skeleton);
    let sensitivities = sensitivities(&tracks, skeleton);
    let reduce_clip = |error: f64| {
        let mut clip = lossless.clone();
        clip.tracks.clear();
        for (track, sensitivity) in tracks.iter().zip(&sensitivities) {
            let tolerance = error / sensitivity;
            let reduced = reduce_track(track, tolerance);
            if !holds_rest_pose(&reduced, skeleton, tolerance) {
                clip.tracks.push(reduced);
            }
        }
        clip
    };

    let key_times = key_times(&tracks);
    if key_times.len() * skeleton.bones.len() > MAX_MEASURED_POSES {
        let mut clip = reduce_clip(max_error / 2.0);
        clip.error = max_error as f32;
        return clip;
    }
    let midpoints = key_times
        .array_windows()
        .map(|[from, to]| from.midpoint(*to));
    let times: Vec<f64> = key_times
        .iter()
        .copied()
        .chain(midpoints)
        .map(f64::from)
        .collect();
    let limit = MEASURED_FRACTION * max_error;
    for factor in TOLERANCE_FACTORS {
        let mut clip = reduce_clip(max_error * factor);
        if let Some(error) = measure_error(source, &clip, skeleton, &times, limit) {
            clip.error = (error / MEASURED_FRACTION) as f32;
            return clip;
        }
    }
    lossless
}

/// Returns the tracks that have an effect. Of several for one property of a bone, the last wins.
fn effective_tracks<'a>(clip: &'a Clip, skeleton: &Skeleton) -> Vec<&'a Track> {
    let mut seen = HashSet::new();
    let mut tracks = Vec::new();
    for track in clip.tracks.iter().rev() {
        let bone = track.node as usize;
        let is_morph = matches!(track.property, Property::Weights { .. });
        let channel = (bone, std::mem::discriminant(&track.property));
        if bone < skeleton.bones.len() && (is_morph || seen.insert(channel)) {
            tracks.push(track);
        }
    }
    tracks.reverse();
    tracks
}

/// Returns the distinct times at which any track has a key, in order.
fn key_times(tracks: &[&Track]) -> Vec<f32> {
    let mut times: Vec<f32> = tracks
        .iter()
        .flat_map(|track| track.times.iter().copied())
        .collect();
    times.sort_by(f32::total_cmp);
    times.dedup();
    times
}

/// Bounds over the whole clip that decide how far an error in one bone can move the skin.
struct BoneBounds {
    max_translation: f64,
    max_scale: f64,
    /// The product of the largest scale factor of each ancestor.
    parent_scale: f64,
    /// The distance to the farthest skin that the bone or a descendant moves, in metres.
    lever_arm: f64,
    /// The number of tracks on the longest chain through the bone, which share the error bound.
    chain_tracks: f64,
}

fn bone_bounds(tracks: &[&Track], skeleton: &Skeleton) -> Vec<BoneBounds> {
    let at_rest = |bone: &Bone| BoneBounds {
        max_translation: bone.rest.translation.length(),
        max_scale: bone.rest.scale.abs().max_element(),
        parent_scale: 1.0,
        lever_arm: 0.0,
        chain_tracks: 0.0,
    };
    let mut bounds: Vec<BoneBounds> = skeleton.bones.iter().map(at_rest).collect();
    for track in tracks {
        let bone = &mut bounds[track.node as usize];
        let vectors = track
            .values
            .as_chunks()
            .0
            .iter()
            .map(|value| DVec3::from_array(value.map(f64::from)));
        match track.property {
            Property::Translation => {
                bone.max_translation = vectors
                    .map(DVec3::length)
                    .fold(bone.max_translation, f64::max);
            }
            Property::Scale => {
                let scales = vectors.map(|scale| scale.abs().max_element());
                bone.max_scale = scales.fold(bone.max_scale, f64::max);
            }
            _ => {}
        }
        bone.chain_tracks += 1.0;
    }
    // Parents precede their children, so one pass goes down the hierarchy and one goes up.
    for (index, bone) in skeleton.bones.iter().enumerate() {
        if let Some(parent) = skeleton.parent(index) {
            bounds[index].parent_scale = bounds[parent].parent_scale * bounds[parent].max_scale;
            bounds[index].chain_tracks += bounds[parent].chain_tracks;
        }
        let radius = skin_corners(bone).map(DVec3::length).fold(0.0, f64::max);
        bounds[index].lever_arm = radius * bounds[index].parent_scale * bounds[index].max_scale;
    }
    for index in (0..bounds.len()).rev() {
        if let Some(parent) = skeleton.parent(index) {
            let child = &bounds[index];
            let lever_arm = child.max_translation * child.parent_scale + child.lever_arm;
            let chain_tracks = child.chain_tracks;
            let parent = &mut bounds[parent];
            parent.lever_arm = parent.lever_arm.max(lever_arm);
            parent.chain_tracks = parent.chain_tracks.max(chain_tracks);
        }
    }
    bounds
}

/// Returns the corners of the box around the skin that a bone moves, if it moves any.
fn skin_corners(bone: &Bone) -> impl Iterator<Item = DVec3> {
    bone.influence_bounds.into_iter().flat_map(box_corners)
}

/// Returns, for each track, the metres that a unit of its value moves the skin, times the number
/// of tracks that share the error bound with it.
fn sensitivities(tracks: &[&Track], skeleton: &Skeleton) -> Vec<f64> {
    let all_bounds = bone_bounds(tracks, skeleton);
    let has_morphs = tracks
        .iter()
        .any(|track| matches!(track.property, Property::Weights { .. }));
    let morph_tracks = if has_morphs { 1.0 } else { 0.0 };
    let sensitivity = |track: &&Track| {
        let bone = &skeleton.bones[track.node as usize];
        let bounds = &all_bounds[track.node as usize];
        // A bone without skin may be a camera, or have something attached to it later.
        let lever_arm = if bone.influence_bounds.is_some() {
            bounds.lever_arm
        } else {
            bounds.lever_arm.max(skeleton.size / 4.0)
        };
        let metres = match track.property {
            Property::Translation => bounds.parent_scale,
            // A small change in a unit quaternion turns the bone by twice that many radians.
            Property::Rotation => 2.0 * lever_arm,
            Property::Scale => lever_arm / bounds.max_scale.max(1e-30),
            _ => bone
                .morphs
                .iter()
                .map(|morph| f64::from(morph.max_displacement))
                .sum(),
        };
        metres.max(1e-9 * skeleton.size).max(1e-30) * (bounds.chain_tracks + morph_tracks)
    };
    tracks.iter().map(sensitivity).collect()
}

/// Returns whether the track only holds its bone in the rest pose, and so can be dropped.
fn holds_rest_pose(track: &Track, skeleton: &Skeleton, tolerance: f64) -> bool {
    let rest = skeleton.bones[track.node as usize].rest;
    let value = track.sample(0.0);
    let difference = match track.property {
        Property::Translation => distance(value, rest.translation.to_array()),
        Property::Scale => distance(value, rest.scale.to_array()),
        Property::Rotation => {
            // A quaternion and its negative are the same rotation.
            let to_rest = distance(value.clone(), rest.rotation.to_array());
            let to_negated = distance(value, (-rest.rotation).to_array());
            to_rest.min(2.0).min(to_negated)
        }
        _ => return false,
    };
    let is_constant = track.times.len() == 1 && track.interpolation != Interpolation::Cubic;
    is_constant && difference <= tolerance / 2.0
}

/// Returns the largest distance between the skins that two clips pose, or `None` above `limit`.
fn measure_error(
    source: &Clip,
    compressed: &Clip,
    skeleton: &Skeleton,
    times: &[f64],
    limit: f64,
) -> Option<f64> {
    let mut source_pose = skeleton.rest_pose();
    let mut compressed_pose = skeleton.rest_pose();
    let mut max_error = 0.0f64;
    for &time in times {
        source_pose.sample(&source.tracks, time);
        compressed_pose.sample(&compressed.tracks, time);
        let expected = source_pose.all_to_model(skeleton);
        let actual = compressed_pose.all_to_model(skeleton);
        let mut squared_skin_error = 0.0f64;
        let mut morph_error = 0.0f32;
        for (index, bone) in skeleton.bones.iter().enumerate() {
            let matrix_error = expected[index].matrix3 - actual[index].matrix3;
            let translation_error = expected[index].translation - actual[index].translation;
            for point in skin_corners(bone).chain([DVec3::ZERO]) {
                let offset = matrix_error * point + translation_error;
                squared_skin_error = squared_skin_error.max(offset.length_squared());
            }
            let weights = source_pose.weights[index]
                .iter()
                .zip(&compressed_pose.weights[index]);
            let errors = weights
                .zip(&bone.morphs)
                .map(|((a, b), morph)| (a - b).abs() * morph.max_displacement);
            morph_error = morph_error.max(errors.sum());
        }
        max_error = max_error.max(squared_skin_error.sqrt() + f64::from(morph_error));
        let is_within_limit = max_error <= limit;
        if !is_within_limit {
            return None;
        }
    }
    Some(max_error)
}
