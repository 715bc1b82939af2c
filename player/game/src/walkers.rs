//! Character controllers: Jolt's `CharacterVirtual`, which moves a node and tells its animator how fast.

use std::collections::{BTreeMap, BTreeSet};

use cookhouse_formats::animation::Local;
use cookhouse_formats::game::Controller;
use cookhouse_world::{NodeId, World};
use glam::{DQuat, DVec3, Vec3Swizzles};
use oxijolt::{
    BodyId, CharacterId, CharacterSettings, ExtendedUpdateSettings, GroundState, InnerBody, Quat,
    QueryFilter, Shape,
};
use serde::{Deserialize, Serialize};

use crate::frame::{from_jolt, to_jolt};
use crate::{Physics, PhysicsError, refused};

/// Metres a second in each second, on the ground and off it.
const GRIP: (f64, f64) = (16.0, 4.0);

/// The seconds in which it turns to where it goes, by a factor of e.
const TURNING: f64 = 0.08;

/// The seconds after leaving a ledge, and before landing, in which a jump still counts.
const GRACE: f64 = 0.12;

/// The share of its height that lies under water when it floats, and of its speed that it keeps there.
const AFLOAT: (f64, f64) = (0.72, 0.5);

/// In metres a second.
const FASTEST_FALL: f64 = 55.0;

/// What a controller carries from step to step.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Gait {
    /// Against what it stands on.
    pub(crate) velocity: DVec3,
    /// The velocity along the ground that it is asked for.
    pub(crate) wish: DVec3,
    /// The seconds for which a jump is still wanted, and still possible.
    jumps: [f64; 2],
    pub(crate) is_grounded: bool,
    /// The nodes that it touches, by their places in the scene.
    touching: BTreeSet<u32>,
}

impl Gait {
    pub(crate) fn jump(&mut self) {
        self.jumps[0] = GRACE;
    }
}

pub(crate) struct Walker {
    pub(crate) rule: Controller,
    pub(crate) gait: Gait,
    /// Its feet, while it is in the game.
    pub(crate) place: Option<DVec3>,
    id: Option<CharacterId>,
    /// The body that others meet.
    pub(crate) inner: Option<BodyId>,
}

impl Walker {
    pub(crate) fn all(world: &World) -> BTreeMap<NodeId, Self> {
        let entities = world.scene().game.iter().flat_map(|game| &game.entities);
        let walker = |rule| Self {
            rule,
            gait: Gait::default(),
            place: None,
            id: None,
            inner: None,
        };
        entities
            .filter_map(|entity| Some((world.node_at(entity.node)?, walker(entity.controller?))))
            .collect()
    }

    /// The simulation is a new one.
    pub(crate) fn forget(&mut self) {
        self.id = None;
        self.inner = None;
    }

    /// Sets the velocity for a step. `water` is how far above its feet the sea stands.
    fn accelerate(&mut self, wish: DVec3, water: Option<f64>, gravity: f64, seconds: f64) {
        let Gait {
            velocity,
            jumps,
            is_grounded,
            ..
        } = &mut self.gait;
        let rule = &self.rule;
        let depth = water
            .map(|water| water - AFLOAT.0 * f64::from(rule.height))
            .filter(|&depth| depth > 0.0);
        let wish = wish * depth.map_or(1.0, |_| AFLOAT.1);
        let grip = if *is_grounded { GRIP.0 } else { GRIP.1 };
        let rise = match depth {
            Some(depth) => {
                velocity.y + ((4.0 * depth).min(2.0) - velocity.y) * (8.0 * seconds).min(1.0)
            }
            None if *is_grounded => 0.0,
            None => (velocity.y - gravity * seconds).clamp(-FASTEST_FALL, FASTEST_FALL),
        };
        *velocity = velocity
            .with_y(0.0)
            .move_towards(wish, grip * seconds)
            .with_y(rise);
        jumps[1] = if *is_grounded { GRACE } else { jumps[1] };
        if jumps.iter().all(|&left| left > 0.0) && rule.jump > 0.0 {
            // Half a step's gravity makes the steps' parabola peak at the very height.
            velocity.y =
                (2.0 * gravity.max(0.0) * f64::from(rule.jump)).sqrt() - gravity * seconds / 2.0;
            *jumps = [0.0; 2];
        }
        *jumps = jumps.map(|left| (left - seconds).max(0.0));
    }
}

impl Physics {
    /// Takes a controller out of the simulation. It enters again where its node is.
    pub(crate) fn lift(&mut self, node: NodeId) -> Result<(), PhysicsError> {
        let Some(walker) = self.walkers.get_mut(&node) else {
            return Ok(());
        };
        walker.inner = None;
        walker
            .id
            .take()
            .map_or(Ok(()), |id| self.jolt.remove_character(id).map_err(refused))
    }

    fn set_down(&mut self, node: NodeId, place: DVec3) -> Result<CharacterId, PhysicsError> {
        let Controller {
            height,
            radius,
            slope,
            strength,
            ..
        } = self.walkers[&node].rule;
        // The inner body is a little thinner, so that the controller is what meets things first.
        let inner = Shape::new_capsule(height / 2.0 - radius, 0.9 * radius).map_err(refused)?;
        let settings = CharacterSettings::humanoid(height, radius)
            .map_err(refused)?
            .supporting_volume([0.0, 1.0, 0.0].into(), -radius)
            .max_slope_angle(slope.to_radians())
            .max_strength(strength)
            .inner_body(Some(InnerBody {
                shape: &inner,
                object_layer: self.layers.people,
            }));
        let id = self
            .jolt
            .create_character(&settings, to_jolt(place - self.frame), Quat::IDENTITY)
            .map_err(refused)?;
        self.jolt
            .refresh_character_contacts(
                id,
                &QueryFilter::new().object_layers(&self.layers.tangible),
            )
            .map_err(refused)?;
        let inner = self.jolt.character(id).map_err(refused)?.inner_body();
        self.walkers
            .entry(node)
            .and_modify(|walker| (walker.id, walker.inner) = (Some(id), inner));
        Ok(id)
    }

    /// Moves a controller by one step. Returns the nodes that it has come to touch, each with their closing speed.
    pub(crate) fn walk(
        &mut self,
        node: NodeId,
        world: &mut World,
        gravity: f64,
        seconds: f64,
    ) -> Result<Vec<(NodeId, f64)>, PhysicsError> {
        let Some(mut start) = self.walkers[&node]
            .place
            .filter(|&place| self.reaches(place) && self.reaches(place - 100.0))
        else {
            return self.lift(node).map(|()| Vec::new());
        };
        // Whatever has become of the terrain's collision, nobody stays under its surface.
        let surface = world
            .surface()
            .filter(|_| self.ground.is_some())
            .and_then(|own| own.sample(start.xz()).ok()?);
        if let Some(height) = surface
            .map(|sample| f64::from(sample.height))
            .filter(|&height| height > start.y + 0.25)
        {
            start.y = height;
            self.lift(node)?;
        }
        let id = self.walkers[&node]
            .id
            .map_or_else(|| self.set_down(node, start), Ok)?;
        let walker = self.walkers.get_mut(&node).expect("it was just read");
        let root = world.root_velocity(node);
        walker.accelerate(
            root.unwrap_or(walker.gait.wish),
            world
                .sea()
                .filter(|sea| start.y < sea.level + f64::from(sea.reach()))
                .map(|sea| sea.height(start.xz()) - start.y),
            gravity,
            seconds,
        );
        walker.gait.velocity = root.map_or(walker.gait.velocity, |root| {
            root.with_y(walker.gait.velocity.y)
        });

        let under = from_jolt(self.jolt.character(id).map_err(refused)?.ground_velocity())
            * f64::from(walker.gait.is_grounded);
        let velocity = (walker.gait.velocity + under).clamp_length_max(400.0);
        let step = f64::from(walker.rule.step);
        self.jolt
            .character_mut(id)
            .and_then(|mut own| own.set_linear_velocity(to_jolt(velocity)))
            .map_err(refused)?;
        let down = if walker.gait.velocity.y > 0.0 {
            0.0
        } else {
            step.max(0.1)
        };
        let filter = QueryFilter::new().object_layers(&self.layers.tangible);
        let before = self.jolt.character(id).map_err(refused)?;
        let (before, floor) = (before.save_state(), from_jolt(before.ground_position()).y);
        // A capsule's round foot can get onto a ledge that is well above its step. Then it goes again, without one.
        let highest = floor
            + step
            + 0.01
            + velocity.length() * seconds * libm::tan(f64::from(walker.rule.slope).to_radians());
        for up in [step, 0.0] {
            let stairs = ExtendedUpdateSettings::default()
                .walk_stairs_step_up(to_jolt(DVec3::Y * up))
                .stick_to_floor_step_down(to_jolt(DVec3::NEG_Y * down));
            self.jolt
                .update_character(
                    id,
                    seconds as f32,
                    to_jolt(DVec3::NEG_Y * gravity),
                    &stairs,
                    &filter,
                )
                .map_err(refused)?;
            if up == 0.0
                || !walker.gait.is_grounded
                || from_jolt(self.jolt.character(id).map_err(refused)?.ground_position()).y
                    <= highest
            {
                break;
            }
            self.jolt
                .character_mut(id)
                .and_then(|mut own| own.restore_state(&before))
                .map_err(refused)?;
        }

        let own = self.jolt.character(id).map_err(refused)?;
        let end = self.frame + from_jolt(own.position());
        let gait = &mut walker.gait;
        let moved = (end - start) / seconds - under;
        gait.is_grounded = own.ground_state() == GroundState::OnGround
            && (gait.velocity.y <= 0.0 || moved.y < gait.velocity.y / 2.0);
        // A ceiling ends a jump, and a ledge that holds it up ends a fall.
        gait.velocity.y = if gait.velocity.y > 0.0 {
            gait.velocity.y.min(moved.y.max(0.0) + 0.01)
        } else {
            gait.velocity.y.max(moved.y.min(0.0) - 2.0)
        };
        world.carry(
            node,
            moved.xz().length().min(gait.velocity.xz().length()),
            gait.is_grounded,
        );

        let mut local = Local::from(world.node(node).transform);
        let inwards = world.parent_to_world(node).inverse();
        let front = world
            .to_world(node)
            .transform_vector3(world.front_of(node))
            .xz();
        let angle = gait
            .wish
            .xz()
            .try_normalize()
            .zip(front.try_normalize())
            .map_or(0.0, |(wish, front)| -front.angle_to(wish));
        local.rotation = (DQuat::from_rotation_y(angle * (1.0 - libm::exp(-seconds / TURNING)))
            * local.rotation)
            .normalize();
        local.translation = inwards.transform_point3(end);
        if local.is_finite() && local != world.node(node).transform.into() {
            world.set_transform(node, local.into());
        }

        let contacts = own
            .active_contacts()
            .into_iter()
            .filter(|contact| contact.had_collision);
        let speed = |normal| (-velocity.dot(from_jolt(normal))).max(0.0);
        let met: BTreeMap<_, _> = contacts
            .filter_map(|own| Some((self.node_of(own.body?)?, speed(own.contact_normal))))
            .collect();
        let gait = &mut self.walkers.get_mut(&node).expect("it was just read").gait;
        let before = std::mem::replace(
            &mut gait.touching,
            met.keys().map(|node| node.index()).collect(),
        );
        Ok(met
            .into_iter()
            .filter(|(other, _)| !before.contains(&other.index()))
            .collect())
    }
}
