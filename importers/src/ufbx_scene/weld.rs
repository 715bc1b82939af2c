//! Welds the polygon corners of a ufbx mesh into indexed vertices.

use cookhouse_formats::scene::Material;
use glam::DVec3;

use super::vector::to_dvec3;
use crate::Mesh;
use crate::uv_sets::UvSets;

const NO_VERTEX: u32 = u32::MAX;

/// A corner is compared with this many of the latest vertices at its position. The bound keeps
/// the hub of a huge fan from taking quadratic time.
const MAX_CANDIDATES: usize = 16;

/// The coordinate sets that are read for the faces of one material slot.
#[derive(Clone, Copy)]
pub(super) struct PartSets {
    pub(super) uvs: UvSets,
    /// The number of the coordinate set whose tangents are read. FBX has tangents for each set, and
    /// this is the set that the normal map uses.
    tangents: u8,
}

impl PartSets {
    /// `materials` are those that the slot has in the mesh's instances, with the file's set numbers.
    pub(super) fn used_by(materials: &[Material]) -> Self {
        let tangents = materials.iter().find_map(Material::tangent_uv_set);
        Self {
            uvs: UvSets::used_by(materials),
            tangents: tangents.unwrap_or(0),
        }
    }
}

/// A corner's attributes. Each is `None` if the whole mesh lacks it.
struct Corner {
    normal: Option<[f32; 3]>,
    tangent: Option<[f32; 4]>,
    uvs: [Option<[f32; 2]>; 2],
    color: Option<[f32; 4]>,
}

/// Gives equal corners one vertex. The file's position index narrows the search, so nothing is hashed.
pub(super) struct Welder<'a> {
    /// The welder fills in the vertex attributes, and the caller adds the indices and parts.
    pub(super) mesh: Mesh,
    /// The file's position index for each vertex.
    pub(super) source_vertices: Vec<u32>,
    /// Whether a corner lacked texture coordinates that other corners have.
    pub(super) has_missing_uvs: bool,
    source: &'a ufbx::Mesh,
    smoothed_normals: Option<&'a [[f32; 3]]>,
    has_normals: bool,
    has_tangents: bool,
    origin: DVec3,
    /// For each of the file's positions, the latest vertex there. It heads a linked list.
    latest_vertex: Vec<u32>,
    /// For each vertex, the previous vertex at the same position.
    previous_vertex: Vec<u32>,
}

impl<'a> Welder<'a> {
    /// `smoothed_normals` supplies the corners that lack a normal. `origin` is subtracted from every position.
    pub(super) fn new(
        source: &'a ufbx::Mesh,
        smoothed_normals: Option<&'a [[f32; 3]]>,
        origin: DVec3,
    ) -> Self {
        // Without smoothing data, the normals that ufbx generates are only a guess. They are
        // dropped, so that the cook generates its own.
        let normals_are_guessed = source.generated_normals
            && source.face_smoothing.is_empty()
            && source.edge_smoothing.is_empty();
        let has_normals = source.vertex_normal.exists && !normals_are_guessed;
        let mut sets = source.uv_sets.iter();
        let has_tangents = sets.any(|set| set.vertex_tangent.exists && set.vertex_bitangent.exists);
        Self {
            mesh: Mesh::default(),
            source_vertices: Vec::new(),
            has_missing_uvs: false,
            source,
            smoothed_normals,
            has_normals,
            has_tangents: has_normals && has_tangents,
            origin,
            latest_vertex: vec![NO_VERTEX; source.vertex_position.values.len()],
            previous_vertex: Vec::new(),
        }
    }

    /// Returns the vertex for one of the file's corners, and adds it if no equal vertex is found.
    pub(super) fn weld(&mut self, corner_index: usize, sets: PartSets) -> u32 {
        let position_index = self.source.vertex_position.indices[corner_index] as usize;
        let corner = self.read_corner(corner_index, sets);
        let mut candidate = self.latest_vertex[position_index];
        for _ in 0..MAX_CANDIDATES {
            if candidate == NO_VERTEX {
                break;
            }
            if self.matches(candidate as usize, &corner) {
                return candidate;
            }
            candidate = self.previous_vertex[candidate as usize];
        }
        self.add_vertex(position_index, corner)
    }

    fn add_vertex(&mut self, position_index: usize, corner: Corner) -> u32 {
        let mesh = &mut self.mesh;
        let vertex = mesh.positions.len() as u32;
        let position = to_dvec3(self.source.vertex_position.values[position_index]) - self.origin;
        mesh.positions.push(position.as_vec3().into());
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

    fn read_corner(&mut self, corner: usize, sets: PartSets) -> Corner {
        let source = self.source;
        let file_normal = if self.has_normals {
            read_direction(&source.vertex_normal, corner)
        } else {
            None
        };
        let normal = match (file_normal, self.smoothed_normals) {
            (Some(normal), _) => Some(normal.as_vec3().into()),
            (None, Some(smoothed)) => Some(smoothed[corner]),
            // A zero normal tells the cook to generate one.
            (None, None) if self.has_normals => Some([0.0; 3]),
            (None, None) => None,
        };
        let UvSets(numbers) = sets.uvs;
        let uvs = numbers.map(|number| self.read_uv(number, corner));
        Corner {
            normal,
            tangent: self.read_tangent(sets.tangents, corner, file_normal.unwrap_or_default()),
            uvs,
            color: read_color(&source.vertex_color, corner),
        }
    }

    fn read_tangent(&self, set: u8, corner: usize, normal: DVec3) -> Option<[f32; 4]> {
        if !self.has_tangents {
            return None;
        }
        let set = &self.source.uv_sets[usize::from(set)];
        // A zero tangent tells the cook to generate one.
        let (Some(tangent), Some(bitangent)) = (
            read_direction(&set.vertex_tangent, corner),
            read_direction(&set.vertex_bitangent, corner),
        ) else {
            return Some([0.0, 0.0, 0.0, 1.0]);
        };
        // The bitangent points up the image in FBX and in glTF, so flipping V leaves the sign alone.
        let is_mirrored = normal.cross(tangent).dot(bitangent) < 0.0;
        let sign = if is_mirrored { -1.0 } else { 1.0 };
        Some(tangent.as_vec3().extend(sign).into())
    }

    /// Reads a texture coordinate, and flips V so that it starts at the top of the image.
    fn read_uv(&mut self, set: u8, corner: usize) -> Option<[f32; 2]> {
        let set = &self.source.uv_sets.get(usize::from(set))?.vertex_uv;
        let Some(uv) = lookup(&set.values, &set.indices, corner) else {
            self.has_missing_uvs = true;
            return Some([0.0; 2]);
        };
        Some([uv.x as f32, (1.0 - uv.y) as f32])
    }
}

fn read_direction(attribute: &ufbx::VertexVec3, corner: usize) -> Option<DVec3> {
    lookup(&attribute.values, &attribute.indices, corner).map(to_dvec3)
}

fn read_color(colors: &ufbx::VertexVec4, corner: usize) -> Option<[f32; 4]> {
    if !colors.exists {
        return None;
    }
    Some(match lookup(&colors.values, &colors.indices, corner) {
        Some(ufbx::Vec4 { x, y, z, w }) => [x, y, z, w].map(|value| value as f32),
        None => [1.0; 4],
    })
}

/// The value of an indexed attribute at a corner, or `None` if an index is out of range.
fn lookup<T: Copy>(values: &[T], indices: &[u32], corner: usize) -> Option<T> {
    values.get(*indices.get(corner)? as usize).copied()
}

fn push_if_present<T>(values: &mut Vec<T>, value: Option<T>) {
    if let Some(value) = value {
        values.push(value);
    }
}
