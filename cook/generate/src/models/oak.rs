//! A broad-leaved tree: a short trunk that forks into a crown of rounded boughs.

use glam::{Vec3, vec3};

use super::branching::Branching;
use super::crown::{self, Spray};
use super::limb::Joint;
use super::{bark, sprays};
use crate::math::{GOLDEN_ANGLE, heading, raised};
use crate::mesh::{Mesh, Part};
use crate::random::Random;

const BOUGHS: usize = 25;
const TIPS_A_BOUGH: usize = 5;
const SPRAYS_A_TIP: usize = 15;

const BRANCHING: Branching = Branching {
    twig_radius: 0.02,
    crookedness: 0.22,
    straight: 1.1,
};
const LEAVES: sprays::Broadleaf = sprays::Broadleaf {
    length: 0.14,
    width: 0.6,
    lobes: 4.0,
    colors: [vec3(0.1, 0.165, 0.05), vec3(0.16, 0.215, 0.062)],
};

pub(super) fn parts(random: &mut Random) -> Vec<Part> {
    let height = random.between(10.2, 11.8);
    let spread = random.between(3.3, 4.3);
    let fork = random.between(1.7, 2.8);
    let lean = heading(random.angle()) * random.between(0.1, 0.9);
    let turn = random.angle();
    let tint = crown::tint(random);
    let middle = lean + Vec3::Y * height * 0.5;
    let mut tips = Vec::new();
    let mut sprays = Vec::new();
    for bough in 0..BOUGHS {
        // They spiral down a dome from its top.
        let rise = libm::asinf(0.99 - 1.3 * bough as f32 / BOUGHS as f32);
        let out = raised(
            heading(turn + bough as f32 * GOLDEN_ANGLE + random.signed(0.35)),
            rise,
        );
        let reach = if bough == 0 {
            1.0
        } else {
            random.between(0.7, 1.12)
        };
        let centre = middle + out * vec3(spread, height * 0.5 - 1.2, spread) * reach;
        let size = random.between(0.8, 1.3);
        let tint = tint * crown::tint(random).lerp(Vec3::ONE, 0.4);
        for _ in 0..TIPS_A_BOUGH {
            let tip = centre + random.direction() * vec3(1.0, 0.55, 1.0) * size;
            tips.push(tip);
            for _ in 0..SPRAYS_A_TIP {
                let way = (random.direction() * vec3(1.0, 0.6, 1.0) + out * 0.35).normalize();
                let base = tip + random.direction() * 0.4 - way * 0.1;
                let facing = Vec3::Y * 0.6 + out * 0.6 + random.direction() * 0.8;
                sprays.push(Spray {
                    base,
                    stem: way * random.between(0.8, 1.2),
                    facing,
                    width: 0.95,
                    tint,
                });
            }
        }
    }
    let girth = BRANCHING.radius(tips.len());
    let trunk = [
        (-0.4, 1.75),
        (0.1, 1.4),
        (0.55, 1.12),
        (fork * 0.6, 1.03),
        (fork, 1.03),
    ]
    .map(|(y, flare): (f32, f32)| Joint {
        at: Vec3::Y * y + (lean * 0.15 + heading(random.angle()) * 0.04) * y.max(0.0),
        radius: girth * flare,
    });
    let mut wood = Mesh::default();
    BRANCHING.grow(&mut wood, trunk.into(), &mut tips, random);
    vec![
        bark::part(wood, vec3(0.19, 0.15, 0.11), [16, 3]),
        crown::part(&sprays, LEAVES.image()),
    ]
}
