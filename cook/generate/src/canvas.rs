//! A square of colours and heights that shapes are laid on, the highest showing.
//!
//! Places and lengths are shares of its side, from the top left. What leaves one edge comes in at the opposite one.

use glam::{FloatExt, Vec2, Vec3};
use rayon::prelude::*;

#[derive(Clone, Copy)]
pub(crate) struct Texel {
    /// Linear albedo.
    pub(crate) color: Vec3,
    /// In metres.
    pub(crate) height: f32,
    pub(crate) opacity: f32,
}

impl Texel {
    pub(crate) fn solid(color: Vec3, height: f32) -> Self {
        Self {
            color,
            height,
            opacity: 1.0,
        }
    }
}

/// One end of a stroke.
#[derive(Clone, Copy)]
pub(crate) struct Nib {
    pub(crate) at: Vec2,
    pub(crate) radius: f32,
    pub(crate) color: Vec3,
    pub(crate) height: f32,
}

/// A flat leaf with a midrib.
pub(crate) struct Leaf {
    pub(crate) base: Vec2,
    pub(crate) tip: Vec2,
    /// As a share of its length.
    pub(crate) width: f32,
    /// How many each side has; 0 for a smooth edge.
    pub(crate) lobes: f32,
    pub(crate) color: Vec3,
    pub(crate) height: f32,
}

pub(crate) struct Canvas {
    pub(crate) side: usize,
    /// In rows from the top.
    pub(crate) texels: Vec<Texel>,
}

impl Canvas {
    pub(crate) fn from_fn(side: usize, texel: impl Fn(Vec2) -> Texel + Sync) -> Self {
        let middle =
            |i: usize| (Vec2::new((i % side) as f32, (i / side) as f32) + 0.5) / side as f32;
        Self {
            side,
            texels: (0..side * side)
                .into_par_iter()
                .map(|i| texel(middle(i)))
                .collect(),
        }
    }

    /// Transparent, and of the colour that filtering may bleed into the shapes.
    pub(crate) fn clear(side: usize, color: Vec3) -> Self {
        Self {
            side,
            texels: vec![
                Texel {
                    color,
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

    pub(crate) fn height_at(&self, point: Vec2) -> f32 {
        let [x, y] = (point * self.side as f32).as_ivec2().to_array();
        self.texel(x, y).height
    }

    /// Lays a shape that lies within `reach` of the box between two corners. For a point, `shape` gives how far
    /// inside its outline that is, and the colour and height there.
    pub(crate) fn lay(
        &mut self,
        [a, b]: [Vec2; 2],
        reach: f32,
        shape: impl Fn(Vec2) -> (f32, Vec3, f32),
    ) {
        let side = self.side as f32;
        let [low, high] =
            [a.min(b) - reach, a.max(b) + reach].map(|corner| (corner * side).floor().as_ivec2());
        for y in low.y..=high.y {
            for x in low.x..=high.x {
                let (inside, color, height) = shape((Vec2::new(x as f32, y as f32) + 0.5) / side);
                let cover = (inside * side + 0.5).min(1.0);
                if cover <= 0.0 {
                    continue;
                }
                let index = self.index(x, y);
                let texel = &mut self.texels[index];
                let opacity = texel.opacity + cover * (1.0 - texel.opacity);
                let share = if height > texel.height {
                    cover / opacity
                } else {
                    1.0 - texel.opacity / opacity
                };
                *texel = Texel {
                    color: texel.color.lerp(color, share),
                    height: texel.height.lerp(height, share),
                    opacity,
                };
            }
        }
    }

    /// A line with round ends.
    pub(crate) fn stroke(&mut self, from: Nib, to: Nib) {
        let along = to.at - from.at;
        let scaled = along / along.length_squared().max(1e-12);
        self.lay([from.at, to.at], from.radius.max(to.radius), |point| {
            let t = (point - from.at).dot(scaled).clamp(0.0, 1.0);
            let inside = from.radius.lerp(to.radius, t) - point.distance(from.at + along * t);
            (
                inside,
                from.color.lerp(to.color, t),
                from.height.lerp(to.height, t),
            )
        });
    }

    /// A blade in `steps` strokes: the parabola between two nibs that `bend` pulls aside. It narrows late.
    pub(crate) fn blade(&mut self, from: Nib, bend: Vec2, to: Nib, steps: u32) {
        let nib = |step: u32| {
            let t = step as f32 / steps as f32;
            Nib {
                at: from.at.lerp(bend, t).lerp(bend.lerp(to.at, t), t),
                radius: from.radius.lerp(to.radius, t * t),
                color: from.color.lerp(to.color, t),
                height: from.height.lerp(to.height, t),
            }
        };
        for step in 0..steps {
            self.stroke(nib(step), nib(step + 1));
        }
    }

    pub(crate) fn leaf(&mut self, leaf: &Leaf) {
        let (axis, length) = (leaf.tip - leaf.base).normalize_and_length();
        self.lay([leaf.base, leaf.tip], length * leaf.width * 0.6, |point| {
            let t = (point - leaf.base).dot(axis) / length;
            let aside = (point - leaf.base).perp_dot(axis) / length;
            let lobe = ((t * leaf.lobes + 0.25 * aside.signum()).abs().fract() * 2.0 - 1.0).abs();
            let notch = if leaf.lobes > 0.0 {
                1.1 - 0.45 * lobe * lobe
            } else {
                1.0
            };
            let outline = 2.0 * leaf.width * t * (1.0 - t) * notch;
            // The halves tilt apart, and the rib is paler.
            let rib = (1.0 - aside.abs() * 45.0).max(0.0);
            let tone = 0.88 + 0.2 * t + 0.07 * aside.signum() + 0.3 * rib;
            (
                (outline - aside.abs()) * length,
                leaf.color * tone,
                leaf.height,
            )
        });
    }

    /// The mean of each square of `factor` texels a side.
    pub(crate) fn shrunk(self, factor: usize) -> Self {
        if factor == 1 {
            return self;
        }
        let side = self.side / factor;
        let weight = 1.0 / (factor * factor) as f32;
        let mean = |i: usize| {
            let corner = (i / side * self.side + i % side) * factor;
            let square =
                (0..factor).flat_map(|row| &self.texels[corner + row * self.side..][..factor]);
            square.fold(
                Texel {
                    color: Vec3::ZERO,
                    height: 0.0,
                    opacity: 0.0,
                },
                |sum, texel| Texel {
                    color: sum.color + texel.color * weight,
                    height: sum.height + texel.height * weight,
                    opacity: sum.opacity + texel.opacity * weight,
                },
            )
        };
        Self {
            side,
            texels: (0..side * side).map(mean).collect(),
        }
    }
}
