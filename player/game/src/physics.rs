//! The simulation: a fixed step, rays, and the colliders' edges.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use cookhouse_formats::FileError;
use cookhouse_formats::pack::Pack;
use cookhouse_formats::scene::{Motion, Transform};
use cookhouse_formats::settings::PhysicsSettings;
use cookhouse_world::{Line, NodeId, World};
use glam::DVec3;
use oxijolt::limits::MAX_POSITION;
use oxijolt::{BodyId, DebugLineSettings, ObjectLayer, PhysicsWorld, QueryFilter, RayCast, WorldSettings};

use crate::bodies::{self, Link};
use crate::buoyancy::Water;
use crate::characters::{RAGDOLL_BODIES, layers};
use crate::frame::{REACH, SLACK, from_jolt, to_jolt};
use crate::ground::Ground;
use crate::ragdoll::Ragdoll;
use crate::{PhysicsError, refused};

/// The most seconds that one call catches up on. A slower machine runs in slow motion rather than ever slower.
const LONGEST_ADVANCE: f64 = 0.25;

/// Room for each dynamic body's contacts, and the bytes of scratch memory that a step needs for one contact.
const CONTACTS_PER_BODY: u32 = 16;
const SCRATCH_PER_CONTACT: u32 = 1024;

/// The metres around a moving body's middle within which the terrain has collision.
const BODY_MARGIN: f64 = 10.0;

/// The most edges in a view of the colliders.
const MAX_LINES: usize = 2_000_000;

/// sRGB.
const STATIC: [u8; 4] = [40, 140, 255, 255];
const MOVING: [u8; 4] = [255, 140, 20, 255];
const ASLEEP: [u8; 4] = [40, 220, 90, 255];

/// Where a ray first meets a body.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RayHit {
    /// The body's node.
    pub node: NodeId,
    /// Metres from the ray's start.
    pub distance: f64,
    /// The outward normal.
    pub normal: DVec3,
}

/// A scene's rigid bodies.
pub struct Physics {
    pub(crate) jolt: PhysicsWorld,
    links: Vec<Link>,
    /// The place among those of each that is in the simulation.
    live: HashMap<BodyId, usize>,
    ground: Option<Ground>,
    /// Where Jolt's origin lies in the world. It moves only if the scene has a terrain.
    pub(crate) frame: DVec3,
    pub(crate) follows: bool,
    /// By their characters' nodes.
    pub(crate) ragdolls: BTreeMap<NodeId, Ragdoll>,
    pub(crate) ragdoll_layer: ObjectLayer,
    /// Seconds that have passed but do not yet fill a step.
    owed: f64,
}

impl Physics {
    /// Restores the shapes in `pack`, and places a body at each of the world's nodes that has one.
    ///
    /// Jolt trusts the bytes of a shape. Damage is caught, but a pack from an attacker is as dangerous as a program.
    pub fn new(pack: &Pack, world: &World) -> Result<Self, PhysicsError> {
        let dynamic = world.bodies().filter(|(_, body)| body.motion == Motion::Dynamic).count() as u32;
        let ground = Ground::new(pack, world)?;
        let (ragdolls, (layers, ragdoll_layer)) = (world.ragdoll_count() as u32, layers());
        let contacts = (dynamic + ragdolls * RAGDOLL_BODIES).saturating_mul(CONTACTS_PER_BODY);
        let contacts = contacts.clamp(10_240, WorldSettings::MAX_CONTACT_CONSTRAINTS);
        let tiles = ground.as_ref().map_or(0, |_| Ground::most_bodies(dynamic + ragdolls));
        let settings = WorldSettings::default()
            .layers(layers)
            .max_bodies(world.bodies().count().max(1) as u32 + ragdolls * RAGDOLL_BODIES + tiles)
            .max_contact_constraints(contacts)
            .max_body_pairs(4 * contacts)
            .temp_allocator_size(contacts * SCRATCH_PER_CONTACT)
            // Jolt's 2 cm shows as props sunk into the floor.
            .penetration_slop(0.002);
        let (jolt, links, follows) =
            (PhysicsWorld::new(settings).map_err(refused)?, bodies::links(pack, world)?, world.surface().is_some());
        let (live, ragdolls, frame) = Default::default();
        let mut physics = Self { jolt, links, live, ground, frame, follows, ragdolls, ragdoll_layer, owed: 0.0 };
        physics.enter_all()?;
        physics.follow(DVec3::ZERO, 0.0).map(|()| physics)
    }

    fn enter_all(&mut self) -> Result<(), PhysicsError> {
        for (index, link) in self.links.iter().enumerate() {
            if !self.follows || (link.position - self.frame).abs().max_element() <= REACH {
                self.live.insert(link.enter(&mut self.jolt, self.frame)?, index);
            }
        }
        self.jolt.optimize_broad_phase();
        Ok(())
    }

    /// In a scene with a terrain: keeps its collision within `distance` of the viewer and under what moves, and
    /// shifts the origin to stay near the viewer. Bodies that are more than 3 km from that wait until it returns.
    pub fn follow(&mut self, viewer: DVec3, distance: f64) -> Result<(), PhysicsError> {
        if !self.follows {
            return Ok(());
        }
        let (shifts, mut moving) = ((viewer - self.frame).abs().max_element() > SLACK, Vec::new());
        // In the scene's order, as Jolt's results depend on the order of its bodies.
        for (index, id) in self.live.iter().map(|(&id, &index)| (index, id)).collect::<BTreeMap<_, _>>() {
            if shifts || from_jolt(self.jolt.body(id).map_err(refused)?.position()).abs().max_element() > REACH + SLACK
            {
                self.links[index].leave(&mut self.jolt, id, self.frame)?;
                self.live.remove(&id);
            }
        }
        if shifts {
            // The next step makes them again, from the pose and the speed that they have.
            self.remove_ragdolls(|_, _| true)?;
            self.ground.iter_mut().try_for_each(|ground| ground.cover(&mut self.jolt, self.frame, None, &[]))?;
            self.frame = viewer.round();
            self.enter_all()?;
        }
        let dynamic = self.live.iter().filter(|(_, index)| self.links[**index].motion == Motion::Dynamic);
        for id in dynamic.map(|(&id, _)| id).chain(self.ragdolls.values().map(|ragdoll| ragdoll.bodies[0])) {
            let body = self.jolt.body(id).map_err(refused)?;
            moving.push((
                self.frame + from_jolt(body.position()),
                BODY_MARGIN + from_jolt(body.linear_velocity()).length() * LONGEST_ADVANCE,
            ));
        }
        self.ground
            .iter_mut()
            .try_for_each(|ground| ground.cover(&mut self.jolt, self.frame, Some((viewer, distance)), &moving))
    }

    /// The terrain's heightfields that are resident.
    pub fn ground_tiles(&self) -> usize {
        self.ground.as_ref().map_or(0, Ground::count)
    }

    /// The heightfields that could not be made or read since the last call. There is a hole in their place.
    pub fn take_faults(&mut self) -> Vec<FileError> {
        self.ground.as_mut().map_or(Vec::new(), |ground| std::mem::take(&mut ground.faults))
    }

    /// Absent for the terrain's and ragdolls'.
    pub(crate) fn link(&self, id: BodyId) -> Option<&Link> {
        self.live.get(&id).map(|&index| &self.links[index])
    }

    /// Takes every step that fits the time so far, moves the dynamic bodies' nodes, and tells characters where their
    /// ragdolls lie.
    pub fn advance(&mut self, seconds: f64, settings: &PhysicsSettings, world: &mut World) -> Result<(), PhysicsError> {
        if settings.paused {
            return Ok(());
        }
        self.set_gravity(settings.gravity)?;
        self.match_ragdolls(world)?;
        let step = 1.0 / f64::from(settings.steps_per_second);
        self.owed += seconds.clamp(0.0, LONGEST_ADVANCE);
        let (mut moved, mut afloat) = (BTreeSet::new(), Vec::new());
        if world.sea().is_some() {
            let live = self.live.iter().map(|(&id, &index)| (index, id));
            afloat.extend(live.filter(|&(index, _)| self.links[index].motion == Motion::Dynamic));
            // In the scene's order, as Jolt's results depend on the order in which bodies wake.
            afloat.sort_unstable();
        }
        // Sums of frame times fall a rounding error short of the step that they make up.
        while self.owed >= step * (1.0 - 1e-9) {
            if let Some(sea) = world.sea() {
                let water = Water { sea, world, time: sea.time - self.owed, step: step as f32, frame: self.frame };
                afloat.iter().try_for_each(|&(index, id)| water.float(&mut self.jolt, id, &self.links[index]))?;
            }
            self.owed -= step;
            // Those that a step wakes are active after it, and those that it puts to sleep are before it.
            moved.extend(self.jolt.active_body_poses().iter().map(|pose| pose.id));
            if !self.jolt.step(step as f32).map_err(refused)?.is_complete() {
                return Err(refused(format!(
                    "the bodies have more than {CONTACTS_PER_BODY} contacts each; do they overlap?"
                )));
            }
            for pose in self.jolt.active_body_poses() {
                moved.insert(pose.id);
                // What has fallen out of Jolt's range stays there.
                if from_jolt(pose.position).abs().max_element() > f64::from(MAX_POSITION)
                    && self.link(pose.id).is_some()
                {
                    self.jolt.body_mut(pose.id).and_then(|mut body| body.deactivate()).map_err(refused)?;
                }
            }
        }
        let place = |id: BodyId| {
            let (body, link) = (self.jolt.body(id).map_err(refused)?, &self.links[self.live[&id]]);
            let local = world.parent_to_world(link.node).inverse()
                * link.to_world(self.frame + from_jolt(body.position()), body.rotation());
            Ok((link.node, Transform::Matrix(local)))
        };
        let linked = moved.into_iter().filter(|id| self.live.contains_key(id));
        let places = linked.map(place).collect::<Result<Vec<_>, PhysicsError>>()?;
        places.into_iter().for_each(|(node, transform)| world.set_transform(node, transform));
        self.report_ragdolls(world)
    }

    /// Sleeping bodies would not notice a change, so it wakes them.
    fn set_gravity(&mut self, downwards: f32) -> Result<(), PhysicsError> {
        if self.jolt.gravity().y != -downwards {
            self.jolt.set_gravity([0.0, -downwards, 0.0].into()).map_err(refused)?;
            let [low, high] = [-MAX_POSITION, MAX_POSITION].map(|end| [end; 3].into());
            self.jolt.activate_bodies_in_box(low, high).map_err(refused)?;
        }
        Ok(())
    }

    /// The first body on the way from `from` to `to`. A convex shape is solid, and a mesh is hit from either side.
    pub fn cast_ray(&self, from: DVec3, to: DVec3) -> Result<Option<RayHit>, PhysicsError> {
        let hit =
            self.jolt.cast_ray(&RayCast::new(to_jolt(from - self.frame), to_jolt(to - from)), &QueryFilter::new());
        Ok(hit.map_err(refused)?.and_then(|hit| {
            let node = self.link(hit.body).map(|link| link.node).or_else(|| self.fallen_owner(hit.body));
            let node = node.or(self.ground.as_ref().map(|ground| ground.node))?;
            Some(RayHit { node, distance: hit.distance.into(), normal: from_jolt(hit.normal) })
        }))
    }

    /// The edges of the shapes, as Jolt has them, coloured by what each body is doing.
    pub fn collider_lines(&self) -> Result<Vec<Line>, PhysicsError> {
        let everywhere = DebugLineSettings::new([0.0; 3].into(), 2.0 * MAX_POSITION).max_lines(MAX_LINES);
        let drawn = self.jolt.debug_lines(&everywhere, &QueryFilter::new()).map_err(refused)?;
        let mut lines = Vec::with_capacity(drawn.lines().len());
        for own in drawn.lines().chunk_by(|a, b| a.body == b.body) {
            let unlinked =
                if self.jolt.ragdoll_of_body(own[0].body).is_some() { Motion::Dynamic } else { Motion::Static };
            let color = match self.link(own[0].body).map_or(unlinked, |link| link.motion) {
                Motion::Dynamic if self.jolt.body(own[0].body).map_err(refused)?.is_active() => MOVING,
                Motion::Dynamic => ASLEEP,
                _ => STATIC,
            };
            lines.extend(
                own.iter()
                    .map(|line| Line { ends: [line.from, line.to].map(|end| self.frame + from_jolt(end)), color }),
            );
        }
        Ok(lines)
    }
}
