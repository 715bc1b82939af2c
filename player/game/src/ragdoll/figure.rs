//! The twelve capsules of a humanoid and the joints between them, as its bind pose gives them.
//!
//! A part is one capsule, and the figure is the list of all the parts. The skin of a bone is the
//! set of vertices that it has the most weight on.

use cookhouse_formats::animation::{Leg, Limb, Role, Side, Skeleton};
use glam::DVec3;

/// How a part hangs from its parent. Directions are in the model's bind pose, and angles in
/// radians.
#[derive(Clone, Copy)]
pub(super) enum Joint {
    /// The part's direction stays within `swing` of `neutral`, and it twists about that by up to
    /// `twist` either way.
    Ball {
        neutral: DVec3,
        swing: f64,
        twist: f64,
    },
    /// The part bends from straight by up to `max_angle`, about `axis`.
    Hinge { axis: DVec3, max_angle: f64 },
}

/// One capsule, in the model's bind pose.
pub(super) struct Part {
    /// The bone whose pose places the capsule.
    pub(super) bone: usize,
    /// The bones that the capsule moves. A foot or a hand is listed explicitly, as it may be
    /// parented to the rig's root.
    pub(super) moves: Vec<usize>,
    /// The position of its joint, and of the next one down the limb or up the spine.
    pub(super) span: [DVec3; 2],
    /// The centres of its two caps.
    pub(super) ends: [DVec3; 2],
    pub(super) radius: f64,
    /// Its fraction of the whole figure's mass, after Dempster's (1955) segment weights.
    pub(super) mass_fraction: f64,
    /// The index of the earlier part that it hangs from, and the joint between them.
    pub(super) parent: Option<(usize, Joint)>,
}

/// An oriented box around the skin of a bone.
struct SkinBox {
    center: DVec3,
    /// The half edges, from the longest to the shortest.
    half_edges: [DVec3; 3],
}

fn skin_box(skeleton: &Skeleton, bone: usize) -> Option<SkinBox> {
    let [min, max] = skeleton.bones[bone]
        .dominant_bounds?
        .map(|corner| corner.as_dvec3());
    let bind = skeleton.bones[bone].bind;
    let mut half_edges = DVec3::AXES.map(|axis| bind.transform_vector3(axis * (max - min) / 2.0));
    half_edges.sort_by(|a, b| b.length().total_cmp(&a.length()));
    Some(SkinBox {
        center: bind.transform_point3(min.midpoint(max)),
        half_edges,
    })
}

/// The indices of the parts that others hang from.
const HIPS: usize = 0;
const WAIST: usize = 1;
const CHEST: usize = 2;

/// Each part's fraction of the figure's mass.
const HIPS_MASS: f64 = 0.14;
const WAIST_MASS: f64 = 0.14;
const CHEST_MASS: f64 = 0.22;
const HEAD_MASS: f64 = 0.08;
const UPPER_ARM_MASS: f64 = 0.03;
const FOREARM_MASS: f64 = 0.02;
const THIGH_MASS: f64 = 0.1;
const SHIN_MASS: f64 = 0.06;

/// How far the joints of the spine and the neck swing, in radians. They twist by a fraction of
/// that.
const SPINE_SWING: f64 = 0.4;
const NECK_SWING: f64 = 0.6;
const TWIST_PER_SWING: f64 = 0.7;

/// Sizes as fractions of a leg's length. A block is a part of the trunk, or the head.
const HEAD_HEIGHT: f64 = 0.25;
const DEFAULT_BLOCK_HALF_WIDTH: f64 = 0.2;
const DEFAULT_BLOCK_HALF_DEPTH: f64 = 0.12;
const MIN_BLOCK_RADIUS: f64 = 0.06;
const MIN_BLOCK_HALF_AXIS: f64 = 0.01;
const MIN_LIMB_LENGTH: f64 = 0.05;

/// A limb's radius as a fraction of its length.
const DEFAULT_LIMB_RADIUS: f64 = 0.15;
const MIN_LIMB_RADIUS: f64 = 0.1;
const MAX_LIMB_RADIUS: f64 = 0.45;

/// A hand's length as a fraction of the forearm's.
const HAND_LENGTH: f64 = 0.4;

/// The shin's capsule reaches this fraction of the way from the ankle to the ground.
const FOOT_COVERAGE: f64 = 0.9;

/// Builds a figure part by part.
struct FigureBuilder<'a> {
    skeleton: &'a Skeleton,
    left: DVec3,
    forward: DVec3,
    /// Sizes that the skin does not give are fractions of this.
    leg_length: f64,
    parts: Vec<Part>,
}

/// The parts of a humanoid. Returns `None` unless the skeleton has a bone for every [`Role`] that
/// they need, such as the hips and the head.
pub(super) fn figure(skeleton: &Skeleton) -> Option<Vec<Part>> {
    let legs = Leg::both(skeleton)?;
    let facing = skeleton.facing();
    let mut builder = FigureBuilder {
        skeleton,
        left: facing * DVec3::X,
        forward: facing * DVec3::Z,
        leg_length: legs[0].length,
        parts: Vec::new(),
    };
    builder.add_trunk_and_head()?;
    let outward_directions = [builder.left, -builder.left];
    for (index, leg) in legs.iter().enumerate() {
        builder.add_arm(Side::BOTH[index], outward_directions[index])?;
        builder.add_leg(leg, outward_directions[index]);
    }
    Some(builder.parts)
}

impl FigureBuilder<'_> {
    fn add_trunk_and_head(&mut self) -> Option<()> {
        let skeleton = self.skeleton;
        let hips = skeleton.bone(Role::Hips)?;
        let chest = skeleton.bone(Role::Chest)?;
        let head = skeleton.bone(Role::Head)?;
        let position = |bone: usize| skeleton.bind_position(bone);
        let between = skeleton.path(hips, chest);
        // The waist follows the middle one of the spine's bones, if there is any between the hips
        // and the chest.
        let spine = between
            .get(between.len().saturating_sub(2) / 2)
            .copied()
            .filter(|&spine| spine != chest);
        let waist = spine.map_or(position(hips).midpoint(position(chest)), position);
        let head_top = position(head) + DVec3::Y * HEAD_HEIGHT * self.leg_length;
        self.add_block(hips, true, [position(hips), waist], HIPS_MASS, None);
        self.add_block(
            spine.unwrap_or(hips),
            spine.is_some(),
            [waist, position(chest)],
            WAIST_MASS,
            Some((HIPS, SPINE_SWING)),
        );
        self.add_block(
            chest,
            true,
            [position(chest), position(head)],
            CHEST_MASS,
            Some((WAIST, SPINE_SWING)),
        );
        self.add_block(
            head,
            true,
            [position(head), head_top],
            HEAD_MASS,
            Some((CHEST, NECK_SWING)),
        );
        Some(())
    }

    /// Adds a part of the trunk or the head, which fills its skin's box. `parent` is a part and the
    /// angle of swing from it.
    fn add_block(
        &mut self,
        bone: usize,
        moves_bone: bool,
        span: [DVec3; 2],
        mass_fraction: f64,
        parent: Option<(usize, f64)>,
    ) {
        let leg_length = self.leg_length;
        let skin = if moves_bone {
            skin_box(self.skeleton, bone)
        } else {
            None
        };
        let skin = skin.unwrap_or(SkinBox {
            center: span[0].midpoint(span[1]),
            half_edges: [
                self.left * DEFAULT_BLOCK_HALF_WIDTH * leg_length,
                self.forward * DEFAULT_BLOCK_HALF_DEPTH * leg_length,
                DVec3::Y * DEFAULT_BLOCK_HALF_DEPTH * leg_length,
            ],
        });
        let [long, wide, thin] = skin.half_edges;
        let radius = wide
            .length()
            .midpoint(thin.length())
            .max(MIN_BLOCK_RADIUS * leg_length);
        let half_axis = long.normalize_or(self.left)
            * (long.length() - radius).max(MIN_BLOCK_HALF_AXIS * leg_length);
        let neutral = (span[1] - span[0]).normalize_or(DVec3::Y);
        let ball_joint = |swing: f64| Joint::Ball {
            neutral,
            swing,
            twist: TWIST_PER_SWING * swing,
        };
        self.parts.push(Part {
            bone,
            moves: if moves_bone { vec![bone] } else { Vec::new() },
            span,
            ends: [skin.center - half_axis, skin.center + half_axis],
            radius,
            mass_fraction,
            parent: parent.map(|(parent, swing)| (parent, ball_joint(swing))),
        });
    }

    /// Adds a part that runs from `bone` to `next`, as thick as its skin. A forearm or a shin has
    /// an `extension` in metres past `next`, which covers the hand or the foot and moves it too.
    fn add_limb(
        &mut self,
        bone: usize,
        next: usize,
        extension: Option<f64>,
        mass_fraction: f64,
        parent: usize,
        joint: Joint,
    ) {
        let span = [
            self.skeleton.bind_position(bone),
            self.skeleton.bind_position(next),
        ];
        let along = (span[1] - span[0]).normalize_or(DVec3::NEG_Y);
        let length = span[0]
            .distance(span[1])
            .max(MIN_LIMB_LENGTH * self.leg_length);
        let thickness = match skin_box(self.skeleton, bone) {
            Some(skin) => {
                let widths = skin
                    .half_edges
                    .map(|edge| edge.reject_from_normalized(along).length());
                widths.iter().sum::<f64>() / 2.0
            }
            None => DEFAULT_LIMB_RADIUS * length,
        };
        let radius = thickness.clamp(MIN_LIMB_RADIUS * length, MAX_LIMB_RADIUS * length);
        let ends = [
            span[0] + along * radius / 2.0,
            span[0] + along * (length + extension.unwrap_or(radius) - radius),
        ];
        let moves = if extension.is_some() {
            vec![bone, next]
        } else {
            vec![bone]
        };
        self.parts.push(Part {
            bone,
            moves,
            span,
            ends,
            radius,
            mass_fraction,
            parent: Some((parent, joint)),
        });
    }

    fn add_arm(&mut self, side: Side, outward: DVec3) -> Option<()> {
        let skeleton = self.skeleton;
        let upper = skeleton.bone(Role::Limb(side, Limb::UpperArm))?;
        let lower = skeleton.bone(Role::Limb(side, Limb::LowerArm))?;
        let hand = skeleton.bone(Role::Limb(side, Limb::Hand))?;
        let shoulder = Joint::Ball {
            neutral: (outward * 0.75 + self.forward * 0.35 - DVec3::Y * 0.55).normalize(),
            swing: 1.4,
            twist: 0.8,
        };
        self.add_limb(upper, lower, None, UPPER_ARM_MASS, CHEST, shoulder);
        let upper_arm = skeleton.bind_position(lower) - skeleton.bind_position(upper);
        let elbow = Joint::Hinge {
            axis: upper_arm.cross(self.forward).normalize_or(self.left),
            max_angle: 2.4,
        };
        let hand_length = HAND_LENGTH
            * skeleton
                .bind_position(lower)
                .distance(skeleton.bind_position(hand));
        self.add_limb(
            lower,
            hand,
            Some(hand_length),
            FOREARM_MASS,
            self.parts.len() - 1,
            elbow,
        );
        Some(())
    }

    fn add_leg(&mut self, leg: &Leg, outward: DVec3) {
        let hip = Joint::Ball {
            neutral: (outward * 0.15 + self.forward * 0.5 - DVec3::Y).normalize(),
            swing: 0.9,
            twist: 0.5,
        };
        self.add_limb(leg.hip, leg.knee, None, THIGH_MASS, HIPS, hip);
        let knee = Joint::Hinge {
            axis: leg.hinge,
            max_angle: 2.3,
        };
        let foot_height = FOOT_COVERAGE * leg.clearance.max(0.0);
        self.add_limb(
            leg.knee,
            leg.ankle,
            Some(foot_height),
            SHIN_MASS,
            self.parts.len() - 1,
            knee,
        );
    }
}
