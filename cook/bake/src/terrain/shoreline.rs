//! Traces the shoreline by marching squares, and finds how long waves take to reach it by Sethian's
//! fast marching (1996).

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use cookhouse_formats::ocean::Seabed;
use cookhouse_formats::terrain::points_in_rect;
use glam::{IVec2, Vec2};

use super::plane::Plane;

const NEIGHBORS: [IVec2; 4] = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y];
const CORNERS: [IVec2; 4] = [IVec2::ZERO, IVec2::X, IVec2::ONE, IVec2::Y];

/// Marks the water that is connected to the border, or all water if none is. The rest lies in
/// ponds, where no surf arrives.
fn open_sea(depths: &Plane<f32>) -> Plane<bool> {
    let last = depths.size.as_ivec2() - 1;
    let mut open = Plane::from_fn(depths.size, |_| false);
    let is_border = |sample: &IVec2| (sample.cmpeq(IVec2::ZERO) | sample.cmpeq(last)).any();
    let mut pending: Vec<_> = points_in_rect([IVec2::ZERO, last])
        .filter(is_border)
        .collect();
    while let Some(sample) = pending.pop() {
        if depths.contains(sample) && depths.at(sample) > 0.0 && !open.get(sample) {
            open.set(sample, true);
            pending.extend(NEIGHBORS.map(|step| sample + step));
        }
    }
    if open.values.contains(&true) {
        open
    } else {
        Plane::from_fn(depths.size, |sample| depths.at(sample) > 0.0)
    }
}

/// Returns the segments of the shoreline in a cell, relative to the cell's minimum corner.
fn segments(depths: &Plane<f32>, open: &Plane<bool>, cell: IVec2) -> Vec<[Vec2; 2]> {
    let mut crossings = Vec::new();
    for (edge, &from) in CORNERS.iter().enumerate() {
        let to = CORNERS[(edge + 1) % 4];
        if open.get(cell + from) != open.get(cell + to) {
            let from_depth = depths.at(cell + from);
            let to_depth = depths.at(cell + to);
            let t = from_depth / (from_depth - to_depth);
            crossings.push(from.as_vec2().lerp(to.as_vec2(), t));
        }
    }
    crossings.as_chunks().0.to_vec()
}

fn distance_to_segment(segment: [Vec2; 2], point: Vec2) -> f32 {
    let [from, to] = segment;
    let t = (point - from).dot(to - from) / from.distance_squared(to).max(1e-12);
    point.distance(from.lerp(to, t.clamp(0.0, 1.0)))
}

/// Returns the arrival time at a sample from the earliest known times beside it along each axis.
fn solve_eikonal(x_time: f32, y_time: f32, cell_seconds: f32) -> f32 {
    let gap = (x_time - y_time).abs();
    if gap < cell_seconds {
        (x_time + y_time + (2.0 * cell_seconds * cell_seconds - gap * gap).sqrt()) / 2.0
    } else {
        x_time.min(y_time) + cell_seconds
    }
}

/// Returns the seconds that a long wave takes from each sample to the shoreline. Times on land are
/// negative. `cell_size` is in metres.
pub(super) fn travel_times(depths: &Plane<f32>, cell_size: f32) -> Plane<f32> {
    let open = open_sea(depths);
    let mut times = Plane::from_fn(depths.size, |_| Seabed::MAX_TRAVEL_SECONDS);
    let cell_seconds = |sample: IVec2| {
        cell_size
            / Seabed::wave_speed(if open.get(sample) {
                depths.at(sample)
            } else {
                0.0
            })
    };
    let mut front = BinaryHeap::new();
    let mut known = Plane::from_fn(depths.size, |_| false);
    // Floats that are not negative sort as their bits do.
    let entry = |time: f32, sample: IVec2| Reverse((time.to_bits(), sample.to_array()));
    for cell in points_in_rect([IVec2::ZERO, depths.size.as_ivec2() - 2]) {
        for segment in segments(depths, &open, cell) {
            for corner in CORNERS {
                let sample = cell + corner;
                let distance = distance_to_segment(segment, corner.as_vec2());
                let time = times.at(sample).min(distance * cell_seconds(sample));
                times.set(sample, time);
                known.set(sample, true);
                front.push(entry(time, sample));
            }
        }
    }
    while let Some(Reverse((_, at))) = front.pop() {
        known.set(at.into(), true);
        for next in NEIGHBORS.map(|step| IVec2::from(at) + step) {
            if !depths.contains(next) || known.get(next) {
                continue;
            }
            let known_time = |at: IVec2| {
                if depths.contains(at) && known.get(at) {
                    times.at(at)
                } else {
                    f32::MAX
                }
            };
            let earliest_along = |axis: IVec2| known_time(next + axis).min(known_time(next - axis));
            let time = solve_eikonal(
                earliest_along(IVec2::X),
                earliest_along(IVec2::Y),
                cell_seconds(next),
            );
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
