//! Welds the corners of polygons into indexed vertices.

use crate::Mesh;

const NO_VERTEX: u32 = u32::MAX;

/// A corner is compared with this many of the latest vertices at its position. The bound keeps
/// the hub of a huge fan from taking quadratic time.
const MAX_CANDIDATES: usize = 16;

/// A corner's attributes. Each is `None` if the whole mesh lacks it.
#[derive(Default)]
pub(crate) struct Corner {
    pub(crate) position: [f32; 3],
    pub(crate) normal: Option<[f32; 3]>,
    pub(crate) tangent: Option<[f32; 4]>,
    pub(crate) uvs: [Option<[f32; 2]>; 2],
    pub(crate) color: Option<[f32; 4]>,
}

/// Gives equal corners one vertex. The file's position index narrows the search, so nothing is hashed.
pub(crate) struct CornerWelder {
    /// The welder fills in the vertex attributes, and the caller adds the indices and parts.
    pub(crate) mesh: Mesh,
    /// The file's position index for each vertex.
    pub(crate) source_vertices: Vec<u32>,
    /// For each of the file's positions, the latest vertex there. It heads a linked list.
    latest_vertex: Vec<u32>,
    /// For each vertex, the previous vertex at the same position.
    previous_vertex: Vec<u32>,
}

impl CornerWelder {
    /// A welder for a mesh that has `position_count` positions in its file.
    pub(crate) fn new(position_count: usize) -> Self {
        Self {
            mesh: Mesh::default(),
            source_vertices: Vec::new(),
            latest_vertex: vec![NO_VERTEX; position_count],
            previous_vertex: Vec::new(),
        }
    }

    /// Returns the vertex for a corner, and adds it if no equal vertex is found.
    pub(crate) fn weld(&mut self, position_index: usize, corner: &Corner) -> u32 {
        let mut candidate = self.latest_vertex[position_index];
        for _ in 0..MAX_CANDIDATES {
            if candidate == NO_VERTEX {
                break;
            }
            if self.matches(candidate as usize, corner) {
                return candidate;
            }
            candidate = self.previous_vertex[candidate as usize];
        }
        self.add_vertex(position_index, corner)
    }

    /// The latest vertex at one of the file's positions, if there is any.
    pub(crate) fn latest_vertex_at(&self, position_index: usize) -> Option<u32> {
        let vertex = self.latest_vertex[position_index];
        (vertex != NO_VERTEX).then_some(vertex)
    }

    /// Returns the mesh so far, and starts another over the same positions. The time that this
    /// takes depends only on the size of the mesh.
    pub(crate) fn take_mesh(&mut self) -> Mesh {
        for position_index in self.source_vertices.drain(..) {
            self.latest_vertex[position_index as usize] = NO_VERTEX;
        }
        self.previous_vertex.clear();
        std::mem::take(&mut self.mesh)
    }

    fn add_vertex(&mut self, position_index: usize, corner: &Corner) -> u32 {
        let mesh = &mut self.mesh;
        let vertex = mesh.positions.len() as u32;
        mesh.positions.push(corner.position);
        push_if_present(&mut mesh.normals, corner.normal);
        push_if_present(&mut mesh.tangents, corner.tangent);
        push_if_present(&mut mesh.uvs[0], corner.uvs[0]);
        push_if_present(&mut mesh.uvs[1], corner.uvs[1]);
        push_if_present(&mut mesh.colors, corner.color);
        self.source_vertices.push(position_index as u32);
        self.previous_vertex
            .push(self.latest_vertex[position_index]);
        self.latest_vertex[position_index] = vertex;
        vertex
    }

    fn matches(&self, vertex: usize, corner: &Corner) -> bool {
        let mesh = &self.mesh;
        mesh.normals.get(vertex) == corner.normal.as_ref()
            && mesh.uvs[0].get(vertex) == corner.uvs[0].as_ref()
            && mesh.uvs[1].get(vertex) == corner.uvs[1].as_ref()
            && mesh.tangents.get(vertex) == corner.tangent.as_ref()
            && mesh.colors.get(vertex) == corner.color.as_ref()
    }
}

fn push_if_present<T>(values: &mut Vec<T>, value: Option<T>) {
    if let Some(value) = value {
        values.push(value);
    }
}
