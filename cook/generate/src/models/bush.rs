//! A shrub: several stems from one stool, in leaf down to the ground.

use glam::{Vec3, vec3};

use super::branching::Branching;
use super::crown::{self, Spray};
use super::limb::Joint;
use super::{bark, sprays};
use crate::math::{GOLDEN_ANGLE, heading, raised};
use crate::mesh::{Mesh, Part};
use crate::random::Random;

const STEMS: usize = 12;
const TIPS_A_STEM: usize = 3;
const SPRAYS_A_TIP: usize = 13;

const BRANCHING: Branching = Branching {
    twig_radius: 0.006,
    crookedness: 0.2,
    straight: 0.5,
};
const LEAVES: sprays::Broadleaf = sprays::Broadleaf {
    length: 0.15,
    width: 0.5,
    lobes: 0.0,
    colors: [vec3(0.095, 0.16, 0.055), vec3(0.165, 0.21, 0.07)],
};

pub(super) fn parts(random: &mut Random) -> Vec<Part> {
    let height = random.between(0.85, 1.02);
    let spread = random.between(0.52, 0.78);
    let turn = random.angle();
    let tint = crown::tint(random);
    let mut wood = Mesh::default();
    let mut sprays = Vec::new();
    for stem in 0..STEMS {
        let level = heading(turn + stem as f32 * GOLDEN_ANGLE + random.signed(0.4));
        let out = raised(level, libm::asinf(0.99 - 0.72 * stem as f32 / STEMS as f32));
        let centre = out
            * vec3(spread, height, spread)
            * if stem == 0 {
                1.0
            } else {
                random.between(0.7, 1.15)
            };
        let mut tips =
            [(); TIPS_A_STEM].map(|()| centre + random.direction() * vec3(0.22, 0.15, 0.22));
        let tint = tint * crown::tint(random).lerp(Vec3::ONE, 0.4);
        for tip in tips {
            for _ in 0..SPRAYS_A_TIP {
                let way =
                    (random.direction() + out * 0.6 + Vec3::Y * (0.7 - tip.y).max(0.2)).normalize();
                let base = tip * random.between(0.7, 1.0) + random.direction() * 0.05;
                let facing = Vec3::Y * 0.5 + out * 0.6 + random.direction() * 0.8;
                sprays.push(Spray {
                    base,
                    stem: way * random.between(0.24, 0.38),
                    facing,
                    width: 0.9,
                    tint,
                });
            }
        }
        let foot = Joint {
            at: level * 0.04 - Vec3::Y * 0.12,
            radius: BRANCHING.radius(TIPS_A_STEM) * 1.2,
        };
        BRANCHING.grow(&mut wood, vec![foot], &mut tips, random);
    }
    vec![
        bark::part(wood, vec3(0.17, 0.125, 0.085), [6, 6]),
        crown::part(&sprays, LEAVES.image()),
    ]
}
