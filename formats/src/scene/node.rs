//! Nodes and their components.
//!
//! A part is a submesh: the triangles of a mesh that share one material.

use std::collections::BTreeMap;

use glam::{BVec3, DAffine3, DVec3, Vec3};
use serde::{Deserialize, Serialize};

use super::{
    Body, Cloth, Emitter, FlightPath, FogVolume, Interior, LightScope, LodRange, Marks, Occluder,
    Transform,
};
use crate::container::is_default;

/// A place in the scene, relative to its parent.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Node {
    /// The name, which need not be unique and may be empty.
    #[serde(skip_serializing_if = "is_default")]
    pub name: String,
    /// The index of the parent node, which comes before this one in the list.
    #[serde(skip_serializing_if = "is_default")]
    pub parent: Option<u32>,
    /// The transform from this node's space to its parent's.
    #[serde(skip_serializing_if = "is_default")]
    pub transform: Transform,
    /// The mesh drawn here.
    #[serde(skip_serializing_if = "is_default")]
    pub mesh: Option<MeshUse>,
    /// A camera that looks along the node's -Z, with +Y up.
    #[serde(skip_serializing_if = "is_default")]
    pub camera: Option<Camera>,
    /// A light that shines along the node's -Z.
    #[serde(skip_serializing_if = "is_default")]
    pub light: Option<Light>,
    /// A rigid body, whose collision shape covers this node and its descendants.
    #[serde(skip_serializing_if = "is_default")]
    pub body: Option<Body>,
    /// A shape that hides what is behind it.
    #[serde(skip_serializing_if = "is_default")]
    pub occluder: Option<Occluder>,
    /// A box of space that is indoors.
    #[serde(skip_serializing_if = "is_default")]
    pub interior: Option<Box<Interior>>,
    /// A curve that replaces the transform as time passes.
    #[serde(skip_serializing_if = "is_default")]
    pub flight: Option<Box<FlightPath>>,
    /// A body of fog.
    #[serde(skip_serializing_if = "is_default")]
    pub fog: Option<Box<FogVolume>>,
    /// A source of particles.
    #[serde(skip_serializing_if = "is_default")]
    pub emitter: Option<Box<Emitter>>,
}

impl Node {
    /// Makes a node without components.
    pub fn new(name: impl Into<String>, parent: Option<u32>, transform: Transform) -> Self {
        Self {
            name: name.into(),
            parent,
            transform,
            ..Self::default()
        }
    }
}

/// Node-to-world transforms of `nodes`, in which parents come first.
pub fn world_transforms(nodes: &[Node]) -> Vec<DAffine3> {
    let mut world: Vec<DAffine3> = Vec::with_capacity(nodes.len());
    for node in nodes {
        let local = node.transform.affine();
        world.push(
            node.parent
                .map_or(local, |parent| world[parent as usize] * local),
        );
    }
    world
}

/// The eight corners of a box, from its minimum and maximum corners.
pub fn box_corners([min, max]: [Vec3; 2]) -> [DVec3; 8] {
    std::array::from_fn(|i| {
        Vec3::select(BVec3::new(i & 1 != 0, i & 2 != 0, i & 4 != 0), max, min).as_dvec3()
    })
}

/// A mesh and the materials that it uses at one node.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct MeshUse {
    /// Index into the meshes. For a mesh that deforms, this is its default pose.
    pub mesh: u32,
    /// One material index for each part of the mesh.
    pub materials: Vec<u32>,
    /// Multiplies the base colour; linear.
    pub tint: [f32; 3],
    /// The other sets of materials that it can use, by name.
    #[serde(default, skip_serializing_if = "is_default")]
    pub variants: BTreeMap<String, Vec<u32>>,
    /// The deformable mesh that is drawn instead of `mesh` in any pose other than the default.
    #[serde(default, skip_serializing_if = "is_default")]
    pub deform: Option<Deform>,
    /// If the mesh is one of several authored LODs, the range of distances in which it is drawn.
    #[serde(default, skip_serializing_if = "is_default")]
    pub lod: Option<LodRange>,
    /// The mesh's shadow, outline and wind options.
    #[serde(default, skip_serializing_if = "is_default")]
    pub marks: Marks,
    /// The cloth options, which replace [`Marks::sway`].
    #[serde(default, skip_serializing_if = "is_default")]
    pub cloth: Option<Cloth>,
}

/// A skinned or morphed mesh at a node.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Deform {
    /// Index into the deformable meshes.
    pub mesh: u32,
    /// Index into the skins. The joints alone then place the mesh, and not its node.
    pub skin: Option<u32>,
    /// The weight of each morph.
    pub weights: Vec<f32>,
}

impl MeshUse {
    /// Makes an untinted instance of a mesh.
    pub fn new(mesh: u32, materials: Vec<u32>) -> Self {
        Self {
            mesh,
            materials,
            tint: [1.0; 3],
            variants: BTreeMap::new(),
            deform: None,
            lod: None,
            marks: Marks::default(),
            cloth: None,
        }
    }

    /// Whether the mesh is part of its model at full detail, and not a coarser authored LOD.
    pub fn is_finest(&self) -> bool {
        self.lod.is_none_or(|range| range.contains(0.0))
    }

    /// The materials that it uses, then those of each variant.
    pub fn material_lists(&self) -> impl Iterator<Item = &Vec<u32>> {
        std::iter::once(&self.materials).chain(self.variants.values())
    }

    /// Every material index in [`Self::material_lists`].
    pub fn materials_mut(&mut self) -> impl Iterator<Item = &mut u32> {
        let in_variants = self.variants.values_mut().flatten();
        self.materials.iter_mut().chain(in_variants)
    }
}

/// How a camera maps the view to the picture. The width follows from the picture's shape.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Projection {
    /// A pinhole.
    Perspective {
        /// Vertical field of view in radians, between 0 and π.
        fov_y: f32,
    },
    /// An orthographic projection, whose rays are parallel.
    Orthographic {
        /// Metres from the bottom of the picture to the top.
        height: f32,
    },
}

/// A camera. Its distances are metres in the world, whatever its node's scale.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Camera {
    /// The lens.
    pub projection: Projection,
    /// Distance to the near plane; above 0 for a perspective camera.
    pub near: f32,
    /// Distance to the far plane; unbounded if absent.
    pub far: Option<f32>,
    /// The player starts with this camera.
    pub main: bool,
    /// Whether the user is limited to looking around and moving along the camera's flight path.
    #[serde(default, skip_serializing_if = "is_default")]
    pub guided: bool,
}

impl Camera {
    /// A camera that is not the main one.
    pub fn new(projection: Projection, near: f32, far: Option<f32>) -> Self {
        Self {
            projection,
            near,
            far,
            main: false,
            guided: false,
        }
    }

    /// Checks the projection and the clipping planes.
    pub fn check(&self) -> Result<(), &'static str> {
        match self.projection {
            Projection::Perspective { fov_y } if !(fov_y > 0.0 && fov_y < std::f32::consts::PI) => {
                Err("the field of view must lie between 0 and 180 degrees")
            }
            Projection::Perspective { .. } if self.near <= 0.0 => {
                Err("the near plane must lie in front of the camera")
            }
            Projection::Orthographic { height } if !(height > 0.0 && height.is_finite()) => {
                Err("the height must be above 0")
            }
            _ if !self.near.is_finite() => Err("the near plane must be a finite distance"),
            _ if self
                .far
                .is_some_and(|far| !(far > self.near && far.is_finite())) =>
            {
                Err("the far plane must lie beyond the near plane")
            }
            _ => Ok(()),
        }
    }
}

/// The shape of a light.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum LightKind {
    /// Parallel rays, such as the sun's. The intensity is in lux.
    Directional,
    /// Equal in all directions. The intensity is in candela.
    Point,
    /// A cone. The intensity is in candela, on the axis.
    Spot {
        /// Radians from the axis at which the light starts to fade.
        inner: f32,
        /// Radians from the axis at which it ends.
        outer: f32,
    },
    /// A rectangle in the node's XY plane, which shines to one side. The intensity is in nits.
    Rect {
        /// The rectangle's size along X and Y, in the node's space.
        size: [f32; 2],
    },
}

/// A light, in the units of `KHR_lights_punctual`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Light {
    /// The shape.
    pub kind: LightKind,
    /// Linear colour, which multiplies the intensity.
    pub color: [f32; 3],
    /// Lux, candela or nits: see [`LightKind`].
    pub intensity: f32,
    /// The light fades as 1 - (distance / range)⁴; unbounded if absent.
    pub range: Option<f32>,
    /// Whether the light reaches interiors, the exterior or both.
    #[serde(default, skip_serializing_if = "is_default")]
    pub scope: LightScope,
    /// Whether it casts shadows. If absent, a directional light does and the others do not.
    #[serde(default, skip_serializing_if = "is_default")]
    pub shadows: Option<bool>,
    /// The source's radius, which widens soft shadows: radians if directional, else metres.
    #[serde(default, skip_serializing_if = "is_default")]
    pub radius: Option<f32>,
    /// Index into the scene's IES profiles. The intensity is then that of the profile's peak.
    #[serde(default, skip_serializing_if = "is_default")]
    pub profile: Option<u32>,
}

impl Light {
    /// A white light without a range.
    pub fn new(kind: LightKind, intensity: f32) -> Self {
        Self {
            kind,
            color: [1.0; 3],
            intensity,
            range: None,
            scope: LightScope::Both,
            shadows: None,
            radius: None,
            profile: None,
        }
    }
}
