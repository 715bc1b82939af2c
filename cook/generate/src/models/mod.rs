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
mod sprays;

use crate::glb::glb;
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

    /// In lower case.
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

/// A self-contained GLB file of one mesh, in metres with +Y up. It stands at the origin, and reaches a little below
/// it so that it sits on a slope. The seed shapes the mesh; all models of a kind have the same images.
pub fn model(kind: Model, seed: u64) -> Vec<u8> {
    glb(kind.name(), &parts(kind, seed))
}

/// The same model as ten triangles with pictures of it, to take its place from afar.
pub fn impostor(kind: Model, seed: u64) -> Vec<u8> {
    glb(kind.name(), &[impostor::of(&parts(kind, seed))])
}

fn parts(kind: Model, seed: u64) -> Vec<crate::mesh::Part> {
    let grow = match kind {
        Model::Rock => rock::parts,
        Model::Pine => pine::parts,
        Model::Oak => oak::parts,
        Model::Bush => bush::parts,
        Model::Fern => fern::parts,
        Model::Grass => grass::parts,
    };
    grow(&mut Random::new(kind.name(), seed))
}
