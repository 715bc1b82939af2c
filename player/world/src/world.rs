//! The scene graph: nodes under parents, some of which are meshes, lights or cameras.

use std::sync::OnceLock;

use cookhouse_formats::scene::{Body, Light, MeshUse, Node, Scene, Transform, world_transforms};
use glam::{BVec3, DAffine3, DVec3, Vec3};

use crate::Viewpoint;

/// A node's place in the scene's list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(u32);

/// A box along the world's axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    /// The least corner.
    pub min: DVec3,
    /// The greatest corner.
    pub max: DVec3,
}

impl Bounds {
    /// The middle.
    pub fn center(&self) -> DVec3 {
        self.min.midpoint(self.max)
    }

    /// Half the diagonal.
    pub fn radius(&self) -> f64 {
        self.min.distance(self.max) / 2.0
    }

    /// The eight corners.
    pub fn corners(&self) -> [DVec3; 8] {
        std::array::from_fn(|i| DVec3::select(BVec3::new(i & 1 != 0, i & 2 != 0, i & 4 != 0), self.max, self.min))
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

/// What follows from the local transforms. It is worked out again when next asked for after a change.
struct Placed {
    to_world: Vec<DAffine3>,
    bounds: Bounds,
}

/// A scene being played.
pub struct World {
    /// Lines that the renderer draws over the picture, such as the colliders' edges.
    pub lines: Vec<Line>,
    scene: Scene,
    mesh_bounds: Vec<[Vec3; 2]>,
    lights: Vec<NodeId>,
    cameras: Vec<NodeId>,
    placed: OnceLock<Placed>,
    first_bounds: OnceLock<Bounds>,
    revision: u64,
}

impl World {
    /// `mesh_bounds` has the least and greatest corner of each mesh that the scene's nodes index.
    pub fn new(scene: Scene, mesh_bounds: Vec<[Vec3; 2]>) -> Self {
        let nodes = || (0..).map(NodeId).zip(&scene.nodes);
        let lights = nodes().filter(|(_, node)| node.light.is_some()).map(|(id, _)| id).collect();
        let cameras = nodes().filter(|(_, node)| node.camera.is_some()).map(|(id, _)| id).collect();
        let (placed, first_bounds) = Default::default();
        Self { lines: Vec::new(), scene, mesh_bounds, lights, cameras, placed, first_bounds, revision: 0 }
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
        self.scene.nodes.iter().position(|node| node.name == name).map(|index| NodeId(index as u32))
    }

    /// A node.
    pub fn node(&self, node: NodeId) -> &Node {
        &self.scene.nodes[node.0 as usize]
    }

    /// Every rigid body, with its node.
    pub fn bodies(&self) -> impl Iterator<Item = (NodeId, Body)> {
        (0..).map(NodeId).zip(&self.scene.nodes).filter_map(|(id, node)| Some((id, node.body?)))
    }

    /// Moves a node relative to its parent, and everything below it with it.
    pub fn set_transform(&mut self, node: NodeId, transform: Transform) {
        self.first_bounds();
        self.scene.nodes[node.0 as usize].transform = transform;
        self.placed.take();
        self.revision += 1;
    }

    /// From a node's space to the world's.
    pub fn to_world(&self, node: NodeId) -> DAffine3 {
        self.placed().to_world[node.0 as usize]
    }

    /// From the space that a node's transform is in to the world's.
    pub fn parent_to_world(&self, node: NodeId) -> DAffine3 {
        self.node(node).parent.map_or(DAffine3::IDENTITY, |parent| self.to_world(NodeId(parent)))
    }

    /// The [`Self::bounds`] before anything moved. The default camera and the exposure follow these, so
    /// that a falling body does not drag them along.
    pub fn first_bounds(&self) -> Bounds {
        *self.first_bounds.get_or_init(|| self.bounds())
    }

    /// The box around every mesh; a unit box at the origin if there is none, or it has no size.
    pub fn bounds(&self) -> Bounds {
        self.placed().bounds
    }

    /// Every mesh to draw, and where.
    pub fn instances(&self) -> impl Iterator<Item = (&MeshUse, &DAffine3)> {
        let nodes = self.scene.nodes.iter().zip(&self.placed().to_world);
        nodes.filter_map(|(node, to_world)| Some((node.mesh.as_ref()?, to_world)))
    }

    /// Every light, and where.
    pub fn lights(&self) -> impl Iterator<Item = (Light, DAffine3)> {
        self.lights.iter().filter_map(|&id| Some((self.scene.nodes[id.0 as usize].light?, self.to_world(id))))
    }

    /// Every camera, with its node's name.
    pub fn cameras(&self) -> impl Iterator<Item = (&str, Viewpoint)> {
        self.cameras.iter().filter_map(|&id| {
            let node = &self.scene.nodes[id.0 as usize];
            Some((node.name.as_str(), Viewpoint::of_node(node.camera?, &self.to_world(id))))
        })
    }

    /// The camera that is flagged main, or else the first.
    pub fn main_camera(&self) -> Option<Viewpoint> {
        let viewpoints = || self.cameras().map(|(_, viewpoint)| viewpoint);
        viewpoints().find(|viewpoint| viewpoint.camera.main).or_else(|| viewpoints().next())
    }

    fn placed(&self) -> &Placed {
        self.placed.get_or_init(|| {
            let to_world = world_transforms(&self.scene.nodes);
            let mut bounds = Bounds { min: DVec3::MAX, max: DVec3::MIN };
            for (node, to_world) in self.scene.nodes.iter().zip(&to_world) {
                let Some(used) = &node.mesh else { continue };
                let [min, max] = self.mesh_bounds[used.mesh as usize].map(|corner| corner.as_dvec3());
                let (center, reach) =
                    (to_world.transform_point3(min.midpoint(max)), to_world.matrix3.abs() * (max - min) / 2.0);
                bounds = Bounds { min: bounds.min.min(center - reach), max: bounds.max.max(center + reach) };
            }
            if !bounds.min.cmplt(bounds.max).any() {
                bounds = Bounds { min: DVec3::splat(-0.5), max: DVec3::splat(0.5) };
            }
            Placed { to_world, bounds }
        })
    }
}
