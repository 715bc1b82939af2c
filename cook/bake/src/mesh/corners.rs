//! A source mesh seen corner by corner, with missing normals and tangents generated.

use cookhouse_formats::mesh::Vertex;
use cookhouse_importers::Mesh;
use glam::{Vec2, Vec3, Vec4};
use meshopt::TangentOptions;
use rayon::prelude::*;

use super::MeshParams;
use super::patch::adapter;

pub(super) struct Corners<'a> {
    source: &'a Mesh,
    /// One for each corner; empty if the source has them all.
    normals: Vec<[f32; 3]>,
    /// One for each corner; empty if the source has them all, or none are wanted.
    tangents: Vec<[f32; 4]>,
    pub(super) has_tangents: bool,
}

fn direction(values: &[f32]) -> Option<Vec3> {
    Vec3::from_slice(values).try_normalize()
}

fn any_missing<const N: usize>(directions: &[[f32; N]]) -> bool {
    directions.is_empty() || directions.par_iter().any(|values| direction(values).is_none())
}

impl<'a> Corners<'a> {
    pub(super) fn new(source: &'a Mesh, params: &MeshParams) -> Self {
        let mut corners = Self { source, normals: Vec::new(), tangents: Vec::new(), has_tangents: false };
        if any_missing(&source.normals) {
            let crease = params.settings.crease_degrees.to_radians();
            corners.normals =
                meshopt::generate_normals(Some(&source.indices), &adapter(&source.positions), crease, 0.0);
        }
        let uvs = params.tangent_uv_set.and_then(|set| source.uvs.get(usize::from(set)));
        if let Some(uvs) = uvs.filter(|uvs| !uvs.is_empty()) {
            corners.has_tangents = true;
            if any_missing(&source.tangents) {
                corners.tangents = corners.generate_tangents(uvs);
            }
        }
        corners
    }

    /// MikkTSpace tangents, which normal maps are baked against.
    fn generate_tangents(&self, uvs: &[[f32; 2]]) -> Vec<[f32; 4]> {
        let vertices = || self.source.indices.par_iter().map(|&vertex| vertex as usize);
        let positions: Vec<_> = vertices().map(|vertex| self.source.positions[vertex]).collect();
        let normals: Vec<_> = (0..positions.len()).into_par_iter().map(|corner| self.normal(corner).into()).collect();
        // Bakers work with V running up the image.
        let uvs: Vec<_> = vertices().map(|vertex| [uvs[vertex][0], -uvs[vertex][1]]).collect();
        meshopt::generate_tangents(None, &positions, &normals, &uvs, TangentOptions::Compatible)
    }

    fn normal(&self, corner: usize) -> Vec3 {
        let given = self.source.normals.get(self.source.indices[corner] as usize).and_then(|n| direction(n));
        given.or_else(|| direction(self.normals.get(corner)?)).unwrap_or(Vec3::Y)
    }

    /// Whether two corners of one source vertex were given the same generated values.
    pub(super) fn agree(&self, a: usize, b: usize) -> bool {
        self.normals.get(a) == self.normals.get(b) && self.tangents.get(a) == self.tangents.get(b)
    }

    pub(super) fn vertex(&self, corner: usize) -> Vertex {
        let (source, index) = (self.source, self.source.indices[corner] as usize);
        let given_tangent = source.tangents.get(index).filter(|tangent| direction(&tangent[..]).is_some());
        Vertex {
            position: source.positions[index].into(),
            normal: self.normal(corner),
            uvs: source.uvs.each_ref().map(|set| set.get(index).map_or(Vec2::ZERO, |&uv| uv.into())),
            tangent: given_tangent.or(self.tangents.get(corner)).map_or(Vec4::X, |&tangent| tangent.into()),
            color: source.colors.get(index).map_or(Vec4::ONE, |&color| color.into()),
        }
    }
}
