//! A conifer: one trunk with whorls of boughs, which sag more the lower they are.

use std::f32::consts::TAU;

use glam::{FloatExt, Vec3, vec3};

use super::crown::{self, Spray};
use super::limb::{Joint, limb};
use super::{bark, sprays};
use crate::math::{heading, raised};
use crate::mesh::{Mesh, Part};
use crate::random::Random;

const WHORLS: usize = 23;
const NEEDLES: [Vec3; 2] = [vec3(0.078, 0.122, 0.05), vec3(0.14, 0.185, 0.064)];

/// The metres between the sprays on a bough.
const SPACING: f32 = 0.38;

pub(super) fn parts(random: &mut Random) -> Vec<Part> {
    let height = random.between(12.8, 15.0);
    let spread = random.between(2.7, 3.7);
    let bare = random.between(0.11, 0.3);
    let sag = random.between(0.15, 0.5);
    let tint = crown::tint(random);
    let lean = heading(random.angle()) * random.between(0.0, 0.45);
    let bow = heading(random.angle()) * 0.5;
    let axis = |t: f32| Vec3::Y * height * t + lean * t + bow * t * (1.0 - t);
    let mut wood = Mesh::default();
    let mut sprays = Vec::new();
    let joint = |t: f32| Joint {
        at: axis(t),
        radius: 0.22 * (1.0 - t) + (0.04 - t).max(0.0) * 2.2,
    };
    limb(
        &mut wood,
        &[-0.028, 0.008, 0.04, 0.15, 0.3, 0.5, 0.72, 0.96].map(joint),
    );

    for _ in 0..8 {
        let stub =
            raised(heading(random.angle()), random.between(-0.4, 0.1)) * random.between(0.5, 1.3);
        let at = axis(bare * random.between(0.55, 1.1));
        limb(
            &mut wood,
            &[
                Joint { at, radius: 0.025 },
                Joint {
                    at: at + stub,
                    radius: 0.006,
                },
            ],
        );
    }
    for whorl in 0..WHORLS {
        // Whorls are closer near the top.
        let up = libm::powf(whorl as f32 / (WHORLS - 1) as f32, 0.88);
        let length = spread
            * libm::powf(1.0 - up, 0.85)
            * (0.72 + up * 2.2).min(1.0)
            * random.between(0.85, 1.1)
            + 0.22;
        let boughs = random.count(5, 6);
        let turn = random.angle();
        for i in 0..boughs {
            let bough = Bough {
                root: axis(bare.lerp(0.95, up) + random.signed(0.011)),
                level: heading(turn + i as f32 / boughs as f32 * TAU + random.signed(0.3)),
                length: length * random.between(0.68, 1.12),
                slope: (-sag).lerp(0.55, up * up) + random.signed(0.1),
            };
            bough.grow(
                &mut wood,
                &mut sprays,
                tint * crown::tint(random).lerp(Vec3::ONE, 0.5),
                random,
            );
        }
    }
    for turn in [0.0, 1.05, 2.1] {
        sprays.push(Spray {
            base: axis(0.92),
            stem: axis(1.0) - axis(0.92),
            facing: heading(turn),
            width: 0.25,
            tint,
        });
    }
    vec![
        bark::part(wood, vec3(0.19, 0.135, 0.1), [13, 5]),
        crown::part(&sprays, sprays::needles(NEEDLES)),
    ]
}

struct Bough {
    root: Vec3,
    level: Vec3,
    length: f32,
    /// Its rise for each metre out.
    slope: f32,
}

impl Bough {
    /// It dips, and turns up again at the end.
    fn at(&self, t: f32) -> Vec3 {
        self.root
            + (self.level * t + Vec3::Y * (self.slope * t - 0.28 * t * (1.0 - t))) * self.length
    }

    fn grow(&self, wood: &mut Mesh, sprays: &mut Vec<Spray>, tint: Vec3, random: &mut Random) {
        if self.length > 1.3 {
            limb(
                wood,
                &[0.0, 0.4, 0.8].map(|t| Joint {
                    at: self.at(t),
                    radius: 0.014 * self.length * (1.0 - t),
                }),
            );
        }
        let aside = self.level.cross(Vec3::Y);
        let size = (0.3 + 0.55 * self.length).min(1.3);
        let mut add = |base: Vec3, way: Vec3, facing: Vec3, scale: f32| {
            let stem = (way + random.direction() * 0.2).normalize()
                * size
                * scale
                * random.between(0.85, 1.15);
            sprays.push(Spray {
                base,
                stem,
                facing: facing + random.direction() * 0.35,
                width: 0.72,
                tint,
            });
        };
        let end = (1.0 - size * 0.75 / self.length).max(0.0);
        add(
            self.at(end),
            (self.at(1.0) - self.at(end)).normalize(),
            Vec3::Y,
            1.0,
        );
        let steps = (self.length * end / SPACING) as usize + 1;
        for step in 0..steps {
            let t = end * (step as f32 + 0.6) / steps as f32;
            let base = self.at(t);
            let along = self.level + Vec3::Y * self.slope;
            for side in [aside, -aside] {
                add(
                    base,
                    along * 0.85 + side * 0.7 - Vec3::Y * 0.3,
                    Vec3::Y + side * 0.5,
                    1.0 - 0.25 * t,
                );
            }
            // Twigs that hang below fill the crown as it is seen from the side.
            add(
                base,
                along * 0.6 - Vec3::Y * 0.75,
                self.level + aside * [1.0, -1.0][step % 2],
                0.8,
            );
        }
    }
}
