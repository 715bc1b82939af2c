//! Cooked collision shapes: Jolt's own binary state, and what can be known of it without Jolt.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::FormatError;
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
    /// Triangles, for static bodies alone.
    Mesh,
    /// One convex hull.
    Convex,
    /// Several convex pieces.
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

/// What a shape is.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ShapeInfo {
    /// The kind.
    pub kind: ShapeKind,
    /// Where Jolt's origin lies in the body's space. Jolt's shapes must stay near their origin.
    pub origin: DVec3,
    /// Convex pieces; 0 for a mesh.
    pub pieces: u32,
    /// The pieces' cubic metres together; 0 for a mesh.
    pub volume: f32,
    /// A mesh's triangles; 0 for other kinds.
    pub triangles: u32,
    /// The share of a mesh's area, from 0 to 1, that is in triangles too small or thin for Jolt.
    pub dropped_area: f32,
}

impl ShapeInfo {
    /// A shape of `pieces` convex pieces.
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
    /// The kind of shape.
    pub info: ShapeInfo,
    state: Chunk,
    #[serde(skip)]
    body: Body,
}

impl Shape {
    /// The artefact for the bytes that Jolt saved.
    pub fn write(info: ShapeInfo, state: Vec<u8>) -> Vec<u8> {
        let parts = vec![state];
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
        let (shape, body): (Self, _) = KIND.open(source)?;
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
