//! Gates for the bake functions.

mod dag;
mod decoded;
mod image_files;
mod lighting;
mod pinned;
mod texture;
mod vertices;
