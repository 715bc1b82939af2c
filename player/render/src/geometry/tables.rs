//! The tables that describe meshes and instances to the shaders. See `geometry/tables.wgsl`.

use cookhouse_formats::mesh::{self as format, max_scale};
use cookhouse_formats::pack::Artefact;
use cookhouse_stream::layout::VertexLayout;
use cookhouse_world::World;
use glam::Vec3;

use crate::view::split;
use crate::{Gpu, RenderError};

shared_struct! {
    struct Mesh in SELECT as mesh_matches_its_shader {
        origin: Vec3,
        step: f32,
        center: Vec3,
        radius: f32,
        first_group: u32,
        group_count: u32,
        vertex_words: u32,
        attribute_offsets: [u8; 4],
    }
}

shared_struct! {
    struct Group in SELECT as group_matches_its_shader {
        center: Vec3,
        radius: f32,
        error: f32,
        clusters: u32,
        part_mask: u32,
        level: u32,
    }
}

shared_struct! {
    struct Instance in SELECT as instance_matches_its_shader {
        x_axis: Vec3,
        scale: f32,
        y_axis: Vec3,
        mesh: u32,
        z_axis: Vec3,
        handedness: f32,
        position_high: Vec3,
        _after_high: u32,
        position_low: Vec3,
        _after_low: u32,
        tint: Vec3,
        _after_tint: u32,
    }
}

shared_struct! {
    struct Item in SELECT as item_matches_its_shader {
        instance: u32,
        part: u32,
    }
}

pub(super) struct MeshTables {
    pub(super) meshes: wgpu::Buffer,
    pub(super) groups: wgpu::Buffer,
    pub(super) first_groups: Vec<u32>,
}

impl MeshTables {
    pub(super) fn new(gpu: &Gpu, cooked: &[(format::Mesh, Artefact)]) -> Result<Self, RenderError> {
        let (mut meshes, mut groups) = (Vec::new(), Vec::new());
        for (mesh, _) in cooked {
            // A root's sphere holds those of the groups below it.
            let center = mesh.groups.first().map_or(Vec3::ZERO, |root| root.center);
            let reach = mesh
                .groups
                .iter()
                .take_while(|group| group.is_root())
                .map(|root| root.center.distance(center) + root.radius);
            let layout = VertexLayout::of(&mesh.format);
            meshes.push(Mesh {
                origin: mesh.format.origin,
                step: mesh.format.step,
                center,
                radius: reach.fold(0.0, f32::max),
                first_group: groups.len() as u32,
                group_count: mesh.groups.len() as u32,
                vertex_words: layout.words,
                attribute_offsets: layout.offsets,
            });
            groups.extend(mesh.groups.iter().map(
                |&format::Group { center, radius, error, clusters, part_mask, level, .. }| Group {
                    center,
                    radius,
                    error,
                    clusters,
                    part_mask,
                    level,
                },
            ));
        }
        let first_groups = meshes.iter().map(|mesh| mesh.first_group).collect();
        Ok(Self { meshes: gpu.table("meshes", &meshes)?, groups: gpu.table("cluster groups", &groups)?, first_groups })
    }
}

/// The most that any view of the scene could select.
#[derive(Default)]
pub(super) struct WorstCase {
    pub(super) candidates: u64,
    pub(super) clusters: u64,
    pub(super) triangles: u64,
}

pub(super) struct InstanceTables {
    pub(super) instances: wgpu::Buffer,
    pub(super) items: wgpu::Buffer,
    pub(super) batch_starts: wgpu::Buffer,
    pub(super) item_count: u32,
    pub(super) batch_materials: Vec<u32>,
    pub(super) worst_case: WorstCase,
    revision: u64,
}

impl InstanceTables {
    pub(super) fn new(gpu: &Gpu, world: &World, meshes: &[(format::Mesh, Artefact)]) -> Result<Self, RenderError> {
        let sizes: Vec<_> =
            meshes.iter().map(|(mesh, _)| (mesh.groups.len() as u64, mesh.clusters(), mesh.triangles())).collect();
        let mut worst_case = WorstCase::default();
        let mut by_material = Vec::new();
        for (instance, (used, _)) in (0..).zip(world.instances()) {
            let (groups, clusters, triangles) = sizes[used.mesh as usize];
            worst_case.candidates += groups * used.materials.len() as u64;
            worst_case.clusters += clusters;
            worst_case.triangles += triangles;
            by_material.extend((0..).zip(&used.materials).map(|(part, &material)| (material, Item { instance, part })));
        }
        by_material.sort_by_key(|&(material, _)| material);
        let (mut batch_materials, mut batch_starts) = (Vec::new(), vec![0]);
        for batch in by_material.chunk_by(|a, b| a.0 == b.0) {
            batch_starts.push(batch_starts[batch_materials.len()] + batch.len() as u32);
            batch_materials.push(batch[0].0);
        }
        let items: Vec<Item> = by_material.into_iter().map(|(_, item)| item).collect();
        Ok(Self {
            instances: gpu.table("instances", &rows(world))?,
            items: gpu.table("instance parts", &items)?,
            batch_starts: gpu.table("materials", &batch_starts)?,
            item_count: items.len() as u32,
            batch_materials,
            worst_case,
            revision: world.revision(),
        })
    }

    /// Uploads the transforms again if any node has moved.
    pub(super) fn follow(&mut self, gpu: &Gpu, world: &World) {
        if std::mem::replace(&mut self.revision, world.revision()) != world.revision() {
            gpu.write(&self.instances, 0, &rows(world));
        }
    }
}

fn rows(world: &World) -> Vec<Instance> {
    let rows = world.instances().map(|(used, to_world)| {
        let (linear, (position_high, position_low)) = (to_world.matrix3.as_mat3(), split(to_world.translation));
        Instance {
            x_axis: linear.x_axis,
            scale: (max_scale(&to_world.matrix3) as f32).max(f32::MIN_POSITIVE),
            y_axis: linear.y_axis,
            mesh: used.mesh,
            z_axis: linear.z_axis,
            handedness: if to_world.matrix3.determinant() < 0.0 { -1.0 } else { 1.0 },
            position_high,
            position_low,
            tint: used.tint.into(),
            ..Instance::default()
        }
    });
    rows.collect()
}
