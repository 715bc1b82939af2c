//! The instances, as the shaders see them and as boxes for the CPU to cull.

use cookhouse_formats::mesh::{Mesh, max_scale};
use cookhouse_formats::pack::Artefact;
use cookhouse_formats::scene::MeshUse;
use cookhouse_world::{Bounds, World};
use glam::{DAffine3, Vec3};

use crate::view::split;
use crate::{Gpu, RenderError};

shared_struct! {
    struct Instance in SELECT as instance_matches_its_shader {
        x_axis: Vec3,
        scale: f32,
        y_axis: Vec3,
        mesh: u32,
        z_axis: Vec3,
        handedness: f32,
        position_high: Vec3,
        lod_near: f32,
        position_low: Vec3,
        lod_far: f32,
        tint: Vec3,
        marks: u32,
        lod_center: Vec3,
        _end: u32,
    }
}

impl Instance {
    fn outlines(&self) -> usize {
        (self.marks >> 1 & 1) as usize
    }

    fn new((used, to_world): (&MeshUse, &DAffine3)) -> Self {
        let (linear, (position_high, position_low)) = (to_world.matrix3.as_mat3(), split(to_world.translation));
        Self {
            x_axis: linear.x_axis,
            scale: (max_scale(&to_world.matrix3) as f32).max(f32::MIN_POSITIVE),
            y_axis: linear.y_axis,
            mesh: used.mesh,
            z_axis: linear.z_axis,
            handedness: if to_world.matrix3.determinant() < 0.0 { -1.0 } else { 1.0 },
            position_high,
            lod_near: used.lod.map_or(0.0, |range| range.near),
            position_low,
            lod_far: used.lod.map_or(f32::MAX, |range| range.far.min(f32::MAX)),
            tint: used.tint.into(),
            marks: u32::from(used.marks.receives_shadows)
                | u32::from(used.marks.outlined) << 1
                | u32::from((used.marks.shadow_bias * 16.0).round() as u8) << 8,
            lod_center: used.lod.map_or(Vec3::ZERO, |range| range.center),
            ..Self::default()
        }
    }
}

pub(super) struct Instances {
    pub(super) table: wgpu::Buffer,
    /// As it was in the last frame.
    pub(super) last_table: wgpu::Buffer,
    rows: Vec<Instance>,
    /// Those in which the two tables differ.
    moved: Vec<u32>,
    /// How many are outlined.
    pub(super) outlined: usize,
    /// Each instance's box in the world.
    pub(super) bounds: Vec<Bounds>,
    /// Each mesh's box around all its levels.
    mesh_bounds: Vec<[Vec3; 2]>,
    revision: u64,
}

impl Instances {
    pub(super) fn new(gpu: &Gpu, world: &World, meshes: &[(Mesh, Artefact)]) -> Result<Self, RenderError> {
        let mesh_bounds: Vec<_> =
            meshes.iter().map(|(mesh, _)| mesh.hierarchy.first().map_or(mesh.bounds, |top| top.bounds)).collect();
        let rows: Vec<_> = world.instances().map(Instance::new).collect();
        Ok(Self {
            table: gpu.table("instances", &rows)?,
            last_table: gpu.table("instances", &rows)?,
            outlined: rows.iter().map(Instance::outlines).sum(),
            rows,
            moved: Vec::new(),
            bounds: world.instances().map(|(used, at)| Bounds::placed(mesh_bounds[used.mesh as usize], at)).collect(),
            mesh_bounds,
            revision: world.revision(),
        })
    }

    /// Updates the instances that have moved, and returns them.
    pub(super) fn follow(&mut self, gpu: &Gpu, world: &World) -> Vec<u32> {
        let mut moved: Vec<u32> = world.moved_since(std::mem::replace(&mut self.revision, world.revision())).collect();
        moved.sort_unstable();
        let before = std::mem::replace(&mut self.moved, moved.clone());
        gpu.write_some(&self.last_table, &before, |index| self.rows[index as usize]);
        for &index in &moved {
            let (used, to_world) = world.instance(index);
            let old = std::mem::replace(&mut self.rows[index as usize], Instance::new((used, to_world)));
            self.outlined = self.outlined + usize::from(used.marks.outlined) - old.outlines();
            self.bounds[index as usize] = Bounds::placed(self.mesh_bounds[used.mesh as usize], to_world);
        }
        gpu.write_some(&self.table, &moved, |index| self.rows[index as usize]);
        moved
    }
}
