//! The scene that probe rays are traced against: the proxy meshes of the instances near the
//! volumes. See `rays.wgsl`.
//!
//! A proxy is a simplified copy of a mesh with a BVH. Its "facets" are triangles, and a "part" is a
//! submesh.

use std::collections::BTreeMap;

use cookhouse_formats::ContentHash;
use cookhouse_formats::proxy::{BvhNode, Proxy};
use cookhouse_formats::scene::{AlphaMode, Material};
use cookhouse_world::{Bounds, World};
use glam::{DAffine3, DVec3, Vec3, Vec4};

use super::shaders::volume_trace;
use super::terrain_proxy::terrain_proxy;
use crate::device::gpu::{Bindable, Gpu, bind_buffer};
use crate::error::RenderError;
use crate::scene::view::{affine_rows, camera_relative_rows};

/// If more instances than this are nearby, only the largest are traced.
const MAX_TRACED_INSTANCES: usize = 8192;

shared_struct! {
    /// An instance of a proxy.
    struct ProxyInstance in volume_trace as proxy_instance_matches_its_shader {
        to_mesh: [Vec4; 3],
        first_node: u32,
        node_count: u32,
        first_triangle: u32,
        first_material: u32,
        casts_shadows: u32,
        _end: [u32; 3],
    }
}

shared_struct! {
    /// A material, reduced to what rays need.
    struct ProxyMaterial in volume_trace as proxy_material_matches_its_shader {
        albedo: Vec3,
        opacity: f32,
        emission: Vec3,
        two_sided: u32,
        ignores_vertex_colors: u32,
        _end: [u32; 3],
    }
}

impl ProxyMaterial {
    /// A metal counts as matte, so that its light is not lost.
    fn of(material: &Material, tint: Vec3) -> Self {
        let color = Vec4::from(material.base_color)
            * material.means.map_or(Vec4::ONE, |means| means.base_color);
        let coverage = match material.alpha {
            AlphaMode::Opaque => 1.0,
            AlphaMode::Mask(cutoff) if material.means.is_none() => f32::from(color.w >= cutoff),
            _ => color.w,
        };
        // With `has_lights`, the scene has lights that represent the emission, so rays must not
        // count it again.
        let glows = f32::from(!material.has_lights && !material.unlit);
        Self {
            albedo: (color.truncate() * tint).min(Vec3::ONE) * f32::from(!material.unlit),
            opacity: coverage * (1.0 - material.transmission),
            emission: Vec3::from(material.emissive)
                * material.means.map_or(Vec3::ONE, |means| means.emissive)
                * glows,
            two_sided: material.double_sided.into(),
            ignores_vertex_colors: material.ignores_vertex_colors.into(),
            _end: [0; 3],
        }
    }
}

/// A two-level bounding volume hierarchy: a tree over the instances, and a tree in each mesh's
/// proxy.
pub(super) struct RayScene {
    /// The origin of the space that rays are traced in.
    pub(super) anchor: DVec3,
    /// The meshes that `proxies` are of, and the revision of the world's assets when that was checked.
    mesh_hashes: Vec<ContentHash>,
    assets_revision: u64,
    /// The number of nodes in the tree of instances.
    pub(super) top_node_count: u32,
    /// For each mesh, an instance of its proxy at the origin, and its bounding box if it has any
    /// triangles. The last entry is the terrain's proxy.
    proxies: Vec<(ProxyInstance, Option<[Vec3; 2]>)>,
    proxy_trees: wgpu::Buffer,
    proxy_triangles: wgpu::Buffer,
    /// These tables are `None` until the first update.
    instance_tables: Option<InstanceTables>,
    /// The instances that reach into `regions`, the boxes within which the volumes' rays can hit
    /// something, as of `revision` of the world.
    nearby: BTreeMap<u32, Bounds>,
    regions: Vec<Bounds>,
    revision: u64,
}

struct InstanceTables {
    tree: wgpu::Buffer,
    proxy_instances: wgpu::Buffer,
    proxy_materials: wgpu::Buffer,
}

impl RayScene {
    pub(super) fn new(
        gpu: &Gpu,
        world: &World,
        regions: &[Bounds],
        anchor: DVec3,
    ) -> Result<Self, RenderError> {
        let assets = world.assets();
        let mut sources = Vec::new();
        for (stored, (mesh, _)) in assets.proxies.iter().zip(&assets.meshes) {
            let proxy = match stored {
                Some(stored) => stored.open(Proxy::open)?,
                None => Proxy::of(Vec::new()),
            };
            if proxy.facets.iter().any(|facet| facet.part >= mesh.parts) {
                let why = "a proxy has a part that its mesh lacks";
                return Err(RenderError::damaged(world, why.into()));
            }
            sources.push(proxy);
        }
        sources.push(terrain_proxy(world, regions, anchor)?);

        let mut proxies = Vec::new();
        let mut trees = Vec::new();
        let mut facets = Vec::new();
        for proxy in sources {
            let proxy_instance = ProxyInstance {
                to_mesh: affine_rows(DAffine3::IDENTITY),
                first_node: trees.len() as u32,
                node_count: proxy.tree.len() as u32,
                first_triangle: facets.len() as u32,
                casts_shadows: 1,
                ..ProxyInstance::default()
            };
            proxies.push((
                proxy_instance,
                proxy.tree.first().map(|top| [top.min, top.max]),
            ));
            trees.extend(proxy.tree);
            facets.extend(proxy.facets);
        }
        Ok(Self {
            anchor,
            mesh_hashes: assets.mesh_hashes.clone(),
            assets_revision: assets.revision,
            top_node_count: 0,
            proxies,
            proxy_trees: gpu.table("boxes in proxies", &trees)?,
            proxy_triangles: gpu.table("triangles in proxies", &facets)?,
            instance_tables: None,
            nearby: BTreeMap::new(),
            regions: Vec::new(),
            revision: 0,
        })
    }

    /// Returns an instance's box if rays can hit it. Rays ignore a mesh that animation has
    /// deformed, because it no longer has the shape of its proxy.
    fn bounds(&self, world: &World, index: u32) -> Option<Bounds> {
        let (mesh_use, to_world) = world.instance(index);
        let bounds = Bounds::from_local(self.proxies[mesh_use.mesh as usize].1?, to_world);
        let is_near = self
            .regions
            .iter()
            .any(|region| (bounds.min.cmple(region.max) & bounds.max.cmpge(region.min)).all());
        let is_traceable = || {
            mesh_use.is_finest()
                && !world.is_instance_hidden(index)
                && world.mesh_pose(index).is_none()
                && to_world.inverse().is_finite()
        };
        (is_near && is_traceable()).then_some(bounds)
    }

    /// Rebuilds the tree of instances if any has moved into, within or out of `regions`.
    pub(super) fn update(
        &mut self,
        gpu: &Gpu,
        world: &World,
        regions: Vec<Bounds>,
    ) -> Result<(), RenderError> {
        let assets = world.assets();
        if std::mem::replace(&mut self.assets_revision, assets.revision) != assets.revision
            && self.mesh_hashes != assets.mesh_hashes
        {
            *self = Self::new(gpu, world, &regions, self.anchor)?;
        }
        let mut changed = self.regions != regions || self.instance_tables.is_none();
        self.regions = regions;
        let last_revision = std::mem::replace(&mut self.revision, world.revision());
        let instance_count = world.instances().len() as u32;
        let to_check: Vec<u32> = if changed {
            (0..instance_count).collect()
        } else {
            world.moved_since(last_revision).collect()
        };
        changed |= !self.nearby.split_off(&instance_count).is_empty();
        for index in to_check {
            changed |= self.nearby.remove(&index).is_some();
            if let Some(bounds) = self.bounds(world, index) {
                self.nearby.insert(index, bounds);
                changed = true;
            }
        }
        if changed {
            self.upload(gpu, world)?;
        }
        Ok(())
    }

    fn upload(&mut self, gpu: &Gpu, world: &World) -> Result<(), RenderError> {
        let mut nearby = Vec::from_iter(&self.nearby);
        nearby.sort_by(|a, b| b.1.radius().total_cmp(&a.1.radius()));
        let mut proxy_instances = Vec::new();
        let mut boxes = Vec::new();
        if let Some(&(terrain, Some(bounds))) = self.proxies.last() {
            proxy_instances.push(terrain);
            boxes.push(bounds);
        }
        // The first material belongs to the terrain. It is white, because the terrain's triangles
        // store their colours.
        let mut proxy_materials = vec![ProxyMaterial {
            albedo: Vec3::ONE,
            opacity: 1.0,
            ..ProxyMaterial::default()
        }];
        for (&index, bounds) in nearby.into_iter().take(MAX_TRACED_INSTANCES) {
            let (mesh_use, to_world) = world.instance(index);
            proxy_instances.push(ProxyInstance {
                to_mesh: camera_relative_rows(to_world.inverse(), self.anchor),
                first_material: proxy_materials.len() as u32,
                casts_shadows: mesh_use.marks.casts_shadows.into(),
                ..self.proxies[mesh_use.mesh as usize].0
            });
            let margin = 1e-4 * bounds.radius();
            boxes.push(
                [bounds.min - margin, bounds.max + margin]
                    .map(|corner| (corner - self.anchor).as_vec3()),
            );
            let tint = world
                .prop(index)
                .map_or(mesh_use.tint.into(), |(tint, _)| tint);
            for &material in &mesh_use.materials {
                proxy_materials.push(ProxyMaterial::of(
                    &world.scene().materials[material as usize],
                    tint,
                ));
            }
        }
        let tree = BvhNode::build(&boxes);
        self.top_node_count = tree.len() as u32;
        self.instance_tables = Some(InstanceTables {
            tree: gpu.table("boxes", &tree)?,
            proxy_instances: gpu.table("bodies", &proxy_instances)?,
            proxy_materials: gpu.table("paints", &proxy_materials)?,
        });
        Ok(())
    }

    pub(super) fn bindings(&self) -> Vec<Bindable<'_>> {
        let mut bindings = vec![
            bind_buffer(volume_trace::Buffer::ProxyNodes, &self.proxy_trees),
            bind_buffer(volume_trace::Buffer::ProxyTriangles, &self.proxy_triangles),
        ];
        if let Some(tables) = &self.instance_tables {
            bindings.extend(vec![
                bind_buffer(volume_trace::Buffer::TopNodes, &tables.tree),
                bind_buffer(
                    volume_trace::Buffer::ProxyInstances,
                    &tables.proxy_instances,
                ),
                bind_buffer(
                    volume_trace::Buffer::ProxyMaterials,
                    &tables.proxy_materials,
                ),
            ]);
        }
        bindings
    }
}
