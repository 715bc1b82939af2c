//! The rows of the skinning shader's buffers, and the tables of the bind pose.

use std::sync::Arc;

use cookhouse_formats::animation::{Deformable, Influence};
use cookhouse_formats::limits;
use cookhouse_stream::DeformablePages;
use glam::{DAffine3, Mat4, Vec3, Vec4};

use crate::device::gpu::Gpu;
use crate::error::RenderError;

shared_struct! {
    /// A vertex in the bind pose. `influences` and `morph_deltas` are its ranges of weights and
    /// morph offsets.
    struct BindVertex in skin as bind_vertex_matches_its_shader {
        position: Vec3,
        dual_quaternion: f32,
        normal: Vec3,
        _gap: u32,
        tangent: Vec4,
        influences: [u32; 2],
        morph_deltas: [u32; 2],
    }
}

shared_struct! {
    struct MorphDelta in skin as morph_delta_matches_its_shader {
        position: Vec3,
        morph_target: u32,
        normal: Vec3,
        _end: u32,
    }
}

shared_struct! {
    pub(super) struct Joint in skin as joint_matches_its_shader {
        rows: [Vec4; 3],
        rotation: Vec4,
        scale: Vec3,
        _end: u32,
    }
}

shared_struct! {
    /// One instance to skin. Its joints and morph weights start at these rows, now and last frame.
    pub(super) struct SkinningJob in skin as skinning_job_matches_its_shader {
        pub(super) joints: [u32; 2],
        pub(super) morph_weights: [u32; 2],
        pub(super) first_vertex: u32,
        pub(super) first_slot: u32,
    }
}

shared_struct! {
    pub(super) struct SkinnedVertex in skin as skinned_vertex_matches_its_shader {
        position: Vec3,
        normal: u32,
        last_position: Vec3,
        tangent: u32,
    }
}

const _: () = {
    assert!(
        limits::BOUND_VERTICES.fits::<BindVertex>() && limits::SKIN_WEIGHTS.fits::<Influence>()
    );
    assert!(limits::MORPH_OFFSETS.fits::<MorphDelta>());
    assert!(
        limits::POSED_VERTICES.fits::<SkinnedVertex>() && limits::POSED_JOINTS.fits::<[Joint; 2]>()
    );
};

impl Joint {
    pub(super) fn new(matrix: &DAffine3, uses_dual_quaternions: bool) -> Self {
        let transposed = Mat4::from(matrix.as_affine3a()).transpose();
        let mut joint = Self {
            rows: [transposed.x_axis, transposed.y_axis, transposed.z_axis],
            ..Self::default()
        };
        if uses_dual_quaternions {
            let (scale, rotation, _) = matrix.to_scale_rotation_translation();
            if rotation.is_finite() {
                joint.scale = scale.as_vec3();
                joint.rotation = rotation.as_quat().into();
            }
        }
        joint
    }
}

/// Where one deformable mesh starts among the LODs of all deformable meshes and among the bind pose's vertices.
#[derive(Clone, Copy)]
pub(super) struct MeshOffsets {
    pub(super) first_level: u32,
    pub(super) first_vertex: u32,
}

/// The vertices of all deformable meshes, with their skin weights and morph offsets.
pub(super) struct BindPoseTables {
    pub(super) mesh_offsets: Vec<MeshOffsets>,
    pub(super) vertices: wgpu::Buffer,
    pub(super) influences: wgpu::Buffer,
    pub(super) morph_offsets: wgpu::Buffer,
}

fn morph_offsets_by_vertex(mesh: &Deformable) -> Vec<Vec<MorphDelta>> {
    let mut by_vertex = vec![Vec::new(); mesh.surface.positions.len()];
    let shapes = mesh
        .deformation
        .morphs
        .iter()
        .flat_map(|morph| &morph.shapes);
    for (shape_index, shape) in (0..).zip(shapes) {
        for offset in &shape.offsets {
            by_vertex[offset.vertex as usize].push(MorphDelta {
                position: offset.position,
                morph_target: shape_index,
                normal: offset.normal,
                _end: 0,
            });
        }
    }
    by_vertex
}

impl BindPoseTables {
    pub(super) fn new(
        gpu: &Gpu,
        sources: &[Arc<Deformable>],
        meshes: &[DeformablePages],
    ) -> Result<Self, RenderError> {
        let mut next_level = 0;
        let mut mesh_offsets = Vec::new();
        let mut vertices = Vec::new();
        let mut influences = Vec::<Influence>::new();
        let mut morph_offsets = Vec::<MorphDelta>::new();
        for (source, mesh) in sources.iter().zip(meshes) {
            mesh_offsets.push(MeshOffsets {
                first_level: next_level as u32,
                first_vertex: vertices.len() as u32,
            });
            next_level += mesh.levels.len();
            let surface = &source.surface;
            let deformation = &source.deformation;
            let offsets_by_vertex = morph_offsets_by_vertex(source);
            for &vertex in &mesh.order {
                let vertex = vertex as usize;
                let first_influence = influences.len();
                influences.extend(deformation.influences_of(vertex));
                if influences.len() == first_influence {
                    // A vertex without weights moves with the first joint.
                    influences.push(Influence {
                        joint: 0,
                        weight: 1.0,
                    });
                }
                let first_offset = morph_offsets.len();
                morph_offsets.extend(&offsets_by_vertex[vertex]);
                vertices.push(BindVertex {
                    position: surface.positions[vertex],
                    dual_quaternion: deformation
                        .dual_quaternion
                        .get(vertex)
                        .copied()
                        .unwrap_or(0.0),
                    normal: surface.normals.get(vertex).copied().unwrap_or_default(),
                    _gap: 0,
                    tangent: surface.tangents.get(vertex).copied().unwrap_or_default(),
                    influences: [first_influence as u32, influences.len() as u32],
                    morph_deltas: [first_offset as u32, morph_offsets.len() as u32],
                });
            }
        }
        Ok(Self {
            mesh_offsets,
            vertices: gpu.table("vertices to skin", &vertices)?,
            influences: gpu.table("skin weights", &influences)?,
            morph_offsets: gpu.table("morph offsets", &morph_offsets)?,
        })
    }
}
