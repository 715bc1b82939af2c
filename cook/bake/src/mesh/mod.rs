//! A source mesh into a cluster DAG.
//!
//! Vertices are quantised and welded first, so every level picks among the same grid points. Each
//! round then groups the clusters, simplifies each group to half with its border locked, and splits
//! the result into clusters again. Work is divided by the mesh alone, never by the worker count.

mod borders;
mod bounds;
mod chain;
mod charts;
mod cluster;
mod contacts;
mod corners;
mod dag;
mod deformable;
mod deviation;
mod dilate;
mod guards;
mod hierarchy;
mod hubs;
mod layers;
mod links;
mod locks;
mod overlap;
mod owners;
mod partition;
mod patch;
mod pieces;
mod precision;
mod reduce;
mod sets;
mod simplify;
mod stats;
mod strands;
mod thicken;
mod topology;
mod vertices;
mod weld;
mod write;

use cookhouse_formats::settings::MeshSettings;
use cookhouse_importers::Mesh;

use crate::{BakeError, Recipe};
pub use contacts::Contacts;
pub use deformable::{DEFORMABLE_RECIPE, bake_deformable};
pub use stats::{BakeStats, Counter};

/// This recipe.
pub const RECIPE: Recipe = Recipe {
    name: "mesh",
    version: 6,
    tools: "meshopt 0.7.0",
};

/// Everything but the source that shapes a cooked mesh.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct MeshParams {
    /// Precision and normal generation.
    pub settings: MeshSettings,
    /// The set of texture coordinates that a normal map reads. Without one, no tangents are stored.
    pub tangent_uv_set: Option<u8>,
    /// Its materials repeat an image up to 2 to this power times in a unit of texture coordinates.
    pub uv_repeat_bits: u8,
    /// Its nodes scale it by about 2 to this power, so that is the metres in one of its units.
    pub scale_bits: i8,
    /// Where it touches the other meshes of its model.
    pub contacts: Contacts,
}

/// The memory that baking `source` takes at its peak, roughly, in bytes.
pub fn working_memory(source: &Mesh) -> u64 {
    source.indices.len() as u64 / 3 * 200
}

/// Builds the artefact. The source is consumed, as its memory is freed once it is welded.
pub fn bake(source: Mesh, params: &MeshParams) -> Result<Vec<u8>, BakeError> {
    bake_with_stats(source, params).map(|(artefact, _)| artefact)
}

/// Builds the artefact as [`bake`] does, and also says how much work that was.
pub fn bake_with_stats(
    source: Mesh,
    params: &MeshParams,
) -> Result<(Vec<u8>, BakeStats), BakeError> {
    let (mut vertices, triangles) = weld::weld(source, params)?;
    let clusters = cluster::cluster_mesh(&vertices, triangles);
    let groups = dag::build(&mut vertices, clusters, params.settings.preserve_area);
    vertices.tighten_grid();
    Ok((write::write(&vertices, groups), vertices.stats))
}
