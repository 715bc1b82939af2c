//! Rounds a clip's values and drops its keys, as far as an error at the skin allows.
//!
//! An error in a bone moves all the skin below it, so each track's tolerance follows from that skin's distance.
//! The result is then measured at the corners of each bone's box. Skin lies within those, and a blend of bones
//! errs no more than its worst.

use std::collections::HashSet;

use cookhouse_formats::animation::{Clip, Interpolation, Property, Skeleton, Track};
use cookhouse_formats::scene::corners;
use glam::{DQuat, DVec3, DVec4};

/// The errors of a chain seldom add up, so tolerances are tried at these multiples of what is certain.
const DARING: [f64; 4] = [4.0, 2.0, 1.0, 0.25];

/// Past this many bones times moments, the certain tolerances are taken without measuring.
const MOST_MEASURED: usize = 20_000_000;

/// With an `error` of 0, or one that cannot be kept, nothing is lost.
pub(super) fn compress(source: &Clip, skeleton: &Skeleton, error: f64) -> Clip {
    let mut whole = source.clone();
    whole.error = 0.0;
    if error <= 0.0 {
        return whole;
    }
    let mut seen = HashSet::new();
    let wins = |track: &&Track| {
        let node = track.node as usize;
        let is_weights = matches!(track.property, Property::Weights { .. });
        node < skeleton.bones.len()
            && (is_weights || seen.insert((node, std::mem::discriminant(&track.property))))
    };
    let mut tracks: Vec<&Track> = source.tracks.iter().rev().filter(wins).collect();
    tracks.reverse();
    let weights = weights(&tracks, skeleton);
    let within = |error: f64| {
        let mut clip = whole.clone();
        let all = tracks
            .iter()
            .zip(&weights)
            .map(|(track, weight)| (reduce(track, error / weight), error / weight));
        clip.tracks = all
            .filter(|(own, tolerance)| !is_idle(own, skeleton, *tolerance))
            .map(|own| own.0)
            .collect();
        clip
    };
    let mut times: Vec<f32> = tracks
        .iter()
        .flat_map(|track| track.times.iter().copied())
        .collect();
    times.sort_by(f32::total_cmp);
    times.dedup();
    if times.len() * skeleton.bones.len() > MOST_MEASURED {
        let mut clip = within(error / 2.0);
        clip.error = error as f32;
        return clip;
    }
    let between = times.array_windows().map(|[from, to]| from.midpoint(*to));
    let moments: Vec<f64> = times
        .iter()
        .copied()
        .chain(between)
        .map(f64::from)
        .collect();
    let measured = DARING.iter().find_map(|daring| {
        let mut clip = within(error * daring);
        // The margin is for the moments between those that are measured.
        clip.error = (deviation(source, &clip, skeleton, &moments, 0.9 * error)? / 0.9) as f32;
        Some(clip)
    });
    measured.unwrap_or(whole)
}

/// For each track, the metres at the skin for a unit of its value, times the tracks that share the error with it.
fn weights(tracks: &[&Track], skeleton: &Skeleton) -> Vec<f64> {
    let bones = &skeleton.bones;
    let mut shift: Vec<f64> = bones
        .iter()
        .map(|bone| bone.rest.translation.length())
        .collect();
    let mut own_scale: Vec<f64> = bones
        .iter()
        .map(|bone| bone.rest.scale.abs().max_element())
        .collect();
    let mut count = vec![0.0f64; bones.len()];
    let mut morphing = 0.0f64;
    for track in tracks {
        let node = track.node as usize;
        let values = || {
            track
                .values
                .as_chunks()
                .0
                .iter()
                .map(|value| DVec3::from_array(value.map(f64::from)))
        };
        match track.property {
            Property::Translation => {
                shift[node] = values().map(DVec3::length).fold(shift[node], f64::max)
            }
            Property::Scale => {
                own_scale[node] = values()
                    .map(|own| own.abs().max_element())
                    .fold(own_scale[node], f64::max)
            }
            Property::Weights { .. } => morphing = 1.0,
            _ => {}
        }
        count[node] += 1.0;
    }
    let mut above_scale = vec![1.0; bones.len()];
    let mut above = count.clone();
    for (bone, parent) in (0..bones.len()).filter_map(|bone| Some((bone, skeleton.parent(bone)?))) {
        above_scale[bone] = above_scale[parent] * own_scale[parent];
        above[bone] += above[parent];
    }
    let radius = |bone: usize| {
        bones[bone]
            .reach
            .into_iter()
            .flat_map(corners)
            .map(DVec3::length)
            .fold(0.0, f64::max)
    };
    let mut lever: Vec<f64> = (0..bones.len())
        .map(|bone| radius(bone) * above_scale[bone] * own_scale[bone])
        .collect();
    let mut longest = above;
    for (bone, parent) in (0..bones.len())
        .rev()
        .filter_map(|bone| Some((bone, skeleton.parent(bone)?)))
    {
        lever[parent] = lever[parent].max(shift[bone] * above_scale[bone] + lever[bone]);
        longest[parent] = longest[parent].max(longest[bone]);
    }
    let weight = |track: &&Track| {
        let node = track.node as usize;
        // What has no skin may be a camera, or hold something later.
        let lever = if bones[node].reach.is_some() {
            lever[node]
        } else {
            lever[node].max(skeleton.size / 4.0)
        };
        let metres = match track.property {
            Property::Translation => above_scale[node],
            Property::Rotation => 2.0 * lever,
            Property::Scale => lever / own_scale[node].max(1e-30),
            _ => bones[node]
                .morphs
                .iter()
                .map(|morph| f64::from(morph.reach))
                .sum(),
        };
        metres.max(1e-9 * skeleton.size).max(1e-30) * (longest[node] + morphing)
    };
    tracks.iter().map(weight).collect()
}

fn distance(a: impl IntoIterator<Item = f64>, b: impl IntoIterator<Item = f64>) -> f64 {
    a.into_iter()
        .zip(b)
        .map(|(a, b)| (a - b) * (a - b))
        .sum::<f64>()
        .sqrt()
}

/// Whether it only holds its bone where it rests.
fn is_idle(track: &Track, skeleton: &Skeleton, tolerance: f64) -> bool {
    let rest = skeleton.bones[track.node as usize].rest;
    let value = track.sample(0.0);
    let off = match track.property {
        Property::Translation => distance(value, rest.translation.to_array()),
        Property::Scale => distance(value, rest.scale.to_array()),
        Property::Rotation => [1.0, -1.0]
            .map(|sign| distance(value.clone(), (rest.rotation * sign).to_array()))
            .into_iter()
            .fold(2.0, f64::min),
        _ => return false,
    };
    track.times.len() == 1 && track.interpolation != Interpolation::Cubic && off <= tolerance / 2.0
}

/// The track on a grid of a power of two, with only the keys that keep it within `tolerance` of its values.
fn reduce(track: &Track, tolerance: f64) -> Track {
    let row = track.row();
    let keys = track.times.len();
    let is_cubic = track.interpolation == Interpolation::Cubic;
    let is_turn = track.property == Property::Rotation && !is_cubic;
    let mut exact: Vec<f64> = track.values.iter().map(|&value| value.into()).collect();
    let mut last = DVec4::W;
    for value in exact.as_chunks_mut::<4>().0.iter_mut().filter(|_| is_turn) {
        let unit = DVec4::from_array(*value).normalize_or(DVec4::W);
        last = unit * unit.dot(last).signum();
        *value = last.to_array();
    }
    let span = track
        .times
        .array_windows()
        .map(|[from, to]| f64::from(to - from))
        .fold(0.0, f64::max);
    let coarsest = tolerance
        / (track.property.width() as f64).sqrt()
        / if is_cubic { 1.0 + span } else { 1.0 };
    let step = f64::from_bits(
        coarsest
            .clamp(1e-30, if is_turn { 0.05 } else { 1e30 })
            .to_bits()
            & f64::INFINITY.to_bits(),
    );
    let rounded: Vec<f64> = exact
        .iter()
        .map(|value| f64::from(((value / step).round() * step) as f32))
        .collect();
    let [exact_at, rounded_at] =
        [&exact, &rounded].map(|all| move |key: usize| &all[key * row..][..row]);
    let miss = |from: usize, to: usize, key: usize| {
        let [start, end, now] = [from, to, key].map(|key| f64::from(track.times[key]));
        let t = if end > start {
            (now - start) / (end - start)
        } else {
            0.0
        };
        let wanted = exact_at(key).iter().copied();
        if !is_turn {
            return distance(
                wanted,
                rounded_at(from)
                    .iter()
                    .zip(rounded_at(to))
                    .map(|(a, b)| a + (b - a) * t),
            );
        }
        let [from, to] = [from, to].map(|key| DQuat::from_slice(rounded_at(key)).normalize());
        distance(wanted, from.slerp(to, t).to_array())
    };
    let mut kept = vec![is_cubic; keys];
    kept[0] = true;
    match track.interpolation {
        Interpolation::Step => {
            for key in 1..keys {
                kept[key] = rounded_at(key) != rounded_at(key - 1);
            }
        }
        Interpolation::Linear if (0..keys).any(|key| miss(0, 0, key) > tolerance) => {
            // Douglas and Peucker's method. Long spans part near their middle, which bounds the work.
            let mut spans = vec![(0, keys - 1)];
            while let Some((from, to)) = spans.pop() {
                kept[to] = true;
                let worst = (from + 1..to)
                    .map(|key| (miss(from, to, key), key))
                    .max_by(|a, b| a.0.total_cmp(&b.0));
                if let Some((_, key)) = worst.filter(|worst| worst.0 > tolerance) {
                    let margin = if to - from > 64 { (to - from) / 8 } else { 0 };
                    let key = key.clamp(from + margin, to - margin);
                    spans.extend([(from, key), (key, to)]);
                }
            }
        }
        _ => {}
    }
    let mut reduced = track.clone();
    let kept = || (0..keys).filter(|&key| kept[key]);
    reduced.times = kept().map(|key| track.times[key]).collect();
    reduced.values = kept()
        .flat_map(rounded_at)
        .map(|&value| value as f32)
        .collect();
    if reduced.values.iter().all(|value| value.is_finite()) {
        reduced
    } else {
        track.clone()
    }
}

/// The farthest that two clips take any skin apart, unless that is above `limit`.
fn deviation(a: &Clip, b: &Clip, skeleton: &Skeleton, moments: &[f64], limit: f64) -> Option<f64> {
    let mut postures = [skeleton.rest(), skeleton.rest()];
    let mut worst = 0.0f64;
    for &time in moments {
        for (posture, clip) in postures.iter_mut().zip([a, b]) {
            posture.sample(clip, time);
        }
        let [first, second] = postures
            .each_ref()
            .map(|posture| posture.all_to_model(skeleton));
        let mut moved = 0.0f64;
        let mut morphed = 0.0f32;
        for (index, bone) in skeleton.bones.iter().enumerate() {
            let turn = first[index].matrix3 - second[index].matrix3;
            let shift = first[index].translation - second[index].translation;
            let points = bone
                .reach
                .into_iter()
                .flat_map(corners)
                .chain([DVec3::ZERO]);
            moved = points
                .map(|point| (turn * point + shift).length_squared())
                .fold(moved, f64::max);
            let weights = postures[0].weights[index]
                .iter()
                .zip(&postures[1].weights[index]);
            morphed = morphed.max(
                weights
                    .zip(&bone.morphs)
                    .map(|((a, b), morph)| (a - b).abs() * morph.reach)
                    .sum(),
            );
        }
        worst =
            Some(worst.max(moved.sqrt() + f64::from(morphed))).filter(|&worst| worst <= limit)?;
    }
    Some(worst)
}
