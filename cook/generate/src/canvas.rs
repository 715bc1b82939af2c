//! A square image of colours and heights. Where shapes overlap, the higher one is visible.
//!
//! Positions and lengths are fractions of the side, from the top left. Drawing wraps round the
//! edges.

use glam::{FloatExt, Vec2, Vec3};
use rayon::prelude::*;

#[derive(Clone, Copy)]
pub(crate) struct Texel {
    /// Linear albedo.
    pub(crate) color: Vec3,
    /// The height in metres.
    pub(crate) height: f32,
    pub(crate) opacity: f32,
}

impl Texel {
    pub(crate) fn opaque(color: Vec3, height: f32) -> Self {
        Self {
            color,
            height,
            opacity: 1.0,
        }
    }
}

/// A shape evaluated at one point.
pub(crate) struct ShapeSample {
    /// The signed distance to the outline, which is positive inside.
    pub(crate) distance_inside: f32,
    pub(crate) color: Vec3,
    pub(crate) height: f32,
}

/// One end of a stroke.
#[derive(Clone, Copy)]
pub(crate) struct StrokeEnd {
    pub(crate) position: Vec2,
    pub(crate) radius: f32,
    pub(crate) color: Vec3,
    pub(crate) height: f32,
}

/// A flat leaf with a midrib.
pub(crate) struct Leaf {
    pub(crate) base: Vec2,
    pub(crate) tip: Vec2,
    /// The width as a fraction of the length.
    pub(crate) width_ratio: f32,
    /// The number of lobes on each side, or 0 for a smooth edge.
    pub(crate) lobes: f32,
    pub(crate) color: Vec3,
    pub(crate) height: f32,
}

pub(crate) struct Canvas {
    pub(crate) side: usize,
    /// The texels in rows from the top.
    pub(crate) texels: Vec<Texel>,
}

impl Canvas {
    /// Evaluates `texel` at the centre of every texel.
    pub(crate) fn from_fn(side: usize, texel: impl Fn(Vec2) -> Texel + Sync) -> Self {
        let center =
            |i: usize| (Vec2::new((i % side) as f32, (i / side) as f32) + 0.5) / side as f32;
        Self {
            side,
            texels: (0..side * side)
                .into_par_iter()
                .map(|i| texel(center(i)))
                .collect(),
        }
    }

    /// An empty canvas. `color` is what texture filtering bleeds into the edges of shapes.
    pub(crate) fn transparent(side: usize, color: Vec3) -> Self {
        Self {
            side,
            texels: vec![
                Texel {
                    color,
                    // This is below every shape, so that any shape is drawn over it.
                    height: -1.0,
                    opacity: 0.0
                };
                side * side
            ],
        }
    }

    fn index(&self, x: i32, y: i32) -> usize {
        let side = self.side as i32;
        (y.rem_euclid(side) * side + x.rem_euclid(side)) as usize
    }

    pub(crate) fn texel(&self, x: i32, y: i32) -> Texel {
        self.texels[self.index(x, y)]
    }

    /// The height of the texel that contains `point`.
    pub(crate) fn height_at(&self, point: Vec2) -> f32 {
        let [x, y] = (point * self.side as f32).as_ivec2().to_array();
        self.texel(x, y).height
    }

    /// Draws an antialiased shape that lies within `padding` of the box between two corners.
    pub(crate) fn draw_shape(
        &mut self,
        corner: Vec2,
        opposite_corner: Vec2,
        padding: f32,
        shape: impl Fn(Vec2) -> ShapeSample,
    ) {
        let side = self.side as f32;
        let to_texel = |point: Vec2| (point * side).floor().as_ivec2();
        let min = to_texel(corner.min(opposite_corner) - padding);
        let max = to_texel(corner.max(opposite_corner) + padding);
        for y in min.y..=max.y {
            for x in min.x..=max.x {
                let sample = shape((Vec2::new(x as f32, y as f32) + 0.5) / side);
                let coverage = (sample.distance_inside * side + 0.5).min(1.0);
                if coverage <= 0.0 {
                    continue;
                }
                let index = self.index(x, y);
                let texel = &mut self.texels[index];
                let opacity = texel.opacity + coverage * (1.0 - texel.opacity);
                // The shape is composited over the texel if it is higher, and under it otherwise.
                let weight = if sample.height > texel.height {
                    coverage / opacity
                } else {
                    1.0 - texel.opacity / opacity
                };
                *texel = Texel {
                    color: texel.color.lerp(sample.color, weight),
                    height: texel.height.lerp(sample.height, weight),
                    opacity,
                };
            }
        }
    }

    /// Draws a line with round ends.
    pub(crate) fn draw_stroke(&mut self, from: StrokeEnd, to: StrokeEnd) {
        let segment = to.position - from.position;
        let projector = segment / segment.length_squared().max(1e-12);
        let max_radius = from.radius.max(to.radius);
        self.draw_shape(from.position, to.position, max_radius, |point| {
            let t = (point - from.position).dot(projector).clamp(0.0, 1.0);
            let closest = from.position + segment * t;
            ShapeSample {
                distance_inside: from.radius.lerp(to.radius, t) - point.distance(closest),
                color: from.color.lerp(to.color, t),
                height: from.height.lerp(to.height, t),
            }
        });
    }

    /// Draws a quadratic Bézier curve as `steps` strokes. The radius changes mostly near the end.
    pub(crate) fn draw_blade(&mut self, from: StrokeEnd, control: Vec2, to: StrokeEnd, steps: u32) {
        let sample = |step: u32| {
            let t = step as f32 / steps as f32;
            let first_leg = from.position.lerp(control, t);
            let second_leg = control.lerp(to.position, t);
            StrokeEnd {
                position: first_leg.lerp(second_leg, t),
                radius: from.radius.lerp(to.radius, t * t),
                color: from.color.lerp(to.color, t),
                height: from.height.lerp(to.height, t),
            }
        };
        for step in 0..steps {
            self.draw_stroke(sample(step), sample(step + 1));
        }
    }

    pub(crate) fn draw_leaf(&mut self, leaf: &Leaf) {
        let (axis, length) = (leaf.tip - leaf.base).normalize_and_length();
        self.draw_shape(
            leaf.base,
            leaf.tip,
            length * leaf.width_ratio * 0.6,
            |point| {
                // These coordinates are in leaf lengths, along and across the midrib.
                let t = (point - leaf.base).dot(axis) / length;
                let across = (point - leaf.base).perp_dot(axis) / length;
                // The lobes follow a triangle wave, which is out of phase on the two sides.
                let phase = t * leaf.lobes + 0.25 * across.signum();
                let notch = (phase.abs().fract() * 2.0 - 1.0).abs();
                let lobe_scale = if leaf.lobes > 0.0 {
                    1.1 - 0.45 * notch * notch
                } else {
                    1.0
                };
                // The outline is a parabola, which is widest halfway along the midrib.
                let half_width = 2.0 * leaf.width_ratio * t * (1.0 - t) * lobe_scale;
                // One half is brighter, as if the leaf were folded, and the midrib is paler.
                let midrib = (1.0 - across.abs() * 45.0).max(0.0);
                let brightness = 0.88 + 0.2 * t + 0.07 * across.signum() + 0.3 * midrib;
                ShapeSample {
                    distance_inside: (half_width - across.abs()) * length,
                    color: leaf.color * brightness,
                    height: leaf.height,
                }
            },
        );
    }

    /// Divides the side by `factor` with a box filter.
    pub(crate) fn downsampled(self, factor: usize) -> Self {
        if factor == 1 {
            return self;
        }
        let side = self.side / factor;
        let weight = 1.0 / (factor * factor) as f32;
        let mut texels = Vec::with_capacity(side * side);
        for index in 0..side * side {
            let top_left = (index / side * self.side + index % side) * factor;
            let mut mean = Texel {
                color: Vec3::ZERO,
                height: 0.0,
                opacity: 0.0,
            };
            for row in 0..factor {
                let start = top_left + row * self.side;
                for texel in &self.texels[start..start + factor] {
                    mean.color += texel.color * weight;
                    mean.height += texel.height * weight;
                    mean.opacity += texel.opacity * weight;
                }
            }
            texels.push(mean);
        }
        Self { side, texels }
    }
}
