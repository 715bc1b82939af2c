//! Makes a mesh and a node of each object, with a part for each material.

use std::collections::BTreeMap;
use std::ops::Range;

use cookhouse_formats::animation::Deformation;
use cookhouse_formats::scene::{Node, Transform};
use glam::DVec3;

use super::geometry::{ABSENT, Geometry, NORMAL, POSITION, TEX_COORD};
use super::objects::Object;
use super::smoothing::Smoother;
use crate::builder::ModelBuilder;
use crate::error::{Result, ensure};
use crate::polygons::{Corner, CornerWelder, Triangulator, VertexColors, choose_origin};

/// `materials` has the model's index for each of the materials that the objects' runs refer to.
pub(super) fn add_all(
    geometry: &Geometry,
    objects: &[Object],
    materials: &[u32],
    builder: &mut ModelBuilder,
) -> Result<()> {
    builder.check_room_for_nodes(objects.len())?;
    // A polygon has two more corners than triangles.
    builder.count_geometry(geometry.corners.len() - 2 * geometry.polygon_ends.len(), 0)?;
    let mut assembler = Assembler {
        geometry,
        materials,
        welder: CornerWelder::new(geometry.positions.len()),
        first_corners: Vec::new(),
        smoother: Smoother::default(),
    };
    for object in objects {
        assembler
            .add(object, builder)
            .map_err(|error| error.context(format_args!("object {:?}", object.name)))?;
    }
    Ok(())
}

/// The attributes that one object's mesh has.
struct Layout {
    /// The object's entries in [`Geometry::corners`].
    corners: Range<usize>,
    /// This is subtracted from every position.
    origin: DVec3,
    has_uvs: bool,
    has_normals: bool,
    has_colors: bool,
    /// A file that was merged from several may have a different range in each object.
    color_range: VertexColors,
    /// A normal for each of the object's corners, for those that the file gives none.
    smoothed_normals: Option<Vec<[f32; 3]>>,
}

/// Triangulates and welds one object after another.
///
/// Its tables have the size of the whole file, so they are kept from one object to the next.
struct Assembler<'a> {
    geometry: &'a Geometry<'a>,
    materials: &'a [u32],
    welder: CornerWelder,
    /// The indices of the corner that made each of the current mesh's vertices.
    first_corners: Vec<[u32; 3]>,
    smoother: Smoother,
}

impl Assembler<'_> {
    fn add(&mut self, object: &Object, builder: &mut ModelBuilder) -> Result<()> {
        let layout = self.choose_layout(object, builder)?;
        let parts = self.triangulate(object, &layout, builder)?;
        self.first_corners.clear();
        let mut mesh = self.welder.take_mesh();
        if mesh.positions.is_empty() {
            return Ok(());
        }
        object.name.clone_into(&mut mesh.name);
        let mut materials = Vec::new();
        for (material, indices) in parts {
            if !indices.is_empty() {
                materials.push(material);
                mesh.parts.push((indices.len() / 3) as u32);
                mesh.indices.extend(indices);
            }
        }
        builder.count_geometry(0, mesh.positions.len())?;
        let mut mesh_use = builder.add_mesh(mesh, Deformation::default())?;
        mesh_use.materials = materials;

        // A recentred mesh goes on an extra child node.
        let mut parent = None;
        if layout.origin != DVec3::ZERO {
            let node = Node::new(object.name, None, Transform::default());
            parent = Some(builder.add_node(node)?);
        }
        builder.add_mesh_node(object.name, parent, Transform::at(layout.origin), mesh_use)?;
        Ok(())
    }

    fn choose_layout(&mut self, object: &Object, builder: &mut ModelBuilder) -> Result<Layout> {
        let geometry = self.geometry;
        let corners = geometry.corners_of(object.polygons());
        let mut uv_count = 0;
        let mut normal_count = 0;
        let mut has_colors = false;
        for corner in &geometry.corners[corners.clone()] {
            let position = corner[POSITION] as usize;
            ensure!(
                geometry.positions[position].is_finite(),
                "a vertex position is not finite"
            );
            uv_count += usize::from(corner[TEX_COORD] != ABSENT);
            normal_count += usize::from(corner[NORMAL] != ABSENT);
            has_colors |= geometry.color_of(position).is_some();
        }
        if uv_count > 0 && uv_count < corners.len() {
            builder.warn(format!(
                "some corners of mesh {:?} have no texture coordinates",
                object.name
            ));
        }
        let smoothed_normals = if normal_count < corners.len() {
            self.smoother.normals(geometry, object)
        } else {
            None
        };
        let color_at = |corner: &[u32; 3]| geometry.color_of(corner[POSITION] as usize);
        let colors = geometry.corners[corners.clone()]
            .iter()
            .filter_map(color_at);
        Ok(Layout {
            color_range: VertexColors::new(colors),
            origin: choose_origin(corners.clone().map(|corner| geometry.position_at(corner))),
            corners,
            has_uvs: uv_count > 0,
            has_normals: normal_count > 0 || smoothed_normals.is_some(),
            has_colors,
            smoothed_normals,
        })
    }

    /// Returns each of the model's materials that the object uses, with the indices of its
    /// triangles, in the order of first use.
    fn triangulate(
        &mut self,
        object: &Object,
        layout: &Layout,
        builder: &mut ModelBuilder,
    ) -> Result<Vec<(u32, Vec<u32>)>> {
        let geometry = self.geometry;
        let mut parts: Vec<(u32, Vec<u32>)> = Vec::new();
        let mut part_of_material = BTreeMap::new();
        let mut triangulator = Triangulator::default();
        for run in &object.runs {
            let material = match run.material {
                Some(index) => self.materials[index],
                None => builder.default_material(),
            };
            let part = *part_of_material.entry(material).or_insert(parts.len());
            if part == parts.len() {
                parts.push((material, Vec::new()));
            }
            let (_, indices) = &mut parts[part];
            for polygon in run.polygons.clone() {
                let corners = geometry.corners_of(polygon..polygon + 1);
                let position = |corner: usize| geometry.position_at(corners.start + corner);
                let triangles =
                    triangulator.triangulate_by_shorter_diagonal(corners.len(), position)?;
                for &corner in triangles.as_flattened() {
                    indices.push(self.weld(corners.start + corner, layout));
                }
            }
        }
        Ok(parts)
    }

    /// Returns the mesh's vertex for one of the file's corners.
    fn weld(&mut self, corner: usize, layout: &Layout) -> u32 {
        let geometry = self.geometry;
        let indices = geometry.corners[corner];
        let position = indices[POSITION] as usize;
        // Most corners repeat the indices of an earlier one, and need not be read.
        if layout.smoothed_normals.is_none()
            && let Some(vertex) = self.welder.latest_vertex_at(position)
            && self.first_corners[vertex as usize] == indices
        {
            return vertex;
        }

        let file_normal = geometry.normal_at(corner);
        let normal = match (file_normal, &layout.smoothed_normals) {
            (Some(normal), _) => normal,
            (None, Some(smoothed)) => smoothed[corner - layout.corners.start],
            // A zero normal tells the cook to generate one.
            (None, None) => [0.0; 3],
        };
        let uv = geometry.uv_at(corner);
        let color = match geometry.color_of(position) {
            Some(color) => layout.color_range.to_linear(color),
            None => [1.0; 4],
        };
        let attributes = Corner {
            position: (geometry.positions[position] - layout.origin)
                .as_vec3()
                .into(),
            normal: layout.has_normals.then_some(normal),
            tangent: None,
            uvs: [layout.has_uvs.then_some(uv.unwrap_or_default()), None],
            color: layout.has_colors.then_some(color),
        };
        let vertex = self.welder.weld(position, &attributes);
        if vertex as usize == self.first_corners.len() {
            self.first_corners.push(indices);
        }
        vertex
    }
}
