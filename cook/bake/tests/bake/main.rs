//! Gates for the bake functions.

mod bed;
mod chain;
mod clips;
mod dag;
mod decoded;
mod erosion;
mod erosion_reference;
mod fonts;
mod hard_meshes;
mod image_files;
mod lighting;
mod opacity;
mod pinned;
mod sky;
mod terrain;
mod texture;
mod vertices;
