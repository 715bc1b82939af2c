//! A scene being played. Each child module adds the methods of [`World`] for one subject.

pub(crate) mod animate;
pub(crate) mod cells;
pub(crate) mod characters;
mod components;
mod contents;
mod fixed_steps;
mod hierarchy;
mod parameters;
mod prefabs;
pub(crate) mod saving;
mod skeleton_lines;
pub(crate) mod spawning;
mod terrain;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use cookhouse_formats::FileError;
use cookhouse_formats::ocean::Seabed;
use cookhouse_formats::pack::{Cells, Pack, Scene};
use cookhouse_formats::scene::world_transforms;
use cookhouse_formats::terrain::TerrainSurface;
use cookhouse_settings::{OceanSurface, PlayerSettings};
use glam::{DAffine3, DVec2, Vec3};

use crate::animation::rigs::{Animation, RigTemplate};
use crate::assets::{Assets, PackAssets, Prefabs};
use crate::bounds::Bounds;
use crate::component_nodes::ComponentNodes;
use crate::interpolation::StepInterpolation;
use crate::name_index::NameIndex;
use crate::node::NodeId;
use crate::outdoors::Climate;
use crate::overlay::{Line, Quad};
use crate::particles::ParticleSystem;
use crate::props::Props;
use crate::sea::{Sea, SeaConditions, Waves};
use crate::spawns::Spawns;

/// The value in `World::instance_of_node` of a node without a mesh.
const NO_INSTANCE: u32 = u32::MAX;

/// A scene being played: a hierarchy of nodes, some of which are meshes, lights or cameras.
///
/// The *main scene* is what the world was made from. Its nodes come first, and those of the prefabs
/// that have been spawned follow.
///
/// An *instance*, unless it is called a spawned one, is one mesh to draw. See [`Self::instances`]. A
/// prop is a model that is scattered over the terrain.
pub struct World {
    /// Lines that the renderer draws over the picture, such as the edges of colliders.
    pub lines: Vec<Line>,
    /// A game's interface, which the renderer draws over the lines.
    pub quads: Vec<Quad>,
    /// The time of day and the weather.
    pub climate: Climate,

    scene: Scene,
    main_node_count: u32,
    assets: Assets,
    prefabs: Prefabs,
    spawns: Spawns,
    /// Each node's transform to world space.
    to_world: Vec<DAffine3>,
    /// Every (parent, child) pair of node indices.
    children: BTreeSet<(u32, u32)>,
    /// The index of the main scene's names. It is built by the first search for a name.
    name_index: OnceLock<NameIndex>,
    /// The nodes that [`Self::set_hidden`] has hidden.
    hidden_roots: BTreeSet<NodeId>,
    /// For each node, whether it is at or below one of `hidden_roots`.
    hidden: Vec<bool>,

    components: ComponentNodes,
    /// The main scene's nodes that have a mesh, in ascending order.
    mesh_nodes: Vec<NodeId>,
    /// For each node, the index of its instance or [`NO_INSTANCE`].
    instance_of_node: Vec<u32>,

    terrain_surface: Option<Arc<TerrainSurface>>,
    /// The X and Z around which the bounds include the terrain.
    terrain_focus: DVec2,
    props: Props,
    sea_bed: Option<Arc<Seabed>>,
    sea: Option<Sea>,
    particles: Vec<ParticleSystem>,
    /// For each node with an emitter, its index in `particles`.
    particles_of_node: BTreeMap<NodeId, usize>,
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

impl World {
    /// Makes the world of a pack, into which the prefabs of the pack's library can be spawned.
    /// `cells` has the scenery that was left out of the pack, if it was linked by [`Cells::link`].
    pub fn open(pack: &Pack, cells: Option<Cells>) -> Result<Self, FileError> {
        let manifest = pack.manifest();
        let assets = Assets::of_main(manifest, PackAssets::read(pack)?);
        let mesh_bounds = assets.meshes.iter().map(|(mesh, _)| mesh.bounds).collect();
        let mut world = Self::without_components(manifest.scene.clone(), mesh_bounds);
        world.assets = assets;
        world.prefabs = Prefabs::new(pack, cells);
        world.add_components(0..world.main_node_count);
        if let Some(surface) = pack.surface()? {
            world.set_surface(surface);
        }
        world.sea_bed = pack.bed()?.map(Arc::new);
        let rigs = RigTemplate::load_all(pack)?;
        world.animation.add_rigs(&rigs, 0, &world.to_world);
        world.copy_animated_materials(0..world.main_node_count);
        Ok(world)
    }

    /// Makes a world without a pack, and so without animation, a terrain's surface or prefabs.
    /// `mesh_bounds` has the minimum and maximum corner of each mesh that the scene's nodes index.
    pub fn new(scene: Scene, mesh_bounds: Vec<[Vec3; 2]>) -> Self {
        let mut world = Self::without_components(scene, mesh_bounds);
        world.add_components(0..world.main_node_count);
        world
    }

    fn without_components(scene: Scene, mesh_bounds: Vec<[Vec3; 2]>) -> Self {
        let mut mesh_nodes = Vec::new();
        let mut instance_of_node = vec![NO_INSTANCE; scene.nodes.len()];
        for (index, node) in scene.nodes.iter().enumerate() {
            if node.mesh.is_some() {
                instance_of_node[index] = mesh_nodes.len() as u32;
                mesh_nodes.push(NodeId(index as u32));
            }
        }
        Self {
            lines: Vec::new(),
            quads: Vec::new(),
            climate: Climate::default(),
            to_world: world_transforms(&scene.nodes),
            main_node_count: scene.nodes.len() as u32,
            assets: Assets::default(),
            prefabs: Prefabs::default(),
            spawns: Spawns::default(),
            children: BTreeSet::new(),
            name_index: OnceLock::new(),
            hidden_roots: BTreeSet::new(),
            hidden: vec![false; scene.nodes.len()],
            components: ComponentNodes::default(),
            instance_of_node,
            terrain_surface: None,
            terrain_focus: DVec2::ZERO,
            props: Props::default(),
            sea_bed: None,
            sea: None,
            particles: Vec::new(),
            particles_of_node: BTreeMap::new(),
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
        }
    }

    /// The nodes, materials and environment. The nodes, the boxes and the lists of materials, images,
    /// graphs and profiles include those of spawned prefabs. The rest is the main scene's alone.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// The meshes, textures, fonts and sounds.
    pub fn assets(&self) -> &Assets {
        &self.assets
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
        self.update_prefabs(seconds);
    }

    /// Moves each node that has a flight path forwards or back along it, while no time passes.
    pub fn scrub_paths(&mut self, seconds: f64) {
        self.path_time_offset += seconds;
        self.update_path_nodes();
    }

    fn update_path_nodes(&mut self) {
        self.update_path_nodes_in(0..u32::MAX);
    }

    fn update_path_nodes_in(&mut self, nodes: Range<u32>) {
        let path_nodes = self
            .components
            .paths
            .range(NodeId(nodes.start)..NodeId(nodes.end));
        for node in path_nodes.copied().collect::<Vec<_>>() {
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
