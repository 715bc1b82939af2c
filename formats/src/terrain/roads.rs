//! Roads: curves that level the ground across them, and override its layers' weights.

use std::collections::HashMap;

use cookhouse_math::curve::{catmull_rom, smoothstep};
use glam::{DVec2, I64Vec2};
use serde::{Deserialize, Serialize};

use super::within;

/// The steps before and after a point over which a road's height is averaged.
const SMOOTHING: usize = 6;

/// A road's bank is this many of its widths wide.
const BANK: f32 = 1.2;

/// A Catmull-Rom curve over the ground.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Road {
    /// The X and Z that it passes through.
    pub points: Vec<DVec2>,
    /// In metres.
    pub width: f32,
    /// What it is made of.
    pub layer: u32,
    /// Whether it cuts and fills the ground.
    pub level: bool,
}

impl Road {
    /// Says what is wrong with it.
    pub fn check(&self) -> Result<(), &'static str> {
        if self.points.len() < 2
            || !self
                .points
                .iter()
                .all(|point| point.abs().cmple(DVec2::splat(1e9)).all())
        {
            return Err("a road needs at least 2 points, within 1,000,000 km of the origin");
        }
        within(
            self.width,
            0.1..=1000.0,
            "a road's `width` is from 0.1 to 1,000 metres",
        )
    }

    /// The metres between the points that it is worked out at.
    pub(super) fn step(&self) -> f64 {
        f64::from(self.width) / 2.0
    }

    fn curve(&self) -> Vec<DVec2> {
        let point = |index: usize| self.points[index.saturating_sub(1).min(self.points.len() - 1)];
        let span = |index: usize| {
            let [a, b, c, d] = [0, 1, 2, 3].map(|ahead| point(index + ahead));
            let steps = (b.distance(c) / self.step()).ceil().max(1.0);
            (0..steps as u32)
                .map(move |step| catmull_rom([a, b, c, d], f64::from(step) / steps).position)
        };
        (0..self.points.len() - 1)
            .flat_map(span)
            .chain(self.points.last().copied())
            .collect()
    }
}

/// A straight piece, with its height at each end.
type Piece = [(DVec2, f32); 2];

struct Laid {
    road: Road,
    /// The pieces that reach into each square of [`Laid::side`].
    squares: HashMap<I64Vec2, Vec<Piece>>,
}

impl Laid {
    fn side(&self) -> f64 {
        f64::from(self.road.width * (0.5 + BANK))
    }

    /// The distance to its middle, and its height there, if it is near.
    fn nearest(&self, position: DVec2) -> Option<(f32, f32)> {
        let onto = |&[(start, low), (end, high)]: &Piece| {
            let along = ((position - start).dot(end - start)
                / start.distance_squared(end).max(1e-12))
            .clamp(0.0, 1.0);
            (
                position.distance(start.lerp(end, along)) as f32,
                low + (high - low) * along as f32,
            )
        };
        self.squares
            .get(&(position / self.side()).floor().as_i64vec2())?
            .iter()
            .map(onto)
            .min_by(|a, b| a.0.total_cmp(&b.0))
    }
}

/// Roads, laid over some ground.
pub struct Roads(Vec<Laid>);

impl Roads {
    /// `ground` gives the height without them.
    pub fn lay(roads: &[Road], ground: impl Fn(DVec2) -> f32) -> Self {
        let lay = |road: &Road| {
            let curve = road.curve();
            let mut laid = Laid {
                road: road.clone(),
                squares: HashMap::new(),
            };
            let rough: Vec<f32> = curve
                .iter()
                .map(|&point| if road.level { ground(point) } else { 0.0 })
                .collect();
            let mean = |at: usize| {
                let reach = SMOOTHING.min(at).min(curve.len() - 1 - at);
                (
                    curve[at],
                    rough[at - reach..=at + reach].iter().sum::<f32>() / (2 * reach + 1) as f32,
                )
            };
            let side = laid.side();
            for piece in (1..curve.len()).map(|end| [mean(end - 1), mean(end)]) {
                let corners = [
                    piece[0].0.min(piece[1].0) - side,
                    piece[0].0.max(piece[1].0) + side,
                ];
                let [first, last] = corners.map(|corner| (corner / side).floor().as_i64vec2());
                for square in (first.y..=last.y)
                    .flat_map(|y| (first.x..=last.x).map(move |x| I64Vec2::new(x, y)))
                {
                    laid.squares.entry(square).or_default().push(piece);
                }
            }
            laid
        };
        Self(roads.iter().map(lay).collect())
    }

    fn near(&self, position: DVec2) -> impl Iterator<Item = (&Road, f32, f32)> {
        self.0.iter().filter_map(move |laid| {
            laid.nearest(position)
                .map(|(distance, height)| (&laid.road, distance, height))
        })
    }

    /// The ground's height once they have been cut into it.
    pub fn level(&self, position: DVec2, ground: f32) -> f32 {
        self.near(position).filter(|own| own.0.level).fold(
            ground,
            |ground, (road, distance, height)| {
                ground + (height - ground) * smoothstep(0.5 + BANK, 0.5, distance / road.width)
            },
        )
    }

    /// Overrides the weights of a sample by the share of it that each covers.
    pub fn cover(&self, position: DVec2, spacing: f64, weights: &mut [f32]) {
        for (road, distance, _) in self.near(position) {
            let reach = (spacing as f32).max(road.width * 0.3);
            let overlap = (distance + reach / 2.0).min(road.width / 2.0)
                - (distance - reach / 2.0).max(-road.width / 2.0);
            let share = (overlap / reach).clamp(0.0, 1.0);
            for weight in weights.iter_mut() {
                *weight *= 1.0 - share;
            }
            weights[road.layer as usize] += share;
        }
    }

    /// Whether a point is on one, or within `margin` of its widths beside it.
    pub(super) fn hold(&self, position: DVec2, margin: f32) -> bool {
        self.near(position)
            .any(|(road, distance, _)| distance < road.width * (0.5 + margin))
    }
}
