//! Converts a mesh or a shape to indexed triangles.
//!
//! A part is a submesh. There is one for each subset of faces that has a material, and a last one for the rest.

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::rc::Rc;

use cookhouse_formats::animation::Deformation;
use cookhouse_formats::scene::MeshUse;
use glam::DVec3;

use super::primvar::{PREFIX, Primvar};
use super::shapes::{Shape, is_shape};
use super::topology::{CornerIndex, Topology, read_indices};
use crate::axes::flip_uv;
use crate::builder::ModelBuilder;
use crate::error::Result;
use crate::polygons::{Corner, CornerWelder, Triangulator, choose_origin};
use crate::usd::compose::Prim;
use crate::usd::path::Token;

/// The names of the primvars that the vertices of one part store. Its material chooses them.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct PartLayout {
    pub(super) uvs: [Option<Token>; 2],
    pub(super) color: Option<Token>,
    pub(super) opacity: Option<Token>,
}

/// A part that has triangles.
pub(super) struct ConvertedPart {
    /// The index of its layout.
    pub(super) index: usize,
    pub(super) has_colors: bool,
    /// Whether any of its vertices is less than opaque.
    pub(super) is_translucent: bool,
}

/// A mesh that has been added to the model.
pub(super) struct ConvertedMesh {
    /// Its materials are not set, as each prim that shares the mesh may have different ones.
    pub(super) mesh_use: MeshUse,
    pub(super) parts: Vec<ConvertedPart>,
    pub(super) has_normals: bool,
    /// The offset that was subtracted from the positions.
    pub(super) origin: DVec3,
}

/// Adds the geometry of `prim` to the model, if it has triangles. `layouts` has one more entry than `subsets`.
pub(super) fn convert(
    prim: &Prim,
    subsets: &[Rc<Prim>],
    layouts: &[PartLayout],
    builder: &mut ModelBuilder,
) -> Result<Option<ConvertedMesh>> {
    let mut shape_normals = None;
    let topology = if is_shape(prim.type_name()) {
        let shape = Shape::read(prim)?;
        let numbers = shape.normals.iter().flat_map(DVec3::to_array).collect();
        shape_normals = Some(Rc::new(Primvar::per_point(numbers, 3)));
        shape.topology
    } else {
        Topology::read(prim)?
    };
    let mut reader = PrimvarReader {
        prim,
        topology: &topology,
        builder,
        primvars: HashMap::new(),
    };
    let normals = shape_normals.or_else(|| reader.normals());
    let sources: Vec<PartSources> = layouts
        .iter()
        .map(|layout| reader.sources(layout))
        .collect();

    let mut assembler = Assembler {
        topology: &topology,
        origin: choose_origin(topology.points.iter().copied()),
        normals,
        has_uvs: [0, 1].map(|set| sources.iter().any(|part| part.uvs[set].is_some())),
        has_colors: sources
            .iter()
            .any(|part| part.color.is_some() || part.opacity.is_some()),
        welder: CornerWelder::new(topology.points.len()),
    };
    let mut parts = Vec::new();
    for (index, faces) in faces_by_part(&topology, subsets)?.iter().enumerate() {
        parts.extend(assembler.add_part(index, faces, &sources[index], builder)?);
    }
    if parts.is_empty() {
        return Ok(None);
    }

    let mut mesh = assembler.welder.mesh;
    prim.path.name().clone_into(&mut mesh.name);
    builder.count_geometry(0, mesh.positions.len())?;
    Ok(Some(ConvertedMesh {
        mesh_use: builder.add_mesh(mesh, Deformation::default())?,
        parts,
        has_normals: assembler.normals.is_some(),
        origin: assembler.origin,
    }))
}

/// Sorts the faces that are not holes into parts. A face that several subsets claim goes to the first.
fn faces_by_part(topology: &Topology, subsets: &[Rc<Prim>]) -> Result<Vec<Vec<usize>>> {
    let mut is_taken = vec![false; topology.faces.len()];
    for &hole in &topology.holes {
        is_taken[hole] = true;
    }
    let mut parts = Vec::new();
    for subset in subsets {
        let claimed = read_indices(subset, "indices", is_taken.len())
            .map_err(|error| error.context(format_args!("subset {:?}", subset.path.name())))?;
        let mut faces = Vec::new();
        for face in claimed {
            if !is_taken[face] {
                is_taken[face] = true;
                faces.push(face);
            }
        }
        parts.push(faces);
    }
    parts.push(
        (0..is_taken.len())
            .filter(|&face| !is_taken[face])
            .collect(),
    );
    Ok(parts)
}

/// The primvars of a [`PartLayout`].
struct PartSources {
    uvs: [Option<Rc<Primvar>>; 2],
    color: Option<Rc<Primvar>>,
    opacity: Option<Rc<Primvar>>,
}

/// Reads each of a mesh's primvars once. One that does not fit the mesh is left out with a warning.
struct PrimvarReader<'a> {
    prim: &'a Prim,
    topology: &'a Topology,
    builder: &'a mut ModelBuilder,
    /// The primvars by their attribute and the widths that they were checked for.
    primvars: HashMap<(String, RangeInclusive<usize>), Option<Rc<Primvar>>>,
}

impl PrimvarReader<'_> {
    fn normals(&mut self) -> Option<Rc<Primvar>> {
        let primvar = self.read(format!("{PREFIX}normals"), 3..=3);
        primvar.or_else(|| self.read("normals".to_owned(), 3..=3))
    }

    fn sources(&mut self, layout: &PartLayout) -> PartSources {
        let mut read =
            |name: &Option<Token>, widths| self.read(format!("{PREFIX}{}", name.as_ref()?), widths);
        PartSources {
            uvs: [read(&layout.uvs[0], 2..=2), read(&layout.uvs[1], 2..=2)],
            color: read(&layout.color, 3..=4),
            opacity: read(&layout.opacity, 1..=1),
        }
    }

    fn read(&mut self, attribute: String, widths: RangeInclusive<usize>) -> Option<Rc<Primvar>> {
        let entry = self.primvars.entry((attribute, widths));
        let primvar = entry.or_insert_with_key(|(attribute, widths)| {
            match Primvar::read(self.prim, attribute, widths.clone(), self.topology) {
                Ok(primvar) => primvar.map(Rc::new),
                Err(cause) => {
                    let path = &self.prim.path;
                    self.builder
                        .warn(format!("`{attribute}` of {path} is left out: {cause}"));
                    None
                }
            }
        });
        primvar.clone()
    }
}

/// Triangulates and welds faces, one part at a time.
struct Assembler<'a> {
    topology: &'a Topology,
    /// This is subtracted from every position.
    origin: DVec3,
    normals: Option<Rc<Primvar>>,
    /// If one part has an attribute, the vertices of all parts need it.
    has_uvs: [bool; 2],
    has_colors: bool,
    welder: CornerWelder,
}

impl Assembler<'_> {
    fn add_part(
        &mut self,
        index: usize,
        faces: &[usize],
        sources: &PartSources,
        builder: &mut ModelBuilder,
    ) -> Result<Option<ConvertedPart>> {
        let topology = self.topology;
        let mut triangulator = Triangulator::default();
        let mut face_vertices = Vec::new();
        let mut triangle_count = 0;
        let mut is_translucent = false;
        for &face in faces {
            let corners = topology.faces[face].clone();
            let points = &topology.corner_points[corners.clone()];
            let triangles =
                triangulator.triangulate(points.len(), |corner| topology.points[points[corner]])?;
            if triangles.is_empty() {
                builder.warn("points and lines are left out");
                continue;
            }
            builder.count_geometry(triangles.len(), 0)?;
            triangle_count += triangles.len() as u32;

            face_vertices.clear();
            for (corner, &point) in corners.zip(points) {
                let attributes = self.read_corner(
                    CornerIndex {
                        face,
                        point,
                        corner,
                    },
                    sources,
                );
                is_translucent |= attributes.color.is_some_and(|[.., opacity]| opacity < 1.0);
                face_vertices.push(self.welder.weld(point, &attributes));
            }
            for &[a, b, c] in triangles {
                let triangle = if topology.is_left_handed {
                    [a, c, b]
                } else {
                    [a, b, c]
                };
                self.welder
                    .mesh
                    .indices
                    .extend(triangle.map(|corner| face_vertices[corner]));
            }
        }
        if triangle_count == 0 {
            return Ok(None);
        }
        self.welder.mesh.parts.push(triangle_count);
        Ok(Some(ConvertedPart {
            index,
            has_colors: sources.color.is_some(),
            is_translucent,
        }))
    }

    fn read_corner(&self, index: CornerIndex, sources: &PartSources) -> Corner {
        let mut corner = Corner {
            position: (self.topology.points[index.point] - self.origin)
                .as_vec3()
                .into(),
            ..Corner::default()
        };
        if let Some(normals) = &self.normals {
            corner.normal = Some(DVec3::from_slice(normals.at(index)).as_vec3().into());
        }
        for set in 0..2 {
            if let Some(uvs) = &sources.uvs[set] {
                let uv = uvs.at(index);
                corner.uvs[set] = Some(flip_uv(uv[0], uv[1]));
            } else if self.has_uvs[set] {
                corner.uvs[set] = Some([0.0; 2]);
            }
        }
        if self.has_colors {
            let mut color = [1.0; 4];
            if let Some(colors) = &sources.color {
                color = DVec3::from_slice(colors.at(index))
                    .as_vec3()
                    .extend(1.0)
                    .into();
            }
            if let Some(opacities) = &sources.opacity {
                color[3] = opacities.at(index)[0] as f32;
            }
            corner.color = Some(color);
        }
        corner
    }
}
