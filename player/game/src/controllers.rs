//! Character controllers: Jolt's `CharacterVirtual`, which moves a node and reports the node's
//! speed to its animator.

use std::collections::BTreeSet;

use cookhouse_formats::game::Controller;
use cookhouse_world::{NodeId, World};
use glam::{DVec3, Vec3Swizzles};
use oxijolt::{BodyId, CharacterId};
use serde::{Deserialize, Serialize};

/// How fast a controller reaches its desired velocity, in metres a second squared.
const GROUND_ACCELERATION: f64 = 16.0;
const AIR_ACCELERATION: f64 = 4.0;

/// A jump still counts this many seconds after leaving a ledge (coyote time), or before landing
/// (jump buffering).
const JUMP_GRACE_SECONDS: f64 = 0.12;

/// A swimming character has this fraction of its height under water, and moves at this fraction of
/// its speed on land.
const SWIM_SUBMERSION: f64 = 0.72;
const SWIM_SPEED_FACTOR: f64 = 0.5;

/// The terminal velocity of a fall, in metres a second.
const MAX_FALL_SPEED: f64 = 55.0;

/// The state of a controller that persists between steps.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct ControllerState {
    /// The velocity relative to the ground or body that the character stands on.
    pub(crate) velocity: DVec3,
    /// The horizontal velocity that input or a script asks for.
    #[serde(rename = "wish")]
    pub(crate) desired_velocity: DVec3,
    /// The seconds left on the jump buffer, and the seconds left of coyote time.
    #[serde(rename = "jumps")]
    pub(crate) jump_timers: [f64; 2],
    pub(crate) is_grounded: bool,
    /// The indices of the nodes that the character touches.
    pub(crate) touching: BTreeSet<u32>,
}

impl ControllerState {
    pub(crate) fn jump(&mut self) {
        self.jump_timers[0] = JUMP_GRACE_SECONDS;
    }
}

pub(crate) struct CharacterController {
    pub(crate) config: Controller,
    pub(crate) state: ControllerState,
    /// The position of the character's feet, or `None` while it is out of the game or is a ragdoll.
    pub(crate) position: Option<DVec3>,
    pub(crate) id: Option<CharacterId>,
    /// The rigid body that other bodies and queries collide with.
    pub(crate) inner_body: Option<BodyId>,
}

impl CharacterController {
    pub(crate) fn new(config: Controller) -> Self {
        Self {
            config,
            state: ControllerState::default(),
            position: None,
            id: None,
            inner_body: None,
        }
    }

    /// Forgets Jolt's ids after a restart of the simulation.
    pub(crate) fn forget_jolt_ids(&mut self) {
        self.id = None;
        self.inner_body = None;
    }

    /// Sets the velocity for a step. `water_level` is the height of the sea above the feet.
    fn accelerate(
        &mut self,
        mut desired_velocity: DVec3,
        water_level: Option<f64>,
        gravity: f64,
        seconds: f64,
    ) {
        let state = &mut self.state;
        let swim_depth = water_level
            .map(|level| level - SWIM_SUBMERSION * f64::from(self.config.height))
            .filter(|&depth| depth > 0.0);
        if swim_depth.is_some() {
            desired_velocity *= SWIM_SPEED_FACTOR;
        }
        let acceleration = if state.is_grounded {
            GROUND_ACCELERATION
        } else {
            AIR_ACCELERATION
        };
        let vertical_speed = match swim_depth {
            Some(depth) => {
                // A swimmer eases towards a speed that grows with its depth, up to 2 m/s, and so
                // floats up to the surface.
                let rising_speed = (4.0 * depth).min(2.0);
                state.velocity.y + (rising_speed - state.velocity.y) * (8.0 * seconds).min(1.0)
            }
            None if state.is_grounded => 0.0,
            None => (state.velocity.y - gravity * seconds).clamp(-MAX_FALL_SPEED, MAX_FALL_SPEED),
        };
        state.velocity = state
            .velocity
            .with_y(0.0)
            .move_towards(desired_velocity, acceleration * seconds)
            .with_y(vertical_speed);

        let [jump_buffer, coyote_time] = &mut state.jump_timers;
        if state.is_grounded {
            *coyote_time = JUMP_GRACE_SECONDS;
        }
        if *jump_buffer > 0.0 && *coyote_time > 0.0 && self.config.jump > 0.0 {
            let launch_speed = (2.0 * gravity.max(0.0) * f64::from(self.config.jump)).sqrt();
            // Taking off half a step's gravity makes the discrete parabola peak at exactly the
            // jump's height.
            state.velocity.y = launch_speed - gravity * seconds / 2.0;
            state.jump_timers = [0.0; 2];
        }
        state.jump_timers = state.jump_timers.map(|timer| (timer - seconds).max(0.0));
    }

    /// Accelerates towards the desired velocity, or takes the horizontal velocity from the
    /// animation's root motion.
    pub(crate) fn update_velocity(
        &mut self,
        node: NodeId,
        feet: DVec3,
        world: &World,
        gravity: f64,
        seconds: f64,
    ) {
        let root_velocity = world.root_velocity(node);
        let water_level = world
            .sea()
            .filter(|sea| feet.y < sea.level + f64::from(sea.max_displacement()))
            .map(|sea| sea.height(feet.xz()) - feet.y);
        self.accelerate(
            root_velocity.unwrap_or(self.state.desired_velocity),
            water_level,
            gravity,
            seconds,
        );
        if let Some(root_velocity) = root_velocity {
            self.state.velocity = root_velocity.with_y(self.state.velocity.y);
        }
    }
}

impl ControllerState {
    /// Corrects the vertical velocity from the movement that Jolt has allowed.
    pub(crate) fn apply_collision_response(&mut self, actual_velocity: DVec3, is_on_ground: bool) {
        // Jolt may still report ground as a jump begins. A character that has risen at half its
        // intended speed or more counts as airborne.
        let is_taking_off = self.velocity.y > 0.0 && actual_velocity.y >= self.velocity.y / 2.0;
        self.is_grounded = is_on_ground && !is_taking_off;
        // A ceiling ends a jump, and a ledge that supports the character ends a fall. The velocity
        // may exceed the actual one by 0.01 m/s upwards, or 2 m/s downwards.
        self.velocity.y = if self.velocity.y > 0.0 {
            self.velocity.y.min(actual_velocity.y.max(0.0) + 0.01)
        } else {
            self.velocity.y.max(actual_velocity.y.min(0.0) - 2.0)
        };
    }
}
