//! The twelve capsules of a humanoid and the joints between them, as its bind pose gives them.

use cookhouse_formats::animation::{Leg, Limb, Role, Side, Skeleton};
use glam::DVec3;

/// How a part hangs from its parent. Directions are in the model's bind pose, and angles in radians.
#[derive(Clone, Copy)]
pub(super) enum Joint {
    /// The part's own direction stays within `swing` of `neutral`, and turns about itself by `twist` either way.
    Ball {
        neutral: DVec3,
        swing: f64,
        twist: f64,
    },
    /// It bends from straight by up to `most`, about `axis`.
    Hinge { axis: DVec3, most: f64 },
}

/// One capsule, in the model's bind pose.
pub(super) struct Part {
    /// The bone that gives it its place.
    pub(super) bone: usize,
    /// The bones that it moves. A foot or a hand is among them, as it may hang from the rig's root.
    pub(super) moves: Vec<usize>,
    /// Its joint, and the next one down the limb or up the spine.
    pub(super) span: [DVec3; 2],
    /// The middles of its caps.
    pub(super) ends: [DVec3; 2],
    pub(super) radius: f64,
    /// Of the whole figure's mass, after Dempster's (1955) segment weights.
    pub(super) share: f64,
    /// An earlier part.
    pub(super) parent: Option<(usize, Joint)>,
}

/// The middle of the box around the skin that a bone owns, and its half edges, the longest first.
fn flesh(skeleton: &Skeleton, bone: usize) -> Option<(DVec3, [DVec3; 3])> {
    let [least, most] = skeleton.bones[bone].flesh?.map(|corner| corner.as_dvec3());
    let bind = skeleton.bones[bone].bind;
    let mut edges = DVec3::AXES.map(|axis| bind.transform_vector3(axis * (most - least) / 2.0));
    edges.sort_by(|a, b| b.length().total_cmp(&a.length()));
    Some((bind.transform_point3(least.midpoint(most)), edges))
}

/// Absent unless the skeleton has every role that this needs.
pub(super) fn figure(skeleton: &Skeleton) -> Option<Vec<Part>> {
    let legs = Leg::both(skeleton)?;
    let facing = skeleton.facing();
    let left = facing * DVec3::X;
    let forward = facing * DVec3::Z;
    let leg = legs[0].length;
    let [hips, chest, head] = [Role::Hips, Role::Chest, Role::Head].map(|role| skeleton.bone(role));
    let hips = hips?;
    let chest = chest?;
    let head = head?;
    let place = |bone: usize| skeleton.place(bone);

    // The trunk and the head fill their skin's boxes.
    let block =
        |bone: usize, moves: bool, span: [DVec3; 2], share, parent: Option<(usize, f64)>| {
            let guess = (
                span[0].midpoint(span[1]),
                [
                    left * 0.2 * leg,
                    forward * 0.12 * leg,
                    DVec3::Y * 0.12 * leg,
                ],
            );
            let (middle, [long, wide, thin]) =
                flesh(skeleton, bone).filter(|_| moves).unwrap_or(guess);
            let radius = wide.length().midpoint(thin.length()).max(0.06 * leg);
            let half = long.normalize_or(left) * (long.length() - radius).max(0.01 * leg);
            let neutral = (span[1] - span[0]).normalize_or(DVec3::Y);
            let parent = parent.map(|(parent, swing)| {
                (
                    parent,
                    Joint::Ball {
                        neutral,
                        swing,
                        twist: 0.7 * swing,
                    },
                )
            });
            Part {
                bone,
                moves: Vec::from_iter(moves.then_some(bone)),
                span,
                ends: [middle - half, middle + half],
                radius,
                share,
                parent,
            }
        };
    let between = skeleton.path(hips, chest);
    let spine = between
        .get(between.len().saturating_sub(2) / 2)
        .copied()
        .filter(|&spine| spine != chest);
    let waist = spine.map_or(place(hips).midpoint(place(chest)), place);
    let mut parts = vec![
        block(hips, true, [place(hips), waist], 0.14, None),
        block(
            spine.unwrap_or(hips),
            spine.is_some(),
            [waist, place(chest)],
            0.14,
            Some((0, 0.4)),
        ),
        block(
            chest,
            true,
            [place(chest), place(head)],
            0.22,
            Some((1, 0.4)),
        ),
        block(
            head,
            true,
            [place(head), place(head) + DVec3::Y * 0.25 * leg],
            0.08,
            Some((2, 0.6)),
        ),
    ];

    // A limb runs from joint to joint, and on `beyond` the last, as thick as its skin.
    let limb = |[bone, next]: [usize; 2], beyond: Option<f64>, share, parent| {
        let span = [place(bone), place(next)];
        let along = (span[1] - span[0]).normalize_or(DVec3::NEG_Y);
        let length = span[0].distance(span[1]).max(0.05 * leg);
        let across = |edges: [DVec3; 3]| {
            edges
                .map(|edge| edge.reject_from_normalized(along).length())
                .iter()
                .sum::<f64>()
        };
        let thickness =
            flesh(skeleton, bone).map_or(0.15 * length, |(_, edges)| across(edges) / 2.0);
        let radius = thickness.clamp(0.1 * length, 0.45 * length);
        let ends = [
            span[0] + along * radius / 2.0,
            span[0] + along * (length + beyond.unwrap_or(radius) - radius),
        ];
        let moves = [bone].into_iter().chain(beyond.map(|_| next)).collect();
        Part {
            bone,
            moves,
            span,
            ends,
            radius,
            share,
            parent: Some(parent),
        }
    };
    for ((side, out), own) in Side::BOTH.into_iter().zip([left, -left]).zip(legs) {
        let [upper, lower, hand] = [Limb::UpperArm, Limb::LowerArm, Limb::Hand]
            .map(|limb| skeleton.bone(Role::Limb(side, limb)));
        let upper = upper?;
        let lower = lower?;
        let hand = hand?;
        let neutral = (out * 0.75 + forward * 0.35 - DVec3::Y * 0.55).normalize();
        parts.push(limb(
            [upper, lower],
            None,
            0.03,
            (
                2,
                Joint::Ball {
                    neutral,
                    swing: 1.4,
                    twist: 0.8,
                },
            ),
        ));
        let elbow = Joint::Hinge {
            axis: (place(lower) - place(upper))
                .cross(forward)
                .normalize_or(left),
            most: 2.4,
        };
        parts.push(limb(
            [lower, hand],
            Some(0.4 * place(lower).distance(place(hand))),
            0.02,
            (parts.len() - 1, elbow),
        ));
        let neutral = (out * 0.15 + forward * 0.5 - DVec3::Y).normalize();
        parts.push(limb(
            [own.hip, own.knee],
            None,
            0.1,
            (
                0,
                Joint::Ball {
                    neutral,
                    swing: 0.9,
                    twist: 0.5,
                },
            ),
        ));
        let knee = Joint::Hinge {
            axis: own.hinge,
            most: 2.3,
        };
        parts.push(limb(
            [own.knee, own.ankle],
            Some(0.9 * own.clearance.max(0.0)),
            0.06,
            (parts.len() - 1, knee),
        ));
    }
    Some(parts)
}
