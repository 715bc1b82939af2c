//! How a clip moves over the ground: its root's path, when its feet are planted, and how fast they push.

use std::f64::consts::{PI, TAU};

use cookhouse_formats::animation::{Clip, Gait, Leg, Posture, Property, Role, Skeleton};
use glam::{DQuat, DVec3};

/// A clip is looked at this many times at most.
const MOST_SAMPLES: usize = 2048;

// Lengths are shares of the leg's.

/// A root that ends nearer than this to its start, and has turned by less than the angle, stays in place.
const IN_PLACE: (f64, f64) = (0.05, 0.1);
/// Hips that keep this near to a straight line only sway, and the root follows the line.
const SWAY: f64 = 0.2;
/// A planted ankle is lifted by less than this.
const LIFT: f64 = 0.12;
/// It slides less than the first each second, plus the second's share of the ground's speed.
const SLIDE: (f64, f64) = (0.6, 0.5);
/// Feet that push more slowly than this each second are standing.
const STANDING: f64 = 0.15;

pub(super) fn of(clip: &Clip, skeleton: &Skeleton) -> Gait {
    let mut gait = Gait::default();
    let legs = Leg::both(skeleton);
    let phases = super::phases(
        clip,
        MOST_SAMPLES.min(4_000_000 / skeleton.bones.len().max(1)),
    );
    if clip.seconds() <= 0.0 {
        return gait;
    }
    let sample = |&phase: &f64| {
        let mut posture = skeleton.rest();
        posture.sample(clip, clip.time_at(phase));
        posture
    };
    let mut postures: Vec<Posture> = phases.iter().map(sample).collect();
    add_path(
        &mut gait,
        clip,
        skeleton,
        &postures,
        legs.map_or(skeleton.size / 3.0, |legs| legs[0].length),
    );
    for (posture, &phase) in postures.iter_mut().zip(&phases) {
        gait.hold_in_place(skeleton, posture, phase);
    }
    let mut velocity = gait.travel(1.0).translation / clip.seconds();
    if let Some(pushed) =
        legs.and_then(|legs| add_contacts(&mut gait, clip.seconds(), skeleton, &legs, &postures))
    {
        velocity = pushed;
    }
    // A stride that is nearly straight ahead is meant to be.
    let forward = skeleton.facing() * DVec3::Z;
    let way = velocity
        .try_normalize()
        .filter(|way| way.dot(forward) < 0.97)
        .unwrap_or(forward);
    gait.speed = velocity.length() as f32;
    gait.heading = libm::atan2(way.x, way.z) as f32;
    let is_finite = gait.speed.is_finite()
        && gait.heading.is_finite()
        && gait.path.iter().all(|step| step.is_finite());
    if is_finite { gait } else { Gait::default() }
}

fn add_path(gait: &mut Gait, clip: &Clip, skeleton: &Skeleton, postures: &[Posture], leg: f64) {
    let shifts = clip
        .tracks
        .iter()
        .filter(|track| track.property == Property::Translation && track.times.len() > 1);
    let mut moving: Vec<usize> = shifts
        .map(|track| track.node as usize)
        .filter(|&bone| bone < skeleton.bones.len())
        .collect();
    let Some(hips) = skeleton.bone(Role::Hips).or(moving.iter().copied().min()) else {
        return;
    };
    let first = &postures[0];
    let last = &postures[postures.len() - 1];
    let ground = |posture: &Posture, bone| posture.place(skeleton, bone).with_y(0.0);
    let since = |posture: &Posture, bone| {
        posture.turn_of(skeleton, bone) * first.turn_of(skeleton, bone).inverse()
    };
    let yaws = |bone| {
        let unwound = |before: &mut f64, posture| {
            let turn = since(posture, bone);
            *before += (2.0 * libm::atan2(turn.y, turn.w) - *before + PI).rem_euclid(TAU) - PI;
            Some(*before)
        };
        let yaws: Vec<f64> = postures.iter().scan(0.0, unwound).collect();
        // Whole turns end where they began, and what has tipped over faces no way.
        let total = (yaws[yaws.len() - 1] + PI).rem_euclid(TAU) - PI;
        (total.abs() > IN_PLACE.1 && (since(last, bone) * DVec3::Y).y > 0.9).then_some(yaws)
    };
    let travels = |&bone: &usize| {
        ground(first, bone).distance(ground(last, bone)) > IN_PLACE.0 * leg || yaws(bone).is_some()
    };
    let Some(root) = skeleton.upwards(hips).take(8).filter(travels).last() else {
        return;
    };

    let start = ground(first, root);
    let end = ground(last, root);
    let yaws = yaws(root);
    let phase = |at: usize| at as f64 / (postures.len() - 1) as f64;
    let line = |at| start.lerp(end, phase(at));
    let only_sways = root == hips
        && skeleton.bone(Role::Hips).is_some()
        && postures
            .iter()
            .enumerate()
            .all(|(at, posture)| ground(posture, root).distance(line(at)) < SWAY * leg);
    for (at, posture) in postures.iter().enumerate() {
        let yaw = yaws.as_ref().map_or(0.0, |yaws| {
            if only_sways {
                yaws[yaws.len() - 1] * phase(at)
            } else {
                yaws[at]
            }
        });
        let place = if only_sways {
            line(at)
        } else {
            ground(posture, root)
        };
        gait.path.push(
            (place - DQuat::from_rotation_y(yaw) * start)
                .with_y(yaw)
                .as_vec3(),
        );
    }
    if only_sways && yaws.is_none() {
        gait.path.drain(1..postures.len() - 1);
    }
    moving.push(root);
    let below = skeleton.below(moving);
    let is_top =
        |&bone: &usize| below[bone] && skeleton.parent(bone).is_none_or(|parent| !below[parent]);
    gait.carried = (0..below.len())
        .filter(is_top)
        .map(|bone| bone as u32)
        .collect();
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied().unwrap_or(0.0)
}

/// Returns the velocity with which the feet push the root along, if they walk.
fn add_contacts(
    gait: &mut Gait,
    seconds: f64,
    skeleton: &Skeleton,
    legs: &[Leg; 2],
    postures: &[Posture],
) -> Option<DVec3> {
    /// One foot between two samples.
    struct Moment {
        lift: f64,
        ankle: DVec3,
        toe: DVec3,
    }
    let steps = postures.len() - 1;
    let length = legs[0].length;
    let feet = legs.map(|leg| {
        let places: Vec<_> = postures
            .iter()
            .map(|posture| posture.to_model(skeleton, leg.ankle))
            .collect();
        let highest_ground = skeleton.place(leg.ankle).y + LIFT * length;
        let ground = places
            .iter()
            .map(|place| place.translation.y)
            .fold(highest_ground, f64::min);
        let moment = |[from, to]: &[glam::DAffine3; 2]| {
            let velocity = |point| {
                (to.transform_point3(point) - from.transform_point3(point)).with_y(0.0)
                    * steps as f64
                    / seconds
            };
            Moment {
                lift: from.translation.y.midpoint(to.translation.y) - ground,
                ankle: velocity(DVec3::ZERO),
                toe: velocity(leg.toe),
            }
        };
        places.array_windows().map(moment).collect::<Vec<_>>()
    });
    let typical = |toes: Vec<DVec3>| {
        DVec3::from_array([0, 1, 2].map(|axis| median(toes.iter().map(|toe| toe[axis]).collect())))
    };
    let ground = typical(
        feet.iter()
            .flatten()
            .filter(|own| own.lift < LIFT * length / 3.0)
            .map(|own| own.toe)
            .collect(),
    );
    let is_planted = |own: &Moment| {
        own.lift < LIFT * length
            && own.ankle.distance(ground) < SLIDE.0 * length + SLIDE.1 * ground.length()
    };
    gait.contacts = feet
        .each_ref()
        .map(|foot| spans(&foot.iter().map(is_planted).collect::<Vec<_>>()));

    let planted = || {
        feet.iter()
            .flatten()
            .filter(|own| is_planted(own))
            .map(|own| own.toe)
    };
    let speed = median(planted().map(DVec3::length).collect());
    let lifts =
        |contacts: &Vec<[f32; 2]>| contacts.first().is_some_and(|&first| first != [0.0, 1.0]);
    let way = -typical(planted().collect())
        .try_normalize()
        .filter(|_| speed > STANDING * length && gait.contacts.iter().all(lifts))?;
    gait.strides = gait.contacts[0].len().min(gait.contacts[1].len()) as u32;
    Some(way * speed)
}

/// The runs of `planted` as phases, round the clip's end. A single sample neither makes one nor breaks it.
fn spans(planted: &[bool]) -> Vec<[f32; 2]> {
    let count = planted.len();
    let at = |at: usize| {
        (0..3)
            .filter(|near| planted[(at + count + near - 1) % count])
            .count()
            >= 2
    };
    if (0..count).all(at) {
        return vec![[0.0, 1.0]];
    }
    let starts = (0..count).filter(|&start| at(start) && !at(start + count - 1));
    let span = |start: usize| {
        [start, (start..).find(|&end| !at(end)).unwrap_or(start)].map(|at| at as f32 / count as f32)
    };
    starts.map(span).collect()
}
