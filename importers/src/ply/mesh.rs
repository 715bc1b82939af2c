//! Makes one mesh of the vertices and faces, with a part for each texture.

use std::collections::BTreeMap;

use cookhouse_formats::animation::Deformation;
use cookhouse_formats::scene::{Channel, Material, Slot, TextureUse, Transform};
use glam::DVec3;

use super::faces::Faces;
use super::vertices::Vertices;
use crate::builder::ModelBuilder;
use crate::error::{Result, bail};
use crate::paths;
use crate::polygons::{Corner, CornerWelder, Triangulator, choose_origin};

/// The format does not name its mesh.
const MESH_NAME: &str = "mesh";

/// Adds the mesh and its node, unless there are no triangles.
pub(super) fn add(
    vertices: &Vertices,
    faces: &Faces,
    texture_files: &[String],
    builder: &mut ModelBuilder,
) -> Result<()> {
    check_indices(faces, vertices.positions.len())?;
    let has_uvs = !vertices.uvs.is_empty() || !faces.uvs.is_empty();
    if !has_uvs && !texture_files.is_empty() {
        builder.warn("the texture is left out, as there are no texture coordinates");
    }
    let texture_files = if has_uvs { texture_files } else { &[] };

    let mut assembler = Assembler {
        vertices,
        faces,
        origin: choose_origin(vertices.positions.iter().copied()),
        welder: CornerWelder::new(vertices.positions.len()),
    };
    let parts = assembler.triangulate(texture_files.len(), builder)?;
    if parts.is_empty() {
        return Ok(());
    }
    let mut mesh = assembler.welder.mesh;
    MESH_NAME.clone_into(&mut mesh.name);
    let split_vertices = mesh
        .positions
        .len()
        .saturating_sub(vertices.positions.len());
    builder.count_geometry(0, split_vertices)?;

    let mut materials = Vec::new();
    for (texture, indices) in parts {
        mesh.parts.push((indices.len() / 3) as u32);
        mesh.indices.extend(indices);
        let texture_file = texture.map(|texture| texture_files[texture].as_str());
        materials.push(add_material(texture_file, !mesh.colors.is_empty(), builder));
    }
    let mut mesh_use = builder.add_mesh(mesh, Deformation::default())?;
    mesh_use.materials = materials;
    builder.add_mesh_node(MESH_NAME, None, Transform::at(assembler.origin), mesh_use)?;
    Ok(())
}

fn check_indices(faces: &Faces, vertex_count: usize) -> Result<()> {
    for &index in faces
        .corners
        .iter()
        .chain(faces.strip_triangles.as_flattened())
    {
        if index as usize >= vertex_count {
            bail!("index {index} is out of range: there are {vertex_count} vertices");
        }
    }
    Ok(())
}

fn add_material(texture_file: Option<&str>, has_colors: bool, builder: &mut ModelBuilder) -> u32 {
    if texture_file.is_none() && !has_colors {
        return builder.default_material();
    }
    let mut material = Material::default();
    // The texture or the vertex colours multiply this, and are the surface's whole colour.
    material.base_color = [1.0; 4];
    if let Some(file) = texture_file {
        let (_, file_name) = paths::split(file);
        file_name.clone_into(&mut material.name);
        let texture = TextureUse::new(builder.add_image_file(file.to_owned()), Channel::Red);
        material.textures.insert(Slot::BaseColor, texture);
    }
    builder.add_material(material)
}

/// Combines the attributes of vertices and of faces into the mesh's vertices.
struct Assembler<'a> {
    vertices: &'a Vertices,
    faces: &'a Faces,
    /// This is subtracted from every position.
    origin: DVec3,
    welder: CornerWelder,
}

impl Assembler<'_> {
    /// Returns the indices of the triangles that use each texture file, and of those that use none.
    fn triangulate(
        &mut self,
        texture_count: usize,
        builder: &mut ModelBuilder,
    ) -> Result<BTreeMap<Option<usize>, Vec<u32>>> {
        let faces = self.faces;
        let positions = &self.vertices.positions;
        let texture_of = |number: i32| {
            usize::try_from(number)
                .ok()
                .filter(|&index| index < texture_count)
        };
        let mut parts: BTreeMap<Option<usize>, Vec<u32>> = BTreeMap::new();
        let mut triangulator = Triangulator::default();
        for polygon in 0..faces.polygon_count() {
            let range = faces.corners_of(polygon);
            let corners = &faces.corners[range.clone()];
            let position = |corner: usize| positions[corners[corner] as usize];
            let triangles = triangulator.triangulate(corners.len(), position)?;
            if triangles.is_empty() {
                continue;
            }
            builder.count_geometry(triangles.len(), 0)?;
            let number = faces.textures.get(polygon).copied().unwrap_or(0);
            if number > 0 && texture_of(number).is_none() {
                builder.warn("some faces have a `texnumber` for which there is no `TextureFile`");
            }
            let indices = parts.entry(texture_of(number)).or_default();
            for &corner in triangles.as_flattened() {
                let uv = faces.uvs.get(range.start + corner).copied();
                let color = faces.colors.get(polygon).copied();
                indices.push(self.weld(corners[corner], uv, color));
            }
        }

        builder.count_geometry(faces.strip_triangles.len(), 0)?;
        for &vertex in faces.strip_triangles.as_flattened() {
            let indices = parts.entry(texture_of(0)).or_default();
            indices.push(self.weld(vertex, None, None));
        }
        Ok(parts)
    }

    /// Returns the mesh's vertex for a corner at one of the file's vertices.
    fn weld(
        &mut self,
        vertex: u32,
        face_uv: Option<[f32; 2]>,
        face_color: Option<[f32; 4]>,
    ) -> u32 {
        let vertex = vertex as usize;
        // Unless faces have attributes, all corners at one of the file's vertices are equal.
        if self.faces.uvs.is_empty()
            && self.faces.colors.is_empty()
            && let Some(welded) = self.welder.latest_vertex_at(vertex)
        {
            return welded;
        }
        let vertices = self.vertices;
        // Of two sources for an attribute, the one with the finer detail is used.
        let mut uv = face_uv.or(vertices.uvs.get(vertex).copied());
        let mut color = vertices.colors.get(vertex).copied().or(face_color);
        // Strips lack the attributes of the polygons that they share the mesh with.
        if !self.faces.uvs.is_empty() {
            uv.get_or_insert([0.0; 2]);
        }
        if !self.faces.colors.is_empty() {
            color.get_or_insert([1.0; 4]);
        }
        let corner = Corner {
            position: (vertices.positions[vertex] - self.origin).as_vec3().into(),
            normal: vertices.normals.get(vertex).copied(),
            tangent: None,
            uvs: [uv, None],
            color,
        };
        self.welder.weld(vertex, &corner)
    }
}
