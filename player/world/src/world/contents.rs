//! Lists what the scene contains: instances and their bounds, bodies, volumes, lights and cameras.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use cookhouse_formats::scene::{Body, FogVolume, Interior, Light, MeshUse, Occluder};
use glam::{DAffine3, DVec3};

use super::{NO_INSTANCE, World};
use crate::bounds::Bounds;
use crate::node::NodeId;
use crate::spawned::ScenePart;
use crate::viewpoint::Viewpoint;

/// The bounds of a scene that is empty or has no size.
const UNIT_BOX: Bounds = Bounds {
    min: DVec3::splat(-0.5),
    max: DVec3::splat(0.5),
};

/// What a vacant slot for a spawned mesh draws: it has no parts.
static NO_MESH: LazyLock<MeshUse> = LazyLock::new(|| MeshUse::new(0, Vec::new()));

impl World {
    /// Every mesh to draw, with its transform to world space. The main scene's meshes come first,
    /// then the slots for props, and then the slots for spawned meshes. An empty slot has a matrix of
    /// zeros.
    pub fn instances(&self) -> impl ExactSizeIterator<Item = (&MeshUse, &DAffine3)> {
        (0..self.moved_at.len() as u32).map(|index| self.instance(index))
    }

    /// The index among [`Self::instances`] at which the slots for spawned meshes start.
    pub fn first_spawned_slot(&self) -> u32 {
        (self.mesh_nodes.len() + self.props.slots.len()) as u32
    }

    /// The node of one of [`Self::instances`], unless that is a prop or a vacant slot.
    pub fn instance_node(&self, instance: u32) -> Option<NodeId> {
        match instance.checked_sub(self.first_spawned_slot()) {
            Some(slot) => *self.spawns.mesh_slots.get(slot as usize)?,
            None => self.mesh_nodes.get(instance as usize).copied(),
        }
    }

    /// The index among [`Self::instances`] of a node's mesh.
    pub(super) fn instance_at(&self, node: NodeId) -> Option<u32> {
        Some(self.instance_of_node[node.0 as usize]).filter(|&instance| instance != NO_INSTANCE)
    }

    /// One of [`Self::instances`].
    pub fn instance(&self, index: u32) -> (&MeshUse, &DAffine3) {
        if let Some(node) = self.instance_node(index) {
            let mesh_use = self
                .node(node)
                .mesh
                .as_ref()
                .expect("an instance is a node with a mesh");
            return (mesh_use, &self.to_world[node.0 as usize]);
        }
        match self.props.slots.get(index as usize - self.mesh_nodes.len()) {
            Some(slot) => (&self.props.mesh(slot).mesh_use, &slot.to_world),
            None => (&NO_MESH, &DAffine3::ZERO),
        }
    }

    /// Whether one of [`Self::instances`] belongs to a hidden node, or is a vacant slot for a spawned
    /// mesh.
    pub fn is_instance_hidden(&self, instance: u32) -> bool {
        match self.instance_node(instance) {
            Some(node) => self.is_hidden(node),
            None => instance >= self.first_spawned_slot(),
        }
    }

    /// The box around every visible node's mesh and the terrain. If that is empty or has no size,
    /// it is a unit box at the origin.
    pub fn bounds(&self) -> Bounds {
        *self.cached_bounds.get_or_init(|| self.compute_bounds(None))
    }

    /// The bounds, grown to contain `union`.
    fn compute_bounds(&self, mut union: Option<Bounds>) -> Bounds {
        let mut include =
            |bounds: Bounds| union = Some(union.map_or(bounds, |so_far| so_far.union(bounds)));
        let spawned = self.first_spawned_slot()..self.moved_at.len() as u32;
        for instance in (0..self.mesh_nodes.len() as u32).chain(spawned) {
            if !self.is_instance_hidden(instance) {
                include(self.instance_bounds(instance));
            }
        }
        if let Some(terrain) = self.terrain_bounds() {
            include(terrain);
        }
        match union {
            Some(bounds) if bounds.min.cmplt(bounds.max).any() => bounds,
            _ => UNIT_BOX,
        }
    }

    fn instance_bounds(&self, instance: u32) -> Bounds {
        if let Some(pose) = self.mesh_pose(instance) {
            return pose.bounds;
        }
        let (mesh_use, to_world) = self.instance(instance);
        Bounds::from_local(self.mesh_bounds[mesh_use.mesh as usize], to_world)
    }

    /// The [`Self::bounds`] before anything moved. The default camera and the exposure use these,
    /// so that a falling body does not drag them along. They include the cells that are not loaded.
    pub fn initial_bounds(&self) -> Bounds {
        *self.cached_initial_bounds.get_or_init(|| {
            match self.cells().and_then(|cells| cells.bounds()) {
                Some([min, max]) => self.compute_bounds(Some(Bounds { min, max })),
                None => self.bounds(),
            }
        })
    }

    /// The initial bounds are computed lazily, so this must be called before anything moves.
    pub(super) fn capture_initial_bounds(&self) {
        self.initial_bounds();
    }

    /// Every rigid body, with its node.
    pub fn bodies(&self) -> impl Iterator<Item = (NodeId, Body)> {
        self.nodes().filter_map(|(id, node)| Some((id, node.body?)))
    }

    /// The [`Self::bodies`] in a part of the world.
    pub fn bodies_in(&self, part: &ScenePart) -> impl Iterator<Item = (NodeId, Body)> {
        part.nodes()
            .filter_map(|id| Some((id, self.node(id).body?)))
    }

    fn visible(&self, nodes: &BTreeSet<NodeId>) -> impl Iterator<Item = NodeId> {
        nodes.iter().copied().filter(|&id| !self.is_hidden(id))
    }

    /// Every visible authored occluder, with its transform to world space.
    pub fn occluders(&self) -> impl Iterator<Item = (Occluder, DAffine3)> {
        self.visible(&self.components.occluders)
            .filter_map(|id| Some((self.node(id).occluder?, self.to_world(id))))
    }

    /// Every interior, which is a box of indoor space, with its transform to world space. A hidden
    /// one keeps its place in the list, and has a matrix of zeros.
    pub fn interiors(&self) -> impl Iterator<Item = (&Interior, DAffine3)> {
        self.components.interiors.iter().filter_map(|&id| {
            let to_world = if self.is_hidden(id) {
                DAffine3::ZERO
            } else {
                self.to_world(id)
            };
            Some((self.node(id).interior.as_deref()?, to_world))
        })
    }

    /// Whether a point lies in an interior. Interiors at and below the node `ignored` do not count.
    pub fn is_indoors(&self, point: DVec3, ignored: Option<NodeId>) -> bool {
        for (&node, (interior, to_world)) in self.components.interiors.iter().zip(self.interiors())
        {
            if self.is_hidden(node) || ignored.is_some_and(|root| self.is_in_subtree(node, root)) {
                continue;
            }
            let [min, max] = interior.bounds;
            let local_point = to_world.inverse().transform_point3(point).as_vec3();
            if local_point.cmpge(min).all() && local_point.cmple(max).all() {
                return true;
            }
        }
        false
    }

    /// Every visible local fog volume, with its transform to world space.
    pub fn fog_volumes(&self) -> impl Iterator<Item = (&FogVolume, DAffine3)> {
        self.visible(&self.components.fogs)
            .filter_map(|id| Some((self.node(id).fog.as_deref()?, self.to_world(id))))
    }

    /// The light of every visible node that has one, with its transform to world space.
    pub fn lights(&self) -> impl Iterator<Item = (Light, DAffine3)> {
        self.visible(&self.components.lights)
            .filter_map(|id| Some((self.node(id).light?, self.to_world(id))))
    }

    /// Every camera, with its node's name.
    pub fn cameras(&self) -> impl Iterator<Item = (&str, Viewpoint)> {
        self.components
            .cameras
            .iter()
            .filter_map(|&id| Some((self.node(id).name.as_str(), self.camera_at(id)?)))
    }

    /// The camera of a node, if it has one.
    pub fn camera_at(&self, node: NodeId) -> Option<Viewpoint> {
        let camera = self.node(node).camera?;
        Some(Viewpoint::from_transform(camera, &self.to_world(node)))
    }

    /// The camera that is flagged as the main one, or else the first.
    pub fn main_camera(&self) -> Option<Viewpoint> {
        let flagged = self.cameras().find(|(_, viewpoint)| viewpoint.camera.main);
        let (_, viewpoint) = flagged.or_else(|| self.cameras().next())?;
        Some(viewpoint)
    }
}
