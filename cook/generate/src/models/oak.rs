//! A broad-leaved tree: a short trunk that forks into a crown of rounded boughs.
//!
//! A bough is one clump of foliage with several branch tips. Each tip carries leaf cards, which are
//! textured quads (see [`LeafCard`]). Lengths are in metres.

use glam::{Vec3, vec3};

use super::bark;
use super::branching::Branching;
use super::crown::{self, LeafCard};
use super::limb::LimbPoint;
use super::twig_textures::Broadleaf;
use crate::math::{GOLDEN_ANGLE, horizontal, pitched};
use crate::mesh::{Mesh, Primitive};
use crate::random::Random;

const BOUGHS: usize = 25;
const TIPS_PER_BOUGH: usize = 5;
const CARDS_PER_TIP: usize = 15;

const BARK_COLOR: Vec3 = vec3(0.19, 0.15, 0.11);
/// The number of bark plates across and down the texture.
const BARK_PLATES: [i32; 2] = [16, 3];
const BRANCHING: Branching = Branching {
    twig_radius: 0.02,
    crookedness: 0.22,
    max_straight_length: 1.1,
};
/// The leaves in the cards' texture. Their length is a fraction of the texture's side.
const LEAVES: Broadleaf = Broadleaf {
    length: 0.14,
    width_ratio: 0.6,
    lobes: 4.0,
    colors: [vec3(0.1, 0.165, 0.05), vec3(0.16, 0.215, 0.062)],
};

pub(super) fn generate(random: &mut Random) -> Vec<Primitive> {
    let height = random.range(10.2, 11.8);
    let spread = random.range(3.3, 4.3);
    let fork_height = random.range(1.7, 2.8);
    let lean = horizontal(random.angle()) * random.range(0.1, 0.9);
    let start_angle = random.angle();
    let tree_tint = crown::random_tint(random);
    let crown_center = lean + Vec3::Y * height * 0.5;
    let crown_radii = vec3(spread, height * 0.5 - 1.2, spread);
    let mut tips = Vec::new();
    let mut cards = Vec::new();
    for bough in 0..BOUGHS {
        // The boughs spiral down a dome from its top.
        // The sine of the elevation falls in equal steps, which spreads them evenly by area.
        let elevation = libm::asinf(0.99 - 1.3 * bough as f32 / BOUGHS as f32);
        let azimuth = start_angle + bough as f32 * GOLDEN_ANGLE + random.symmetric(0.35);
        let outward = pitched(horizontal(azimuth), elevation);
        // Bough 0 is the topmost. It is not scaled at random, so that `height` decides how tall the
        // tree is.
        let scale = if bough == 0 {
            1.0
        } else {
            random.range(0.7, 1.12)
        };
        let center = crown_center + outward * crown_radii * scale;
        let size = random.range(0.8, 1.3);
        let tint = tree_tint * crown::random_tint(random).lerp(Vec3::ONE, 0.4);
        for _ in 0..TIPS_PER_BOUGH {
            let tip = center + random.unit_vector() * vec3(1.0, 0.55, 1.0) * size;
            tips.push(tip);
            for _ in 0..CARDS_PER_TIP {
                cards.push(leaf_card(tip, outward, tint, random));
            }
        }
    }
    let trunk = trunk(fork_height, BRANCHING.radius(tips.len()), lean, random);
    let mut wood = Mesh::default();
    BRANCHING.grow(&mut wood, trunk, &mut tips, random);
    vec![
        bark::primitive(wood, BARK_COLOR, BARK_PLATES),
        crown::primitive(&cards, LEAVES.texture()),
    ]
}

/// A random card near a branch's tip.
fn leaf_card(tip: Vec3, outward: Vec3, tint: Vec3, random: &mut Random) -> LeafCard {
    let direction = (random.unit_vector() * vec3(1.0, 0.6, 1.0) + outward * 0.35).normalize();
    let base = tip + random.unit_vector() * 0.4 - direction * 0.1;
    let facing = Vec3::Y * 0.6 + outward * 0.6 + random.unit_vector() * 0.8;
    LeafCard {
        base,
        stem: direction * random.range(0.8, 1.2),
        facing,
        width_ratio: 0.95,
        tint,
    }
}

/// The trunk from below the ground up to the first fork. It flares at the base.
fn trunk(fork_height: f32, radius: f32, lean: Vec3, random: &mut Random) -> Vec<LimbPoint> {
    // Each row is a height in metres and a factor on the radius there.
    let profile = [
        (-0.4, 1.75),
        (0.1, 1.4),
        (0.55, 1.12),
        (fork_height * 0.6, 1.03),
        (fork_height, 1.03),
    ];
    let mut points = Vec::new();
    for (y, flare) in profile {
        let drift = lean * 0.15 + horizontal(random.angle()) * 0.04;
        points.push(LimbPoint {
            position: Vec3::Y * y + drift * y.max(0.0),
            radius: radius * flare,
        });
    }
    points
}
