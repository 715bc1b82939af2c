//! A conifer: one trunk with whorls of boughs, which sag more the lower they are.
//!
//! A whorl is a ring of boughs at one height. The needles are drawn on cards, which are textured
//! quads (see [`LeafCard`]).

use std::f32::consts::TAU;

use glam::{FloatExt, Vec3, vec3};

use super::crown::{self, LeafCard};
use super::limb::{LimbPoint, add_limb};
use super::{bark, twig_textures};
use crate::math::{horizontal, pitched};
use crate::mesh::{Mesh, Primitive};
use crate::random::Random;

const WHORLS: usize = 23;
const DEAD_BRANCHES: usize = 8;
const BARK_COLOR: Vec3 = vec3(0.19, 0.135, 0.1);
/// The number of bark plates across and down the texture.
const BARK_PLATES: [i32; 2] = [13, 5];
const NEEDLES: [Vec3; 2] = [vec3(0.078, 0.122, 0.05), vec3(0.14, 0.185, 0.064)];

/// The distance between the cards on a bough, in metres.
const CARD_SPACING: f32 = 0.38;

/// The proportions of one tree. Lengths are in metres.
struct Pine {
    height: f32,
    /// The scale of the boughs' length.
    spread: f32,
    /// The fraction of the trunk that is below the lowest whorl.
    bare_fraction: f32,
    /// How far the lowest boughs drop for each metre outwards.
    sag: f32,
    tint: Vec3,
    /// The horizontal offset of the top.
    lean: Vec3,
    /// The direction and strength of the trunk's curve.
    bow: Vec3,
}

pub(super) fn generate(random: &mut Random) -> Vec<Primitive> {
    let pine = Pine {
        height: random.range(12.8, 15.0),
        spread: random.range(2.7, 3.7),
        bare_fraction: random.range(0.11, 0.3),
        sag: random.range(0.15, 0.5),
        tint: crown::random_tint(random),
        lean: horizontal(random.angle()) * random.range(0.0, 0.45),
        bow: horizontal(random.angle()) * 0.5,
    };
    let mut wood = Mesh::default();
    let mut cards = Vec::new();
    pine.add_trunk(&mut wood);
    for _ in 0..DEAD_BRANCHES {
        pine.add_dead_branch(&mut wood, random);
    }
    for whorl in 0..WHORLS {
        pine.add_whorl(whorl, &mut wood, &mut cards, random);
    }
    pine.add_top(&mut cards);
    vec![
        bark::primitive(wood, BARK_COLOR, BARK_PLATES),
        crown::primitive(&cards, twig_textures::needles(NEEDLES)),
    ]
}

impl Pine {
    /// The point on the trunk's axis at `t`, which is 0 at the ground and 1 at the top.
    fn axis(&self, t: f32) -> Vec3 {
        Vec3::Y * self.height * t + self.lean * t + self.bow * t * (1.0 - t)
    }

    fn add_trunk(&self, wood: &mut Mesh) {
        // These are fractions of the height. The first lies below the ground.
        let points = [-0.028, 0.008, 0.04, 0.15, 0.3, 0.5, 0.72, 0.96].map(|t: f32| {
            let root_flare = (0.04 - t).max(0.0) * 2.2;
            LimbPoint {
                position: self.axis(t),
                radius: 0.22 * (1.0 - t) + root_flare,
            }
        });
        add_limb(wood, &points);
    }

    /// Adds a stub without needles, near or below the lowest whorl.
    fn add_dead_branch(&self, wood: &mut Mesh, random: &mut Random) {
        let direction = pitched(horizontal(random.angle()), random.range(-0.4, 0.1));
        let to_tip = direction * random.range(0.5, 1.3);
        let position = self.axis(self.bare_fraction * random.range(0.55, 1.1));
        let root = LimbPoint {
            position,
            radius: 0.025,
        };
        let tip = LimbPoint {
            position: position + to_tip,
            radius: 0.006,
        };
        add_limb(wood, &[root, tip]);
    }

    /// Adds one ring of boughs. Whorl 0 is the lowest.
    fn add_whorl(
        &self,
        whorl: usize,
        wood: &mut Mesh,
        cards: &mut Vec<LeafCard>,
        random: &mut Random,
    ) {
        // `t` runs from 0 to 1 up the crown. Whorls are closer together near the top.
        let t = libm::powf(whorl as f32 / (WHORLS - 1) as f32, 0.88);
        let top_taper = libm::powf(1.0 - t, 0.85);
        let bottom_taper = (0.72 + t * 2.2).min(1.0);
        let length = self.spread * top_taper * bottom_taper * random.range(0.85, 1.1) + 0.22;
        let bough_count = random.range_inclusive(5, 6);
        let start_angle = random.angle();
        for i in 0..bough_count {
            let azimuth = start_angle + i as f32 / bough_count as f32 * TAU;
            let bough = Bough {
                root: self.axis(self.bare_fraction.lerp(0.95, t) + random.symmetric(0.011)),
                heading: horizontal(azimuth + random.symmetric(0.3)),
                length: length * random.range(0.68, 1.12),
                slope: (-self.sag).lerp(0.55, t * t) + random.symmetric(0.1),
            };
            let tint = self.tint * crown::random_tint(random).lerp(Vec3::ONE, 0.5);
            bough.add_wood(wood);
            bough.add_cards(cards, tint, random);
        }
    }

    /// Adds three crossed cards as the topmost shoot.
    fn add_top(&self, cards: &mut Vec<LeafCard>) {
        let base = self.axis(0.92);
        // The cards are 60 degrees apart.
        for angle in [0.0, 1.05, 2.1] {
            cards.push(LeafCard {
                base,
                stem: self.axis(1.0) - base,
                facing: horizontal(angle),
                width_ratio: 0.25,
                tint: self.tint,
            });
        }
    }
}

struct Bough {
    root: Vec3,
    /// The horizontal direction in which it grows.
    heading: Vec3,
    length: f32,
    /// The rise for each metre outwards.
    slope: f32,
}

impl Bough {
    /// The point at `t`, from 0 at the root to 1 at the tip. The bough dips, and turns up again.
    fn point(&self, t: f32) -> Vec3 {
        let rise = self.slope * t - 0.28 * t * (1.0 - t);
        self.root + (self.heading * t + Vec3::Y * rise) * self.length
    }

    fn add_wood(&self, wood: &mut Mesh) {
        // A bough of up to 1.3 m gets no wood, as its needles would hide it.
        if self.length > 1.3 {
            let points = [0.0, 0.4, 0.8].map(|t| LimbPoint {
                position: self.point(t),
                radius: 0.014 * self.length * (1.0 - t),
            });
            add_limb(wood, &points);
        }
    }

    fn add_cards(&self, cards: &mut Vec<LeafCard>, tint: Vec3, random: &mut Random) {
        let card_length = (0.3 + 0.55 * self.length).min(1.3);
        let mut add_card = |base: Vec3, direction: Vec3, facing: Vec3, scale: f32| {
            let direction = (direction + random.unit_vector() * 0.2).normalize();
            let stem = direction * card_length * scale * random.range(0.85, 1.15);
            let facing = facing + random.unit_vector() * 0.35;
            cards.push(LeafCard {
                base,
                stem,
                facing,
                width_ratio: 0.72,
                tint,
            });
        };

        // One card covers the end of the bough.
        let end = (1.0 - card_length * 0.75 / self.length).max(0.0);
        let end_direction = (self.point(1.0) - self.point(end)).normalize();
        add_card(self.point(end), end_direction, Vec3::Y, 1.0);

        let sideways = self.heading.cross(Vec3::Y);
        let along = self.heading + Vec3::Y * self.slope;
        let steps = (self.length * end / CARD_SPACING) as usize + 1;
        for step in 0..steps {
            let t = end * (step as f32 + 0.6) / steps as f32;
            let base = self.point(t);
            for side in [sideways, -sideways] {
                let direction = along * 0.85 + side * 0.7 - Vec3::Y * 0.3;
                add_card(base, direction, Vec3::Y + side * 0.5, 1.0 - 0.25 * t);
            }
            // Twigs that hang below fill the crown as it is seen from the side.
            // They face left and right in turn.
            let facing = self.heading + sideways * [1.0, -1.0][step % 2];
            add_card(base, along * 0.6 - Vec3::Y * 0.75, facing, 0.8);
        }
    }
}
