//! The Jolt simulation: which bodies are in it, and where its floating origin lies.
//!
//! A link ([`BodyLink`]) ties a node to its rigid body, whether or not that body is in the
//! simulation now. A body's `index` is its position in `Physics::links`.

mod characters;
mod controllers;
mod joints;
mod step;

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;

use cookhouse_formats::pack::Pack;
use cookhouse_formats::scene::Motion;
use cookhouse_formats::{FileError, FormatError};
use cookhouse_world::{NodeId, World};
use glam::DVec3;
use oxijolt::limits::MAX_POSITION;
use oxijolt::{BodyId, EventSettings, PhysicsWorld, WorldSettings};

use crate::bodies::{self, BodyLink, BodyState};
use crate::controllers::CharacterController;
use crate::error::{PhysicsError, physics_error};
use crate::ground::TerrainCollision;
use crate::joints::Joint;
use crate::jolt_space::{REBASE_DISTANCE, Region, SIMULATION_RANGE};
use crate::layers::Layers;
use crate::props::PropCollision;
use crate::ragdoll::Ragdoll;

/// The most seconds that one call catches up on. A machine that cannot keep up runs in slow motion,
/// rather than falling further behind with each frame.
pub(crate) const MAX_ADVANCE_SECONDS: f64 = 0.25;

/// The initial contact capacity: `CONTACTS_PER_BODY` for each dynamic body, and at least
/// `MIN_CONTACT_CAPACITY`.
const CONTACTS_PER_BODY: u32 = 16;
const MIN_CONTACT_CAPACITY: u32 = 10_240;

/// The capacity for the broad phase's pairs of bodies, as a multiple of the contact capacity.
const BODY_PAIRS_PER_CONTACT: u32 = 4;
/// The number of capsules in one ragdoll.
const BODIES_PER_RAGDOLL: u32 = 12;

/// The bytes of temporary memory that a step needs for each contact.
const SCRATCH_PER_CONTACT: u32 = 1024;

/// How far bodies may sink into each other, in metres. Jolt's default of 2 cm shows as props sunk
/// into the floor.
const PENETRATION_SLOP: f32 = 0.002;

/// The metres around a moving body's middle within which the terrain and its props have collision.
const BODY_MARGIN: f64 = 10.0;

/// A scene's rigid bodies.
pub struct Physics {
    pub(crate) jolt: PhysicsWorld,
    settings: WorldSettings,
    /// The contact capacity that a restarted simulation begins with, and the current capacity.
    initial_contact_capacity: u32,
    contact_capacity: u32,
    /// Whether a step has had more contacts than there can be room for, and whether that has been
    /// reported.
    has_lost_contacts: bool,
    has_reported_loss: bool,
    pack_path: PathBuf,
    /// The last arguments of [`Self::stream_collision`].
    viewer: DVec3,
    view_distance: f64,
    pub(crate) layers: Layers,
    /// The bodies, sorted by node, since Jolt's results depend on the order of its bodies.
    pub(crate) links: Vec<BodyLink>,
    /// The indices into `links` of the dynamic bodies.
    dynamic_links: Vec<usize>,
    /// The index into `links` of each body that is in the simulation.
    link_by_body: HashMap<BodyId, usize>,
    pub(crate) ground: Option<TerrainCollision>,
    /// The node that queries report for the terrain and its props.
    pub(crate) terrain: Option<NodeId>,
    props: PropCollision,
    pub(crate) joints: Vec<Joint>,
    /// Ragdolls and controllers are keyed by their characters' nodes.
    pub(crate) ragdolls: BTreeMap<NodeId, Ragdoll>,
    pub(crate) controllers: BTreeMap<NodeId, CharacterController>,
    /// Where Jolt's origin lies in the world. It moves only if the scene has a terrain.
    pub(crate) jolt_origin: DVec3,
    /// Whether the origin follows the viewer, as it does in a scene with a terrain.
    pub(crate) has_floating_origin: bool,
    /// Seconds that have passed but do not yet fill a step.
    accumulator: f64,
    /// The number of bodies that have been added again since Jolt's broad phase was last rebuilt.
    readded_bodies: usize,
}

fn with_contact_capacity(settings: &WorldSettings, contact_capacity: u32) -> WorldSettings {
    let settings = settings
        .clone()
        .max_contact_constraints(contact_capacity)
        .max_body_pairs(BODY_PAIRS_PER_CONTACT * contact_capacity);
    settings.temp_allocator_size(contact_capacity * SCRATCH_PER_CONTACT)
}

impl Physics {
    /// Restores the shapes in `pack`, and places a body at each of the world's nodes that has one.
    ///
    /// Jolt trusts the bytes of a shape. Accidental corruption is detected, but a pack from an
    /// attacker is as dangerous as a program.
    pub fn new(pack: &Pack, world: &World) -> Result<Self, PhysicsError> {
        let links = bodies::links(pack, world)?;
        let ground = TerrainCollision::new(pack, world)?;
        let props = PropCollision::new(pack, world)?;
        let joints = Joint::all(world, &links);
        let controllers = CharacterController::all(world);
        let (collisions, layers) = Layers::new();
        let dynamic_links: Vec<usize> = (0..links.len())
            .filter(|&index| links[index].motion == Motion::Dynamic)
            .collect();
        let dynamic_count = dynamic_links.len() as u32;
        let ragdoll_count = world.ragdoll_count() as u32;
        let ragdoll_bodies = ragdoll_count * BODIES_PER_RAGDOLL;
        // A joint may have an anchor body, and a controller has an inner body.
        let helper_bodies = (joints.len() + controllers.len()) as u32;
        let tile_bodies = match ground {
            Some(_) => TerrainCollision::max_bodies(dynamic_count + ragdoll_count + helper_bodies),
            None => 0,
        };
        let max_bodies = links.len().max(1) as u32
            + ragdoll_bodies
            + helper_bodies
            + tile_bodies
            + props.max_bodies();
        let contact_capacity = (dynamic_count + ragdoll_bodies)
            .saturating_mul(CONTACTS_PER_BODY)
            .clamp(MIN_CONTACT_CAPACITY, WorldSettings::MAX_CONTACT_CONSTRAINTS);
        let settings = WorldSettings::default()
            .layers(collisions)
            .max_bodies(max_bodies)
            .penetration_slop(PENETRATION_SLOP);
        let jolt = PhysicsWorld::new(with_contact_capacity(&settings, contact_capacity))
            .map_err(physics_error)?;
        let mut physics = Self {
            jolt,
            settings,
            initial_contact_capacity: contact_capacity,
            contact_capacity,
            has_lost_contacts: false,
            has_reported_loss: false,
            pack_path: pack.path().into(),
            viewer: DVec3::ZERO,
            view_distance: 0.0,
            layers,
            dynamic_links,
            links,
            link_by_body: HashMap::new(),
            ground,
            terrain: world.terrain_node(),
            props,
            joints,
            ragdolls: BTreeMap::new(),
            controllers,
            jolt_origin: DVec3::ZERO,
            has_floating_origin: world.surface().is_some(),
            accumulator: 0.0,
            readded_bodies: 0,
        };
        physics.add_all_bodies()?;
        physics.stream_collision(DVec3::ZERO, 0.0)?;
        Ok(physics)
    }

    /// Whether a point is near enough to the origin to be simulated.
    pub(crate) fn is_in_range(&self, point: DVec3) -> bool {
        let range = if self.has_floating_origin {
            SIMULATION_RANGE
        } else {
            MAX_POSITION.into()
        };
        (point - self.jolt_origin).abs().max_element() <= range
    }

    /// Adds a body to the simulation, unless it is there already, is absent from the game, or is
    /// out of range.
    fn add_body(&mut self, index: usize) -> Result<(), PhysicsError> {
        let link = &self.links[index];
        if link.id.is_none() && !link.is_absent && self.is_in_range(link.state.position) {
            let id = self.links[index].add_to(&mut self.jolt, self.jolt_origin)?;
            self.link_by_body.insert(id, index);
        }
        Ok(())
    }

    fn add_all_bodies(&mut self) -> Result<(), PhysicsError> {
        for index in 0..self.links.len() {
            self.add_body(index)?;
        }
        self.rebuild_broad_phase();
        Ok(())
    }

    fn rebuild_broad_phase(&mut self) {
        self.jolt.optimize_broad_phase();
        self.readded_bodies = 0;
    }

    /// Adds a body between steps. Each such body takes room in Jolt's tree that only a rebuild
    /// frees, and Jolt aborts when it has none left.
    fn readd_body(&mut self, index: usize) -> Result<(), PhysicsError> {
        self.add_body(index)?;
        self.readded_bodies += 1;
        if self.readded_bodies > self.jolt.body_count() as usize / 2 {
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
            self.remove_body(index)
        } else {
            self.readd_body(index)
        }
    }

    /// Teleports a body, and wakes the bodies that touch it at its old and its new position.
    pub(crate) fn teleport_body(
        &mut self,
        index: usize,
        state: BodyState,
    ) -> Result<(), PhysicsError> {
        self.remove_body(index)?;
        self.links[index].state = state;
        if self.links[index].motion == Motion::Static {
            // Jolt wakes a body's neighbours when it is removed, and offers no other way to wake
            // them. So the body is added at its new position and removed once, to wake the bodies
            // there.
            self.readd_body(index)?;
            self.remove_body(index)?;
        }
        self.readd_body(index)
    }

    /// Moves each static body whose node has moved since the last call.
    pub(crate) fn sync_static_bodies(&mut self, world: &mut World) -> Result<(), PhysicsError> {
        for node in world.take_moved_static_bodies() {
            let Some(index) = self.link_index(node) else {
                continue;
            };
            let state = self.links[index].resting_at(&world.to_world(node));
            if state != self.links[index].state {
                self.teleport_body(index, state)?;
            }
        }
        Ok(())
    }

    /// A body's current pose and velocity.
    pub(crate) fn body_state(&self, index: usize) -> Result<BodyState, PhysicsError> {
        let link = &self.links[index];
        match link.id {
            Some(id) if link.motion == Motion::Dynamic => {
                BodyState::of(&self.jolt, id, self.jolt_origin)
            }
            _ => Ok(link.state),
        }
    }

    /// Removes a body and its joints from the simulation, and stores its state.
    pub(crate) fn remove_body(&mut self, index: usize) -> Result<(), PhysicsError> {
        self.links[index].state = self.body_state(index)?;
        let Some(id) = self.links[index].id.take() else {
            return Ok(());
        };
        for joint in self.joints.iter_mut().filter(|joint| joint.involves(index)) {
            joint.remove_from(&mut self.jolt)?;
        }
        self.link_by_body.remove(&id);
        self.jolt.remove_body(id).map_err(physics_error)
    }

    /// Copies every body's state out of Jolt, and forgets the bodies' ids. [`Self::restart`] must
    /// follow.
    pub(crate) fn capture_states(&mut self) -> Result<(), PhysicsError> {
        for index in 0..self.links.len() {
            self.links[index].state = self.body_state(index)?;
            self.links[index].id = None;
        }
        Ok(())
    }

    /// Starts a new Jolt world around `jolt_origin` from the bodies' stored states. Nothing else
    /// carries over, not even cached contacts, so the steps that follow are the same in any
    /// process.
    pub(crate) fn restart(&mut self, jolt_origin: DVec3, gravity: f32) -> Result<(), PhysicsError> {
        self.restart_with_capacity(jolt_origin, gravity, self.initial_contact_capacity)
    }

    fn restart_with_capacity(
        &mut self,
        jolt_origin: DVec3,
        gravity: f32,
        contact_capacity: u32,
    ) -> Result<(), PhysicsError> {
        let settings = with_contact_capacity(&self.settings, contact_capacity)
            .gravity([0.0, -gravity, 0.0].into());
        self.jolt = PhysicsWorld::new(settings).map_err(physics_error)?;
        self.contact_capacity = contact_capacity;
        self.jolt_origin = jolt_origin;
        self.link_by_body = HashMap::new();
        self.ragdolls = BTreeMap::new();
        if let Some(ground) = &mut self.ground {
            ground.forget_bodies();
        }
        self.props.forget_bodies();
        for joint in &mut self.joints {
            joint.forget_jolt_ids();
        }
        for controller in self.controllers.values_mut() {
            controller.forget_jolt_ids();
        }
        self.add_all_bodies()
    }

    /// Sets the number of threads that steps use from the next restart on. It never changes a
    /// result.
    pub(crate) fn set_threads(&mut self, threads: u32) {
        let settings = self.settings.clone();
        self.settings = if threads <= 1 {
            settings.single_threaded()
        } else {
            settings.worker_threads(threads - 1)
        };
    }

    /// In a scene with a terrain: keeps its collision within `distance` of the viewer and under
    /// moving bodies, and shifts the origin to stay near the viewer. Bodies that are more than 3 km
    /// from the origin are suspended until the viewer returns.
    pub fn stream_collision(&mut self, viewer: DVec3, distance: f64) -> Result<(), PhysicsError> {
        if !self.has_floating_origin {
            return Ok(());
        }
        self.viewer = viewer;
        self.view_distance = distance;
        if (viewer - self.jolt_origin).abs().max_element() > REBASE_DISTANCE {
            self.capture_states()?;
            self.restart(viewer.round(), -self.jolt.gravity().y)?;
        }
        let moving = self.regions_around_moving_bodies()?;
        if let Some(ground) = &mut self.ground {
            let view = Region {
                center: viewer,
                radius: distance,
            };
            ground.update_resident(&mut self.jolt, self.jolt_origin, view, &moving)?;
        }
        self.props
            .update_resident(&mut self.jolt, self.jolt_origin, &moving)
    }

    /// The regions that need collision because something moves in them. On the way, it removes the
    /// dynamic bodies that have left the simulation's range.
    fn regions_around_moving_bodies(&mut self) -> Result<Vec<Region>, PhysicsError> {
        let reachable = |state: BodyState| Region {
            center: state.position,
            radius: BODY_MARGIN + f64::from(state.velocity.length()) * MAX_ADVANCE_SECONDS,
        };
        let mut regions = Vec::new();
        for center in self
            .controllers
            .values()
            .filter_map(|controller| controller.position)
        {
            regions.push(Region {
                center,
                radius: BODY_MARGIN,
            });
        }
        for index in 0..self.links.len() {
            if self.links[index].motion == Motion::Dynamic && self.links[index].id.is_some() {
                let state = self.body_state(index)?;
                regions.push(reachable(state));
                if (state.position - self.jolt_origin).abs().max_element()
                    > SIMULATION_RANGE + REBASE_DISTANCE
                {
                    self.remove_body(index)?;
                }
            }
        }
        for ragdoll in self.ragdolls.values() {
            let hips = BodyState::of(&self.jolt, ragdoll.bodies[0], self.jolt_origin)?;
            regions.push(reachable(hips));
        }
        Ok(regions)
    }

    /// The number of the terrain's heightfields that are resident.
    pub fn ground_tiles(&self) -> usize {
        self.ground.as_ref().map_or(0, TerrainCollision::count)
    }

    /// The number of scattered props that have a body now.
    pub fn solid_props(&self) -> usize {
        self.props.count()
    }

    /// Where the simulation's origin lies in the world.
    pub fn origin(&self) -> DVec3 {
        self.jolt_origin
    }

    /// Returns the errors for heightfields and prop regions that failed to load since the last
    /// call. Those areas have no collision. It also reports, once, if contacts have been dropped.
    pub fn take_faults(&mut self) -> Vec<FileError> {
        let mut faults = Vec::new();
        if let Some(ground) = &mut self.ground {
            faults.append(&mut ground.faults);
        }
        faults.append(&mut self.props.faults);
        if self.has_lost_contacts && !std::mem::replace(&mut self.has_reported_loss, true) {
            let error = format!(
                "its bodies have over {} contacts, so some pass through each other",
                self.contact_capacity
            );
            faults.push(FormatError::Io(std::io::Error::other(error)).in_file(&self.pack_path));
        }
        faults
    }

    /// The link of a Jolt body. The bodies of the terrain, props and characters have none.
    pub(crate) fn link(&self, id: BodyId) -> Option<&BodyLink> {
        self.link_by_body.get(&id).map(|&index| &self.links[index])
    }

    /// The index into `links` of a node's body.
    pub(crate) fn link_index(&self, node: NodeId) -> Option<usize> {
        self.links
            .binary_search_by_key(&node, |link| link.node)
            .ok()
    }

    /// Until the next restart, steps record their new contacts for [`Self::take_impacts`].
    pub(crate) fn enable_contact_events(&mut self) {
        if !self.jolt.event_settings().reports_contacts() {
            self.jolt
                .set_event_settings(EventSettings::default().contacts(true));
        }
    }
}
