//! Decodes a mesh into parts, and stores their vertices. A part is a submesh with one material.

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;
use cookhouse_formats::animation::{Deformable, Deformation};
use cookhouse_formats::mesh::{Tolerance, Vertex};
use glam::{Vec3, Vec4};
use serde_json::{Value, json};

use super::detail::{MeshIndex, SharedMeshes};
use super::skins::add_weights;
use crate::export::cut::{Cut, read_cut};
use crate::export::glb_file::{BinaryChunk, Component};

/// A vertex attribute that only some meshes have, or only some materials use.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Attribute {
    Normal,
    Tangent,
    Uv(usize),
    Color,
}

impl Attribute {
    fn name(self) -> String {
        match self {
            Self::Normal => "NORMAL".into(),
            Self::Tangent => "TANGENT".into(),
            Self::Uv(set) => format!("TEXCOORD_{set}"),
            Self::Color => "COLOR_0".into(),
        }
    }

    /// The attribute's number of components, and a vector whose leading components hold its value.
    fn of(self, vertex: &Vertex) -> (usize, Vec4) {
        match self {
            Self::Normal => (3, vertex.normal.normalize_or(Vec3::Y).extend(0.0)),
            Self::Tangent => {
                let direction = vertex.tangent.truncate().normalize_or(Vec3::X);
                (4, direction.extend(vertex.tangent.w.signum()))
            }
            Self::Uv(set) => (2, vertex.uvs[set].extend(0.0).extend(0.0)),
            Self::Color => (4, vertex.color.clamp(Vec4::ZERO, Vec4::ONE)),
        }
    }
}

/// One level of detail of a mesh.
pub(super) struct Geometry<'a> {
    pub(super) uv_sets: usize,
    pub(super) has_tangents: bool,
    pub(super) has_colors: bool,
    pub(super) deformation: Option<&'a Deformation>,
    vertices: Vec<Vertex>,
    cut: Cut,
}

impl<'a> Geometry<'a> {
    pub(super) fn read(
        shared: &SharedMeshes<'a>,
        mesh: MeshIndex,
        tolerance: Tolerance,
    ) -> Result<Self> {
        let index = match mesh {
            MeshIndex::Static(index) => index,
            MeshIndex::Deformable(index) => {
                let mesh = &shared.instances.deformables[index];
                return Ok(Self::of_deformable(
                    mesh,
                    shared.allowed_error(index, tolerance),
                ));
            }
        };
        let (mesh, bytes) = &shared.instances.meshes[index];
        let mut vertices = Vec::new();
        let refines = shared.refines(index, tolerance);
        let cut = read_cut(mesh, bytes, refines, |vertex| vertices.push(vertex))?;
        Ok(Self {
            uv_sets: mesh.format.uv_sets.into(),
            has_tangents: mesh.format.tangents,
            has_colors: mesh.format.colors,
            deformation: None,
            vertices,
            cut,
        })
    }

    fn of_deformable(mesh: &'a Deformable, allowed_error: f64) -> Self {
        let surface = &mesh.surface;
        let uvs = [&mesh.uvs, &mesh.second_uvs];
        let vertex = |index: usize| Vertex {
            position: surface.positions[index],
            normal: surface.normals[index],
            uvs: uvs.map(|set| set.get(index).copied().unwrap_or_default()),
            tangent: surface.tangents.get(index).copied().unwrap_or_default(),
            color: mesh.colors.get(index).copied().unwrap_or_default(),
        };
        Self {
            uv_sets: uvs
                .iter()
                .rposition(|set| !set.is_empty())
                .map_or(0, |last| last + 1),
            has_tangents: !surface.tangents.is_empty(),
            has_colors: !mesh.colors.is_empty(),
            deformation: Some(&mesh.deformation),
            vertices: (0..surface.positions.len()).map(vertex).collect(),
            cut: Cut::of_deformable(mesh, &mesh.surface, allowed_error),
        }
    }

    /// Stores the parts that have triangles, and returns them by their numbers.
    pub(super) fn store_parts(&self, binary: &mut BinaryChunk) -> Result<BTreeMap<usize, Part>> {
        let mut corners: BTreeMap<usize, Vec<u32>> = BTreeMap::new();
        for (triangle, &part) in self.cut.triangles.iter().zip(&self.cut.parts) {
            corners.entry(part as usize).or_default().extend(triangle);
        }
        let mut parts = BTreeMap::new();
        for (number, corners) in corners {
            parts.insert(number, self.store_part(binary, corners)?);
        }
        Ok(parts)
    }

    /// Gives the part vertices of its own, because readers load all that a primitive refers to.
    fn store_part(&self, binary: &mut BinaryChunk, mut corners: Vec<u32>) -> Result<Part> {
        let mut sources = Vec::new();
        let mut renumbered = HashMap::new();
        for corner in &mut corners {
            *corner = *renumbered.entry(*corner).or_insert_with(|| {
                sources.push(*corner);
                sources.len() as u32 - 1
            });
        }
        let vertices: Vec<Vertex> = sources
            .iter()
            .map(|&source| self.vertices[source as usize])
            .collect();
        let positions: Vec<Vec3> = vertices.iter().map(|vertex| vertex.position).collect();
        let mut primitive = json!({
            "attributes": { "POSITION": add_positions(binary, &positions) },
            "indices": binary.add_copy(&corners, Component::UnsignedInt, 1),
        });
        if let Some(deformation) = self.deformation {
            let deformation = deformation.for_vertices(&sources);
            add_weights(binary, &deformation, &mut primitive["attributes"])?;
            let targets = morph_targets(binary, &deformation, vertices.len());
            if !targets.is_empty() {
                primitive["targets"] = targets.into();
            }
        }
        Ok(Part {
            vertices,
            primitive,
            accessors: HashMap::new(),
        })
    }
}

/// A part whose positions, triangles, weights and morphs are stored.
pub(super) struct Part {
    vertices: Vec<Vertex>,
    primitive: Value,
    accessors: HashMap<Attribute, usize>,
}

impl Part {
    /// Returns a primitive without a material. Each attribute is stored when it is first asked for.
    pub(super) fn primitive(
        &mut self,
        binary: &mut BinaryChunk,
        attributes: &[Attribute],
    ) -> Value {
        let mut primitive = self.primitive.clone();
        for &attribute in attributes {
            let accessor = self.accessors.entry(attribute).or_insert_with(|| {
                let mut numbers: Vec<f32> = Vec::new();
                for vertex in &self.vertices {
                    let (width, value) = attribute.of(vertex);
                    numbers.extend(&value.to_array()[..width]);
                }
                binary.add_copy(
                    &numbers,
                    Component::Float,
                    numbers.len() / self.vertices.len(),
                )
            });
            primitive["attributes"][attribute.name()] = (*accessor).into();
        }
        // A morph may only move the attributes that its primitive has.
        if !attributes.contains(&Attribute::Normal)
            && let Some(Value::Array(targets)) = primitive.get_mut("targets")
        {
            for target in targets {
                *target = json!({ "POSITION": target["POSITION"] });
            }
        }
        primitive
    }
}

fn add_positions(binary: &mut BinaryChunk, positions: &[Vec3]) -> usize {
    let accessor = binary.add_copy(positions, Component::Float, 3);
    binary.set_bounds(accessor, positions);
    accessor
}

/// Each shape of a morph becomes a target of its own, because glTF has no in-betweens, which are
/// shapes that a morph passes through at weights other than 1.
fn morph_targets(
    binary: &mut BinaryChunk,
    deformation: &Deformation,
    vertex_count: usize,
) -> Vec<Value> {
    let mut targets = Vec::new();
    for shape in deformation.morphs.iter().flat_map(|morph| &morph.shapes) {
        let mut positions = vec![Vec3::ZERO; vertex_count];
        let mut normals = positions.clone();
        for offset in &shape.offsets {
            positions[offset.vertex as usize] += offset.position;
            normals[offset.vertex as usize] += offset.normal;
        }
        let mut target = json!({ "POSITION": add_positions(binary, &positions) });
        if normals.iter().any(|&normal| normal != Vec3::ZERO) {
            target["NORMAL"] = binary.add_copy(&normals, Component::Float, 3).into();
        }
        targets.push(target);
    }
    targets
}
