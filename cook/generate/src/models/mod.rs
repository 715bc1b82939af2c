//! Rocks and plants.

mod bark;
mod branching;
mod bush;
mod crown;
mod fern;
mod grass;
mod impostor;
mod limb;
mod oak;
mod pine;
mod polytope;
mod rock;
mod twig_textures;

use crate::glb::encode_glb;
use crate::mesh::Primitive;
use crate::random::Random;

/// A kind of model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Model {
    /// A fractured boulder, about 1.5 m long.
    Rock,
    /// A conifer, about 14 m high.
    Pine,
    /// A broad-leaved tree, about 11 m high.
    Oak,
    /// A shrub, about 1.3 m high.
    Bush,
    /// A rosette of fronds, about 0.7 m high.
    Fern,
    /// A loose clump, about 1.2 m across and 0.4 m high.
    Grass,
}

impl Model {
    /// Every kind.
    pub const ALL: [Self; 6] = [
        Self::Rock,
        Self::Pine,
        Self::Oak,
        Self::Bush,
        Self::Fern,
        Self::Grass,
    ];

    /// The kind's name in lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Rock => "rock",
            Self::Pine => "pine",
            Self::Oak => "oak",
            Self::Bush => "bush",
            Self::Fern => "fern",
            Self::Grass => "grass",
        }
    }
}

/// Generates a self-contained GLB file of one mesh, in metres with +Y up. It stands at the origin,
/// and reaches a little below it so that it sits on a slope. The seed shapes the mesh; all models
/// of a kind have the same images.
pub fn model(kind: Model, seed: u64) -> Vec<u8> {
    encode_glb(kind.name(), &primitives(kind, seed))
}

/// Generates a GLB file of ten textured triangles that replace the same model at a distance.
pub fn impostor(kind: Model, seed: u64) -> Vec<u8> {
    encode_glb(kind.name(), &[impostor::bake(&primitives(kind, seed))])
}

fn primitives(kind: Model, seed: u64) -> Vec<Primitive> {
    let generate = match kind {
        Model::Rock => rock::generate,
        Model::Pine => pine::generate,
        Model::Oak => oak::generate,
        Model::Bush => bush::generate,
        Model::Fern => fern::generate,
        Model::Grass => grass::generate,
    };
    generate(&mut Random::new(kind.name(), seed))
}
