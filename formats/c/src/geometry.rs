//! Decodes clusters into vertex and index arrays.

use cookhouse_formats::mesh::{Cluster, Vertex, VertexFormat};

use crate::absent::COOKHOUSE_NO_INDEX;
use crate::error::Fallible;
use crate::result::Arena;

/// A vertex. What its mesh lacks has a default.
#[repr(C)]
pub struct CookhouseVertex {
    /// Metres, right-handed, with +Y up.
    pub position: [f32; 3],
    /// Of unit length.
    pub normal: [f32; 3],
    /// With the bitangent's sign.
    pub tangent: [f32; 4],
    /// Two sets, with the origin at an image's top left.
    pub uvs: [[f32; 2]; 2],
    /// Linear, with opacity.
    pub color: [f32; 4],
}

/// Up to 128 triangles of one material.
#[repr(C)]
pub struct CookhouseCluster {
    /// Where its indices start.
    pub first_index: usize,
    /// Three for each triangle, anticlockwise.
    pub index_count: usize,
    /// The index among a node's materials of the one that it is drawn with.
    pub part: u32,
}

/// The clusters of one page of a mesh, or of a whole cut.
#[repr(C)]
pub struct CookhouseGeometry {
    /// The vertices, cluster after cluster.
    pub vertices: *const CookhouseVertex,
    /// The length of that array.
    pub vertex_count: usize,
    /// Indices into `vertices`.
    pub indices: *const u32,
    /// The length of that array.
    pub index_count: usize,
    /// The clusters.
    pub clusters: *const CookhouseCluster,
    /// For each cluster, the group that was simplified into it, or `COOKHOUSE_NO_INDEX` at full
    /// detail. Leave a cluster out whenever you draw that group.
    pub finer_groups: *const u32,
    /// The length of both arrays.
    pub cluster_count: usize,
}

impl From<Vertex> for CookhouseVertex {
    fn from(vertex: Vertex) -> Self {
        Self {
            position: vertex.position.into(),
            normal: vertex.normal.into(),
            tangent: vertex.tangent.into(),
            uvs: vertex.uvs.map(Into::into),
            color: vertex.color.into(),
        }
    }
}

impl CookhouseGeometry {
    pub(crate) fn new(
        clusters: &[Cluster],
        format: &VertexFormat,
        arena: &mut Arena,
    ) -> Fallible<Self> {
        let mut vertices = Vec::new();
        let mut indices = Vec::new();
        let mut ranges = Vec::new();
        let mut finer_groups = Vec::new();
        for cluster in clusters {
            let corners = cluster.triangles.as_flattened();
            ranges.push(CookhouseCluster {
                first_index: indices.len(),
                index_count: corners.len(),
                part: cluster.part,
            });
            finer_groups.push(cluster.source.map_or(COOKHOUSE_NO_INDEX, |group| group.0));
            for &corner in corners {
                indices.push(u32::try_from(vertices.len() + usize::from(corner))?);
            }
            for row in cluster.lanes.chunks(format.lanes()) {
                vertices.push(CookhouseVertex::from(format.vertex(row)));
            }
        }
        Ok(Self {
            vertex_count: vertices.len(),
            vertices: arena.array(vertices),
            index_count: indices.len(),
            indices: arena.array(indices),
            cluster_count: ranges.len(),
            clusters: arena.array(ranges),
            finer_groups: arena.array(finer_groups),
        })
    }
}
