//! Analyses how a clip moves over the ground: its root motion, its foot contacts and its speed.
//!
//! The thresholds for lengths are fractions of the leg's length. A *phase* runs from 0 at the
//! clip's start to 1 at its end.

use std::f64::consts::{PI, TAU};

use cookhouse_formats::animation::{Clip, Gait, Leg, Property, Role, Skeleton, SkeletonPose};
use glam::{DQuat, DVec3};

use super::sampling::phases;

/// The limits on the samples of a clip, and on samples times bones.
const MAX_SAMPLES: usize = 2048;
const MAX_BONE_SAMPLES: usize = 4_000_000;

/// A root counts as staying in place if it travels less than `MIN_TRAVEL` and turns by less than
/// `MIN_YAW` radians.
const MIN_TRAVEL: f64 = 0.05;
const MIN_YAW: f64 = 0.1;
/// The root is looked for among this many bones, from the hips upwards.
const MAX_ROOT_DEPTH: usize = 8;
/// Hips that keep this near to the straight line from their start to their end only sway, so the
/// root motion follows that line.
const MAX_SWAY: f64 = 0.2;
/// A planted ankle is lifted by less than this.
const MAX_LIFT: f64 = 0.12;
/// Relative to the ground, a planted ankle slides less than `MAX_SLIDE` each second, plus
/// `SLIDE_PER_GROUND_SPEED` times the ground's speed under the root.
const MAX_SLIDE: f64 = 0.6;
const SLIDE_PER_GROUND_SPEED: f64 = 0.5;
/// Below this foot speed, in leg lengths per second, the character counts as standing.
const MIN_WALK_SPEED: f64 = 0.15;
/// A heading whose cosine with the forward direction reaches this is meant to be straight ahead.
const STRAIGHT_COSINE: f64 = 0.97;

pub(super) fn analyze(clip: &Clip, skeleton: &Skeleton) -> Gait {
    let mut gait = Gait::default();
    let seconds = clip.seconds();
    if seconds <= 0.0 {
        return gait;
    }
    let legs = Leg::both(skeleton);
    let max_steps = MAX_SAMPLES.min(MAX_BONE_SAMPLES / skeleton.bones.len().max(1));
    let phases = phases(clip, max_steps);
    let sample = |&phase: &f64| {
        let mut pose = skeleton.rest_pose();
        pose.sample(&clip.tracks, clip.time_at(phase));
        pose
    };
    let mut poses: Vec<SkeletonPose> = phases.iter().map(sample).collect();
    // Without legs, a third of the model's size stands in for their length.
    let leg_length = legs.map_or(skeleton.size / 3.0, |legs| legs[0].length);
    add_root_motion(&mut gait, clip, skeleton, &poses, leg_length);
    for (pose, &phase) in poses.iter_mut().zip(&phases) {
        gait.remove_root_motion(skeleton, pose, phase);
    }
    let mut velocity = gait.root_motion(1.0).translation / seconds;
    if let Some(legs) = &legs
        && let Some(walk_velocity) = add_contacts(&mut gait, seconds, skeleton, legs, &poses)
    {
        velocity = walk_velocity;
    }
    let forward = skeleton.facing() * DVec3::Z;
    let direction = match velocity.try_normalize() {
        Some(direction) if direction.dot(forward) < STRAIGHT_COSINE => direction,
        _ => forward,
    };
    gait.speed = velocity.length() as f32;
    gait.heading = libm::atan2(direction.x, direction.z) as f32;
    let is_finite = gait.speed.is_finite()
        && gait.heading.is_finite()
        && gait.path.iter().all(|step| step.is_finite());
    if is_finite { gait } else { Gait::default() }
}

/// Finds the bone that carries the root motion, and stores its path over the ground.
fn add_root_motion(
    gait: &mut Gait,
    clip: &Clip,
    skeleton: &Skeleton,
    poses: &[SkeletonPose],
    leg_length: f64,
) {
    let mut moving_bones = translated_bones(clip, skeleton);
    let Some(hips) = skeleton
        .bone(Role::Hips)
        .or(moving_bones.iter().copied().min())
    else {
        return;
    };
    let last = poses.len() - 1;
    let on_ground = |sample: usize, bone| poses[sample].position(skeleton, bone).with_y(0.0);
    let travels = |&bone: &usize| {
        on_ground(0, bone).distance(on_ground(last, bone)) > MIN_TRAVEL * leg_length
            || yaw_curve(skeleton, poses, bone).is_some()
    };
    let Some(root) = skeleton
        .self_and_ancestors(hips)
        .take(MAX_ROOT_DEPTH)
        .filter(travels)
        .last()
    else {
        return;
    };

    let start = on_ground(0, root);
    let end = on_ground(last, root);
    let yaws = yaw_curve(skeleton, poses, root);
    let phase = |sample: usize| sample as f64 / last as f64;
    let on_line = |sample| start.lerp(end, phase(sample));
    let is_near_line =
        |sample| on_ground(sample, root).distance(on_line(sample)) < MAX_SWAY * leg_length;
    let only_sways = skeleton.bone(Role::Hips) == Some(root) && (0..=last).all(is_near_line);
    for sample in 0..=last {
        let yaw = match &yaws {
            None => 0.0,
            Some(yaws) if only_sways => yaws[last] * phase(sample),
            Some(yaws) => yaws[sample],
        };
        let position = if only_sways {
            on_line(sample)
        } else {
            on_ground(sample, root)
        };
        let translation = position - DQuat::from_rotation_y(yaw) * start;
        // A step of the path keeps its yaw in place of a height.
        gait.path.push(translation.with_y(yaw).as_vec3());
    }
    if only_sways && yaws.is_none() {
        // A straight line needs only its ends.
        gait.path.drain(1..last);
    }
    moving_bones.push(root);
    let moves = skeleton.subtree_mask(moving_bones);
    let is_topmost =
        |&bone: &usize| moves[bone] && skeleton.parent(bone).is_none_or(|parent| !moves[parent]);
    gait.root_bones = (0..moves.len())
        .filter(is_topmost)
        .map(|bone| bone as u32)
        .collect();
}

/// Returns the bones whose translation is animated.
fn translated_bones(clip: &Clip, skeleton: &Skeleton) -> Vec<usize> {
    clip.tracks
        .iter()
        .filter(|track| track.property == Property::Translation && track.times.len() > 1)
        .map(|track| track.node as usize)
        .filter(|&bone| bone < skeleton.bones.len())
        .collect()
}

/// Returns a bone's unwrapped yaw since the first pose, for each pose, if the clip turns the bone.
fn yaw_curve(skeleton: &Skeleton, poses: &[SkeletonPose], bone: usize) -> Option<Vec<f64>> {
    let wrap = |angle: f64| (angle + PI).rem_euclid(TAU) - PI;
    let undo_first = poses[0].rotation_from_bind(skeleton, bone).inverse();
    let mut rotation = DQuat::IDENTITY;
    let mut yaw = 0.0;
    let mut yaws = Vec::with_capacity(poses.len());
    for pose in poses {
        rotation = pose.rotation_from_bind(skeleton, bone) * undo_first;
        yaw += wrap(2.0 * libm::atan2(rotation.y, rotation.w) - yaw);
        yaws.push(yaw);
    }
    // A full turn leaves the heading unchanged, and a bone that has tipped over has no heading.
    let ends_upright = (rotation * DVec3::Y).y > 0.9;
    (wrap(yaw).abs() > MIN_YAW && ends_upright).then_some(yaws)
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied().unwrap_or(0.0)
}

/// The horizontal motion of one foot between two samples.
struct FootSample {
    /// The ankle's height above its lowest position.
    lift: f64,
    ankle_velocity: DVec3,
    toe_velocity: DVec3,
}

fn sample_foot(
    skeleton: &Skeleton,
    leg: &Leg,
    poses: &[SkeletonPose],
    seconds: f64,
    max_lift: f64,
) -> Vec<FootSample> {
    let steps = (poses.len() - 1) as f64;
    let ankles: Vec<_> = poses
        .iter()
        .map(|pose| pose.to_model(skeleton, leg.ankle))
        .collect();
    let highest_ground = skeleton.bind_position(leg.ankle).y + max_lift;
    let ground = ankles
        .iter()
        .map(|ankle| ankle.translation.y)
        .fold(highest_ground, f64::min);
    let sample = |[from, to]: &[glam::DAffine3; 2]| {
        let velocity = |point| {
            let offset = to.transform_point3(point) - from.transform_point3(point);
            offset.with_y(0.0) * steps / seconds
        };
        FootSample {
            lift: from.translation.y.midpoint(to.translation.y) - ground,
            ankle_velocity: velocity(DVec3::ZERO),
            toe_velocity: velocity(leg.toe),
        }
    };
    ankles.array_windows().map(sample).collect()
}

fn median_toe_velocity(samples: &[&FootSample]) -> DVec3 {
    DVec3::from_array(std::array::from_fn(|axis| {
        median(samples.iter().map(|sample| sample.toe_velocity[axis]))
    }))
}

/// Stores when each foot is planted. If the feet walk, returns the velocity at which they push
/// the root along.
fn add_contacts(
    gait: &mut Gait,
    seconds: f64,
    skeleton: &Skeleton,
    legs: &[Leg; 2],
    poses: &[SkeletonPose],
) -> Option<DVec3> {
    let leg_length = legs[0].length;
    let max_lift = MAX_LIFT * leg_length;
    let feet = legs.map(|leg| sample_foot(skeleton, &leg, poses, seconds, max_lift));
    // In a clip that is held in place, the ground moves as the lowest feet do.
    let lowest: Vec<_> = feet
        .iter()
        .flatten()
        .filter(|sample| sample.lift < max_lift / 3.0)
        .collect();
    let ground_velocity = median_toe_velocity(&lowest);
    let max_slide = MAX_SLIDE * leg_length + SLIDE_PER_GROUND_SPEED * ground_velocity.length();
    let is_planted = |sample: &FootSample| {
        sample.lift < max_lift && sample.ankle_velocity.distance(ground_velocity) < max_slide
    };
    for (contacts, foot) in gait.contacts.iter_mut().zip(&feet) {
        let planted: Vec<bool> = foot.iter().map(is_planted).collect();
        *contacts = contact_spans(&planted);
    }

    let planted: Vec<_> = feet
        .iter()
        .flatten()
        .filter(|sample| is_planted(sample))
        .collect();
    let speed = median(planted.iter().map(|sample| sample.toe_velocity.length()));
    let takes_steps =
        |contacts: &Vec<[f32; 2]>| contacts.first().is_some_and(|&first| first != [0.0, 1.0]);
    let walks = speed > MIN_WALK_SPEED * leg_length && gait.contacts.iter().all(takes_steps);
    if !walks {
        return None;
    }
    let direction = -median_toe_velocity(&planted).try_normalize()?;
    gait.strides = gait.contacts[0].len().min(gait.contacts[1].len()) as u32;
    Some(direction * speed)
}

/// Returns the first and last phase of each run of `planted`. Runs wrap around the clip's end.
fn contact_spans(planted: &[bool]) -> Vec<[f32; 2]> {
    let count = planted.len();
    // A majority of three keeps a single sample from making or breaking a contact.
    let in_contact = |sample: usize| {
        let votes = (0..3).filter(|offset| planted[(sample + count + offset - 1) % count]);
        votes.count() >= 2
    };
    if (0..count).all(in_contact) {
        return vec![[0.0, 1.0]];
    }
    let mut spans = Vec::new();
    for start in 0..count {
        if in_contact(start) && !in_contact(start + count - 1) {
            let end = (start..).find(|&end| !in_contact(end)).unwrap_or(start);
            spans.push([start as f32 / count as f32, end as f32 / count as f32]);
        }
    }
    spans
}
