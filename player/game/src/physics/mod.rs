//! The Jolt simulation: which bodies are in it, and where its floating origin lies.
//!
//! A link ([`BodyLink`]) ties a node to its rigid body, whether or not that body is in the
//! simulation now. A body is identified by its node.

mod characters;
mod controllers;
mod joints;
mod parts;
mod step;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::PathBuf;

use cookhouse_formats::pack::Pack;
use cookhouse_formats::scene::Motion;
use cookhouse_formats::{FileError, FormatError};
use cookhouse_world::{NodeId, ScenePart, World};
use glam::DVec3;
use oxijolt::limits::MAX_POSITION;
use oxijolt::{BodyId, EventSettings, PhysicsWorld, WorldSettings};

use crate::bodies::{BodyLink, BodyState, ShapeCache};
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

/// A simulation has room for a quarter more bodies than it needs, and this many more again. Spawning
/// beyond that restarts it.
const BODY_HEADROOM: u32 = 256;

/// The bytes of temporary memory that a step needs for each contact.
const SCRATCH_PER_CONTACT: u32 = 1024;

/// How far bodies may sink into each other, in metres. Jolt's default of 2 cm shows as props sunk
/// into the floor.
const PENETRATION_SLOP: f32 = 0.002;

/// The metres around a moving body's middle within which the terrain and its props have collision.
const BODY_MARGIN: f64 = 10.0;

/// In a scene with cells, the sphere in which all scenery has its collision. Nothing moves outside it.
#[derive(Clone, Copy)]
struct LoadedScenery {
    center: DVec3,
    radius: f64,
}

impl LoadedScenery {
    const EMPTY: Self = Self {
        center: DVec3::ZERO,
        radius: -1.0,
    };
}

/// A scene's rigid bodies.
pub struct Physics {
    pub(crate) jolt: PhysicsWorld,
    settings: WorldSettings,
    /// How many bodies and contacts the simulation has room for.
    body_capacity: u32,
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
    pub(crate) links: BTreeMap<NodeId, BodyLink>,
    /// The nodes of the dynamic bodies.
    dynamic_links: BTreeSet<NodeId>,
    /// The node of each body that is in the simulation.
    link_by_body: HashMap<BodyId, NodeId>,
    shapes: ShapeCache,
    /// The world's revision of prefabs when unused shapes were last freed.
    prefabs_revision: u64,
    /// The number of characters that can become ragdolls.
    ragdoll_count: u32,
    /// This is `None` in a scene without cells.
    loaded_scenery: Option<LoadedScenery>,
    pub(crate) ground: Option<TerrainCollision>,
    /// The node that queries report for the terrain and its props.
    pub(crate) terrain: Option<NodeId>,
    props: PropCollision,
    /// The joints, in the order of the parts of the world that declare them.
    pub(crate) joints: Vec<Joint>,
    /// Ragdolls and controllers are keyed by their characters' nodes.
    pub(crate) ragdolls: BTreeMap<NodeId, Ragdoll>,
    pub(crate) controllers: BTreeMap<NodeId, CharacterController>,
    /// Where Jolt's origin lies in the world. It moves only if the scene has a terrain or cells.
    pub(crate) jolt_origin: DVec3,
    /// Whether the origin follows the viewer, as it does in a scene with a terrain or cells.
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

/// Whether a world may reach further than Jolt's single precision does.
fn needs_floating_origin(world: &World) -> bool {
    // A scene that was made for cells has such bodies if it is played whole.
    let is_out_of_range = |node| {
        let position = world.to_world(node).translation;
        position.abs().max_element() > MAX_POSITION.into()
    };
    world.surface().is_some()
        || world.cells().is_some()
        || world.bodies().any(|(node, _)| is_out_of_range(node))
}

impl Physics {
    /// Restores the shapes in `pack`, and places a body at each of the world's nodes that has one, those
    /// of spawned instances too.
    ///
    /// Jolt trusts the bytes of a shape. Accidental corruption is detected, but a pack from an
    /// attacker is as dangerous as a program.
    pub fn new(pack: &Pack, world: &World) -> Result<Self, PhysicsError> {
        let (collisions, layers) = Layers::new();
        let settings = WorldSettings::default()
            .layers(collisions)
            .penetration_slop(PENETRATION_SLOP);
        // This empty simulation is replaced below, once the bodies have been counted.
        let jolt = PhysicsWorld::new(with_contact_capacity(&settings, 1).max_bodies(1))
            .map_err(physics_error)?;
        let mut physics = Self {
            jolt,
            settings,
            body_capacity: 0,
            contact_capacity: 0,
            has_lost_contacts: false,
            has_reported_loss: false,
            pack_path: pack.path().into(),
            viewer: DVec3::ZERO,
            view_distance: 0.0,
            layers,
            links: BTreeMap::new(),
            dynamic_links: BTreeSet::new(),
            link_by_body: HashMap::new(),
            shapes: ShapeCache::default(),
            prefabs_revision: world.prefabs_revision(),
            ragdoll_count: 0,
            loaded_scenery: world.cells().is_some().then_some(LoadedScenery::EMPTY),
            ground: TerrainCollision::new(pack, world)?,
            terrain: world.terrain_node(),
            props: PropCollision::new(pack, world)?,
            joints: Vec::new(),
            ragdolls: BTreeMap::new(),
            controllers: BTreeMap::new(),
            jolt_origin: DVec3::ZERO,
            has_floating_origin: needs_floating_origin(world),
            accumulator: 0.0,
            readded_bodies: 0,
        };
        physics.register_part(&ScenePart::main(pack), world)?;
        for spawned in world.spawned() {
            physics.register_part(&spawned.part(), world)?;
        }
        physics.restart(DVec3::ZERO, -physics.jolt.gravity().y)?;
        physics.stream_collision(DVec3::ZERO, 0.0)?;
        Ok(physics)
    }

    /// The most bodies that can be in the simulation at once.
    fn max_bodies(&self) -> u32 {
        // A joint may have an anchor body, and a controller has an inner body.
        let helper_bodies = (self.joints.len() + self.controllers.len()) as u32;
        let movers = self.dynamic_links.len() as u32 + self.ragdoll_count + helper_bodies;
        let tile_bodies = match self.ground {
            Some(_) => TerrainCollision::max_bodies(movers),
            None => 0,
        };
        self.links.len() as u32
            + self.ragdoll_count * BODIES_PER_RAGDOLL
            + helper_bodies
            + tile_bodies
            + self.props.max_bodies()
    }

    /// The contact capacity that a restarted simulation begins with.
    fn initial_contact_capacity(&self) -> u32 {
        (self.dynamic_links.len() as u32 + self.ragdoll_count * BODIES_PER_RAGDOLL)
            .saturating_mul(CONTACTS_PER_BODY)
            .clamp(MIN_CONTACT_CAPACITY, WorldSettings::MAX_CONTACT_CONSTRAINTS)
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

    /// Whether a body belongs in the simulation: it is in the game and in range, and the scenery that
    /// it could touch is loaded.
    fn is_simulated(&self, link: &BodyLink) -> bool {
        let position = link.state.position;
        !link.is_absent
            && self.is_in_range(position)
            && (link.motion != Motion::Dynamic || self.has_scenery_around(position))
    }

    /// Adds a body to the simulation, unless it is there already or does not belong there.
    fn add_body(&mut self, node: NodeId) -> Result<(), PhysicsError> {
        let link = &self.links[&node];
        if link.id.is_none() && self.is_simulated(link) {
            let link = self.links.get_mut(&node).expect("it has just been read");
            let id = link.add_to(&mut self.jolt, self.jolt_origin)?;
            self.link_by_body.insert(id, node);
        }
        Ok(())
    }

    fn add_all_bodies(&mut self) -> Result<(), PhysicsError> {
        for node in Vec::from_iter(self.links.keys().copied()) {
            self.add_body(node)?;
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
    fn readd_body(&mut self, node: NodeId) -> Result<(), PhysicsError> {
        self.add_body(node)?;
        self.readded_bodies += 1;
        if self.readded_bodies > self.jolt.body_count() as usize / 2 {
            self.rebuild_broad_phase();
        }
        Ok(())
    }

    /// Takes a body out of the game, or brings it back.
    pub(crate) fn set_absent(&mut self, node: NodeId, is_absent: bool) -> Result<(), PhysicsError> {
        if std::mem::replace(&mut self.link_mut(node).is_absent, is_absent) == is_absent {
            return Ok(());
        }
        if is_absent {
            self.remove_body(node)
        } else {
            self.readd_body(node)
        }
    }

    /// Teleports a body, and wakes the bodies that touch it at its old and its new position.
    pub(crate) fn teleport_body(
        &mut self,
        node: NodeId,
        state: BodyState,
    ) -> Result<(), PhysicsError> {
        self.remove_body(node)?;
        self.link_mut(node).state = state;
        if self.links[&node].motion == Motion::Static {
            // Jolt wakes a body's neighbours when it is removed, and offers no other way to wake
            // them. So the body is added at its new position and removed once, to wake the bodies
            // there.
            self.readd_body(node)?;
            self.remove_body(node)?;
        }
        self.readd_body(node)
    }

    /// Moves each static body whose node has moved since the last call.
    pub(crate) fn sync_static_bodies(&mut self, world: &mut World) -> Result<(), PhysicsError> {
        for node in world.take_moved_static_bodies() {
            let Some(link) = self.links.get(&node) else {
                continue;
            };
            let state = link.resting_at(&world.to_world(node));
            if state != link.state {
                self.teleport_body(node, state)?;
            }
        }
        Ok(())
    }

    /// A body's current pose and velocity.
    pub(crate) fn body_state(&self, node: NodeId) -> Result<BodyState, PhysicsError> {
        let link = &self.links[&node];
        match link.id {
            Some(id) if link.motion == Motion::Dynamic => {
                BodyState::of(&self.jolt, id, self.jolt_origin)
            }
            _ => Ok(link.state),
        }
    }

    /// Removes a body and its joints from the simulation, and stores its state.
    pub(crate) fn remove_body(&mut self, node: NodeId) -> Result<(), PhysicsError> {
        self.link_mut(node).state = self.body_state(node)?;
        let Some(id) = self.link_mut(node).id.take() else {
            return Ok(());
        };
        for joint in self.joints.iter_mut().filter(|joint| joint.involves(node)) {
            joint.remove_from(&mut self.jolt)?;
        }
        self.link_by_body.remove(&id);
        self.jolt.remove_body(id).map_err(physics_error)
    }

    /// Copies every body's state out of Jolt, and forgets the bodies' ids. [`Self::restart`] must
    /// follow.
    pub(crate) fn capture_states(&mut self) -> Result<(), PhysicsError> {
        for link in self.links.values_mut() {
            if let Some(id) = link.id.take()
                && link.motion == Motion::Dynamic
            {
                link.state = BodyState::of(&self.jolt, id, self.jolt_origin)?;
            }
        }
        Ok(())
    }

    /// Starts a new Jolt world around `jolt_origin` from the bodies' stored states. Nothing else
    /// carries over, not even cached contacts, so the steps that follow are the same in any
    /// process.
    pub(crate) fn restart(&mut self, jolt_origin: DVec3, gravity: f32) -> Result<(), PhysicsError> {
        // Which bodies enter first must not depend on where the viewer was before.
        if let Some(scenery) = &mut self.loaded_scenery {
            *scenery = LoadedScenery::EMPTY;
        }
        self.restart_with_capacity(jolt_origin, gravity, self.initial_contact_capacity())
    }

    /// Restarts in the middle of a step, to get more room. [`Self::capture_states`] must come first.
    fn restart_in_place(
        &mut self,
        contact_capacity: u32,
        world: &World,
    ) -> Result<(), PhysicsError> {
        let reports_contacts = self.jolt.event_settings().reports_contacts();
        self.restart_with_capacity(self.jolt_origin, -self.jolt.gravity().y, contact_capacity)?;
        self.stream_collision(self.viewer, self.view_distance)?;
        self.sync_ragdolls(world)?;
        self.sync_joints()?;
        if reports_contacts {
            self.enable_contact_events();
        }
        Ok(())
    }

    fn restart_with_capacity(
        &mut self,
        jolt_origin: DVec3,
        gravity: f32,
        contact_capacity: u32,
    ) -> Result<(), PhysicsError> {
        let max_bodies = self.max_bodies();
        self.body_capacity = max_bodies + max_bodies / 4 + BODY_HEADROOM;
        let settings = with_contact_capacity(&self.settings, contact_capacity)
            .max_bodies(self.body_capacity)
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

    /// In a scene with a terrain or cells: keeps the terrain's collision within `distance` of the viewer and under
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
            let gravity = -self.jolt.gravity().y;
            self.restart_with_capacity(viewer.round(), gravity, self.initial_contact_capacity())?;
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
        for node in self.dynamic_links.clone() {
            if self.links[&node].id.is_some() {
                let state = self.body_state(node)?;
                regions.push(reachable(state));
                if (state.position - self.jolt_origin).abs().max_element()
                    > SIMULATION_RANGE + REBASE_DISTANCE
                {
                    self.remove_body(node)?;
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
        self.link_by_body.get(&id).map(|node| &self.links[node])
    }

    /// The link of a node that has a body.
    pub(crate) fn link_mut(&mut self, node: NodeId) -> &mut BodyLink {
        self.links.get_mut(&node).expect("the node has a body")
    }

    /// Until the next restart, steps record their new contacts for [`Self::take_impacts`].
    pub(crate) fn enable_contact_events(&mut self) {
        if !self.jolt.event_settings().reports_contacts() {
            self.jolt
                .set_event_settings(EventSettings::default().contacts(true));
        }
    }
}
