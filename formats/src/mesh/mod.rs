//! Cooked meshes: a DAG of cluster groups, each group a compressed page that loads on its own.
//!
//! A group's clusters were simplified together into coarser clusters, which other groups (its
//! parents) hold. A cut draws a cluster when its own group is refined and the group that it was
//! simplified from is not. After Karis, Stubbe and Wihlidal, "A Deep Dive into Nanite Virtualized
//! Geometry" (2021).

mod connectivity;
mod cut;
mod density;
mod hierarchy;
mod low_bits;
mod page;
mod vertex;

pub use cut::{Tolerance, max_scale};
pub use density::{ANISOTROPY, Density, stretches};
pub use hierarchy::{HierarchyNode, LEAF_CLUSTERS, MAX_CHILDREN};
pub use page::{Cluster, MAX_CLUSTER_TRIANGLES, MAX_CLUSTER_VERTICES, encode_page};
pub use vertex::{MAX_POSITION_BITS, Vertex, VertexFormat, octahedral, unit_from_octahedral};

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::FormatError;
use crate::container::{Body, Chunk, Kind, Source, pod_table};
use crate::error::require;

const KIND: Kind = Kind {
    name: "mesh",
    magic: *b"CKMS",
    version: 2,
};

/// The error of a root group, which nothing replaces.
pub const ROOT_ERROR: f32 = f32::MAX;

/// The most clusters in a group.
pub const MAX_GROUP_CLUSTERS: u32 = 256;

/// A group's place in [`Mesh::groups`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct GroupId(pub u32);

impl GroupId {
    /// The id as an index.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// What is known of a group without its page.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Group {
    /// The centre of a sphere around the group's triangles and the spheres of all groups below it.
    pub center: Vec3,
    /// That sphere's radius.
    pub radius: f32,
    /// How far the group's simplification strays from the source, or [`ROOT_ERROR`].
    pub error: f32,
    /// The round of simplification that formed the group; 0 holds source triangles.
    pub level: u32,
    /// Clusters in the page.
    pub clusters: u32,
    /// Triangles in the page.
    pub triangles: u32,
    /// Vertices in the page, counted cluster by cluster.
    pub vertices: u32,
    /// Triangles in the group's simplification; 0 for a root.
    pub simplified_triangles: u32,
    /// Where the group's parents start in [`Mesh::parent_table`].
    pub first_parent: u32,
    /// How many parents it has.
    pub parent_count: u32,
}

impl Group {
    /// Whether the group is always resident.
    pub fn is_root(&self) -> bool {
        self.error == ROOT_ERROR
    }
}

/// A cooked mesh's header.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Mesh {
    /// How vertices are quantised.
    pub format: VertexFormat,
    /// The least and greatest corner of the box around the vertices at full detail.
    pub bounds: [Vec3; 2],
    /// The number of parts, each of which takes one material.
    pub parts: u32,
    /// For each part, the [`Density`] of each set of texture coordinates on the source's triangles; empty if
    /// there is no set. Coarser levels need no larger mips than that.
    #[serde(with = "pod_table")]
    pub metres_per_unit: Vec<[f32; 2]>,
    /// The groups by falling error, so roots come first and parents precede their children.
    #[serde(with = "pod_table")]
    pub groups: Vec<Group>,
    /// Every group's parents: see [`Mesh::parents`].
    #[serde(with = "pod_table")]
    pub parent_table: Vec<GroupId>,
    /// A tree over the groups: the top node first, and then rank after rank.
    #[serde(with = "pod_table")]
    pub hierarchy: Vec<HierarchyNode>,
    /// One page for each group.
    #[serde(with = "pod_table")]
    pub pages: Vec<Chunk>,
    #[serde(skip)]
    body: Body,
}

impl Mesh {
    /// The artefact for a DAG, with one page from [`encode_page`] for each group.
    pub fn write(
        format: VertexFormat,
        bounds: [Vec3; 2],
        (parts, metres_per_unit): (u32, Vec<[f32; 2]>),
        groups: Vec<Group>,
        parent_table: Vec<GroupId>,
        hierarchy: Vec<HierarchyNode>,
        pages: Vec<Vec<u8>>,
    ) -> Vec<u8> {
        let chunks = Chunk::table(&pages);
        let body = Body::default();
        KIND.write(
            &Self {
                format,
                bounds,
                parts,
                metres_per_unit,
                groups,
                parent_table,
                hierarchy,
                pages: chunks,
                body,
            },
            pages,
        )
    }

    /// Reads and checks the header.
    pub fn open(source: &dyn Source) -> Result<Self, FormatError> {
        let (mesh, body): (Self, _) = KIND.open(source)?;
        mesh.format.check()?;
        require(
            mesh.bounds.iter().all(|corner| corner.is_finite()),
            "the mesh's bounds are not finite",
        )?;
        require(
            mesh.pages.len() == mesh.groups.len(),
            "pages and groups differ in number",
        )?;
        require(
            mesh.groups.is_sorted_by(|a, b| a.error >= b.error),
            "the groups are out of order",
        )?;
        for (index, group) in mesh.groups.iter().enumerate() {
            let parents = mesh.parent_table.get(group.first_parent as usize..);
            let parents = parents.and_then(|rest| rest.get(..group.parent_count as usize));
            let linked = parents.is_some_and(|parents| {
                parents.is_empty() == group.is_root()
                    && parents.iter().all(|parent| parent.index() < index)
            });
            require(linked, "a group's parents are impossible")?;
            require(
                group.center.is_finite() && group.radius.is_finite(),
                "a group's bounds are not finite",
            )?;
            let sized = (1..=MAX_GROUP_CLUSTERS).contains(&group.clusters)
                && group.triangles <= group.clusters * MAX_CLUSTER_TRIANGLES as u32
                && group.vertices <= group.clusters * MAX_CLUSTER_VERTICES as u32
                && group.simplified_triangles <= group.triangles;
            require(sized, "a group's size is impossible")?;
        }
        mesh.check_hierarchy()?;
        Ok(Self { body, ..mesh })
    }

    /// Reads, verifies and decodes one group's clusters.
    ///
    /// # Panics
    /// If the mesh has no such group.
    pub fn read_page(&self, source: &dyn Source, id: GroupId) -> Result<Vec<Cluster>, FormatError> {
        let group = &self.groups[id.index()];
        let clusters = page::decode(
            &self.body.chunk(source, &self.pages[id.index()])?,
            &self.format,
            group.clusters,
        )?;
        let lanes = self.format.lanes();
        let (triangles, vertices) = clusters.iter().fold((0, 0), |(t, v), c| {
            (t + c.triangles.len(), v + c.lanes.len() / lanes)
        });
        let counted = triangles == group.triangles as usize && vertices == group.vertices as usize;
        require(counted, "a page's size differs from its group's")?;
        let linked = |cluster: &Cluster| {
            cluster.part < self.parts
                && cluster
                    .source
                    .is_none_or(|s| s > id && s.index() < self.groups.len())
        };
        require(
            clusters.iter().all(linked),
            "a cluster names a part or a group that does not exist",
        )?;
        Ok(clusters)
    }

    /// Every group's id, in order.
    pub fn group_ids(&self) -> impl Iterator<Item = GroupId> + use<> {
        (0..self.groups.len() as u32).map(GroupId)
    }

    /// The groups that hold the simplification of `id`. They must be resident before it is.
    pub fn parents(&self, id: GroupId) -> &[GroupId] {
        let group = &self.groups[id.index()];
        &self.parent_table[group.first_parent as usize..][..group.parent_count as usize]
    }

    /// The triangles at full detail.
    pub fn triangles(&self) -> u64 {
        self.triangles_in_cut(|_| true)
    }

    /// The triangles at the coarsest level.
    pub fn root_triangles(&self) -> u64 {
        self.triangles_in_cut(Group::is_root)
    }

    /// The clusters of all levels.
    pub fn clusters(&self) -> u64 {
        self.groups
            .iter()
            .map(|group| u64::from(group.clusters))
            .sum()
    }

    /// The number of levels.
    pub fn levels(&self) -> u32 {
        self.groups
            .iter()
            .map(|group| group.level.saturating_add(1))
            .max()
            .unwrap_or(0)
    }
}
