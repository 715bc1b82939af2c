//! The instances, as the shaders see them and as boxes for the CPU to cull.

use cookhouse_formats::mesh::{Mesh, max_scale};
use cookhouse_formats::pack::Artefact;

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
        sway: f32,
        up: Vec3,
        shrinks: u32,
    }
}

impl Instance {
    fn outlines(&self) -> usize {
        (self.marks >> 1 & 1) as usize
    }

    /// With its box in the world. `mesh_bounds` has each mesh's.
    fn new(world: &World, index: u32, mesh_bounds: &[[Vec3; 2]]) -> (Self, Bounds) {
        let ((used, to_world), prop) = (world.instance(index), world.prop(index));
        if prop.is_some() && *to_world == DAffine3::ZERO {
            return (Self { mesh: used.mesh, ..Self::default() }, Bounds::EMPTY);
        }
        let ([least, most], up) =
            (mesh_bounds[used.mesh as usize], to_world.matrix3.row(1).as_vec3().normalize_or_zero());
        let height = (least * up).max(most * up).element_sum().max(1e-6);
        let sway = used.marks.sway * height;
        let (linear, (position_high, position_low)) = (to_world.matrix3.as_mat3(), split(to_world.translation));
        let row = Self {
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
            tint: prop.map_or(used.tint.into(), |own| own.0),
            marks: u32::from(used.marks.receives_shadows)
                | u32::from(used.marks.outlined) << 1
                | u32::from((used.marks.shadow_bias * 16.0).round() as u8) << 8,
            lod_center: used.lod.map_or(Vec3::ZERO, |range| range.center),
            sway,
            up: up / height,
            shrinks: prop.is_some_and(|own| own.1).into(),
        };
        (row, Bounds::placed([least - sway, most + sway], to_world))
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
        let (rows, bounds): (Vec<_>, _) =
            (0..).zip(world.instances()).map(|(index, _)| Instance::new(world, index, &mesh_bounds)).unzip();
        Ok(Self {
            table: gpu.table("instances", &rows)?,
            last_table: gpu.table("instances", &rows)?,
            outlined: rows.iter().map(Instance::outlines).sum(),
            rows,
            moved: Vec::new(),
            bounds,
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
            let (row, bounds) = Instance::new(world, index, &self.mesh_bounds);
            self.outlined =
                self.outlined + row.outlines() - std::mem::replace(&mut self.rows[index as usize], row).outlines();
            self.bounds[index as usize] = bounds;
        }
        gpu.write_some(&self.table, &moved, |index| self.rows[index as usize]);
        moved
    }
}
