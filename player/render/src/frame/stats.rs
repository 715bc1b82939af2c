//! The statistics that the renderer reports on recent frames.

use crate::geometry::terrain::TerrainStats;

/// Statistics on recent frames. The counts come from the GPU, so during play they lag a frame or
/// two.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct FrameStats {
    /// The number of triangles that were left after culling.
    pub triangles_drawn: u32,
    /// The number of clusters that were left after culling.
    pub clusters_drawn: u32,
    /// The number of submeshes that passed CPU culling in the last frame, summed over all
    /// instances. A submesh, or "part", is the triangles of a mesh that share one material.
    pub parts_submitted: u32,
    /// The number of mesh instances that the last frame skinned or morphed.
    pub meshes_skinned: u32,
    /// The number of vertices that the last frame skinned or morphed, at the LODs that it drew.
    pub vertices_skinned: u32,
    /// The LOD error in pixels that the frame was drawn with. It exceeds the setting if the view
    /// did not fit the triangle budget.
    pub error_px: f32,
    /// Whether some instances did not fit the GPU's lists of visible clusters, and were drawn at
    /// their coarsest LOD.
    pub overflowed: bool,
    /// The bytes of geometry that are resident now.
    pub geometry_bytes: u64,
    /// The peak of `geometry_bytes`.
    pub geometry_bytes_peak: u64,
    /// The bytes of the materials' mips that are resident now.
    pub texture_bytes: u64,
    /// The peak of `texture_bytes`.
    pub texture_bytes_peak: u64,
    /// The bytes of pages and mips that the last frame uploaded.
    pub uploaded_bytes: u64,
    /// Whether any pages or mips are still loading.
    pub streaming: bool,
    /// How often the last frame drew a material with an uber-shader instead of its specialised one.
    pub uber_draws: u32,
    /// The terrain's statistics, if the scene has a terrain.
    pub terrain: Option<TerrainStats>,
    /// The passes that ran, in order.
    pub passes: Vec<&'static str>,
}
