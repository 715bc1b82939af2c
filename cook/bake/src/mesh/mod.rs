//! Bakes a source mesh into a cluster DAG.
//!
//! Vertices are quantised and welded first, so every level picks among the same grid points. Each
//! *round* then groups the clusters, simplifies each group to half with its border locked, and
//! splits the result into clusters again. Work is divided by the mesh alone, never by the worker
//! count.
//!
//! These terms are used throughout:
//!
//! - A *point* is a distinct position in the source, and a *welded position* is a distinct position
//!   after quantising. All vertices there have the same *position ID*.
//! - A *wedge* is one of the vertices at a position. Wedges differ in their attributes or their
//!   part.
//! - A *part* is a submesh: the set of triangles that have one material.
//! - A *patch* is a subset of the mesh with local vertex indices.
//! - A *component* is a set of triangles that are connected through their positions.
//! - A *lane* is one quantised value of a vertex, and a *row* is all of a vertex's lanes.
//! - A *base step* is the spacing of the grid that most positions are rounded to.
//! - The *size* of a component or a strand is the square root of its area.
//! - A component is *major* if it has at least 1/64 of its mesh's area.
//! - A *corner* is one use of a vertex by a triangle, which is an entry of the index list.
//! - A *guard* restricts simplification at a shared border, at an *overlay* (a marking or a label
//!   that lies on another surface, its *base*), or on a *strand* (a wire or a railing).

mod bisect;
mod borders;
mod bounds;
mod cap;
mod chain;
mod charts;
mod clustering;
mod clusters;
mod components;
mod contacts;
mod corners;
mod dag;
mod deformable;
mod deviation;
mod dilate;
mod flatness;
mod guards;
mod hierarchy;
mod hubs;
mod indexing;
mod layers;
mod links;
mod locks;
mod markings;
mod methods;
mod overlap;
mod owners;
mod panels;
mod params;
mod partition;
mod patch;
mod placement;
mod precision;
mod rechart;
mod recipe;
mod reduce;
mod sets;
mod simplify;
mod stats;
mod strands;
mod thicken;
mod topology;
mod vertices;
mod wedges;
mod weld;
mod write;

use cookhouse_importers::Mesh;

use crate::BakeError;
pub use contacts::Contacts;
pub use deformable::{DEFORMABLE_RECIPE, bake_deformable};
pub use markings::SheetShape;
pub use params::{MeshParams, UnreadAttributes};
pub use recipe::RECIPE;
pub use stats::{BakeStats, Counter};

/// The memory that baking `source` takes at its peak, roughly, in bytes.
pub fn working_memory(source: &Mesh) -> u64 {
    const BYTES_PER_TRIANGLE: u64 = 200;
    source.indices.len() as u64 / 3 * BYTES_PER_TRIANGLE
}

/// Builds the artefact. The source is consumed, as its memory is freed once it is welded.
pub fn bake(source: Mesh, params: &MeshParams) -> Result<Vec<u8>, BakeError> {
    bake_with_stats(source, params).map(|(artefact, _)| artefact)
}

/// Builds the artefact as [`bake`] does, and also says how much work that was.
pub fn bake_with_stats(
    mut source: Mesh,
    params: &MeshParams,
) -> Result<(Vec<u8>, BakeStats), BakeError> {
    params.unread.remove_from(&mut source);
    let (mut vertices, triangles) = weld::weld(source, params)?;
    let clusters = clustering::cluster_mesh(&vertices, triangles);
    let mut groups = dag::build(&mut vertices, clusters, params.settings.preserve_area);
    if params.settings.max_triangles > 0 {
        groups = cap::cap_groups(groups, params.settings.max_triangles);
    }
    vertices.tighten_grid();
    Ok((write::write(&vertices, groups), vertices.stats))
}
