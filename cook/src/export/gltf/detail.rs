//! Chooses one level of detail for each mesh: the finest that any of its instances needs.

use std::collections::BTreeMap;

use cookhouse_formats::mesh::{Group, Tolerance, max_scale};
use cookhouse_formats::scene::MeshUse;

use crate::export::instances::Instances;

/// An index into one of a manifest's lists of meshes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum MeshIndex {
    Static(usize),
    Deformable(usize),
}

/// One instance of a mesh.
pub(super) struct User<'a> {
    pub(super) node: usize,
    pub(super) mesh_use: &'a MeshUse,
    /// The most that its node or its joints stretch the mesh.
    scale: f64,
}

/// The meshes of a scene, each with the instances that share it. A glTF file stores a mesh once, so
/// one level of detail has to serve them all.
pub(super) struct SharedMeshes<'a> {
    /// The whole posed scene, which supplies the meshes and the nodes' transforms.
    pub(super) instances: &'a Instances<'a>,
    /// The instances of each mesh, in descending order of `User::scale`. No list is empty.
    pub(super) users: BTreeMap<MeshIndex, Vec<User<'a>>>,
}

impl<'a> SharedMeshes<'a> {
    pub(super) fn new(instances: &'a Instances<'a>) -> Self {
        let mut users: BTreeMap<MeshIndex, Vec<User>> = BTreeMap::new();
        // Where an artist has made several levels of detail of a model, the full tolerance selects
        // only the finest.
        for (node, mesh_use) in instances.visible(Tolerance::FULL) {
            let mesh = match &mesh_use.deform {
                Some(deform) => MeshIndex::Deformable(deform.mesh as usize),
                None => MeshIndex::Static(mesh_use.mesh as usize),
            };
            let mut matrices = instances.joint_matrices(node, mesh_use);
            if matrices.is_empty() {
                matrices.push(instances.to_world[node]);
            }
            let scales = matrices.iter().map(|matrix| max_scale(&matrix.matrix3));
            let scale = scales.fold(f64::MIN_POSITIVE, f64::max);
            users.entry(mesh).or_default().push(User {
                node,
                mesh_use,
                scale,
            });
        }
        for users in users.values_mut() {
            users.sort_by(|a, b| b.scale.total_cmp(&a.scale));
        }
        Self { instances, users }
    }

    /// The instances that may need the finest detail. If the tolerance does not depend on the
    /// distance from an eye, that is just the largest instance.
    fn deciding_users(&self, mesh: MeshIndex, tolerance: Tolerance) -> &[User<'a>] {
        let users = &self.users[&mesh];
        if tolerance.per_metre > 0.0 {
            users
        } else {
            &users[..1]
        }
    }

    /// Returns a predicate that picks the cut of a static mesh (see `export/cut.rs`). It is true
    /// for a group of clusters that any instance needs drawn instead of its simplification. Such a
    /// union of the instances' choices is still a cut without cracks.
    pub(super) fn refines(&self, mesh: usize, tolerance: Tolerance) -> impl Fn(&Group) -> bool {
        let tests: Vec<_> = self
            .deciding_users(MeshIndex::Static(mesh), tolerance)
            .iter()
            .map(|user| tolerance.refines(self.instances.to_world[user.node]))
            .collect();
        move |group| tests.iter().any(|refines| refines(group))
    }

    /// The error that a deformable mesh may have in its own space. Distances are measured to the
    /// sphere around its default pose.
    pub(super) fn allowed_error(&self, mesh: usize, tolerance: Tolerance) -> f64 {
        let mut allowed_error = f64::MAX;
        for user in self.deciding_users(MeshIndex::Deformable(mesh), tolerance) {
            // A deformable's `mesh_use.mesh` is a static copy of it in its default pose.
            let (default_pose, _) = &self.instances.meshes[user.mesh_use.mesh as usize];
            let [min, max] = default_pose.bounds.map(|corner| corner.as_dvec3());
            let to_world = self.instances.to_world[user.node];
            let center = to_world.transform_point3(min.midpoint(max));
            let radius = min.distance(max) / 2.0 * max_scale(&to_world.matrix3);
            let distance = (center.distance(tolerance.eye) - radius).max(0.0);
            let metres = tolerance.metres + tolerance.per_metre * distance;
            allowed_error = allowed_error.min(metres / user.scale);
        }
        allowed_error
    }

    fn triangles(&self, mesh: MeshIndex, tolerance: Tolerance) -> u64 {
        match mesh {
            MeshIndex::Static(index) => {
                let (mesh, _) = &self.instances.meshes[index];
                mesh.triangles_in_cut(self.refines(index, tolerance))
            }
            MeshIndex::Deformable(index) => {
                let allowed_error = self.allowed_error(index, tolerance);
                let (triangles, _) = self.instances.deformables[index].level_within(allowed_error);
                triangles.len() as u64
            }
        }
    }

    /// The triangles in the file, where each mesh counts once.
    pub(super) fn stored_triangles(&self, tolerance: Tolerance) -> u64 {
        self.users
            .keys()
            .map(|&mesh| self.triangles(mesh, tolerance))
            .sum()
    }

    /// The triangles that a viewer draws, where each instance counts.
    pub(super) fn placed_triangles(&self, tolerance: Tolerance) -> u64 {
        let mut count = 0;
        for (&mesh, users) in &self.users {
            count += self.triangles(mesh, tolerance) * users.len() as u64;
        }
        count
    }
}
