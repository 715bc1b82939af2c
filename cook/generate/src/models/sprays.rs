//! The images of twigs that [sprays](super::crown::Spray) wear.

use glam::{Vec2, Vec3, vec3};

use crate::canvas::{Canvas, Leaf, Nib};
use crate::math::turned;
use crate::png;
use crate::random::Random;

const SIDE: usize = 512;
const TWIG: Vec3 = vec3(0.07, 0.052, 0.03);
const BASE: Vec2 = Vec2::splat(0.012);
const DIAGONAL: Vec2 = Vec2::splat(std::f32::consts::FRAC_1_SQRT_2);

/// The last mip is one texel, which is drawn only if over half of the image is. With less, far trees would be bare.
const COVERED_PERCENT: usize = 52;

/// Where broad leaves cluster.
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
fn fits(point: Vec2, margin: f32) -> bool {
    point.min_element() > margin && point.max_element() < 1.0 - margin
}

/// How far a line goes from `from` until it is `margin` from an edge.
fn room(from: Vec2, way: Vec2, margin: f32) -> f32 {
    let axis = |from: f32, way: f32| {
        if way > 0.0 {
            (1.0 - margin - from) / way
        } else {
            (from - margin) / way.abs()
        }
    };
    axis(from.x, way.x).min(axis(from.y, way.y)).max(0.0)
}

/// The ends of a stem along the diagonal, and of `count` shoots on alternate sides of it.
fn shoots(count: usize, spread: f32, margin: f32, random: &mut Random) -> Vec<[Vec2; 2]> {
    let tip = Vec2::splat(1.0 - margin);
    let shoot = |i: usize| {
        let from = BASE.lerp(
            tip,
            0.07 + 0.83 * (i as f32 + random.unit() * 0.6) / count as f32,
        );
        let way = turned(
            DIAGONAL,
            [spread, -spread][i % 2] * random.between(0.8, 1.1),
        );
        [
            from,
            from + way * room(from, way, margin) * random.between(0.8, 1.0),
        ]
    };
    (0..count).map(shoot).chain([[BASE, tip]]).collect()
}

fn twig(canvas: &mut Canvas, [from, to]: [Vec2; 2], height: f32) {
    let nib = Nib {
        at: from,
        radius: 0.0015 + 0.004 * from.distance(to),
        color: TWIG,
        height,
    };
    canvas.stroke(
        nib,
        Nib {
            at: to,
            radius: 0.0015,
            ..nib
        },
    );
}

/// Paints `more` until enough is covered, and returns the PNG file.
fn fill(mut canvas: Canvas, mut more: impl FnMut(&mut Canvas)) -> Vec<u8> {
    let covered = |canvas: &Canvas| {
        canvas
            .texels
            .iter()
            .filter(|texel| texel.opacity > 0.5)
            .count()
    };
    while covered(&canvas) * 100 < SIDE * SIDE * COVERED_PERCENT {
        for _ in 0..6 {
            more(&mut canvas);
        }
    }
    png::color(&canvas, |texel| texel.opacity)
}

/// A twig of broad leaves.
pub(super) struct Broadleaf {
    /// As a share of the image's side.
    pub(super) length: f32,
    /// As in [`Leaf`].
    pub(super) width: f32,
    pub(super) lobes: f32,
    pub(super) colors: [Vec3; 2],
}

impl Broadleaf {
    pub(super) fn image(&self) -> Vec<u8> {
        let random = &mut Random::new("broad leaves", 0);
        let mut canvas = Canvas::clear(SIDE, self.colors[0].midpoint(self.colors[1]));
        // Rosettes ring the card with gaps between them, which hides its straight edges in the coarser mips too.
        let rosettes = ROSETTES.map(|place| Vec2::from(place) + (random.place() - 0.5) * 0.04);
        for end in rosettes {
            twig(
                &mut canvas,
                [Vec2::splat(end.min_element() * 0.75), end],
                0.1,
            );
        }
        twig(&mut canvas, [BASE, Vec2::splat(0.7)], 0.1);
        let mut leaves = 0;
        fill(canvas, |canvas| {
            leaves += 1;
            let rosette = leaves % rosettes.len();
            let way = Vec2::from_angle(random.angle());
            let base = rosettes[rosette] + way * random.between(0.0, 0.06);
            let height = random.unit();
            let tip =
                base + turned(way, random.signed(0.6)) * self.length * random.between(0.7, 1.1);
            let color =
                random.blend(self.colors) * (0.62 + 0.4 * height + 0.1 * (rosette % 3) as f32);
            let width = self.width * random.between(0.7, 1.1);
            if fits(tip, 0.012) && fits(base.midpoint(tip), self.length * 0.35) {
                canvas.leaf(&Leaf {
                    base,
                    tip,
                    width,
                    lobes: self.lobes,
                    color,
                    height,
                });
            }
        })
    }
}

/// A conifer's twig, with needles from `old` at the base to `young` at the tips.
pub(super) fn needles(colors: [Vec3; 2]) -> Vec<u8> {
    let random = &mut Random::new("needles", 0);
    let mut canvas = Canvas::clear(SIDE, colors[0].midpoint(colors[1]));
    let shoots = shoots(12, 0.8, 0.04, random);
    for &shoot in shoots.iter() {
        needled_twig(&mut canvas, shoot, colors, random);
    }
    fill(canvas, |canvas| {
        let [from, to] = shoots[random.count(0, shoots.len() - 1)];
        let along = random.between(0.1, 0.88);
        let fork = from.lerp(to, along);
        let way = turned((to - from).normalize(), [0.6, -0.6][random.count(0, 1)]);
        let length = (random.between(0.14, 0.24) * (1.2 - along)).min(room(fork, way, 0.035));
        needled_twig(canvas, [fork, fork + way * length], colors, random);
    })
}

fn needled_twig(
    canvas: &mut Canvas,
    [from, to]: [Vec2; 2],
    [old, young]: [Vec3; 2],
    random: &mut Random,
) {
    let height = random.unit();
    let tone = random.between(0.75, 1.2);
    let count = (from.distance(to) * 400.0) as usize;
    twig(canvas, [from, to], height);
    for i in 0..count {
        let along = i as f32 / count as f32;
        let at = from.lerp(to, along);
        let color = old.lerp(young, along * along) * tone * random.between(0.8, 1.2);
        let tip =
            at + turned((to - from).normalize(), random.signed(1.1)) * random.between(0.028, 0.044);
        let nib = Nib {
            at,
            radius: 0.0034,
            color: color * 0.75,
            height: height + random.signed(0.05),
        };
        if fits(tip, 0.008) {
            canvas.stroke(
                nib,
                Nib {
                    at: tip,
                    radius: 0.0018,
                    color: color * 1.15,
                    ..nib
                },
            );
        }
    }
}
