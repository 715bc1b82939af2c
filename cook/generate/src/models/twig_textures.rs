//! The textures of [leaf cards](super::crown::LeafCard). Each shows a twig along the diagonal.

use glam::{Vec2, Vec3, vec3};

use crate::canvas::{Canvas, Leaf, StrokeEnd};
use crate::math::rotated;
use crate::png;
use crate::random::Random;

const SIDE: usize = 512;
const TWIG_COLOR: Vec3 = vec3(0.07, 0.052, 0.03);
const STEM_BASE: Vec2 = Vec2::splat(0.012);
const DIAGONAL: Vec2 = Vec2::splat(std::f32::consts::FRAC_1_SQRT_2);

/// The last mip is one texel, which passes the alpha test only if over half of the image is opaque.
/// With less coverage, far trees would be bare.
const COVERED_PERCENT: usize = 52;

/// The radius of a twig's tip. Like all lengths in this file, it is a fraction of the texture's
/// side.
const TWIG_TIP_RADIUS: f32 = 0.0015;
const NEEDLE_BASE_RADIUS: f32 = 0.0034;
const NEEDLE_TIP_RADIUS: f32 = 0.0018;
const NEEDLES_PER_UNIT_LENGTH: f32 = 400.0;

/// A conifer's twig has shoots on its main stem, which fork again. The angles are in radians.
const SHOOT_COUNT: usize = 12;
const SHOOT_ANGLE: f32 = 0.8;
const FORK_ANGLE: f32 = 0.6;

/// How far each kind of shape stays from the card's edges.
const SHOOT_MARGIN: f32 = 0.04;
const FORK_MARGIN: f32 = 0.035;
const LEAF_TIP_MARGIN: f32 = 0.012;
const NEEDLE_MARGIN: f32 = 0.008;

const SHAPES_PER_BATCH: usize = 6;

/// The points round which broad leaves cluster.
const ROSETTES: [[f32; 2]; 9] = [
    [0.2, 0.2],
    [0.52, 0.16],
    [0.85, 0.24],
    [0.16, 0.53],
    [0.5, 0.47],
    [0.82, 0.58],
    [0.22, 0.85],
    [0.53, 0.76],
    [0.82, 0.85],
];

/// Whether a point is `margin` clear of the card's edges.
fn is_inside(point: Vec2, margin: f32) -> bool {
    point.min_element() > margin && point.max_element() < 1.0 - margin
}

/// How far a line goes from `from` until it is `margin` from an edge.
fn distance_to_edge(from: Vec2, direction: Vec2, margin: f32) -> f32 {
    let axis = |from: f32, direction: f32| {
        if direction > 0.0 {
            (1.0 - margin - from) / direction
        } else {
            (from - margin) / direction.abs()
        }
    };
    axis(from.x, direction.x)
        .min(axis(from.y, direction.y))
        .max(0.0)
}

/// The two ends of each of `count` shoots on alternate sides of the diagonal, and then of the main
/// stem.
fn shoots(count: usize, branch_angle: f32, margin: f32, random: &mut Random) -> Vec<[Vec2; 2]> {
    let stem_tip = Vec2::splat(1.0 - margin);
    let mut shoots = Vec::new();
    for i in 0..count {
        let jittered_index = i as f32 + random.unit() * 0.6;
        let along_stem = 0.07 + 0.83 * jittered_index / count as f32;
        let from = STEM_BASE.lerp(stem_tip, along_stem);
        let side = if i % 2 == 0 { 1.0 } else { -1.0 };
        let angle = side * branch_angle * random.range(0.8, 1.1);
        let direction = rotated(DIAGONAL, angle);
        let max_length = distance_to_edge(from, direction, margin);
        let to = from + direction * max_length * random.range(0.8, 1.0);
        shoots.push([from, to]);
    }
    shoots.push([STEM_BASE, stem_tip]);
    shoots
}

fn draw_twig(canvas: &mut Canvas, from: Vec2, to: Vec2, height: f32) {
    let start = StrokeEnd {
        position: from,
        radius: TWIG_TIP_RADIUS + 0.004 * from.distance(to),
        color: TWIG_COLOR,
        height,
    };
    let end = StrokeEnd {
        position: to,
        radius: TWIG_TIP_RADIUS,
        ..start
    };
    canvas.draw_stroke(start, end);
}

fn is_covered(canvas: &Canvas) -> bool {
    let opaque = canvas.texels.iter().filter(|texel| texel.opacity > 0.5);
    opaque.count() * 100 >= SIDE * SIDE * COVERED_PERCENT
}

/// Calls `draw` until enough of the canvas is covered, and returns the PNG file.
fn draw_until_covered(mut canvas: Canvas, mut draw: impl FnMut(&mut Canvas)) -> Vec<u8> {
    while !is_covered(&canvas) {
        // Measuring the coverage is slow, so shapes are drawn in batches.
        for _ in 0..SHAPES_PER_BATCH {
            draw(&mut canvas);
        }
    }
    png::encode_color(&canvas, |texel| texel.opacity)
}

/// A twig of broad leaves.
pub(super) struct Broadleaf {
    /// A leaf's length as a fraction of the texture's side.
    pub(super) length: f32,
    /// A leaf's width as a fraction of its length.
    pub(super) width_ratio: f32,
    /// The number of lobes on each side of a leaf.
    pub(super) lobes: f32,
    pub(super) colors: [Vec3; 2],
}

impl Broadleaf {
    pub(super) fn texture(&self) -> Vec<u8> {
        let random = &mut Random::new("broad leaves", 0);
        let mut canvas = Canvas::transparent(SIDE, self.colors[0].midpoint(self.colors[1]));
        // Rosettes ring the card with gaps between them, which hides its straight edges in the
        // coarser mips too.
        let rosettes =
            ROSETTES.map(|point| Vec2::from(point) + (random.point_in_square() - 0.5) * 0.04);
        for end in rosettes {
            let on_stem = Vec2::splat(end.min_element() * 0.75);
            draw_twig(&mut canvas, on_stem, end, 0.1);
        }
        draw_twig(&mut canvas, STEM_BASE, Vec2::splat(0.7), 0.1);
        let mut leaf_count = 0;
        draw_until_covered(canvas, |canvas| {
            leaf_count += 1;
            let rosette_index = leaf_count % rosettes.len();
            let leaf = self.random_leaf(rosettes[rosette_index], rosette_index, random);
            let middle = leaf.base.midpoint(leaf.tip);
            if is_inside(leaf.tip, LEAF_TIP_MARGIN) && is_inside(middle, self.length * 0.35) {
                canvas.draw_leaf(&leaf);
            }
        })
    }

    /// Returns a leaf that points away from the `center` of a rosette.
    fn random_leaf(&self, center: Vec2, rosette_index: usize, random: &mut Random) -> Leaf {
        let outward = Vec2::from_angle(random.angle());
        let base = center + outward * random.range(0.0, 0.06);
        let height = random.unit();
        let direction = rotated(outward, random.symmetric(0.6));
        let tip = base + direction * self.length * random.range(0.7, 1.1);
        // Higher leaves are brighter, and neighbouring rosettes differ a little.
        let brightness = 0.62 + 0.4 * height + 0.1 * (rosette_index % 3) as f32;
        let color = random.color_between(self.colors) * brightness;
        let width_ratio = self.width_ratio * random.range(0.7, 1.1);
        Leaf {
            base,
            tip,
            width_ratio,
            lobes: self.lobes,
            color,
            height,
        }
    }
}

/// Paints a conifer's twig. The needles go from the first colour at the base to the second at the
/// tips.
pub(super) fn needles(colors: [Vec3; 2]) -> Vec<u8> {
    let random = &mut Random::new("needles", 0);
    let mut canvas = Canvas::transparent(SIDE, colors[0].midpoint(colors[1]));
    let shoots = shoots(SHOOT_COUNT, SHOOT_ANGLE, SHOOT_MARGIN, random);
    for &[from, to] in &shoots {
        draw_needled_twig(&mut canvas, from, to, colors, random);
    }
    draw_until_covered(canvas, |canvas| {
        let [from, to] = shoots[random.range_inclusive(0, shoots.len() - 1)];
        let along = random.range(0.1, 0.88);
        let fork = from.lerp(to, along);
        let turns_left = random.range_inclusive(0, 1) == 0;
        let angle = if turns_left { FORK_ANGLE } else { -FORK_ANGLE };
        let direction = rotated((to - from).normalize(), angle);
        // Forks get shorter towards the tip of their shoot.
        let full_length = random.range(0.14, 0.24) * (1.2 - along);
        let length = full_length.min(distance_to_edge(fork, direction, FORK_MARGIN));
        draw_needled_twig(canvas, fork, fork + direction * length, colors, random);
    })
}

fn draw_needled_twig(
    canvas: &mut Canvas,
    from: Vec2,
    to: Vec2,
    colors: [Vec3; 2],
    random: &mut Random,
) {
    let height = random.unit();
    let brightness = random.range(0.75, 1.2);
    let count = (from.distance(to) * NEEDLES_PER_UNIT_LENGTH) as usize;
    draw_twig(canvas, from, to, height);
    for i in 0..count {
        let along = i as f32 / count as f32;
        let position = from.lerp(to, along);
        let color = colors[0].lerp(colors[1], along * along) * brightness * random.range(0.8, 1.2);
        let direction = rotated((to - from).normalize(), random.symmetric(1.1));
        let tip = position + direction * random.range(0.028, 0.044);
        let start = StrokeEnd {
            position,
            radius: NEEDLE_BASE_RADIUS,
            color: color * 0.75,
            height: height + random.symmetric(0.05),
        };
        let end = StrokeEnd {
            position: tip,
            radius: NEEDLE_TIP_RADIUS,
            color: color * 1.15,
            ..start
        };
        if is_inside(tip, NEEDLE_MARGIN) {
            canvas.draw_stroke(start, end);
        }
    }
}
