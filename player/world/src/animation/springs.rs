//! Spring bones. Each bone's tip is a particle that Verlet integration moves at a fixed rate, whatever the frames'.

use std::f64::consts::TAU;

use cookhouse_formats::animation::{Posture, Skeleton, Spring};
use glam::{DAffine3, DQuat, DVec3};
use serde::{Deserialize, Serialize};

const STEP: f64 = 1.0 / 120.0;

/// The most seconds that one frame catches up on.
const LONGEST: f64 = 0.25;

/// A bone that moves faster than this, in metres a second, has been put somewhere else, and starts at rest there.
const JUMP: f64 = 100.0;

/// One bone of a spring.
pub(super) struct Strand {
    bone: usize,
    /// The nearest strand above it.
    parent: Option<usize>,
    /// In the bone's space.
    tip: DVec3,
    spring: Spring,
}

impl Strand {
    /// Parents first. A bone points at its children, or else across what it carries. The spring that names the
    /// nearest bone above it applies.
    pub(super) fn all(skeleton: &Skeleton, springs: &[Spring]) -> Vec<Self> {
        let count = skeleton.bones.len();
        let mut own = vec![None; count];
        let mut children = vec![(DVec3::ZERO, 0.0); count];
        for spring in springs {
            if let Some(bone) = skeleton.find(&spring.bone) {
                own[bone] = Some(spring);
            }
        }
        for (bone, parent) in (0..count).filter_map(|bone| Some((bone, skeleton.parent(bone)?))) {
            children[parent] = (
                children[parent].0 + skeleton.bones[bone].rest.translation,
                children[parent].1 + 1.0,
            );
            own[bone] = own[bone].or(own[parent]);
        }
        let mut strands = Vec::new();
        let mut nearest = vec![None; count];
        for (index, bone) in skeleton.bones.iter().enumerate() {
            nearest[index] = skeleton.parent(index).and_then(|parent| nearest[parent]);
            let across = bone
                .flesh
                .or(bone.reach)
                .map(|[least, most]| (least + most).as_dvec3());
            let mut tips = [Some(children[index].0 / children[index].1), across]
                .into_iter()
                .flatten();
            let tip =
                tips.find(|&tip| bone.bind.transform_vector3(tip).length() > 1e-4 * skeleton.size);
            if let Some((spring, tip)) = own[index].zip(tip) {
                strands.push(Self {
                    bone: index,
                    parent: nearest[index],
                    tip,
                    spring: spring.clone(),
                });
                nearest[index] = Some(strands.len() - 1);
            }
        }
        strands
    }
}

/// What pulls on springs.
#[derive(Clone, Copy)]
pub(super) struct Air {
    /// The mean wind.
    pub(super) wind: DVec3,
    pub(super) gravity: f64,
}

impl Air {
    /// Gusts travel down the wind, and average out.
    fn at(&self, place: DVec3, time: f64) -> DVec3 {
        let phase = time - place.dot(self.wind) / self.wind.length_squared().max(1.0);
        let across = self.wind.cross(DVec3::Y) * 0.15 * (3.1 * phase).sin();
        self.wind * (1.0 + 0.3 * (1.7 * phase).sin() + 0.2 * (5.3 * phase).sin()) + across
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct Particle {
    /// Now, and a step ago.
    places: [DVec3; 2],
    /// Where it was drawn to, a step ago.
    goal: DVec3,
    /// The bone's turn from its animated direction: now, and a step ago.
    turns: [DQuat; 2],
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Springs {
    particles: Vec<Particle>,
    /// Each strand's base and tip in the world, as last animated.
    animated: Vec<[DVec3; 2]>,
    /// Seconds that have passed but do not yet fill a step, and the steps so far.
    owed: f64,
    steps: u64,
}

impl Springs {
    pub(super) fn fit(&self, strands: usize) -> bool {
        self.particles.len() == self.animated.len() && [0, strands].contains(&self.animated.len())
    }

    pub(super) fn swing(
        &mut self,
        (strands, skeleton): (&[Strand], &Skeleton),
        posture: &mut Posture,
        to_world: &DAffine3,
        air: Air,
        seconds: f64,
    ) {
        let ends = |strand: &Strand| {
            let bone = *to_world * posture.to_model(skeleton, strand.bone);
            [bone.translation, bone.transform_point3(strand.tip)]
        };
        let now: Vec<_> = strands.iter().map(ends).collect();
        let has_jumped = |(last, now): (&[DVec3; 2], &[DVec3; 2])| {
            last[0].distance(now[0]) > JUMP * seconds.max(STEP)
        };
        if self.animated.is_empty() || self.animated.iter().zip(&now).any(has_jumped) {
            let at_rest = |&[_, tip]: &[DVec3; 2]| Particle {
                places: [tip; 2],
                goal: tip,
                turns: [DQuat::IDENTITY; 2],
            };
            self.particles = now.iter().map(at_rest).collect();
            self.animated = now.clone();
        }
        self.owed += seconds.min(LONGEST);
        while self.owed >= STEP * (1.0 - 1e-9) {
            self.owed -= STEP;
            self.step(strands, &now, 1.0 - self.owed / seconds.max(1e-9), air);
        }
        self.animated = now;
        for (
            strand,
            Particle {
                turns: [now, before],
                ..
            },
        ) in strands.iter().zip(&self.particles)
        {
            let above = to_world.matrix3 * posture.above(skeleton, strand.bone).matrix3;
            posture.locals[strand.bone].turn(&above, before.slerp(*now, self.owed / STEP));
        }
    }

    /// `along` is how far the step's end lies between the last frame and this one.
    fn step(&mut self, strands: &[Strand], now: &[[DVec3; 2]], along: f64, air: Air) {
        self.steps += 1;
        // For each strand, what its swing and those above it do to the animated world.
        let mut carried: Vec<DAffine3> = Vec::with_capacity(strands.len());
        for (index, (strand, particle)) in strands.iter().zip(&mut self.particles).enumerate() {
            let above = strand
                .parent
                .map_or(DAffine3::IDENTITY, |parent| carried[parent]);
            let [base, goal] = [0, 1].map(|end| {
                above.transform_point3(self.animated[index][end].lerp(now[index][end], along))
            });
            let Spring {
                frequency,
                damping,
                gravity,
                drag,
                limit,
                ..
            } = &strand.spring;
            let [place, before] = particle.places;
            let stiffness = (TAU * frequency).powi(2);
            let friction = 2.0 * damping * TAU * frequency;
            let pull = stiffness * (particle.goal - place) - DVec3::Y * gravity * air.gravity
                + friction * (goal - particle.goal) / STEP
                + drag * air.at(base, self.steps as f64 * STEP);
            // Friction and drag are implicit, so that no setting makes it blow up.
            let free =
                place + (place - before + pull * STEP * STEP) / (1.0 + (friction + drag) * STEP);

            let ways = (goal - base)
                .try_normalize()
                .zip((free - base).try_normalize());
            let swing = ways.map_or(DQuat::IDENTITY, |(from, to)| {
                DQuat::from_rotation_arc(from, to)
            });
            let turn = DQuat::from_scaled_axis(
                swing.to_scaled_axis().clamp_length_max(limit.to_radians()),
            );
            *particle = Particle {
                places: [base + turn * (goal - base), place],
                goal,
                turns: [turn, particle.turns[0]],
            };
            carried.push(DAffine3::from_rotation_translation(turn, base - turn * base) * above);
        }
    }
}
