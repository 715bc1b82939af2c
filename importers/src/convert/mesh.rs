//! Triangulates ufbx's polygons and welds their corners into indexed vertices.

use cookhouse_formats::scene::MeshUse;
use glam::DVec3;

use super::{deformation, vector};
use crate::builder::Builder;
use crate::error::{Result, ensure};
use crate::{Mesh, limits};

const NONE: u32 = u32::MAX;

/// Corners are compared with this many of the latest vertices at their position. The bound keeps
/// the hub of a huge fan from taking quadratic time.
const WELD_CANDIDATES: usize = 16;

/// A mesh this many times its own size from its origin gets a new one, as single precision would
/// blur it there. Georeferenced scans are the usual case.
const FAR_FROM_ORIGIN: f64 = 64.0;

/// A mesh that is in the model.
pub(super) struct Converted {
    /// Without materials.
    pub(super) used: MeshUse,
    /// For each part, its place in a node's list of materials.
    pub(super) slots: Vec<usize>,
    /// What was subtracted from the positions.
    pub(super) origin: DVec3,
}

/// Adds `source` to the model if it has triangles. `smoothed` has normals for corners that lack one.
pub(super) fn convert(
    source: &ufbx::Mesh,
    name: &str,
    smoothed: Option<&[[f32; 3]]>,
    builder: &mut Builder,
) -> Result<Option<Converted>> {
    if source.num_point_faces + source.num_line_faces > 0
        || (source.num_faces == 0 && source.num_vertices > 0)
    {
        builder.warn("points and lines are left out");
    }
    if source.num_triangles == 0 {
        return Ok(None);
    }
    builder.claim_geometry(source.num_triangles, 0)?;
    limits::POLYGON_CORNERS.check(source.max_face_triangles as u64 + 2)?;
    let positions = &source.vertex_position;
    let count = source.vertex_position.values.len();
    ensure!(
        positions.indices.len() == source.num_indices
            && positions.indices.iter().all(|&at| (at as usize) < count),
        "a vertex index is out of range: there are {count} vertices"
    );
    ensure!(
        positions
            .values
            .iter()
            .all(|&value| vector(value).is_finite()),
        "a vertex position is not finite"
    );
    if source.uv_sets.len() > 2 {
        builder.warn("texture coordinate sets after the second are left out");
    }

    let mut welder = Welder::new(source, smoothed);
    welder.mesh.name = name.to_owned();
    limits::reserve(&mut welder.mesh.indices, source.num_triangles * 3)?;
    // ufbx's scratch space for one polygon, and the vertex of each of the polygon's corners.
    let mut corners = vec![0; source.max_face_triangles * 3];
    let mut vertices = Vec::new();
    let mut slots = Vec::new();
    for part in &source.material_parts {
        let mut triangles = 0;
        for face in part
            .face_indices
            .iter()
            .map(|&face| source.faces[face as usize])
            .filter(|face| face.num_indices >= 3)
        {
            vertices.clear();
            vertices.extend(
                (0..face.num_indices).map(|at| welder.vertex((face.index_begin + at) as usize)),
            );
            let made = super::polygon::triangulate(source, face, &mut corners);
            let made_corners = corners[..made as usize * 3].iter();
            welder
                .mesh
                .indices
                .extend(made_corners.map(|corner| vertices[(corner - face.index_begin) as usize]));
            triangles += made;
        }
        if triangles > 0 {
            welder.mesh.parts.push(triangles);
            slots.push(part.index as usize);
        }
    }
    if slots.is_empty() {
        return Ok(None);
    }
    if welder.unmapped {
        builder.warn(format!(
            "some corners of mesh {name:?} have no texture coordinates"
        ));
    }
    let Welder {
        mut mesh,
        origin,
        sources,
        ..
    } = welder;
    decode_colors(&mut mesh.colors);
    builder.claim_geometry(0, mesh.positions.len())?;
    let deformation = deformation::read(source, &sources, builder)?;
    Ok(Some(Converted {
        used: builder.mesh(mesh, deformation)?,
        slots,
        origin,
    }))
}

/// A corner's attributes, each `None` if the whole mesh lacks it.
struct Corner {
    normal: Option<[f32; 3]>,
    tangent: Option<[f32; 4]>,
    uvs: [Option<[f32; 2]>; 2],
    color: Option<[f32; 4]>,
}

/// Gives equal corners one vertex. The file's position index narrows the search, so nothing is hashed.
struct Welder<'a> {
    source: &'a ufbx::Mesh,
    smoothed: Option<&'a [[f32; 3]]>,
    has_normals: bool,
    origin: DVec3,
    mesh: Mesh,
    /// For each of the file's positions, the latest vertex made there.
    latest: Vec<u32>,
    /// For each vertex, the one made before it at the same position.
    earlier: Vec<u32>,
    /// For each vertex, the file's position.
    sources: Vec<u32>,
    unmapped: bool,
}

impl<'a> Welder<'a> {
    fn new(source: &'a ufbx::Mesh, smoothed: Option<&'a [[f32; 3]]>) -> Self {
        let positions = &source.vertex_position.values;
        let (low, high) = positions.iter().map(|&value| vector(value)).fold(
            (DVec3::INFINITY, DVec3::NEG_INFINITY),
            |(low, high), position| (low.min(position), high.max(position)),
        );
        let centre = (low + high) / 2.0;
        let far = centre.abs().max_element() > FAR_FROM_ORIGIN * (high - low).max_element();
        // Without smoothing data, ufbx's generated normals are only a guess, which is the cooker's to make.
        let guessed = source.generated_normals
            && source.face_smoothing.is_empty()
            && source.edge_smoothing.is_empty();
        Self {
            source,
            smoothed,
            has_normals: source.vertex_normal.exists && !guessed,
            origin: if far && deformation::skin_of(source).is_none() {
                centre
            } else {
                DVec3::ZERO
            },
            mesh: Mesh::default(),
            latest: vec![NONE; positions.len()],
            earlier: Vec::new(),
            sources: Vec::new(),
            unmapped: false,
        }
    }

    fn vertex(&mut self, at: usize) -> u32 {
        let position = self.source.vertex_position.indices[at] as usize;
        let corner = self.corner(at);
        let mut candidate = self.latest[position];
        for _ in 0..WELD_CANDIDATES {
            if candidate == NONE {
                break;
            }
            if self.matches(candidate as usize, &corner) {
                return candidate;
            }
            candidate = self.earlier[candidate as usize];
        }
        let mesh = &mut self.mesh;
        let vertex = mesh.positions.len() as u32;
        mesh.positions.push(
            (vector(self.source.vertex_position.values[position]) - self.origin)
                .as_vec3()
                .into(),
        );
        mesh.normals.extend(corner.normal);
        mesh.tangents.extend(corner.tangent);
        mesh.uvs[0].extend(corner.uvs[0]);
        mesh.uvs[1].extend(corner.uvs[1]);
        mesh.colors.extend(corner.color);
        self.sources.push(position as u32);
        self.earlier
            .push(std::mem::replace(&mut self.latest[position], vertex));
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

    fn corner(&mut self, at: usize) -> Corner {
        let source = self.source;
        let direction = |of: &ufbx::VertexVec3| lookup(&of.values, &of.indices, at).map(vector);
        let given = if self.has_normals {
            direction(&source.vertex_normal)
        } else {
            None
        };
        let normal = given
            .map(|normal| normal.as_vec3().into())
            .or(self.smoothed.map(|normals| normals[at]));
        let tangent =
            (self.has_normals && source.vertex_tangent.exists && source.vertex_bitangent.exists)
                .then(|| {
                    let [tangent, bitangent] = [&source.vertex_tangent, &source.vertex_bitangent]
                        .map(|of| direction(of).unwrap_or_default());
                    // The bitangent points up the image in FBX and in glTF, so flipping V leaves the sign alone.
                    let sign = if given.unwrap_or_default().cross(tangent).dot(bitangent) < 0.0 {
                        -1.0
                    } else {
                        1.0
                    };
                    tangent.as_vec3().extend(sign).into()
                });
        let uvs = [
            Some(&source.vertex_uv),
            source.uv_sets.get(1).map(|set| &set.vertex_uv),
        ]
        .map(|set| {
            let set = set.filter(|set| set.exists)?;
            let uv = lookup(&set.values, &set.indices, at);
            self.unmapped |= uv.is_none();
            Some(uv.map_or([0.0; 2], |uv| [uv.x as f32, (1.0 - uv.y) as f32]))
        });
        let colors = &source.vertex_color;
        let color = colors.exists.then(|| {
            lookup(&colors.values, &colors.indices, at)
                .map_or([1.0; 4], |c| [c.x, c.y, c.z, c.w].map(|c| c as f32))
        });
        Corner {
            normal: normal.or(self.has_normals.then_some([0.0; 3])),
            tangent,
            uvs,
            color,
        }
    }
}

fn lookup<T: Copy>(values: &[T], indices: &[u32], corner: usize) -> Option<T> {
    values.get(*indices.get(corner)? as usize).copied()
}

/// Sculpting and scanning tools write sRGB, and some of them count to 255.
fn decode_colors(colors: &mut [[f32; 4]]) {
    let values = || colors.iter().flat_map(|color| &color[..3]);
    let in_bytes = values().any(|&value| value > 1.0)
        && values().all(|&value| value == f32::from(value as u8));
    for value in colors.iter_mut().flat_map(|color| &mut color[..3]) {
        let encoded = f64::from(*value) / if in_bytes { 255.0 } else { 1.0 };
        let linear = if encoded <= 0.04045 {
            encoded / 12.92
        } else {
            libm::pow((encoded + 0.055) / 1.055, 2.4)
        };
        *value = linear as f32;
    }
}
