//! Traces the shoreline by marching squares, and times the waves to it by Sethian's fast marching (1996).

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use cookhouse_formats::ocean::Bed;
use cookhouse_formats::terrain::each_of;
use glam::{IVec2, Vec2};

use super::plane::Plane;

const AROUND: [IVec2; 4] = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y];
const CORNERS: [IVec2; 4] = [IVec2::ZERO, IVec2::X, IVec2::ONE, IVec2::Y];

/// The water that joins the border, or all water if none does. The rest lies in ponds, where no surf arrives.
fn open_sea(depths: &Plane<f32>) -> Plane<bool> {
    let last = depths.size.as_ivec2() - 1;
    let mut open = Plane::from_fn(depths.size, |_| false);
    let is_border = |at: &IVec2| (at.cmpeq(IVec2::ZERO) | at.cmpeq(last)).any();
    let mut pending: Vec<_> = each_of([IVec2::ZERO, last]).filter(is_border).collect();
    while let Some(at) = pending.pop() {
        if depths.has(at) && depths.at(at) > 0.0 && !open.get(at) {
            open.set(at, true);
            pending.extend(AROUND.map(|step| at + step));
        }
    }
    if open.values.contains(&true) {
        open
    } else {
        Plane::from_fn(depths.size, |at| depths.at(at) > 0.0)
    }
}

/// The pieces of the shoreline in a cell, from its least corner.
fn segments(depths: &Plane<f32>, open: &Plane<bool>, cell: IVec2) -> Vec<[Vec2; 2]> {
    let crossing = |edge: usize| {
        let [from, to] = [CORNERS[edge], CORNERS[(edge + 1) % 4]];
        let [here, there] = [from, to].map(|corner| depths.at(cell + corner));
        (open.get(cell + from) != open.get(cell + to))
            .then(|| from.as_vec2().lerp(to.as_vec2(), here / (here - there)))
    };
    (0..4)
        .filter_map(crossing)
        .collect::<Vec<_>>()
        .as_chunks()
        .0
        .to_vec()
}

fn distance_to([from, to]: [Vec2; 2], point: Vec2) -> f32 {
    let share = (point - from).dot(to - from) / from.distance_squared(to).max(1e-12);
    point.distance(from.lerp(to, share.clamp(0.0, 1.0)))
}

/// The seconds that a long wave takes to the shoreline, or negative from it. `cell` is in metres.
pub(super) fn travel_times(depths: &Plane<f32>, cell: f32) -> Plane<f32> {
    let open = open_sea(depths);
    let mut times = Plane::from_fn(depths.size, |_| Bed::LONGEST_TRAVEL);
    let pace = |at: IVec2| cell / Bed::wave_speed(if open.get(at) { depths.at(at) } else { 0.0 });
    let mut front = BinaryHeap::new();
    let mut known = Plane::from_fn(depths.size, |_| false);
    // Floats that are not negative sort as their bits do.
    let entry = |time: f32, at: IVec2| Reverse((time.to_bits(), at.to_array()));
    for at in each_of([IVec2::ZERO, depths.size.as_ivec2() - 2]) {
        for segment in segments(depths, &open, at) {
            for (corner, own) in CORNERS.map(|corner| (corner, at + corner)) {
                times.set(
                    own,
                    times
                        .at(own)
                        .min(distance_to(segment, corner.as_vec2()) * pace(own)),
                );
                known.set(own, true);
                front.push(entry(times.at(own), own));
            }
        }
    }
    while let Some(Reverse((_, at))) = front.pop() {
        known.set(at.into(), true);
        for next in AROUND.map(|step| IVec2::from(at) + step) {
            if !depths.has(next) || known.get(next) {
                continue;
            }
            let settled = |at: IVec2| {
                if depths.has(at) && known.get(at) {
                    times.at(at)
                } else {
                    f32::MAX
                }
            };
            let [a, b] =
                [IVec2::X, IVec2::Y].map(|step| settled(next + step).min(settled(next - step)));
            let gap = (a - b).abs();
            let pace = pace(next);
            let time = if gap < pace {
                (a + b + (2.0 * pace * pace - gap * gap).sqrt()) / 2.0
            } else {
                a.min(b) + pace
            };
            if time < times.at(next) {
                times.set(next, time);
                front.push(entry(time, next));
            }
        }
    }
    Plane::from_fn(depths.size, |at| {
        if open.get(at) {
            times.at(at)
        } else {
            -times.at(at)
        }
    })
}
