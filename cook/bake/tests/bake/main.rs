//! Gates for the bake functions.

mod chain;
mod dag;
mod decoded;
mod hard_meshes;
mod image_files;
mod lighting;
mod pinned;
mod texture;
mod vertices;
