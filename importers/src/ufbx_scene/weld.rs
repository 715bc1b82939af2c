//! Welds the polygon corners of a ufbx mesh into indexed vertices.

use cookhouse_formats::scene::Material;
use glam::DVec3;

use super::vector::to_dvec3;
use crate::axes::flip_uv;
use crate::polygons::{Corner, CornerWelder};
use crate::uv_sets::UvSets;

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

/// Reads the corners of a ufbx mesh, and gives equal corners one vertex.
pub(super) struct Welder<'a> {
    pub(super) vertices: CornerWelder,
    /// Whether a corner lacked texture coordinates that other corners have.
    pub(super) has_missing_uvs: bool,
    source: &'a ufbx::Mesh,
    has_normals: bool,
    has_tangents: bool,
    origin: DVec3,
}

impl<'a> Welder<'a> {
    /// `origin` is subtracted from every position.
    pub(super) fn new(source: &'a ufbx::Mesh, origin: DVec3) -> Self {
        // Without smoothing data, the normals that ufbx generates are only a guess. They are
        // dropped, so that the cook generates its own.
        let normals_are_guessed = source.generated_normals
            && source.face_smoothing.is_empty()
            && source.edge_smoothing.is_empty();
        let has_normals = source.vertex_normal.exists && !normals_are_guessed;
        let mut sets = source.uv_sets.iter();
        let has_tangents = sets.any(|set| set.vertex_tangent.exists && set.vertex_bitangent.exists);
        Self {
            vertices: CornerWelder::new(source.vertex_position.values.len()),
            has_missing_uvs: false,
            source,
            has_normals,
            has_tangents: has_normals && has_tangents,
            origin,
        }
    }

    /// Returns the vertex for one of the file's corners, and adds it if no equal vertex is found.
    pub(super) fn weld(&mut self, corner_index: usize, sets: PartSets) -> u32 {
        let position_index = self.source.vertex_position.indices[corner_index] as usize;
        let corner = self.read_corner(corner_index, sets);
        self.vertices.weld(position_index, &corner)
    }

    fn read_corner(&mut self, corner: usize, sets: PartSets) -> Corner {
        let source = self.source;
        let file_normal = if self.has_normals {
            read_direction(&source.vertex_normal, corner)
        } else {
            None
        };
        // A zero normal tells the cook to generate one.
        let normal = file_normal.unwrap_or_default();
        let UvSets(numbers) = sets.uvs;
        let uvs = numbers.map(|number| self.read_uv(number, corner));
        let position_index = source.vertex_position.indices[corner] as usize;
        let position = to_dvec3(source.vertex_position.values[position_index]) - self.origin;
        Corner {
            position: position.as_vec3().into(),
            normal: self.has_normals.then(|| normal.as_vec3().into()),
            tangent: self.read_tangent(sets.tangents, corner, normal),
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
        Some(flip_uv(uv.x, uv.y))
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
