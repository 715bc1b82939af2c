//! Cooked collision shapes: Jolt's binary state, and a description that can be read without Jolt.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::FormatError;
use crate::compression::Codec;
use crate::container::{Body, Chunk, Kind, Source};
use crate::error::require;

const KIND: Kind = Kind {
    name: "shape",
    magic: *b"CKSH",
    version: 1,
};

/// A kind of Jolt shape.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ShapeKind {
    /// A triangle mesh, for static bodies only.
    Mesh,
    /// One convex hull.
    Convex,
    /// Several convex hulls.
    Compound,
    /// A box.
    Box,
    /// A sphere.
    Sphere,
    /// A cylinder with round ends.
    Capsule,
}

impl ShapeKind {
    /// The name in reports and settings.
    pub fn name(self) -> &'static str {
        match self {
            Self::Mesh => "mesh",
            Self::Convex => "convex",
            Self::Compound => "compound",
            Self::Box => "box",
            Self::Sphere => "sphere",
            Self::Capsule => "capsule",
        }
    }
}

/// The description of a collision shape.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ShapeInfo {
    /// The kind.
    pub kind: ShapeKind,
    /// Where Jolt's origin lies in the body's space. Jolt's shapes must stay near their origin.
    pub origin: DVec3,
    /// The number of convex hulls, or 0 for a mesh.
    pub pieces: u32,
    /// The total volume of the hulls in cubic metres, or 0 for a mesh.
    pub volume: f32,
    /// The number of triangles in a mesh, or 0 for other kinds.
    pub triangles: u32,
    /// The fraction of a mesh's area that is in triangles too small or too thin for Jolt.
    pub dropped_area: f32,
}

impl ShapeInfo {
    /// Describes a shape that consists of `pieces` convex hulls.
    pub fn new(kind: ShapeKind, origin: DVec3, pieces: u32) -> Self {
        Self {
            kind,
            origin,
            pieces,
            volume: 0.0,
            triangles: 0,
            dropped_area: 0.0,
        }
    }
}

/// A cooked shape's header.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shape {
    /// The description of the shape.
    pub info: ShapeInfo,
    state: Chunk,
    #[serde(skip)]
    body: Body,
}

impl Shape {
    /// Encodes the state that Jolt has saved as an artefact.
    pub fn write(info: ShapeInfo, state: Vec<u8>) -> Vec<u8> {
        let parts = vec![Codec::PLAIN.compress(&state)];
        KIND.write(
            &Self {
                info,
                state: Chunk::table(&parts)[0],
                body: Body::default(),
            },
            parts,
        )
    }

    /// Reads and checks the header.
    pub fn open(source: &dyn Source) -> Result<Self, FormatError> {
        let (shape, body) = KIND.open::<Self>(source)?;
        require(
            shape.info.origin.is_finite(),
            "the shape's origin is not finite",
        )?;
        Ok(Self { body, ..shape })
    }

    /// Reads and verifies the bytes that Jolt restores.
    pub fn read_state(&self, source: &dyn Source) -> Result<Vec<u8>, FormatError> {
        self.body.chunk(source, &self.state)
    }
}
