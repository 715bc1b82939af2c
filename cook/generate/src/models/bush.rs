//! A shrub: several stems from one base, with leaves down to the ground.
//!
//! Each branch tip carries leaf cards, which are textured quads (see [`LeafCard`]). Lengths are in
//! metres.

use glam::{Vec3, vec3};

use super::bark;
use super::branching::Branching;
use super::crown::{self, LeafCard};
use super::limb::LimbPoint;
use super::twig_textures::Broadleaf;
use crate::math::{GOLDEN_ANGLE, horizontal, pitched};
use crate::mesh::{Mesh, Primitive};
use crate::random::Random;

const STEMS: usize = 12;
const TIPS_PER_STEM: usize = 3;
const CARDS_PER_TIP: usize = 13;

const BARK_COLOR: Vec3 = vec3(0.17, 0.125, 0.085);
/// The number of bark plates across and down the texture.
const BARK_PLATES: [i32; 2] = [6, 6];
const BRANCHING: Branching = Branching {
    twig_radius: 0.006,
    crookedness: 0.2,
    max_straight_length: 0.5,
};
/// The leaves in the cards' texture. Their length is a fraction of the texture's side.
const LEAVES: Broadleaf = Broadleaf {
    length: 0.15,
    width_ratio: 0.5,
    lobes: 0.0,
    colors: [vec3(0.095, 0.16, 0.055), vec3(0.165, 0.21, 0.07)],
};

pub(super) fn generate(random: &mut Random) -> Vec<Primitive> {
    let height = random.range(0.85, 1.02);
    let spread = random.range(0.52, 0.78);
    let start_angle = random.angle();
    let bush_tint = crown::random_tint(random);
    let mut wood = Mesh::default();
    let mut cards = Vec::new();
    for stem in 0..STEMS {
        // The stems spiral down a dome from its top.
        let heading = horizontal(start_angle + stem as f32 * GOLDEN_ANGLE + random.symmetric(0.4));
        // The sine of the elevation falls in equal steps, which spreads them evenly by area.
        let elevation = libm::asinf(0.99 - 0.72 * stem as f32 / STEMS as f32);
        let outward = pitched(heading, elevation);
        // Stem 0 is the topmost. It is not scaled at random, so that `height` decides how tall the
        // bush is.
        let scale = if stem == 0 {
            1.0
        } else {
            random.range(0.7, 1.15)
        };
        let center = outward * vec3(spread, height, spread) * scale;
        let mut tips: [Vec3; TIPS_PER_STEM] =
            std::array::from_fn(|_| center + random.unit_vector() * vec3(0.22, 0.15, 0.22));
        let tint = bush_tint * crown::random_tint(random).lerp(Vec3::ONE, 0.4);
        for tip in tips {
            for _ in 0..CARDS_PER_TIP {
                cards.push(leaf_card(tip, outward, tint, random));
            }
        }
        let root = LimbPoint {
            position: heading * 0.04 - Vec3::Y * 0.12,
            radius: BRANCHING.radius(TIPS_PER_STEM) * 1.2,
        };
        BRANCHING.grow(&mut wood, vec![root], &mut tips, random);
    }
    vec![
        bark::primitive(wood, BARK_COLOR, BARK_PLATES),
        crown::primitive(&cards, LEAVES.texture()),
    ]
}

/// A random card near a branch's tip. Low cards point upwards more, away from the ground.
fn leaf_card(tip: Vec3, outward: Vec3, tint: Vec3, random: &mut Random) -> LeafCard {
    let lift = Vec3::Y * (0.7 - tip.y).max(0.2);
    let direction = (random.unit_vector() + outward * 0.6 + lift).normalize();
    let base = tip * random.range(0.7, 1.0) + random.unit_vector() * 0.05;
    let facing = Vec3::Y * 0.5 + outward * 0.6 + random.unit_vector() * 0.8;
    LeafCard {
        base,
        stem: direction * random.range(0.24, 0.38),
        facing,
        width_ratio: 0.9,
        tint,
    }
}
