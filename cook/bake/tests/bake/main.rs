//! Gates for the bake functions.

mod dag;
mod lighting;
mod pinned;
mod texture;
mod vertices;
