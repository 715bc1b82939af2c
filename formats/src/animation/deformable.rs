//! Skinned and morphed meshes. They are plain indexed triangles with a chain of LODs, because a
//! cluster DAG's bounds and errors are valid for only one pose.
//!
//! A part is a submesh: the triangles that share one material.

use std::ops::Range;

use glam::{DAffine3, DMat3, Vec2, Vec3, Vec4};
use serde::{Deserialize, Serialize};

use super::Deformation;
use crate::FormatError;
use crate::container::{Kind, Source, pod_table};
use crate::error::require;

const KIND: Kind = Kind {
    name: "deformable mesh",
    magic: *b"CKDF",
    version: 1,
};

/// The mesh data that a pose changes. `normals` and `tangents` are each empty or have one entry for
/// each position.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Surface {
    /// The vertices.
    #[serde(with = "pod_table")]
    pub positions: Vec<Vec3>,
    /// The normal at each position.
    #[serde(with = "pod_table")]
    pub normals: Vec<Vec3>,
    /// The tangent at each position, with the bitangent's sign in `w`.
    #[serde(with = "pod_table")]
    pub tangents: Vec<Vec4>,
    /// The triangles, which are wound anticlockwise.
    #[serde(with = "pod_table")]
    pub triangles: Vec<[u32; 3]>,
}

impl Surface {
    /// Applies morph `weights`, then the skin's `joints`, each of which maps the mesh to where it
    /// goes.
    ///
    /// # Panics
    /// If `deformation` does not fit the surface, or needs more joints.
    pub fn deform(&mut self, deformation: &Deformation, weights: &[f32], joints: &[DAffine3]) {
        deformation.morph(weights, &mut self.positions, &mut self.normals);
        if !deformation.influences.is_empty() {
            self.transform_vertices(|vertex| deformation.skin_matrix(vertex, joints));
        }
    }

    /// Transforms each vertex by the matrix for its index. Mirrored triangles are rewound, so that
    /// they still face outwards.
    pub fn transform_vertices(&mut self, matrix_of: impl Fn(usize) -> DAffine3) {
        let mut mirrored = Vec::with_capacity(self.positions.len());
        for (vertex, position) in self.positions.iter_mut().enumerate() {
            let matrix = matrix_of(vertex);
            let linear = matrix.matrix3;
            let sign = matrix.matrix3.determinant().signum();
            mirrored.push(sign < 0.0);
            *position = matrix.transform_point3(position.as_dvec3()).as_vec3();
            if let Some(normal) = self.normals.get_mut(vertex) {
                // The cofactors are the inverse transpose times the determinant, and unlike the
                // inverse they exist even at a scale of zero.
                let x = linear.x_axis;
                let y = linear.y_axis;
                let z = linear.z_axis;
                let cofactors = DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y));
                *normal = (cofactors * normal.as_dvec3() * sign)
                    .normalize_or_zero()
                    .as_vec3();
            }
            if let Some(tangent) = self.tangents.get_mut(vertex) {
                let direction = (linear * tangent.truncate().as_dvec3()).normalize_or_zero();
                *tangent = direction.as_vec3().extend(tangent.w * sign as f32);
            }
        }
        for triangle in &mut self.triangles {
            if mirrored[triangle[0] as usize] {
                // Swapping two corners reverses the winding, which the mirroring had reversed.
                triangle.swap(1, 2);
            }
        }
    }
}

/// A coarser LOD of a deformable mesh. It uses the same vertices as the full mesh.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Level {
    /// The LOD's maximum distance from the source surface, in the mesh's space.
    pub error: f32,
    /// The number of triangles in each part, in order.
    pub parts: Vec<u32>,
}

/// A skinned or morphed mesh in its bind pose, which is a whole artefact.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Deformable {
    /// The vertices, and the triangles of the source followed by those of each coarser LOD.
    pub surface: Surface,
    /// The first set of texture coordinates, or none.
    #[serde(with = "pod_table")]
    pub uvs: Vec<Vec2>,
    /// The second set, or none.
    #[serde(with = "pod_table")]
    pub second_uvs: Vec<Vec2>,
    /// Linear colours and opacity, or none.
    #[serde(with = "pod_table")]
    pub colors: Vec<Vec4>,
    /// The number of triangles in each part, in order.
    pub parts: Vec<u32>,
    /// The coarser LODs, in order of increasing error.
    pub levels: Vec<Level>,
    /// The skin and the morphs that deform the mesh.
    pub deformation: Deformation,
}

impl Deformable {
    /// Finds the coarsest LOD whose error is at most `error`. Returns its range of triangles, and
    /// the triangle count of each part.
    pub fn level_within(&self, error: f64) -> (Range<usize>, &[u32]) {
        let mut parts = &self.parts;
        let mut start = 0;
        for level in self
            .levels
            .iter()
            .take_while(|level| f64::from(level.error) <= error)
        {
            start += triangle_count(parts);
            parts = &level.parts;
        }
        (start..start + triangle_count(parts), parts)
    }

    /// Encodes the mesh as an artefact.
    pub fn write(&self) -> Vec<u8> {
        KIND.write(self, Vec::new())
    }

    /// Reads and checks a mesh.
    pub fn open(source: &dyn Source) -> Result<Self, FormatError> {
        let (mesh, _) = KIND.open::<Self>(source)?;
        let Surface {
            positions,
            normals,
            tangents,
            triangles,
        } = &mesh.surface;
        let optional_lengths = [
            tangents.len(),
            mesh.uvs.len(),
            mesh.second_uvs.len(),
            mesh.colors.len(),
        ];
        let lengths_match = normals.len() == positions.len()
            && optional_lengths
                .iter()
                .all(|&length| length == 0 || length == positions.len());
        require(
            lengths_match && mesh.deformation.fits(positions.len()),
            "the mesh's attributes differ in length",
        )?;
        let indices_are_valid = triangles
            .as_flattened()
            .iter()
            .all(|&vertex| (vertex as usize) < positions.len());
        require(
            indices_are_valid,
            "a triangle names a vertex that does not exist",
        )?;
        let coarse_triangles = mesh
            .levels
            .iter()
            .map(|level| triangle_count(&level.parts))
            .sum::<usize>();
        let part_counts_match = mesh
            .levels
            .iter()
            .all(|level| level.parts.len() == mesh.parts.len());
        let totals_match =
            part_counts_match && triangle_count(&mesh.parts) + coarse_triangles == triangles.len();
        require(totals_match, "the parts do not add up to the triangles")?;
        Ok(mesh)
    }
}

fn triangle_count(parts: &[u32]) -> usize {
    parts.iter().map(|&part| part as usize).sum()
}
