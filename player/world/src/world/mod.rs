//! A scene being played. Each child module adds the methods of [`World`] for one subject.

pub(crate) mod animate;
pub(crate) mod characters;
mod contents;
mod fixed_steps;
mod hierarchy;
pub(crate) mod saving;
mod skeleton_lines;
mod terrain;

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use cookhouse_formats::ocean::Seabed;
use cookhouse_formats::pack::Scene;
use cookhouse_formats::scene::{Node, world_transforms};
use cookhouse_formats::terrain::TerrainSurface;
use cookhouse_settings::{OceanSurface, PlayerSettings};
use glam::{DAffine3, DVec2, Vec3};

use crate::animation::rigs::Animation;
use crate::bounds::Bounds;
use crate::interpolation::StepInterpolation;
use crate::name_index::NameIndex;
use crate::node::NodeId;
use crate::outdoors::Climate;
use crate::overlay::{Line, Quad};
use crate::particles::ParticleSystem;
use crate::props::Props;
use crate::sea::{Sea, SeaConditions, Waves};

/// A scene being played: a hierarchy of nodes, some of which are meshes, lights or cameras.
///
/// An *instance* is one mesh to draw. The nodes with a mesh come first, then the slots for props. A
/// prop is a model that is scattered over the terrain.
pub struct World {
    /// Lines that the renderer draws over the picture, such as the edges of colliders.
    pub lines: Vec<Line>,
    /// A game's interface, which the renderer draws over the lines.
    pub quads: Vec<Quad>,
    /// The time of day and the weather.
    pub climate: Climate,

    scene: Scene,
    /// Each node's transform to world space.
    to_world: Vec<DAffine3>,
    /// Every (parent, child) pair of node indices, sorted.
    children: Vec<(u32, u32)>,
    /// This is built by the first search for a name.
    name_index: OnceLock<NameIndex>,
    /// The nodes that [`Self::set_hidden`] has hidden.
    hidden_roots: BTreeSet<NodeId>,
    /// For each node, whether it is at or below one of `hidden_roots`.
    hidden: Vec<bool>,

    // The nodes that have each kind of component, in ascending order.
    mesh_nodes: Vec<NodeId>,
    light_nodes: Vec<NodeId>,
    camera_nodes: Vec<NodeId>,
    occluder_nodes: Vec<NodeId>,
    interior_nodes: Vec<NodeId>,
    path_nodes: Vec<NodeId>,
    fog_nodes: Vec<NodeId>,

    terrain_surface: Option<Arc<TerrainSurface>>,
    /// The X and Z around which the bounds include the terrain.
    terrain_focus: DVec2,
    props: Props,
    sea_bed: Option<Arc<Seabed>>,
    sea: Option<Sea>,
    particles: Vec<ParticleSystem>,
    animation: Animation,

    /// The minimum and maximum corner of each mesh, in its own space.
    mesh_bounds: Vec<[Vec3; 2]>,
    /// This is cleared whenever an instance moves, and computed again on demand.
    cached_bounds: OnceLock<Bounds>,
    cached_initial_bounds: OnceLock<Bounds>,

    /// The seconds that have been simulated.
    time: f64,
    /// How many seconds the nodes that follow a flight path are ahead of `time`.
    path_time_offset: f64,
    interpolation: StepInterpolation,

    revision: u64,
    /// For each instance, the revision at which it last moved.
    moved_at: Vec<u64>,
    /// The contents of `moved_at` as (revision, instance) pairs, for finding what has moved since a
    /// revision.
    moves: BTreeSet<(u64, u32)>,
    moved_static_bodies: BTreeSet<NodeId>,
}

fn nodes_where(scene: &Scene, predicate: fn(&Node) -> bool) -> Vec<NodeId> {
    let mut found = Vec::new();
    for (index, node) in (0..).zip(&scene.nodes) {
        if predicate(node) {
            found.push(NodeId(index));
        }
    }
    found
}

fn parent_child_pairs(scene: &Scene) -> Vec<(u32, u32)> {
    let mut pairs = Vec::new();
    for (child, node) in (0..).zip(&scene.nodes) {
        if let Some(parent) = node.parent {
            pairs.push((parent, child));
        }
    }
    pairs.sort_unstable();
    pairs
}

impl World {
    /// `mesh_bounds` has the minimum and maximum corner of each mesh that the scene's nodes index.
    pub fn new(scene: Scene, mesh_bounds: Vec<[Vec3; 2]>) -> Self {
        let mesh_nodes = nodes_where(&scene, |node| node.mesh.is_some());
        let mut world = Self {
            lines: Vec::new(),
            quads: Vec::new(),
            climate: Climate::default(),
            to_world: world_transforms(&scene.nodes),
            children: parent_child_pairs(&scene),
            name_index: OnceLock::new(),
            hidden_roots: BTreeSet::new(),
            hidden: vec![false; scene.nodes.len()],
            light_nodes: nodes_where(&scene, |node| node.light.is_some()),
            camera_nodes: nodes_where(&scene, |node| node.camera.is_some()),
            occluder_nodes: nodes_where(&scene, |node| node.occluder.is_some()),
            interior_nodes: nodes_where(&scene, |node| node.interior.is_some()),
            path_nodes: nodes_where(&scene, |node| node.flight.is_some()),
            fog_nodes: nodes_where(&scene, |node| node.fog.is_some()),
            terrain_surface: None,
            terrain_focus: DVec2::ZERO,
            props: Props::default(),
            sea_bed: None,
            sea: None,
            particles: Vec::new(),
            animation: Animation::default(),
            mesh_bounds,
            cached_bounds: OnceLock::new(),
            cached_initial_bounds: OnceLock::new(),
            time: 0.0,
            path_time_offset: 0.0,
            interpolation: StepInterpolation::default(),
            revision: 0,
            moved_at: vec![0; mesh_nodes.len()],
            moves: BTreeSet::new(),
            moved_static_bodies: BTreeSet::new(),
            mesh_nodes,
            scene,
        };
        // An emitter may ride on a path, so the paths are applied before the emitters are placed.
        world.update_path_nodes();
        for (index, node) in (0..).zip(&world.scene.nodes) {
            if let Some(emitter) = &node.emitter {
                let origin = world.to_world[index as usize].translation;
                world
                    .particles
                    .push(ParticleSystem::new(NodeId(index), emitter, origin));
            }
        }
        world
    }

    /// The nodes, materials and environment.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// A counter that rises with every change, so that data derived from the world knows it is
    /// stale.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// The seconds that have passed. While two steps are interpolated, this is the interpolated
    /// time.
    pub fn time(&self) -> f64 {
        self.time - self.interpolation.lag
    }

    /// Advances the time, and moves each node that has a flight path along that path.
    pub fn advance(&mut self, seconds: f64) {
        self.time += seconds;
        self.update_path_nodes();
    }

    /// Moves each node that has a flight path forwards or back along it, while no time passes.
    pub fn scrub_paths(&mut self, seconds: f64) {
        self.path_time_offset += seconds;
        self.update_path_nodes();
    }

    fn update_path_nodes(&mut self) {
        for node in self.path_nodes.clone() {
            if let Some(path) = &self.node(node).flight {
                self.set_transform(node, path.at(self.time + self.path_time_offset));
            }
        }
    }

    /// Brings the time of day, the weather, the sea and the particles up to [`Self::time`]. If the
    /// settings let the clock or the weather run by themselves, their new values are written there.
    pub fn update_environment(&mut self, settings: &mut PlayerSettings) {
        self.climate.advance_to(self.time, settings);
        self.sea = self.current_sea(settings);
        let wind = self.climate.outdoors(settings).wind;
        for system in &mut self.particles {
            if self.hidden[system.node.0 as usize] {
                continue;
            }
            let to_world = self.to_world[system.node.0 as usize];
            system.advance_to(self.time, to_world, wind, self.terrain_surface.as_deref());
        }
    }

    /// Every emitter, with its particles. A hidden emitter has none.
    pub fn particles(&self) -> &[ParticleSystem] {
        &self.particles
    }

    /// Sets the sea bed. Call it once, before [`Self::update_environment`].
    pub fn with_sea_bed(mut self, bed: Seabed) -> Self {
        self.sea_bed = Some(bed.into());
        self
    }

    /// The sea as of the last [`Self::update_environment`], if there is one.
    pub fn sea(&self) -> Option<&Sea> {
        self.sea.as_ref()
    }

    /// Computes the sea at the current time and with these settings, if there is one.
    pub fn current_sea(&self, settings: &PlayerSettings) -> Option<Sea> {
        let ocean = self.scene.ocean?;
        if settings.ocean.surface == OceanSurface::None {
            return None;
        }
        let wind_speed = self.climate.outdoors(settings).weather.wind_speed;
        let conditions = SeaConditions::new(settings, wind_speed);
        let waves = match &self.sea {
            Some(previous) if previous.waves.conditions == conditions => previous.waves.clone(),
            _ => Arc::new(Waves::new(conditions)),
        };
        let previous_time = self.sea.as_ref().map_or(0.0, |sea| sea.time);
        let previous_phase = self.sea.as_ref().map_or(0.0, |sea| sea.surf_phase);
        let surf_phase = previous_phase + (self.time() - previous_time) / f64::from(waves.period);
        Some(Sea {
            level: ocean.level,
            density: settings.ocean.density,
            waves,
            bed: self.sea_bed.clone(),
            time: self.time(),
            surf_phase: surf_phase.rem_euclid(Sea::WAVES_PER_SET),
        })
    }
}
