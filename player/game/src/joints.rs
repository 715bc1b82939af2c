//! Constraints between bodies, and their motors.

use std::collections::BTreeMap;

use cookhouse_formats::game::{Constraint, ConstraintKind, Motor};
use cookhouse_world::{NodeId, ScenePart, Spawned, World};
use glam::{DAffine3, DVec3, Vec3};
use oxijolt::{
    AnyConstraintId, BodyId, DistanceConstraintSettings, DistanceRange, FixedConstraintSettings,
    HingeConstraint, HingeConstraintSettings, MotorSettings, MotorState, PhysicsWorld, SixDofAxis,
    SixDofConstraint, SixDofConstraintAxis, SixDofConstraintSettings, SliderConstraint,
    SliderConstraintSettings, SpringSettings, SwingType,
};

use crate::bodies::BodyLink;
use crate::error::{PhysicsError, physics_error};
use crate::jolt_space::to_jolt;

/// The spring that holds a position motor at its target.
const SERVO: SpringSettings = SpringSettings::FrequencyAndDamping {
    frequency: 4.0,
    damping: 1.0,
};

/// The three translations, and then the three rotations.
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

/// A constraint of the scene, which is in the simulation whenever its bodies are.
pub(crate) struct Joint {
    /// The scene's description. Scripts change its motor.
    pub(crate) config: Constraint,
    /// The node of the constrained body.
    pub(crate) body: NodeId,
    /// The node of the body that it is joined to, or `None` for the world.
    pub(crate) target: Option<NodeId>,
    /// The constraint's frame, whose X is the axis, in the space of the target and in the space of
    /// the body.
    pub(crate) frames: [DAffine3; 2],
    /// The distance between its two points when the scene starts.
    pub(crate) length: f32,
    pub(crate) live: Option<LiveJoint>,
    pub(crate) carrier: Option<Carrier>,
    /// The motor as the scene declares it.
    pub(crate) initial_motor: Option<Motor>,
}

/// The spare or the spawned instance that a joint's body is in. A spare is a pooled copy of a model or
/// a scene, which scripts can spawn. The joint is moved with it.
#[derive(Clone, Copy)]
pub(crate) struct Carrier {
    pub(crate) node: NodeId,
    /// The frame at which the joint holds on to the world, in the carrier's space.
    pub(crate) anchor: DAffine3,
}

fn carrier_above(node: NodeId, part: &ScenePart, world: &World) -> Option<NodeId> {
    let root = part.spawned.map(Spawned::root);
    let mut ancestors = world.self_and_ancestors(node).skip(1);
    ancestors.find(|&ancestor| part.is_spare(ancestor) || Some(ancestor) == root)
}

/// The Jolt objects of a joint that is in the simulation.
#[derive(Clone, Copy)]
pub(crate) struct LiveJoint {
    pub(crate) constraint: AnyConstraintId,
    /// The static body that represents the world.
    pub(crate) anchor: Option<BodyId>,
}

/// Sets the limits of each axis from the constraint's `travel`, in metres, and its `turn`, in
/// degrees.
fn with_axis_limits(
    mut settings: SixDofConstraintSettings,
    config: &Constraint,
) -> SixDofConstraintSettings {
    for (index, axis) in AXES.into_iter().enumerate() {
        let is_rotation = index >= 3;
        let ranges = if is_rotation {
            &config.turn
        } else {
            &config.travel
        };
        let freedom = match ranges.get(index % 3).copied().unwrap_or_default() {
            [0.0, 0.0] => SixDofAxis::Fixed,
            [-180.0, 180.0] if is_rotation => SixDofAxis::Free,
            [min, max] if is_rotation => SixDofAxis::Limited {
                min: min.to_radians(),
                max: max.to_radians(),
            },
            [min, max] => SixDofAxis::Limited { min, max },
        };
        settings = settings.axis(axis, freedom);
    }
    settings
}

impl Joint {
    pub(crate) fn all(
        part: &ScenePart,
        world: &World,
        links: &BTreeMap<NodeId, BodyLink>,
    ) -> Vec<Self> {
        let constraints = part.constraints().into_iter();
        constraints
            .filter_map(|config| Self::new(config, part, world, links))
            .collect()
    }

    /// Returns `None` if the constraint refers to a node that has no body.
    fn new(
        config: Constraint,
        part: &ScenePart,
        world: &World,
        links: &BTreeMap<NodeId, BodyLink>,
    ) -> Option<Self> {
        let find_body = |name: &str| world.find(name).filter(|node| links.contains_key(node));
        let target = match &config.to {
            Some(name) => Some(find_body(name)?),
            None => None,
        };
        let body = find_body(&config.body)?;
        let body_position = world.to_world(body).translation;
        let target_point = config.point.unwrap_or(body_position);
        let body_point = if config.kind == ConstraintKind::Distance {
            config.end.unwrap_or(body_position)
        } else {
            target_point
        };
        let rotation = config.frame();
        let local_frame = |link: Option<NodeId>, point: DVec3| {
            let from_world = link.map_or(DAffine3::IDENTITY, |link| {
                links[&link].state.to_world().inverse()
            });
            from_world * DAffine3::from_rotation_translation(rotation, point)
        };
        let carrier = carrier_above(body, part, world).map(|node| Carrier {
            node,
            anchor: world.to_world(node).inverse() * local_frame(None, target_point),
        });
        // `Physics::move_joint_anchors` compares the frame with this product, bit for bit.
        let target_frame = match (target, carrier) {
            (None, Some(carrier)) => world.to_world(carrier.node) * carrier.anchor,
            _ => local_frame(target, target_point),
        };
        Some(Self {
            initial_motor: config.motor,
            config,
            body,
            target,
            frames: [target_frame, local_frame(Some(body), body_point)],
            length: target_point.distance(body_point) as f32,
            live: None,
            carrier,
        })
    }

    pub(crate) fn involves(&self, node: NodeId) -> bool {
        self.target == Some(node) || self.body == node
    }

    /// Forgets Jolt's ids after a restart of the simulation.
    pub(crate) fn forget_jolt_ids(&mut self) {
        self.live = None;
    }

    pub(crate) fn remove_from(&mut self, jolt: &mut PhysicsWorld) -> Result<(), PhysicsError> {
        let Some(live) = self.live.take() else {
            return Ok(());
        };
        jolt.remove_constraint(live.constraint)
            .map_err(physics_error)?;
        if let Some(anchor) = live.anchor {
            jolt.remove_body(anchor).map_err(physics_error)?;
        }
        Ok(())
    }

    /// Creates Jolt's constraint. `frames` are the target's and the body's, in Jolt's space.
    pub(crate) fn create(
        &self,
        jolt: &mut PhysicsWorld,
        target: BodyId,
        body: BodyId,
        frames: [DAffine3; 2],
    ) -> Result<AnyConstraintId, PhysicsError> {
        let [point1, point2] = frames.map(|frame| to_jolt(frame.translation));
        let [axis1, axis2] = frames.map(|frame| to_jolt(frame.x_axis));
        let [normal1, normal2] = frames.map(|frame| to_jolt(frame.y_axis));
        let limits = self.config.limits;
        let friction = self.config.friction;
        let created = match self.config.kind {
            ConstraintKind::Distance => {
                let [min, max] = limits.unwrap_or([self.length; 2]);
                let settings = DistanceConstraintSettings::new(point1, point2)
                    .range(DistanceRange::Range { min, max });
                jolt.create_constraint(target, body, &settings)
                    .map(Into::into)
            }
            ConstraintKind::Hinge => {
                let [min, max] = limits.unwrap_or([-180.0, 180.0]).map(f32::to_radians);
                let settings = HingeConstraintSettings::new(point1, axis1, normal1)
                    .frame2(point2, axis2, normal2)
                    .limits(min, max)
                    .max_friction_torque(friction);
                jolt.create_constraint(target, body, &settings)
                    .map(Into::into)
            }
            ConstraintKind::Slider => {
                let mut settings = SliderConstraintSettings::new(point1, axis1, normal1)
                    .frame2(point2, axis2, normal2)
                    .max_friction_force(friction);
                if let Some([min, max]) = limits {
                    settings = settings.limits(min, max);
                }
                jolt.create_constraint(target, body, &settings)
                    .map(Into::into)
            }
            ConstraintKind::SixDegree => {
                let settings = SixDofConstraintSettings::new(point1, axis1, normal1)
                    .frame2(point2, axis2, normal2)
                    .swing_type(SwingType::Pyramid);
                let settings = with_axis_limits(settings, &self.config);
                jolt.create_constraint(target, body, &settings)
                    .map(Into::into)
            }
            _ => {
                let settings = FixedConstraintSettings::new(point1, axis1, normal1)
                    .frame2(point2, axis2, normal2);
                jolt.create_constraint(target, body, &settings)
                    .map(Into::into)
            }
        };
        let hint = "it holds a body further from its middle than 7 times its size; use `distance`, or a longer body";
        created.map_err(|error| {
            if error.to_string().contains("lever-arm") {
                physics_error(hint)
            } else {
                physics_error(error)
            }
        })
    }

    /// Passes the motor's settings and its target on to Jolt.
    pub(crate) fn apply_motor(&self, jolt: &mut PhysicsWorld) -> Result<(), PhysicsError> {
        let (Some(live), Some(motor)) = (self.live, self.config.motor) else {
            return Ok(());
        };
        let mut settings = MotorSettings::default().spring(SERVO);
        if let Some(max) = motor.force {
            settings = settings.force_limits(-max, max).torque_limits(-max, max);
        }
        let state = if motor.target.is_some() {
            MotorState::Position
        } else {
            MotorState::Velocity
        };
        let mut apply = || {
            if let Some(id) = live.constraint.downcast::<HingeConstraint>() {
                let mut hinge = jolt.constraint_mut(id)?;
                hinge.set_motor_settings(settings)?;
                hinge.set_motor_state(state);
                let velocity_result = hinge.set_target_angular_velocity(motor.speed.to_radians());
                match motor.target {
                    Some(angle) => hinge.set_target_angle(angle.to_radians()),
                    None => velocity_result,
                }
            } else if let Some(id) = live.constraint.downcast::<SliderConstraint>() {
                let mut slider = jolt.constraint_mut(id)?;
                slider.set_motor_settings(settings)?;
                slider.set_motor_state(state);
                let velocity_result = slider.set_target_velocity(motor.speed);
                match motor.target {
                    Some(position) => slider.set_target_position(position),
                    None => velocity_result,
                }
            } else if let Some(id) = live.constraint.downcast::<SixDofConstraint>() {
                let mut six_dof = jolt.constraint_mut(id)?;
                let speeds = motor.linear.into_iter().chain(motor.angular);
                for (axis, speed) in AXES.into_iter().zip(speeds) {
                    if speed != 0.0 {
                        six_dof.set_motor_settings(axis, settings)?;
                        six_dof.set_motor_state(axis, state);
                    }
                }
                six_dof.set_target_velocity_cs(motor.linear.into())?;
                let radians = Vec3::from(motor.angular).map(f32::to_radians);
                six_dof.set_target_angular_velocity_cs(radians.to_array().into())
            } else {
                Ok(())
            }
        };
        apply().map_err(physics_error)
    }

    pub(crate) fn has_running_motor(&self) -> bool {
        self.config.motor.is_some_and(|motor: Motor| {
            motor.speed != 0.0 || motor.linear != [0.0; 3] || motor.angular != [0.0; 3]
        })
    }
}
