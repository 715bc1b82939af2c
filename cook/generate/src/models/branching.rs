//! Grows branches to given tips, by splitting the set of tips recursively.
//! A limb's cross-section is about that of the twigs it carries.

use glam::Vec3;

use super::limb::{LimbPoint, add_limb};
use crate::mesh::Mesh;
use crate::random::Random;

pub(super) struct Branching {
    /// The radius of a limb with one tip, in metres.
    pub(super) twig_radius: f32,
    /// How far limbs stray from straight, as a fraction of the distance between two forks.
    pub(super) crookedness: f32,
    /// A segment between two forks gets a bend if it is longer than this, in metres.
    pub(super) max_straight_length: f32,
}

impl Branching {
    /// The radius of a limb that carries this many tips. An exponent of 0.5 would conserve the
    /// cross-section exactly (Leonardo's rule). A slightly larger one thickens the trunk.
    pub(super) fn radius(&self, tips: usize) -> f32 {
        self.twig_radius * libm::powf(tips as f32, 0.58)
    }

    /// Continues the limb that starts with `points` until it and its branches have reached all the
    /// `tips`.
    pub(super) fn grow(
        &self,
        wood: &mut Mesh,
        mut points: Vec<LimbPoint>,
        mut tips: &mut [Vec3],
        random: &mut Random,
    ) {
        loop {
            let from = points[points.len() - 1];
            let radius = self.radius(tips.len());
            let center = tips.iter().sum::<Vec3>() / tips.len() as f32;
            if tips.len() == 1 {
                points.push(LimbPoint {
                    position: center,
                    radius: radius * 0.4,
                });
                add_limb(wood, &points);
                return;
            }
            let step = (center - from.position) * random.range(0.3, 0.45);
            // Thick wood is straighter.
            let crookedness = self.crookedness * (6.0 * self.twig_radius / radius).min(1.0);
            let mut jitter = || random.unit_vector() * step.length() * crookedness;
            let fork = from.position + step + jitter();
            if step.length() > self.max_straight_length {
                let radius = radius.midpoint(from.radius.min(radius * 1.2));
                points.push(LimbPoint {
                    position: from.position.midpoint(fork) + jitter() * 0.6,
                    radius,
                });
            }
            points.push(LimbPoint {
                position: fork,
                radius,
            });

            // The smaller group of tips gets a new branch, and the larger one continues this limb.
            sort_along_widest_spread(tips, center, step);
            let branch_tip_count = ((tips.len() as f32 * random.range(0.28, 0.5)) as usize).max(1);
            let (branch_tips, remaining_tips) = tips.split_at_mut(branch_tip_count);
            let branch_start = LimbPoint {
                position: fork,
                radius: self.radius(branch_tip_count),
            };
            self.grow(wood, vec![branch_start], branch_tips, random);
            tips = remaining_tips;
        }
    }
}

/// Sorts the tips along the line to the one that is farthest from `center`, starting at that end.
/// Distance along `growth` counts for less, so that limbs fork sideways.
fn sort_along_widest_spread(tips: &mut [Vec3], center: Vec3, growth: Vec3) {
    let sideways_offset = |tip: &Vec3| {
        let offset = *tip - center;
        offset - offset.project_onto(growth) * 0.7
    };
    let axis = tips
        .iter()
        .map(sideways_offset)
        .max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()))
        .expect("there are tips");
    tips.sort_by(|a, b| b.dot(axis).total_cmp(&a.dot(axis)));
}
