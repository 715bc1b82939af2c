//! The scene graph: nodes under parents, some of which are meshes, lights or cameras.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use cookhouse_formats::animation::Rig;
use cookhouse_formats::ocean::Bed;
use cookhouse_formats::scene::{
    Body, FogVolume, Interior, Light, MeshUse, Motion, Node, Occluder, Scene, Transform,
    world_transforms,
};
use cookhouse_formats::settings::PlayerSettings;
use cookhouse_formats::terrain::Surface;
use glam::{DAffine3, DVec2, DVec3, Vec3};

use crate::animation::Animation;
use crate::props::Props;
use crate::steps::Trail;
use crate::{Bounds, Climate, Particles, Quad, Sea, Viewpoint};

/// A node's place in the scene's list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(pub(crate) u32);

impl NodeId {
    /// Its place in the scene's list.
    pub fn index(self) -> u32 {
        self.0
    }
}

/// A line to draw over the picture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Line {
    /// In the world.
    pub ends: [DVec3; 2],
    /// sRGB codes, and opacity.
    pub color: [u8; 4],
}

/// A scene being played.
pub struct World {
    /// Lines that the renderer draws over the picture, such as the colliders' edges.
    pub lines: Vec<Line>,
    /// An interface, which it draws over those.
    pub quads: Vec<Quad>,
    /// The clock and the weather.
    pub climate: Climate,
    pub(crate) scene: Scene,
    pub(crate) surface: Option<Arc<Surface>>,
    pub(crate) bed: Option<Arc<Bed>>,
    pub(crate) sea: Option<Sea>,
    pub(crate) props: Props,
    /// The X and Z around which the bounds hold the terrain.
    pub(crate) focus: DVec2,
    /// The seconds by which flights are ahead of the clock.
    pub(crate) lead: f64,
    mesh_bounds: Vec<[Vec3; 2]>,
    pub(crate) to_world: Vec<DAffine3>,
    pub(crate) animation: Animation,
    /// Each node that has a parent, after that parent, sorted.
    children: Vec<(u32, u32)>,
    pub(crate) instances: Vec<NodeId>,
    lights: Vec<NodeId>,
    cameras: Vec<NodeId>,
    occluders: Vec<NodeId>,
    interiors: Vec<NodeId>,
    flights: Vec<NodeId>,
    fogs: Vec<NodeId>,
    particles: Vec<Particles>,
    pub(crate) bounds: OnceLock<Bounds>,
    pub(crate) first_bounds: OnceLock<Bounds>,
    pub(crate) time: f64,
    pub(crate) trail: Trail,
    /// The nodes that have been hidden, and for each node whether it is at or below one.
    hiding: BTreeSet<NodeId>,
    hidden: Vec<bool>,
    pub(crate) revision: u64,
    /// The revision at which each instance last moved, and the same as (revision, instance).
    pub(crate) moved_at: Vec<u64>,
    moves: BTreeSet<(u64, u32)>,
    moved_static_bodies: BTreeSet<NodeId>,
}

impl World {
    /// `mesh_bounds` has the least and greatest corner of each mesh that the scene's nodes index.
    pub fn new(scene: Scene, mesh_bounds: Vec<[Vec3; 2]>) -> Self {
        let nodes = || (0..).zip(&scene.nodes);
        let with = |has: fn(&Node) -> bool| {
            nodes()
                .filter(|(_, node)| has(node))
                .map(|(id, _)| NodeId(id))
                .collect()
        };
        let mut children: Vec<_> = nodes()
            .filter_map(|(id, node)| Some((node.parent?, id)))
            .collect();
        children.sort_unstable();
        let instances: Vec<_> = with(|node| node.mesh.is_some());
        let mut world = Self {
            lines: Vec::new(),
            quads: Vec::new(),
            trail: Trail::default(),
            hiding: BTreeSet::new(),
            hidden: vec![false; scene.nodes.len()],
            climate: Climate::default(),
            surface: None,
            bed: None,
            sea: None,
            props: Props::default(),
            focus: DVec2::ZERO,
            lead: 0.0,
            to_world: world_transforms(&scene.nodes),
            animation: Animation::default(),
            children,
            moved_at: vec![0; instances.len()],
            instances,
            lights: with(|node| node.light.is_some()),
            cameras: with(|node| node.camera.is_some()),
            occluders: with(|node| node.occluder.is_some()),
            interiors: with(|node| node.interior.is_some()),
            flights: with(|node| node.flight.is_some()),
            fogs: with(|node| node.fog.is_some()),
            particles: Vec::new(),
            scene,
            mesh_bounds,
            bounds: OnceLock::new(),
            first_bounds: OnceLock::new(),
            time: 0.0,
            revision: 0,
            moves: BTreeSet::new(),
            moved_static_bodies: BTreeSet::new(),
        };
        world.advance(0.0);
        let start = |(id, node): (NodeId, &Node)| {
            Some(Particles::new(
                id,
                node.emitter.as_deref()?,
                world.to_world(id).translation,
            ))
        };
        world.particles = world.nodes().filter_map(start).collect();
        world
    }

    /// After the clock has been set: the particles go on from where they are.
    pub(crate) fn restart_particles(&mut self) {
        for own in self.particles.iter_mut() {
            own.resume_at(self.time);
        }
    }

    /// Every node. A parent comes before its children.
    pub fn nodes(&self) -> impl Iterator<Item = (NodeId, &Node)> {
        (0..).map(NodeId).zip(&self.scene.nodes)
    }

    /// The node at a place in the scene's list, if it has so many.
    pub fn node_at(&self, index: u32) -> Option<NodeId> {
        ((index as usize) < self.scene.nodes.len()).then_some(NodeId(index))
    }

    /// Hides the meshes and lights at and below a node, or shows them again.
    pub fn set_hidden(&mut self, node: NodeId, hidden: bool) {
        if if hidden {
            self.hiding.insert(node)
        } else {
            self.hiding.remove(&node)
        } {
            self.spread(vec![node], None);
        }
    }

    /// Whether a node, or one above it, is hidden.
    pub fn is_hidden(&self, node: NodeId) -> bool {
        self.hidden[node.0 as usize]
    }

    /// Whether one of [`Self::instances`] is.
    pub fn hides(&self, instance: u32) -> bool {
        self.instances
            .get(instance as usize)
            .is_some_and(|&node| self.is_hidden(node))
    }

    /// The seconds that have passed.
    pub fn time(&self) -> f64 {
        self.time - self.trail.lag
    }

    /// Lets time pass: nodes that have a path move along it.
    pub fn advance(&mut self, seconds: f64) {
        self.time += seconds;
        for node in self.flights.clone() {
            if let Some(flight) = &self.node(node).flight {
                self.set_transform(node, flight.at(self.time + self.lead));
            }
        }
    }

    /// Brings the clock, the weather, the sea and the particles up to [`Self::time`]. Where the settings let the clock or the
    /// weather go on by themselves, it writes their new values there.
    pub fn catch_up(&mut self, settings: &mut PlayerSettings) {
        self.climate.advance_to(self.time, settings);
        self.sea = self.sea_under(settings);
        let wind = self.climate.outdoors(settings).wind;
        for own in &mut self.particles {
            own.advance_to(
                self.time,
                self.to_world[own.node.0 as usize],
                wind,
                self.surface.as_deref(),
            );
        }
    }

    /// Moves the nodes that have a path along it by some seconds, forwards or back, while no time passes.
    pub fn travel(&mut self, seconds: f64) {
        self.lead += seconds;
        self.advance(0.0);
    }

    /// The nodes, materials and environment.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// Rises with every change, so that what is derived from the world knows when it is stale.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// The first node with this name.
    pub fn find(&self, name: &str) -> Option<NodeId> {
        self.scene
            .nodes
            .iter()
            .position(|node| node.name == name)
            .map(|index| NodeId(index as u32))
    }

    /// A node.
    pub fn node(&self, node: NodeId) -> &Node {
        &self.scene.nodes[node.0 as usize]
    }

    /// Every rigid body, with its node.
    pub fn bodies(&self) -> impl Iterator<Item = (NodeId, Body)> {
        (0..)
            .map(NodeId)
            .zip(&self.scene.nodes)
            .filter_map(|(id, node)| Some((id, node.body?)))
    }

    /// Moves a node relative to its parent, and everything below it with it.
    pub fn set_transform(&mut self, node: NodeId, transform: Transform) {
        self.first_bounds();
        self.note_start(node);
        self.forget_end(node);
        self.scene.nodes[node.0 as usize].transform = transform;
        self.spread(
            vec![node],
            Rig::holding(&self.scene.rigs, node.0).map(|rig| rig.nodes.clone()),
        );
    }

    /// Follows a change in the transforms at or below some nodes. `posed` is the nodes of a rig whose pose it changes.
    pub(crate) fn spread(&mut self, mut pending: Vec<NodeId>, posed: Option<Range<u32>>) {
        self.revision += 1;
        let [first, end] = posed.map_or([0; 2], |nodes| {
            [nodes.start, nodes.end].map(|node| self.instances.partition_point(|own| own.0 < node))
        });
        let mut carried = Vec::new();
        while let Some(node) = pending.pop() {
            let local = self.node(node).transform.affine();
            self.to_world[node.0 as usize] = self.parent_to_world(node) * local;
            let is_under_hidden = self
                .node(node)
                .parent
                .is_some_and(|parent| self.hidden[parent as usize]);
            self.hidden[node.0 as usize] = is_under_hidden || self.hiding.contains(&node);
            if let Ok(instance) = self.instances.binary_search(&node) {
                self.note_move(instance);
                self.bounds.take();
                carried.extend((!(first..end).contains(&instance)).then_some(instance));
            }
            if self
                .node(node)
                .body
                .is_some_and(|body| body.motion == Motion::Static)
            {
                self.moved_static_bodies.insert(node);
            }
            pending.extend(self.children_of(node));
        }
        for instance in first..end {
            self.repose(instance, true);
        }
        for instance in carried {
            self.repose(instance, false);
        }
    }

    fn children_of(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        let from_here = &self.children[self
            .children
            .partition_point(|&(parent, _)| parent < node.0)..];
        from_here
            .iter()
            .take_while(move |&&(parent, _)| parent == node.0)
            .map(|&(_, child)| NodeId(child))
    }

    /// A node and all below it. A parent comes before its children.
    pub fn subtree(&self, node: NodeId) -> Vec<NodeId> {
        let mut nodes = vec![node];
        let mut next = 0;
        while let Some(&parent) = nodes.get(next) {
            nodes.extend(self.children_of(parent));
            next += 1;
        }
        nodes
    }

    /// A node, its parent, and so on up to a root.
    pub fn ancestry(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(node), |&child| self.node(child).parent.map(NodeId))
    }

    /// The nodes with a static body that may have moved since the last call, for the physics to follow.
    pub fn take_moved_static_bodies(&mut self) -> BTreeSet<NodeId> {
        std::mem::take(&mut self.moved_static_bodies)
    }

    pub(crate) fn note_move(&mut self, instance: usize) {
        let before = std::mem::replace(&mut self.moved_at[instance], self.revision);
        self.moves.remove(&(before, instance as u32));
        self.moves.insert((self.revision, instance as u32));
    }

    fn is_below(&self, own: NodeId, node: NodeId) -> bool {
        self.ancestry(own).any(|at| at == node)
    }

    /// Gives the meshes at and below a node an outline, or takes it away.
    pub fn set_outlined(&mut self, node: NodeId, outlined: bool) {
        for own in self.instances.clone() {
            if self.is_below(own, node)
                && let Some(used) = &mut self.scene.nodes[own.0 as usize].mesh
            {
                used.marks.outlined = outlined;
            }
        }
        self.first_bounds();
        self.spread(vec![node], None);
    }

    /// The places in [`Self::instances`] of those that have moved after `revision`, each once.
    pub fn moved_since(&self, revision: u64) -> impl Iterator<Item = u32> {
        self.moves
            .range((revision + 1, 0)..)
            .map(|&(_, instance)| instance)
    }

    /// From a node's space to the world's.
    pub fn to_world(&self, node: NodeId) -> DAffine3 {
        self.to_world[node.0 as usize]
    }

    /// From the space that a node's transform is in to the world's.
    pub fn parent_to_world(&self, node: NodeId) -> DAffine3 {
        self.node(node)
            .parent
            .map_or(DAffine3::IDENTITY, |parent| self.to_world(NodeId(parent)))
    }

    /// The [`Self::bounds`] before anything moved. The default camera and the exposure follow these, so
    /// that a falling body does not drag them along.
    pub fn first_bounds(&self) -> Bounds {
        *self.first_bounds.get_or_init(|| self.bounds())
    }

    /// The box around every node's mesh and the terrain; a unit box at the origin if there is none, or it has no size.
    pub fn bounds(&self) -> Bounds {
        *self.bounds.get_or_init(|| {
            let each = (0..self.instances.len() as u32)
                .zip(self.instances())
                .filter(|&(index, _)| !self.hides(index));
            let each = each.map(|(index, (used, at))| {
                let saved = || Bounds::placed(self.mesh_bounds[used.mesh as usize], at);
                self.posed(index).map_or_else(saved, |posed| posed.bounds)
            });
            let all = each
                .chain(self.ground_bounds())
                .reduce(Bounds::join)
                .filter(|all| all.min.cmplt(all.max).any());
            all.unwrap_or(Bounds {
                min: DVec3::splat(-0.5),
                max: DVec3::splat(0.5),
            })
        })
    }

    /// Every mesh to draw, and where: the nodes', then the places of props. An empty place has a matrix of zeros.
    pub fn instances(&self) -> impl Iterator<Item = (&MeshUse, &DAffine3)> {
        (0..self.moved_at.len() as u32).map(|index| self.instance(index))
    }

    /// One of [`Self::instances`].
    ///
    /// # Panics
    /// If there are not that many.
    pub fn instance(&self, index: u32) -> (&MeshUse, &DAffine3) {
        let Some(&node) = self.instances.get(index as usize) else {
            let slot = &self.props.slots[index as usize - self.instances.len()];
            return (self.props.mesh(slot), &slot.to_world);
        };
        (
            self.node(node)
                .mesh
                .as_ref()
                .expect("an instance is a node with a mesh"),
            &self.to_world[node.0 as usize],
        )
    }

    /// Every authored occluder, and where.
    pub fn occluders(&self) -> impl Iterator<Item = (Occluder, DAffine3)> {
        self.occluders
            .iter()
            .filter_map(|&id| Some((self.node(id).occluder?, self.to_world(id))))
    }

    /// Every box of indoor space, and where.
    pub fn interiors(&self) -> impl Iterator<Item = (&Interior, DAffine3)> {
        self.interiors
            .iter()
            .filter_map(|&id| Some((self.node(id).interior.as_deref()?, self.to_world(id))))
    }

    /// Whether a point lies in an interior, other than those at and below `apart_from`.
    pub fn is_indoors(&self, point: DVec3, apart_from: Option<NodeId>) -> bool {
        let counts = self
            .interiors
            .iter()
            .map(|&own| !apart_from.is_some_and(|node| self.is_below(own, node)));
        self.interiors().zip(counts).any(
            |(
                (
                    Interior {
                        bounds: [least, most],
                        ..
                    },
                    to_world,
                ),
                counts,
            )| {
                let within = to_world.inverse().transform_point3(point).as_vec3();
                counts && (within.cmpge(*least) & within.cmple(*most)).all()
            },
        )
    }

    /// Every local body of fog, and where.
    pub fn fogs(&self) -> impl Iterator<Item = (&FogVolume, DAffine3)> {
        self.fogs
            .iter()
            .filter_map(|&id| Some((self.node(id).fog.as_deref()?, self.to_world(id))))
    }

    /// Every emitter, with its particles.
    pub fn particles(&self) -> &[Particles] {
        &self.particles
    }

    /// Every light of the scene's nodes, and where.
    pub fn lights(&self) -> impl Iterator<Item = (Light, DAffine3)> {
        let shown = self.lights.iter().filter(|&&id| !self.is_hidden(id));
        shown.filter_map(|&id| Some((self.node(id).light?, self.to_world(id))))
    }

    /// Every camera, with its node's name.
    pub fn cameras(&self) -> impl Iterator<Item = (&str, Viewpoint)> {
        self.cameras.iter().filter_map(|&id| {
            let node = &self.scene.nodes[id.0 as usize];
            Some((
                node.name.as_str(),
                Viewpoint::of_node(node.camera?, &self.to_world(id)),
            ))
        })
    }

    /// The camera that is flagged main, or else the first.
    pub fn main_camera(&self) -> Option<Viewpoint> {
        let viewpoints = || self.cameras().map(|(_, viewpoint)| viewpoint);
        viewpoints()
            .find(|viewpoint| viewpoint.camera.main)
            .or_else(|| viewpoints().next())
    }
}
