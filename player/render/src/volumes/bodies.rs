//! What the probes' rays can meet: the proxies of the instances near the volumes. See `volumes/rays.wgsl`.

use std::collections::BTreeMap;

use cookhouse_formats::FormatError;
use cookhouse_formats::pack::Pack;
use cookhouse_formats::proxy::{Branch, Proxy};
use cookhouse_formats::scene::{AlphaMode, Material};
use cookhouse_world::{Bounds, World};
use glam::{DAffine3, DVec3, Vec3, Vec4};

use super::terrain;
use crate::gpu::Bindable;
use crate::view::{camera_relative_rows, rows};
use crate::{Gpu, RenderError};

/// Past this many, the largest count.
const MAX_BODIES: usize = 8192;

shared_struct! {
    struct Body in VOLUME_TRACE as body_matches_its_shader {
        to_mesh: [Vec4; 3],
        first_branch: u32,
        branches: u32,
        first_facet: u32,
        first_paint: u32,
        casts: u32,
        _end: [u32; 3],
    }
}

shared_struct! {
    struct Paint in VOLUME_TRACE as paint_matches_its_shader {
        albedo: Vec3,
        opacity: f32,
        nits: Vec3,
        two_sided: u32,
        ignores_vertex_colors: u32,
        _end: [u32; 3],
    }
}

impl Paint {
    /// A metal counts as matte, so that its light is not lost.
    fn of(material: &Material, tint: Vec3) -> Self {
        let color = Vec4::from(material.base_color)
            * material.means.map_or(Vec4::ONE, |own| own.base_color);
        let coverage = match material.alpha {
            AlphaMode::Opaque => 1.0,
            AlphaMode::Mask(cutoff) if material.means.is_none() => f32::from(color.w >= cutoff),
            _ => color.w,
        };
        let glows = f32::from(!material.has_lights && !material.unlit);
        Self {
            albedo: (color.truncate() * tint).min(Vec3::ONE) * f32::from(!material.unlit),
            opacity: coverage * (1.0 - material.transmission),
            nits: Vec3::from(material.emissive)
                * material.means.map_or(Vec3::ONE, |own| own.emissive)
                * glows,
            two_sided: material.double_sided.into(),
            ignores_vertex_colors: material.ignores_vertex_colors.into(),
            _end: [0; 3],
        }
    }
}

pub(super) struct RayScene {
    /// The origin of the space that rays are traced in.
    pub(super) anchor: DVec3,
    /// The boxes in the tree of instances.
    pub(super) branches: u32,
    /// Each mesh's proxy as a body at the origin, with its box if it has any triangle; and last the terrain's.
    proxies: Vec<(Body, Option<[Vec3; 2]>)>,
    /// The proxies' trees and triangles; and the tree of instances, the bodies and their paints.
    fixed: [wgpu::Buffer; 2],
    placed: Vec<wgpu::Buffer>,
    /// The instances that reach into `regions`, as of this revision of the world.
    near: BTreeMap<u32, Bounds>,
    regions: Vec<Bounds>,
    revision: u64,
}

impl RayScene {
    pub(super) fn new(
        gpu: &Gpu,
        pack: &Pack,
        world: &World,
        regions: &[Bounds],
    ) -> Result<Self, RenderError> {
        let anchor = regions.first().map_or(DVec3::ZERO, Bounds::center);
        let mut proxies = pack.proxies()?;
        let parts = Vec::from_iter(
            proxies
                .iter()
                .map(|proxy| proxy.facets.iter().map(|facet| facet.part as usize).max()),
        );
        if world
            .instances()
            .any(|(used, _)| parts[used.mesh as usize] >= Some(used.materials.len()))
        {
            return Err(
                FormatError::Damaged("a proxy has a part that its mesh lacks".into())
                    .in_file(pack.path())
                    .into(),
            );
        }
        proxies.push(terrain::proxy(world, regions, anchor)?);
        let mut trees = Vec::new();
        let mut facets = Vec::new();
        let place = |proxy: Proxy| {
            let [first_branch, branches, first_facet] =
                [trees.len(), proxy.tree.len(), facets.len()].map(|own| own as u32);
            let bounds = proxy.tree.first().map(|top| [top.min, top.max]);
            trees.extend(proxy.tree);
            facets.extend(proxy.facets);
            (
                Body {
                    to_mesh: rows(DAffine3::IDENTITY),
                    first_branch,
                    branches,
                    first_facet,
                    casts: 1,
                    ..Body::default()
                },
                bounds,
            )
        };
        let proxies = proxies.into_iter().map(place).collect();
        let fixed = [
            gpu.table("boxes in proxies", &trees)?,
            gpu.table("triangles in proxies", &facets)?,
        ];
        let (placed, near, regions) = Default::default();
        Ok(Self {
            anchor,
            branches: 0,
            proxies,
            fixed,
            placed,
            near,
            regions,
            revision: 0,
        })
    }

    /// An instance's box, if rays can meet it. What has been posed no longer has its proxy's shape.
    fn bounds(&self, world: &World, index: u32) -> Option<Bounds> {
        let (used, to_world) = world.instance(index);
        let bounds = Bounds::placed(self.proxies[used.mesh as usize].1?, to_world);
        let is_near = self
            .regions
            .iter()
            .any(|own| (bounds.min.cmple(own.max) & bounds.max.cmpge(own.min)).all());
        let is_there = || {
            used.is_finest()
                && !world.hides(index)
                && world.posed(index).is_none()
                && to_world.inverse().is_finite()
        };
        (is_near && is_there()).then_some(bounds)
    }

    /// Follows what has moved into, within or out of `regions`.
    pub(super) fn follow(
        &mut self,
        gpu: &Gpu,
        world: &World,
        regions: Vec<Bounds>,
    ) -> Result<(), RenderError> {
        let mut changed =
            std::mem::replace(&mut self.regions, regions) != self.regions || self.placed.is_empty();
        let moved = world.moved_since(std::mem::replace(&mut self.revision, world.revision()));
        for index in if changed {
            Vec::from_iter(0..world.instances().count() as u32)
        } else {
            moved.collect()
        } {
            let bounds = self.bounds(world, index);
            changed |= self.near.remove(&index).is_some() || bounds.is_some();
            self.near.extend(bounds.map(|bounds| (index, bounds)));
        }
        if changed {
            self.upload(gpu, world)
        } else {
            Ok(())
        }
    }

    fn upload(&mut self, gpu: &Gpu, world: &World) -> Result<(), RenderError> {
        let mut near = Vec::from_iter(&self.near);
        near.sort_by(|a, b| b.1.radius().total_cmp(&a.1.radius()));
        let (mut bodies, mut boxes): (Vec<_>, Vec<_>) = self
            .proxies
            .last()
            .and_then(|&(ground, bounds)| Some((ground, bounds?)))
            .into_iter()
            .unzip();
        let mut paints = vec![Paint {
            albedo: Vec3::ONE,
            opacity: 1.0,
            ..Paint::default()
        }];
        for (&index, bounds) in near.into_iter().take(MAX_BODIES) {
            let (used, to_world) = world.instance(index);
            bodies.push(Body {
                to_mesh: camera_relative_rows(to_world.inverse(), self.anchor),
                first_paint: paints.len() as u32,
                casts: used.marks.casts_shadows.into(),
                ..self.proxies[used.mesh as usize].0
            });
            let margin = 1e-4 * bounds.radius();
            boxes.push(
                [bounds.min - margin, bounds.max + margin]
                    .map(|corner| (corner - self.anchor).as_vec3()),
            );
            let tint = world.prop(index).map_or(used.tint.into(), |own| own.0);
            paints.extend(
                used.materials
                    .iter()
                    .map(|&own| Paint::of(&world.scene().materials[own as usize], tint)),
            );
        }
        let tree = Branch::tree(&boxes);
        self.branches = tree.len() as u32;
        self.placed = vec![
            gpu.table("boxes", &tree)?,
            gpu.table("bodies", &bodies)?,
            gpu.table("paints", &paints)?,
        ];
        Ok(())
    }

    pub(super) fn bindings(&self) -> impl Iterator<Item = Bindable<'_>> {
        let buffers = self
            .fixed
            .iter()
            .chain(&self.placed)
            .map(wgpu::Buffer::as_entire_binding);
        ["branches", "facets", "top_branches", "bodies", "paints"]
            .into_iter()
            .zip(buffers)
    }
}
