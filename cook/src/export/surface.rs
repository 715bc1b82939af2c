//! The triangles of an export, grouped by material.

use cookhouse_formats::animation;
use cookhouse_formats::scene::Material;
use glam::{Vec2, Vec3, Vec4};

/// One instance's triangles, in world space.
#[derive(Default)]
pub(super) struct InstanceGeometry {
    pub(super) shape: animation::Surface,
    pub(super) uvs: Vec<Vec2>,
    pub(super) colors: Vec<Vec4>,
    /// For each triangle, the submesh that it belongs to, which selects its material.
    pub(super) parts: Vec<u32>,
}

/// All the triangles that use one material.
pub(super) struct Surface<'a> {
    pub(super) material: &'a Material,
    pub(super) positions: Vec<Vec3>,
    pub(super) normals: Vec<Vec3>,
    /// Empty if no mesh in the surface has any.
    pub(super) uvs: Vec<Vec2>,
    /// Empty if no mesh in the surface has any.
    pub(super) colors: Vec<Vec4>,
    pub(super) triangles: Vec<[u32; 3]>,
}

impl<'a> Surface<'a> {
    pub(super) fn new(material: &'a Material) -> Self {
        Self {
            material,
            positions: Vec::new(),
            normals: Vec::new(),
            uvs: Vec::new(),
            colors: Vec::new(),
            triangles: Vec::new(),
        }
    }

    /// Copies a vertex into the surface, and returns its index there.
    pub(super) fn add_vertex(&mut self, geometry: &InstanceGeometry, vertex: usize) -> u32 {
        let index = self.positions.len();
        self.positions.push(geometry.shape.positions[vertex]);
        self.normals
            .push(geometry.shape.normals[vertex].normalize_or(Vec3::Y));
        if let Some(&uv) = geometry.uvs.get(vertex) {
            self.uvs.resize(index, Vec2::ZERO);
            self.uvs.push(uv);
        }
        if !self.material.ignores_vertex_colors
            && let Some(&color) = geometry.colors.get(vertex)
        {
            self.colors.resize(index, Vec4::ONE);
            self.colors.push(color);
        }
        index as u32
    }

    /// Adds a triangle with vertices of its own, which have the normal of its plane.
    pub(super) fn add_flat_triangle(&mut self, geometry: &InstanceGeometry, triangle: [u32; 3]) {
        let corners = triangle.map(|vertex| self.add_vertex(geometry, vertex as usize));
        let [a, b, c] = corners.map(|corner| self.positions[corner as usize].as_dvec3());
        if let Some(normal) = (b - a).cross(c - a).try_normalize() {
            self.normals[corners[0] as usize..].fill(normal.as_vec3());
        }
        self.triangles.push(corners);
    }

    /// Fills in default UVs and colours for the last vertices, if earlier ones have those attributes.
    pub(super) fn padded(mut self) -> Self {
        let vertex_count = self.positions.len();
        if !self.uvs.is_empty() {
            self.uvs.resize(vertex_count, Vec2::ZERO);
        }
        if !self.colors.is_empty() {
            self.colors.resize(vertex_count, Vec4::ONE);
        }
        self
    }
}
