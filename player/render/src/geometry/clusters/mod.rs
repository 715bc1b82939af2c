//! Cluster geometry on the GPU: the page pool, the scene's tables, and the passes that select and
//! draw each view's cut of the cluster DAGs.
//!
//! A "cut" is the set of clusters that draws each mesh at the wanted LOD error, and "selection" is
//! the culling that finds it. A "part" is a submesh, the triangles of a mesh that share a material.
//! A "root" is a mesh's coarsest LOD, which is always resident.

mod budget;
mod chunks;
mod draw;
mod features;
mod feedback;
mod lists;
mod occupants;
mod residency;
mod select;
mod selection;
mod spawned_chunks;
mod state;
mod submission;
mod sync;
mod tables;

pub use state::SelectedCluster;

pub(crate) use draw::DrawContext;
pub(crate) use lists::CullPhase;
pub(crate) use residency::ResidentPages;
pub(crate) use selection::Selection;
pub(crate) use state::Geometry;
pub(crate) use submission::Submission;
