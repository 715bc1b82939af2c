//! Constraints between bodies, and their motors.

use cookhouse_formats::game::{Constraint, ConstraintKind, Motor};
use cookhouse_world::World;
use glam::{DAffine3, DQuat, DVec3, Vec3};
use oxijolt::{
    AnyConstraintId, BodyId, BodySettings, DistanceConstraintSettings, DistanceRange,
    FixedConstraintSettings, HingeConstraint, HingeConstraintSettings, MotorSettings, MotorState,
    PhysicsWorld, Shape, SixDofAxis, SixDofConstraint, SixDofConstraintAxis,
    SixDofConstraintSettings, SliderConstraint, SliderConstraintSettings, SpringSettings,
    SwingType,
};

use crate::bodies::Link;
use crate::frame::to_jolt;
use crate::{Physics, PhysicsError, refused};

/// What holds a motor at its target.
const SERVO: SpringSettings = SpringSettings::FrequencyAndDamping {
    frequency: 4.0,
    damping: 1.0,
};

const AXES: [SixDofConstraintAxis; 6] = {
    use SixDofConstraintAxis::*;
    [
        TranslationX,
        TranslationY,
        TranslationZ,
        RotationX,
        RotationY,
        RotationZ,
    ]
};

pub(crate) struct Joint {
    /// Scripts change its motor.
    pub(crate) rule: Constraint,
    /// The links of what it is joined to, unless that is the world, and of the body.
    ends: (Option<usize>, usize),
    /// From its own space, whose X is the axis, to that of each of those.
    frames: [DAffine3; 2],
    /// Between its two points, as the scene starts.
    length: f32,
    /// While it is in the simulation, with the body that stands for the world.
    live: Option<(AnyConstraintId, Option<BodyId>)>,
}

impl Joint {
    pub(crate) fn all(world: &World, links: &[Link]) -> Vec<Self> {
        let joint = |rule: &Constraint| {
            let link = |name: &str| {
                links
                    .binary_search_by_key(&world.find(name)?, |link| link.node)
                    .ok()
            };
            let ends = (
                rule.to
                    .as_deref()
                    .map_or(Some(None), |name| link(name).map(Some))?,
                link(&rule.body)?,
            );
            let own = world.to_world(links[ends.1].node).translation;
            let turn = DQuat::from_rotation_arc(DVec3::X, rule.axis.normalize());
            let first = rule.point.unwrap_or(own);
            let second = if rule.kind == ConstraintKind::Distance {
                rule.end.unwrap_or(own)
            } else {
                first
            };
            let frames = [(ends.0, first), (Some(ends.1), second)].map(|(link, point)| {
                let inwards = link.map_or(DAffine3::IDENTITY, |link| {
                    links[link].state.to_world().inverse()
                });
                inwards * DAffine3::from_rotation_translation(turn, point)
            });
            Some(Self {
                rule: rule.clone(),
                ends,
                frames,
                length: first.distance(second) as f32,
                live: None,
            })
        };
        world
            .scene()
            .game
            .iter()
            .flat_map(|game| &game.constraints)
            .filter_map(joint)
            .collect()
    }

    pub(crate) fn holds(&self, link: usize) -> bool {
        self.ends.0 == Some(link) || self.ends.1 == link
    }

    /// The simulation is a new one.
    pub(crate) fn forget(&mut self) {
        self.live = None;
    }

    pub(crate) fn leave(&mut self, jolt: &mut PhysicsWorld) -> Result<(), PhysicsError> {
        let Some((id, anchor)) = self.live.take() else {
            return Ok(());
        };
        jolt.remove_constraint(id).map_err(refused)?;
        anchor.map_or(Ok(()), |anchor| jolt.remove_body(anchor).map_err(refused))
    }

    /// `frames` are in Jolt's space.
    fn create(
        &self,
        jolt: &mut PhysicsWorld,
        [a, b]: [BodyId; 2],
        frames: [DAffine3; 2],
    ) -> Result<AnyConstraintId, PhysicsError> {
        let [(p, x, y), (q, u, v)] = frames.map(|own| {
            (
                to_jolt(own.translation),
                to_jolt(own.x_axis),
                to_jolt(own.y_axis),
            )
        });
        let Constraint {
            kind,
            limits,
            friction,
            ref travel,
            ref turn,
            ..
        } = self.rule;
        let made = match kind {
            ConstraintKind::Distance => {
                let [min, max] = limits.unwrap_or([self.length; 2]);
                jolt.create_constraint(
                    a,
                    b,
                    &DistanceConstraintSettings::new(p, q).range(DistanceRange::Range { min, max }),
                )
                .map(Into::into)
            }
            ConstraintKind::Hinge => {
                let [least, most] = limits.unwrap_or([-180.0, 180.0]).map(f32::to_radians);
                let hinge = HingeConstraintSettings::new(p, x, y)
                    .frame2(q, u, v)
                    .limits(least, most);
                jolt.create_constraint(a, b, &hinge.max_friction_torque(friction))
                    .map(Into::into)
            }
            ConstraintKind::Slider => {
                let slider = SliderConstraintSettings::new(p, x, y)
                    .frame2(q, u, v)
                    .max_friction_force(friction);
                jolt.create_constraint(
                    a,
                    b,
                    &limits
                        .into_iter()
                        .fold(slider, |own, [least, most]| own.limits(least, most)),
                )
                .map(Into::into)
            }
            ConstraintKind::SixDegree => {
                let range =
                    |all: &[[f32; 2]], axis: usize| all.get(axis).copied().unwrap_or_default();
                let freedom = |axis: usize| match if axis < 3 {
                    range(travel, axis)
                } else {
                    range(turn, axis - 3)
                } {
                    [0.0, 0.0] => SixDofAxis::Fixed,
                    [-180.0, 180.0] if axis >= 3 => SixDofAxis::Free,
                    [min, max] if axis >= 3 => SixDofAxis::Limited {
                        min: min.to_radians(),
                        max: max.to_radians(),
                    },
                    [min, max] => SixDofAxis::Limited { min, max },
                };
                let six = SixDofConstraintSettings::new(p, x, y)
                    .frame2(q, u, v)
                    .swing_type(SwingType::Pyramid);
                jolt.create_constraint(
                    a,
                    b,
                    &(0..6).fold(six, |own, axis| own.axis(AXES[axis], freedom(axis))),
                )
                .map(Into::into)
            }
            _ => jolt
                .create_constraint(a, b, &FixedConstraintSettings::new(p, x, y).frame2(q, u, v))
                .map(Into::into),
        };
        let hint = "it holds a body further from its middle than 7 times its size; use `distance`, or a longer body";
        made.map_err(|why| {
            if why.to_string().contains("lever-arm") {
                refused(hint)
            } else {
                refused(why)
            }
        })
    }

    /// Tells Jolt what its motor is to do.
    pub(crate) fn drive(&self, jolt: &mut PhysicsWorld) -> Result<(), PhysicsError> {
        let Some((
            (id, _),
            Motor {
                speed,
                target,
                linear,
                angular,
                force,
                ..
            },
        )) = self.live.zip(self.rule.motor)
        else {
            return Ok(());
        };
        let limited = |own: MotorSettings, most: f32| {
            own.force_limits(-most, most).torque_limits(-most, most)
        };
        let settings = force
            .into_iter()
            .fold(MotorSettings::default().spring(SERVO), limited);
        let state = if target.is_some() {
            MotorState::Position
        } else {
            MotorState::Velocity
        };
        let mut set = || {
            if let Some(id) = id.downcast::<HingeConstraint>() {
                let mut hinge = jolt.constraint_mut(id)?;
                hinge.set_motor_settings(settings)?;
                hinge.set_motor_state(state);
                return target.map_or(
                    hinge.set_target_angular_velocity(speed.to_radians()),
                    |to| hinge.set_target_angle(to.to_radians()),
                );
            } else if let Some(id) = id.downcast::<SliderConstraint>() {
                let mut slider = jolt.constraint_mut(id)?;
                slider.set_motor_settings(settings)?;
                slider.set_motor_state(state);
                return target.map_or(slider.set_target_velocity(speed), |to| {
                    slider.set_target_position(to)
                });
            } else if let Some(id) = id.downcast::<SixDofConstraint>() {
                let mut six = jolt.constraint_mut(id)?;
                for (axis, _) in AXES
                    .into_iter()
                    .zip(linear.into_iter().chain(angular))
                    .filter(|&(_, speed)| speed != 0.0)
                {
                    six.set_motor_settings(axis, settings)?;
                    six.set_motor_state(axis, state);
                }
                six.set_target_velocity_cs(linear.into())?;
                six.set_target_angular_velocity_cs(
                    Vec3::from(angular).map(f32::to_radians).to_array().into(),
                )?;
            }
            Ok(())
        };
        set().map_err(refused)
    }
}

impl Physics {
    /// Puts each constraint whose bodies are in the simulation there too.
    pub(crate) fn match_joints(&mut self) -> Result<(), PhysicsError> {
        for index in 0..self.joints.len() {
            // A slow motor would let its body fall asleep.
            let runs =
                |motor: Motor| motor.speed != 0.0 || [motor.linear, motor.angular] != [[0.0; 3]; 2];
            if let Some(id) = self.links[self.joints[index].ends.1]
                .id
                .filter(|_| self.joints[index].rule.motor.is_some_and(runs))
            {
                self.jolt.body_mut(id).map_err(refused)?.activate();
            }
            let Joint {
                ends: (to, body),
                frames,
                live: None,
                ..
            } = self.joints[index]
            else {
                continue;
            };
            let (Some(own), other) = (self.links[body].id, to.map(|to| self.links[to].id)) else {
                continue;
            };
            let inwards = DAffine3::from_translation(-self.frame);
            let first = inwards
                * to.map_or(Ok(DAffine3::IDENTITY), |to| {
                    self.state(to).map(|state| state.to_world())
                })?
                * frames[0];
            let second = inwards * self.state(body)?.to_world() * frames[1];
            let (other, anchor) = match other {
                Some(Some(other)) => (other, None),
                None if self.reaches(frames[0].translation) => {
                    let settings = BodySettings::new_static()
                        .object_layer(self.layers.anchors)
                        .position(to_jolt(first.translation));
                    let anchor = self
                        .jolt
                        .create_body(&Shape::new_sphere(0.01).map_err(refused)?, &settings)
                        .map_err(refused)?;
                    (anchor, Some(anchor))
                }
                _ => continue,
            };
            let joint = &mut self.joints[index];
            let named = |why| refused(format!("the constraint of `{}`: {why}", joint.rule.body));
            joint.live = Some((
                joint
                    .create(&mut self.jolt, [other, own], [first, second])
                    .map_err(named)?,
                anchor,
            ));
            joint.drive(&mut self.jolt)?;
        }
        Ok(())
    }
}
