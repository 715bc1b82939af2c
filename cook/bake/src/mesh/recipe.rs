//! The version of the mesh bake.

use crate::Recipe;

/// The recipe of [`bake`](super::bake).
pub const RECIPE: Recipe = Recipe {
    name: "mesh",
    version: 10,
    tools: "meshopt 0.7.0",
};
