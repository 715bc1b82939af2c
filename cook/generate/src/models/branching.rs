//! Grows branches to given tips, by halving the set of them again and again.
//! A limb's cross-section is about that of the twigs it carries.

use glam::Vec3;

use super::limb::{Joint, limb};
use crate::mesh::Mesh;
use crate::random::Random;

pub(super) struct Branching {
    /// Of a limb with one tip, in metres.
    pub(super) twig_radius: f32,
    /// How far limbs stray from straight, as a share of the way between two forks.
    pub(super) crookedness: f32,
    /// A longer way between two forks, in metres, has a bend in it.
    pub(super) straight: f32,
}

impl Branching {
    pub(super) fn radius(&self, tips: usize) -> f32 {
        self.twig_radius * libm::powf(tips as f32, 0.58)
    }

    /// Continues the limb that starts with `joints` until it and its branches have reached all the `tips`.
    pub(super) fn grow(
        &self,
        wood: &mut Mesh,
        mut joints: Vec<Joint>,
        mut tips: &mut [Vec3],
        random: &mut Random,
    ) {
        loop {
            let from = joints[joints.len() - 1];
            let radius = self.radius(tips.len());
            let middle = tips.iter().sum::<Vec3>() / tips.len() as f32;
            if tips.len() == 1 {
                joints.push(Joint {
                    at: middle,
                    radius: radius * 0.4,
                });
                return limb(wood, &joints);
            }
            let way = (middle - from.at) * random.between(0.3, 0.45);
            // Thick wood is straighter.
            let crookedness = self.crookedness * (6.0 * self.twig_radius / radius).min(1.0);
            let mut stray = || random.direction() * way.length() * crookedness;
            let fork = from.at + way + stray();
            if way.length() > self.straight {
                let radius = radius.midpoint(from.radius.min(radius * 1.2));
                joints.push(Joint {
                    at: from.at.midpoint(fork) + stray() * 0.6,
                    radius,
                });
            }
            joints.push(Joint { at: fork, radius });

            // The tips part along the line to the one that lies farthest aside. The larger share keeps the limb.
            let aside = |tip: &Vec3| (*tip - middle) - (*tip - middle).project_onto(way) * 0.7;
            let widest = tips
                .iter()
                .map(aside)
                .max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
            let widest = widest.expect("there are tips");
            tips.sort_by(|a, b| b.dot(widest).total_cmp(&a.dot(widest)));
            let share = ((tips.len() as f32 * random.between(0.28, 0.5)) as usize).max(1);
            let (branch, rest) = tips.split_at_mut(share);
            self.grow(
                wood,
                vec![Joint {
                    at: fork,
                    radius: self.radius(share),
                }],
                branch,
                random,
            );
            tips = rest;
        }
    }
}
