//! The simulation: what is in it, where its origin lies, and its fixed step.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::PathBuf;

use cookhouse_formats::pack::Pack;
use cookhouse_formats::scene::{Motion, Transform};
use cookhouse_formats::settings::PhysicsSettings;
use cookhouse_formats::{FileError, FormatError};
use cookhouse_world::{NodeId, World};
use glam::DVec3;
use oxijolt::limits::MAX_POSITION;
use oxijolt::{BodyId, EventSettings, PhysicsWorld, WorldSettings};

use crate::bodies::{self, BodyState, Link};
use crate::buoyancy::Water;
use crate::characters::RAGDOLL_BODIES;
use crate::frame::{REACH, SLACK, from_jolt};
use crate::ground::Ground;
use crate::joints::Joint;
use crate::layers::Layers;
use crate::props::Props;
use crate::ragdoll::Ragdoll;
use crate::walkers::Walker;
use crate::{PhysicsError, refused};

/// The most seconds that one call catches up on. A slower machine runs in slow motion rather than ever slower.
pub(crate) const LONGEST_ADVANCE: f64 = 0.25;

/// The contacts up to which a simulation makes more room when it runs out. Each takes about 2 KiB.
const MAX_GROWN_CONTACTS: u32 = 1 << 18;

/// Room for each dynamic body's contacts at first, and the bytes of scratch memory that a step needs for one contact.
const CONTACTS_PER_BODY: u32 = 16;
const SCRATCH_PER_CONTACT: u32 = 1024;

/// The metres around a moving body's middle within which the terrain and its props have collision.
const BODY_MARGIN: f64 = 10.0;

/// A scene's rigid bodies.
pub struct Physics {
    pub(crate) jolt: PhysicsWorld,
    settings: WorldSettings,
    /// The contacts that the simulation has room for when it begins, and now.
    first_contacts: u32,
    contacts: u32,
    /// Whether a step has had more contacts than there can be room for, and whether that has been reported.
    has_lost_contacts: bool,
    has_reported_loss: bool,
    pack_path: PathBuf,
    /// The last arguments of [`Self::follow`].
    viewer: DVec3,
    view_distance: f64,
    pub(crate) layers: Layers,
    /// In the order of their nodes, as Jolt's results depend on the order of its bodies.
    pub(crate) links: Vec<Link>,
    /// The places among those of the dynamic ones.
    dynamic: Vec<usize>,
    /// The place among those of each that is in the simulation.
    live: HashMap<BodyId, usize>,
    pub(crate) ground: Option<Ground>,
    /// The node of the ground and its props.
    pub(crate) terrain: Option<NodeId>,
    props: Props,
    pub(crate) joints: Vec<Joint>,
    /// By their characters' nodes.
    pub(crate) ragdolls: BTreeMap<NodeId, Ragdoll>,
    pub(crate) walkers: BTreeMap<NodeId, Walker>,
    /// Where Jolt's origin lies in the world. It moves only if the scene has a terrain.
    pub(crate) frame: DVec3,
    pub(crate) follows: bool,
    /// Seconds that have passed but do not yet fill a step.
    owed: f64,
    /// The bodies that have been put back in since Jolt's broad phase was last rebuilt.
    reentries: usize,
}

fn with_room(settings: &WorldSettings, contacts: u32) -> WorldSettings {
    let settings = settings
        .clone()
        .max_contact_constraints(contacts)
        .max_body_pairs(4 * contacts);
    settings.temp_allocator_size(contacts * SCRATCH_PER_CONTACT)
}

impl Physics {
    /// Restores the shapes in `pack`, and places a body at each of the world's nodes that has one.
    ///
    /// Jolt trusts the bytes of a shape. Damage is caught, but a pack from an attacker is as dangerous as a program.
    pub fn new(pack: &Pack, world: &World) -> Result<Self, PhysicsError> {
        let links = bodies::links(pack, world)?;
        let ground = Ground::new(pack, world)?;
        let props = Props::new(pack, world)?;
        let joints = Joint::all(world, &links);
        let walkers = Walker::all(world);
        let (collisions, layers) = Layers::new();
        let dynamic = links
            .iter()
            .filter(|link| link.motion == Motion::Dynamic)
            .count() as u32;
        let ragdolls = world.ragdoll_count() as u32;
        let others = (joints.len() + walkers.len()) as u32;
        let contacts = (dynamic + ragdolls * RAGDOLL_BODIES).saturating_mul(CONTACTS_PER_BODY);
        let contacts = contacts.clamp(10_240, WorldSettings::MAX_CONTACT_CONSTRAINTS);
        let tiles = ground
            .as_ref()
            .map_or(0, |_| Ground::most_bodies(dynamic + ragdolls + others));
        let settings = WorldSettings::default()
            .layers(collisions)
            .max_bodies(
                links.len().max(1) as u32
                    + ragdolls * RAGDOLL_BODIES
                    + others
                    + tiles
                    + props.most_bodies(),
            )
            // Jolt's 2 cm shows as props sunk into the floor.
            .penetration_slop(0.002);
        let jolt = PhysicsWorld::new(with_room(&settings, contacts)).map_err(refused)?;
        let follows = world.surface().is_some();
        let (live, ragdolls, frame, owed) = Default::default();
        let terrain = world.terrain_node();
        let mut physics = Self {
            jolt,
            settings,
            first_contacts: contacts,
            contacts,
            has_lost_contacts: false,
            has_reported_loss: false,
            pack_path: pack.path().into(),
            viewer: DVec3::ZERO,
            view_distance: 0.0,
            layers,
            dynamic: (0..links.len())
                .filter(|&index| links[index].motion == Motion::Dynamic)
                .collect(),
            links,
            live,
            ground,
            terrain,
            props,
            joints,
            ragdolls,
            walkers,
            frame,
            follows,
            owed,
            reentries: 0,
        };
        physics.enter_all()?;
        physics.follow(DVec3::ZERO, 0.0).map(|()| physics)
    }

    /// Whether a point is near enough to the origin to be simulated.
    pub(crate) fn reaches(&self, point: DVec3) -> bool {
        (point - self.frame).abs().max_element()
            <= if self.follows {
                REACH
            } else {
                MAX_POSITION.into()
            }
    }

    fn enter(&mut self, index: usize) -> Result<(), PhysicsError> {
        let link = &self.links[index];
        if link.id.is_none() && !link.is_absent && self.reaches(link.state.position) {
            self.live
                .insert(self.links[index].enter(&mut self.jolt, self.frame)?, index);
        }
        Ok(())
    }

    fn enter_all(&mut self) -> Result<(), PhysicsError> {
        for index in 0..self.links.len() {
            self.enter(index)?;
        }
        self.rebuild_broad_phase();
        Ok(())
    }

    fn rebuild_broad_phase(&mut self) {
        self.jolt.optimize_broad_phase();
        self.reentries = 0;
    }

    /// Puts a body in between steps. Each takes room in Jolt's tree that only a rebuild frees, and Jolt aborts when
    /// it has none left.
    fn reenter(&mut self, index: usize) -> Result<(), PhysicsError> {
        self.enter(index)?;
        self.reentries += 1;
        if self.reentries > self.jolt.body_count() as usize / 2 {
            self.rebuild_broad_phase();
        }
        Ok(())
    }

    /// Takes a body out of the game, or brings it back.
    pub(crate) fn set_absent(&mut self, index: usize, is_absent: bool) -> Result<(), PhysicsError> {
        if std::mem::replace(&mut self.links[index].is_absent, is_absent) == is_absent {
            return Ok(());
        }
        if is_absent {
            self.leave(index)
        } else {
            self.reenter(index)
        }
    }

    /// Puts a body somewhere else at once, and wakes what it has left and what it has come to touch.
    pub(crate) fn place(&mut self, index: usize, state: BodyState) -> Result<(), PhysicsError> {
        self.leave(index)?;
        self.links[index].state = state;
        if self.links[index].motion == Motion::Static {
            // Jolt wakes a body's neighbours when it is removed, and has no other way to name them.
            self.reenter(index)?;
            self.leave(index)?;
        }
        self.reenter(index)
    }

    /// Moves each static body to where its node has gone, whatever has moved that.
    pub(crate) fn follow_static_nodes(&mut self, world: &mut World) -> Result<(), PhysicsError> {
        for node in world.take_moved_static_bodies() {
            let Some(index) = self.index_of(node) else {
                continue;
            };
            let state = self.links[index].resting_at(&world.to_world(node));
            if state != self.links[index].state {
                self.place(index, state)?;
            }
        }
        Ok(())
    }

    /// How a body stands now.
    pub(crate) fn state(&self, index: usize) -> Result<BodyState, PhysicsError> {
        let link = &self.links[index];
        link.id
            .filter(|_| link.motion == Motion::Dynamic)
            .map_or(Ok(link.state), |id| {
                BodyState::of(&self.jolt, id, self.frame)
            })
    }

    /// Takes a body out, and remembers how it was moving.
    pub(crate) fn leave(&mut self, index: usize) -> Result<(), PhysicsError> {
        self.links[index].state = self.state(index)?;
        let Some(id) = self.links[index].id.take() else {
            return Ok(());
        };
        for joint in self.joints.iter_mut().filter(|joint| joint.holds(index)) {
            joint.leave(&mut self.jolt)?;
        }
        self.live.remove(&id);
        self.jolt.remove_body(id).map_err(refused)
    }

    /// Notes how every body stands, and forgets that they are in the simulation. [`Self::begin_again`] must follow.
    pub(crate) fn stop(&mut self) -> Result<(), PhysicsError> {
        for index in 0..self.links.len() {
            (self.links[index].state, self.links[index].id) = (self.state(index)?, None);
        }
        Ok(())
    }

    /// Starts a new simulation around `frame` from the bodies' states. It owes nothing else to the old one, whose
    /// contacts Jolt cannot hand out, so what follows is the same in any process.
    pub(crate) fn begin_again(&mut self, frame: DVec3, gravity: f32) -> Result<(), PhysicsError> {
        self.begin_with_room(frame, gravity, self.first_contacts)
    }

    fn begin_with_room(
        &mut self,
        frame: DVec3,
        gravity: f32,
        contacts: u32,
    ) -> Result<(), PhysicsError> {
        let settings = with_room(&self.settings, contacts).gravity([0.0, -gravity, 0.0].into());
        self.jolt = PhysicsWorld::new(settings).map_err(refused)?;
        self.contacts = contacts;
        self.frame = frame;
        self.live = HashMap::new();
        self.ragdolls = BTreeMap::new();
        self.ground.iter_mut().for_each(Ground::forget_bodies);
        self.props.forget_bodies();
        self.joints.iter_mut().for_each(Joint::forget);
        self.walkers.values_mut().for_each(Walker::forget);
        self.enter_all()
    }

    /// The threads that help with steps, from the next time that it begins again. They never change a result.
    pub(crate) fn set_threads(&mut self, threads: u32) {
        let settings = self.settings.clone();
        self.settings = if threads <= 1 {
            settings.single_threaded()
        } else {
            settings.worker_threads(threads - 1)
        };
    }

    /// In a scene with a terrain: keeps its collision within `distance` of the viewer and under what moves, and
    /// shifts the origin to stay near the viewer. Bodies that are more than 3 km from that wait until it returns.
    pub fn follow(&mut self, viewer: DVec3, distance: f64) -> Result<(), PhysicsError> {
        if !self.follows {
            return Ok(());
        }
        self.viewer = viewer;
        self.view_distance = distance;
        if (viewer - self.frame).abs().max_element() > SLACK {
            self.stop()?;
            self.begin_again(viewer.round(), -self.jolt.gravity().y)?;
        }
        let mut moving: Vec<_> = self
            .walkers
            .values()
            .filter_map(|walker| walker.place)
            .map(|place| (place, BODY_MARGIN))
            .collect();
        for index in 0..self.links.len() {
            if self.links[index].motion == Motion::Dynamic && self.links[index].id.is_some() {
                let BodyState {
                    position, velocity, ..
                } = self.state(index)?;
                moving.push((
                    position,
                    BODY_MARGIN + f64::from(velocity.length()) * LONGEST_ADVANCE,
                ));
                if (position - self.frame).abs().max_element() > REACH + SLACK {
                    self.leave(index)?;
                }
            }
        }
        for ragdoll in self.ragdolls.values() {
            let BodyState {
                position, velocity, ..
            } = BodyState::of(&self.jolt, ragdoll.bodies[0], self.frame)?;
            moving.push((
                position,
                BODY_MARGIN + f64::from(velocity.length()) * LONGEST_ADVANCE,
            ));
        }
        self.ground.iter_mut().try_for_each(|ground| {
            ground.cover(&mut self.jolt, self.frame, (viewer, distance), &moving)
        })?;
        self.props.cover(&mut self.jolt, self.frame, &moving)
    }

    /// The terrain's heightfields that are resident.
    pub fn ground_tiles(&self) -> usize {
        self.ground.as_ref().map_or(0, Ground::count)
    }

    /// The scattered props that have a body now.
    pub fn solid_props(&self) -> usize {
        self.props.count()
    }

    /// Where the simulation's origin lies in the world.
    pub fn origin(&self) -> DVec3 {
        self.frame
    }

    /// The heightfields and regions of props that could not be made or read since the last call. There is a hole in
    /// their place. It also says, once, if contacts have been left out.
    pub fn take_faults(&mut self) -> Vec<FileError> {
        let mut faults: Vec<FileError> = self
            .ground
            .iter_mut()
            .flat_map(|ground| ground.faults.drain(..))
            .collect();
        faults.append(&mut self.props.faults);
        if self.has_lost_contacts && !std::mem::replace(&mut self.has_reported_loss, true) {
            let why = format!(
                "its bodies have over {} contacts, so some pass through each other",
                self.contacts
            );
            faults.push(FormatError::Io(std::io::Error::other(why)).in_file(&self.pack_path));
        }
        faults
    }

    /// Absent for the terrain's, props' and characters'.
    pub(crate) fn link(&self, id: BodyId) -> Option<&Link> {
        self.live.get(&id).map(|&index| &self.links[index])
    }

    /// The place of a node's body among the links.
    pub(crate) fn index_of(&self, node: NodeId) -> Option<usize> {
        self.links
            .binary_search_by_key(&node, |link| link.node)
            .ok()
    }

    /// From now until it begins again, steps keep their new contacts for [`Self::take_impacts`].
    pub(crate) fn watch_contacts(&mut self) {
        if !self.jolt.event_settings().reports_contacts() {
            self.jolt
                .set_event_settings(EventSettings::default().contacts(true));
        }
    }

    /// Moves static bodies to where their nodes are. Then takes every step that fits the time so far, moves the dynamic
    /// bodies' nodes, and tells characters where their ragdolls lie.
    pub fn advance(
        &mut self,
        seconds: f64,
        settings: &PhysicsSettings,
        world: &mut World,
    ) -> Result<(), PhysicsError> {
        self.follow_static_nodes(world)?;
        if settings.paused {
            return Ok(());
        }
        self.set_gravity(settings.gravity)?;
        self.match_ragdolls(world)?;
        self.match_joints()?;
        let step = 1.0 / f64::from(settings.steps_per_second);
        self.owed += seconds.clamp(0.0, LONGEST_ADVANCE);
        let mut moved = BTreeSet::new();
        // Sums of frame times fall a rounding error short of the step that they make up.
        while self.owed >= step * (1.0 - 1e-9) {
            if let Some(sea) = world.sea() {
                let water = Water {
                    sea,
                    world,
                    time: sea.time - self.owed,
                    step: step as f32,
                    frame: self.frame,
                };
                let mut afloat = self
                    .links
                    .iter()
                    .filter(|link| link.motion == Motion::Dynamic);
                afloat.try_for_each(|link| {
                    link.id
                        .map_or(Ok(()), |id| water.float(&mut self.jolt, id, link))
                })?;
            }
            self.owed -= step;
            // Those that a step wakes are active after it, and those that it puts to sleep are before it.
            moved.extend(
                self.jolt
                    .active_body_poses()
                    .iter()
                    .filter_map(|pose| self.live.get(&pose.id)),
            );
            self.step(step as f32, world)?;
            for pose in self.jolt.active_body_poses() {
                let Some(index) = self.live.get(&pose.id) else {
                    continue;
                };
                moved.insert(*index);
                // What has fallen out of Jolt's range stays there.
                if from_jolt(pose.position).abs().max_element() > f64::from(MAX_POSITION) {
                    self.jolt
                        .body_mut(pose.id)
                        .and_then(|mut body| body.deactivate())
                        .map_err(refused)?;
                }
            }
        }
        for index in moved {
            let link = &self.links[index];
            let local =
                world.parent_to_world(link.node).inverse() * link.to_world(self.state(index)?);
            world.set_transform(link.node, Transform::Matrix(local));
        }
        self.report_ragdolls(world)
    }

    /// Jolt has a fixed room for contacts, and which ones it drops beyond that depends on its threads. So a step that
    /// runs out is taken again, in a larger simulation.
    fn step(&mut self, seconds: f32, world: &World) -> Result<(), PhysicsError> {
        let before = self
            .dynamic
            .iter()
            .map(|&index| self.state(index))
            .collect::<Result<Vec<_>, _>>()?;
        while !self.jolt.step(seconds).map_err(refused)?.is_complete() {
            if self.contacts >= MAX_GROWN_CONTACTS {
                self.has_lost_contacts = true;
                break;
            }
            let reports_contacts = self.jolt.event_settings().reports_contacts();
            self.stop()?;
            for (&index, &state) in self.dynamic.iter().zip(&before) {
                self.links[index].state = state;
            }
            self.begin_with_room(
                self.frame,
                -self.jolt.gravity().y,
                (4 * self.contacts).min(MAX_GROWN_CONTACTS),
            )?;
            self.follow(self.viewer, self.view_distance)?;
            self.match_ragdolls(world)?;
            self.match_joints()?;
            if reports_contacts {
                self.watch_contacts();
            }
        }
        Ok(())
    }

    /// Sleeping bodies would not notice a change, so it wakes them.
    fn set_gravity(&mut self, downwards: f32) -> Result<(), PhysicsError> {
        if self.jolt.gravity().y != -downwards {
            self.jolt
                .set_gravity([0.0, -downwards, 0.0].into())
                .map_err(refused)?;
            let [low, high] = [-MAX_POSITION, MAX_POSITION].map(|end| [end; 3].into());
            self.jolt
                .activate_bodies_in_box(low, high)
                .map_err(refused)?;
        }
        Ok(())
    }
}
