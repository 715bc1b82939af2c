//! Selects each mesh instance's level of detail, and gathers its triangles in world space by material.
//!
//! `cut.rs` defines *cut*. A *part* is a submesh, which has one material.

use std::collections::{BTreeMap, HashMap};

use cookhouse_formats::FileError;
use cookhouse_formats::animation::{self, Deformable, Rig};
use cookhouse_formats::mesh::{Mesh, Tolerance, max_scale};
use cookhouse_formats::pack::Scene;
use cookhouse_formats::pack::{Artefact, Pack};
use cookhouse_formats::scene::{MeshUse, Node, world_transforms};
use glam::DAffine3;

use super::cut::{Cut, read_cut};
use super::surface::{InstanceGeometry, Surface};

/// The mesh instances of a pack's scene, in one pose.
pub(super) struct Instances<'a> {
    pub(super) scene: &'a Scene,
    pub(super) meshes: Vec<(Mesh, Artefact)>,
    /// The skinned and morphed meshes. It is empty in the default pose, which `meshes` already have.
    pub(super) deformables: Vec<Deformable>,
    pub(super) to_world: Vec<DAffine3>,
    /// Each mesh instance, with the index of its node.
    instances: Vec<(usize, &'a MeshUse)>,
}

impl<'a> Instances<'a> {
    /// The mesh indices in `scene` refer to the manifest of `pack`. `posed` replaces the scene's
    /// nodes.
    pub(super) fn new(
        pack: &Pack,
        scene: &'a Scene,
        posed: Option<&'a [Node]>,
    ) -> Result<Self, FileError> {
        let nodes = posed.unwrap_or(&scene.nodes);
        let instances = nodes
            .iter()
            .enumerate()
            .filter_map(|(index, node)| Some((index, node.mesh.as_ref()?)))
            .collect();
        let deformables = if posed.is_some() {
            pack.deformables()?
        } else {
            Vec::new()
        };
        Ok(Self {
            scene,
            meshes: pack.meshes()?,
            deformables,
            to_world: world_transforms(nodes),
            instances,
        })
    }

    fn deformable(&self, instance: &MeshUse) -> Option<&Deformable> {
        self.deformables
            .get(instance.deform.as_ref()?.mesh as usize)
    }

    /// The instances to export. Of a model's authored levels of detail, it keeps the one that would
    /// be drawn from `tolerance.eye`, or the finest if the tolerance does not depend on distance.
    pub(super) fn visible(
        &self,
        tolerance: Tolerance,
    ) -> impl Iterator<Item = (usize, &'a MeshUse)> {
        self.instances
            .iter()
            .copied()
            .filter(move |&(node, instance)| match instance.lod {
                Some(range) if tolerance.per_metre > 0.0 => range.contains(
                    self.to_world[node]
                        .transform_point3(range.center.into())
                        .distance(tolerance.eye),
                ),
                _ => instance.is_finest(),
            })
    }

    /// The skinning matrices of an instance, or none if it has no skin.
    pub(super) fn joint_matrices(&self, node: usize, instance: &MeshUse) -> Vec<DAffine3> {
        let skin = instance.deform.as_ref().and_then(|deform| deform.skin);
        let rig = Rig::containing(&self.scene.rigs, node as u32);
        let (Some(skin), Some(rig)) = (skin, rig) else {
            return Vec::new();
        };
        self.scene.skins[skin as usize].matrices(&self.to_world[rig.nodes.start as usize..])
    }

    /// Returns a deformable mesh posed in world space, and the error that the tolerance allows in its local
    /// space.
    fn pose(
        &self,
        node: usize,
        instance: &MeshUse,
        mesh: &Deformable,
        tolerance: Tolerance,
    ) -> (animation::Surface, f64) {
        let mut shape = mesh.surface.clone();
        let mut joints = self.joint_matrices(node, instance);
        shape.deform(
            &mesh.deformation,
            instance
                .deform
                .as_ref()
                .map_or(&[], |deform| &deform.weights),
            &joints,
        );
        if joints.is_empty() {
            shape.transform_vertices(|_| self.to_world[node]);
            joints.push(self.to_world[node]);
        }
        let scale = joints
            .iter()
            .map(|joint| max_scale(&joint.matrix3))
            .fold(f64::MIN_POSITIVE, f64::max);
        let distances = shape
            .positions
            .iter()
            .map(|position| tolerance.eye.distance(position.as_dvec3()));
        let allowed_error =
            tolerance.metres + tolerance.per_metre * distances.fold(f64::MAX, f64::min);
        (shape, allowed_error / scale)
    }

    pub(super) fn count_triangles(&self, tolerance: Tolerance) -> u64 {
        let mut count = 0;
        for (node, instance) in self.visible(tolerance) {
            if let Some(mesh) = self.deformable(instance) {
                let (_, allowed_error) = self.pose(node, instance, mesh, tolerance);
                let (triangles, _) = mesh.level_within(allowed_error);
                count += triangles.len() as u64;
            } else {
                let (mesh, _) = &self.meshes[instance.mesh as usize];
                count += mesh.triangles_in_cut(tolerance.refines(self.to_world[node]));
            }
        }
        count
    }

    pub(super) fn surfaces(&self, tolerance: Tolerance) -> Result<Vec<Surface<'a>>, FileError> {
        let mut surfaces: BTreeMap<u32, Surface> = BTreeMap::new();
        for (node, instance) in self.visible(tolerance) {
            let geometry = match self.posed_geometry(node, instance, tolerance) {
                Some(geometry) => geometry,
                None => self.static_geometry(node, instance, tolerance)?,
            };
            let mut surface_indices = HashMap::new();
            for (triangle, &part) in geometry.shape.triangles.iter().zip(&geometry.parts) {
                let material = instance.materials[part as usize];
                let surface = surfaces
                    .entry(material)
                    .or_insert_with(|| Surface::new(&self.scene.materials[material as usize]));
                if surface.material.flat_shaded {
                    surface.add_flat_triangle(&geometry, *triangle);
                    continue;
                }
                let surface_index = |vertex| {
                    *surface_indices
                        .entry((material, vertex))
                        .or_insert_with(|| surface.add_vertex(&geometry, vertex as usize))
                };
                let corners = triangle.map(surface_index);
                surface.triangles.push(corners);
            }
        }
        Ok(surfaces.into_values().map(Surface::padded).collect())
    }

    /// Returns `None` unless the instance is skinned or morphed in this pose.
    fn posed_geometry(
        &self,
        node: usize,
        instance: &MeshUse,
        tolerance: Tolerance,
    ) -> Option<InstanceGeometry> {
        let mesh = self.deformable(instance)?;
        let (mut shape, allowed_error) = self.pose(node, instance, mesh, tolerance);
        // Posing has reversed the triangles if it mirrors them, so they are taken from `shape`.
        let level = Cut::of_deformable(mesh, &shape, allowed_error);
        shape.triangles = level.triangles;
        Some(InstanceGeometry {
            shape,
            uvs: mesh.uvs.clone(),
            colors: mesh.colors.clone(),
            parts: level.parts,
        })
    }

    fn static_geometry(
        &self,
        node: usize,
        instance: &MeshUse,
        tolerance: Tolerance,
    ) -> Result<InstanceGeometry, FileError> {
        let (mesh, bytes) = &self.meshes[instance.mesh as usize];
        let to_world = self.to_world[node];
        let mut geometry = InstanceGeometry::default();
        let cut = read_cut(mesh, bytes, tolerance.refines(to_world), |vertex| {
            geometry.shape.positions.push(vertex.position);
            geometry.shape.normals.push(vertex.normal);
            if mesh.format.uv_sets > 0 {
                geometry.uvs.push(vertex.uvs[0]);
            }
            if mesh.format.colors {
                geometry.colors.push(vertex.color);
            }
        })?;
        geometry.shape.triangles = cut.triangles;
        geometry.parts = cut.parts;
        geometry.shape.transform_vertices(|_| to_world);
        Ok(geometry)
    }
}
