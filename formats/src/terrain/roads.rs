//! Roads: curves that level the ground across them, and override its layers' weights.

use std::collections::HashMap;

use cookhouse_math::curve::{catmull_rom, smoothstep};
use glam::{DVec2, I64Vec2};
use serde::{Deserialize, Serialize};

use crate::check::ensure_within;

/// A road's height is averaged over this many sample points on each side.
const SMOOTHING_RADIUS: usize = 6;

/// The width of a road's bank, in road widths. The bank is the strip on each side over which the
/// road's height blends into the ground's.
const BANK_WIDTHS: f32 = 1.2;

/// A Catmull-Rom curve over the ground.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Road {
    /// The X and Z that it passes through.
    pub points: Vec<DVec2>,
    /// The road's width, in metres.
    pub width: f32,
    /// The index of the layer that the road is made of.
    pub layer: u32,
    /// Whether the ground is lowered and raised to make the road level from side to side.
    pub level: bool,
}

impl Road {
    /// Returns an error for the first invalid value.
    pub fn check(&self) -> Result<(), &'static str> {
        if self.points.len() < 2
            || !self
                .points
                .iter()
                .all(|point| point.abs().cmple(DVec2::splat(1e9)).all())
        {
            return Err("a road needs at least 2 points, within 1,000,000 km of the origin");
        }
        ensure_within(
            self.width,
            0.1..=1000.0,
            "a road's `width` must be from 0.1 to 1,000 metres",
        )
    }

    /// Returns the distance between the road's sample points, in metres.
    pub(super) fn sample_spacing(&self) -> f64 {
        f64::from(self.width) / 2.0
    }

    /// Returns points along the spline, about [`Self::sample_spacing`] apart.
    fn curve(&self) -> Vec<DVec2> {
        let last = self.points.len() - 1;
        let mut curve = Vec::new();
        for index in 0..last {
            let control_points = [
                index.saturating_sub(1),
                index,
                index + 1,
                (index + 2).min(last),
            ]
            .map(|index| self.points[index]);
            let length = self.points[index].distance(self.points[index + 1]);
            let steps = (length / self.sample_spacing()).ceil().max(1.0);
            for step in 0..steps as u32 {
                curve.push(catmull_rom(control_points, f64::from(step) / steps).position);
            }
        }
        curve.push(self.points[last]);
        curve
    }
}

/// A point on a road's centre line.
#[derive(Clone, Copy)]
struct CenterPoint {
    position: DVec2,
    height: f32,
}

/// The point of a road's centre line that is nearest to some position.
#[derive(Clone, Copy)]
struct Nearest<'a> {
    road: &'a Road,
    distance: f32,
    height: f32,
}

/// A road as straight segments in a spatial hash.
struct IndexedRoad {
    road: Road,
    /// The side of a cell in metres, which is how far the road's bank reaches from its centre line.
    cell_size: f64,
    /// The segments that reach into each cell.
    cells: HashMap<I64Vec2, Vec<[CenterPoint; 2]>>,
}

impl IndexedRoad {
    fn new(road: &Road, ground: &impl Fn(DVec2) -> f32) -> Self {
        let curve = road.curve();
        let heights: Vec<f32> = curve
            .iter()
            .map(|&point| if road.level { ground(point) } else { 0.0 })
            .collect();
        let center_point = |index: usize| {
            // The window shrinks towards the ends, so that it stays symmetric and the road meets
            // the ground there.
            let radius = SMOOTHING_RADIUS.min(index).min(curve.len() - 1 - index);
            let window = &heights[index - radius..=index + radius];
            CenterPoint {
                position: curve[index],
                height: window.iter().sum::<f32>() / window.len() as f32,
            }
        };
        let cell_size = f64::from(road.width * (0.5 + BANK_WIDTHS));
        let mut cells: HashMap<_, Vec<_>> = HashMap::new();
        for index in 1..curve.len() {
            let start = center_point(index - 1);
            let end = center_point(index);
            let first = cell_at(start.position.min(end.position) - cell_size, cell_size);
            let last = cell_at(start.position.max(end.position) + cell_size, cell_size);
            for y in first.y..=last.y {
                for x in first.x..=last.x {
                    cells
                        .entry(I64Vec2::new(x, y))
                        .or_default()
                        .push([start, end]);
                }
            }
        }
        Self {
            road: road.clone(),
            cell_size,
            cells,
        }
    }

    /// Returns `None` if the road is too far from `position` to matter.
    fn nearest(&self, position: DVec2) -> Option<Nearest<'_>> {
        let project = |&[start, end]: &[CenterPoint; 2]| {
            let direction = end.position - start.position;
            let length_squared = direction.length_squared().max(1e-12);
            let t = ((position - start.position).dot(direction) / length_squared).clamp(0.0, 1.0);
            Nearest {
                road: &self.road,
                distance: position.distance(start.position.lerp(end.position, t)) as f32,
                height: start.height + (end.height - start.height) * t as f32,
            }
        };
        let segments = self.cells.get(&cell_at(position, self.cell_size))?;
        segments
            .iter()
            .map(project)
            .min_by(|a, b| a.distance.total_cmp(&b.distance))
    }
}

fn cell_at(position: DVec2, cell_size: f64) -> I64Vec2 {
    (position / cell_size).floor().as_i64vec2()
}

/// A terrain's roads, ready for queries by position.
pub struct Roads(Vec<IndexedRoad>);

impl Roads {
    /// Lays roads over the ground. `ground` gives its height without them.
    pub fn lay(roads: &[Road], ground: impl Fn(DVec2) -> f32) -> Self {
        Self(
            roads
                .iter()
                .map(|road| IndexedRoad::new(road, &ground))
                .collect(),
        )
    }

    fn near(&self, position: DVec2) -> impl Iterator<Item = Nearest<'_>> {
        self.0.iter().filter_map(move |road| road.nearest(position))
    }

    /// Returns the ground's height once the roads have been cut into it.
    pub fn level(&self, position: DVec2, mut ground: f32) -> f32 {
        for Nearest {
            road,
            distance,
            height,
        } in self.near(position)
        {
            if road.level {
                ground +=
                    (height - ground) * smoothstep(0.5 + BANK_WIDTHS, 0.5, distance / road.width);
            }
        }
        ground
    }

    /// Blends each road's layer into `weights`, by the fraction of the sample's footprint that the
    /// road covers. The footprint is `spacing` metres wide, but at least 0.3 road widths, which
    /// keeps the road's edge soft.
    pub fn cover(&self, position: DVec2, spacing: f64, weights: &mut [f32]) {
        for Nearest { road, distance, .. } in self.near(position) {
            let footprint = (spacing as f32).max(road.width * 0.3);
            let overlap = (distance + footprint / 2.0).min(road.width / 2.0)
                - (distance - footprint / 2.0).max(-road.width / 2.0);
            let coverage = (overlap / footprint).clamp(0.0, 1.0);
            for weight in weights.iter_mut() {
                *weight *= 1.0 - coverage;
            }
            weights[road.layer as usize] += coverage;
        }
    }

    /// Whether a point is on a road, or within `margin` road widths of its edge.
    pub(super) fn contains(&self, position: DVec2, margin: f32) -> bool {
        self.near(position)
            .any(|Nearest { road, distance, .. }| distance < road.width * (0.5 + margin))
    }
}
