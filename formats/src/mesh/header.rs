//! A cooked mesh's header, and reading its pages.
//!
//! The parent module defines groups, pages, parts and lanes.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{
    Cluster, Group, GroupId, HierarchyNode, MAX_CLUSTER_TRIANGLES, MAX_CLUSTER_VERTICES,
    MAX_GROUP_CLUSTERS, VertexFormat, hierarchy, page,
};
use crate::FormatError;
use crate::compression::{Codec, Part};
use crate::container::{Body, Chunk, Kind, Source, pod_table};
use crate::error::require;

const KIND: Kind = Kind {
    name: "mesh",
    magic: *b"CKMS",
    version: 3,
};

/// A cooked mesh's header.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Mesh {
    /// How vertices are quantised.
    pub format: VertexFormat,
    /// The minimum and maximum corner of the box around the vertices at full detail.
    pub bounds: [Vec3; 2],
    /// The number of parts, each of which takes one material.
    pub parts: u32,
    /// For each part, the [`super::Density`] of each set of texture coordinates on the source's
    /// triangles. It is empty if the mesh has no texture coordinates. Coarser LODs never need
    /// larger mips.
    #[serde(with = "pod_table")]
    pub metres_per_unit: Vec<[f32; 2]>,
    /// The groups in order of decreasing error, so roots come first and parents precede their
    /// children.
    #[serde(with = "pod_table")]
    pub groups: Vec<Group>,
    /// Every group's parents: see [`Mesh::parents`].
    #[serde(with = "pod_table")]
    pub parent_table: Vec<GroupId>,
    /// A tree over the groups, stored in breadth-first order.
    #[serde(with = "pod_table")]
    pub hierarchy: Vec<HierarchyNode>,
    /// One page for each group.
    #[serde(with = "pod_table")]
    pub pages: Vec<Chunk>,
    #[serde(skip)]
    body: Body,
}

/// The input of [`Mesh::write`]. Each field except `pages` is the [`Mesh`]'s field of the same
/// name.
#[expect(missing_docs, reason = "they are described at `Mesh`")]
pub struct MeshContents {
    pub format: VertexFormat,
    pub bounds: [Vec3; 2],
    pub parts: u32,
    pub metres_per_unit: Vec<[f32; 2]>,
    pub groups: Vec<Group>,
    pub parent_table: Vec<GroupId>,
    pub hierarchy: Vec<HierarchyNode>,
    /// One page from [`super::encode_page`] for each group.
    pub pages: Vec<Vec<u8>>,
}

impl Mesh {
    /// Encodes a mesh as an artefact.
    pub fn write(contents: MeshContents) -> Vec<u8> {
        let pages: Vec<Part> = contents
            .pages
            .iter()
            .map(|page| Codec::STORED.compress(page))
            .collect();
        let header = Self {
            format: contents.format,
            bounds: contents.bounds,
            parts: contents.parts,
            metres_per_unit: contents.metres_per_unit,
            groups: contents.groups,
            parent_table: contents.parent_table,
            hierarchy: contents.hierarchy,
            pages: Chunk::table(&pages),
            body: Body::default(),
        };
        KIND.write(&header, pages)
    }

    /// Reads and checks the header.
    pub fn open(source: &dyn Source) -> Result<Self, FormatError> {
        let (mesh, body) = KIND.open::<Self>(source)?;
        require(
            body.version != 2,
            "no release stored meshes at version 2; cook this one again",
        )?;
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
            let has_valid_links = parents.is_some_and(|parents| {
                parents.is_empty() == group.is_root()
                    && parents.iter().all(|parent| parent.index() < index)
            });
            require(has_valid_links, "a group's parents are impossible")?;
            require(
                group.center.is_finite() && group.radius.is_finite(),
                "a group's bounds are not finite",
            )?;
            let has_valid_size = (1..=MAX_GROUP_CLUSTERS).contains(&group.clusters)
                && group.triangles <= group.clusters * MAX_CLUSTER_TRIANGLES as u32
                && group.vertices <= group.clusters * MAX_CLUSTER_VERTICES as u32
                && group.simplified_triangles <= group.triangles;
            require(has_valid_size, "a group's size is impossible")?;
        }
        hierarchy::check(&mesh.hierarchy, &mesh.groups, mesh.clusters())?;
        Ok(Self { body, ..mesh })
    }

    /// Reads, verifies and decodes one group's clusters.
    ///
    /// # Panics
    /// If the mesh has no such group.
    pub fn read_page(&self, source: &dyn Source, id: GroupId) -> Result<Vec<Cluster>, FormatError> {
        let group = &self.groups[id.index()];
        let bytes = self.body.chunk(source, &self.pages[id.index()])?;
        let clusters = match self.body.version {
            1 => page::released::decode(&bytes, &self.format, group.clusters)?,
            _ => page::decode(&bytes, &self.format, group)?,
        };
        let lanes = self.format.lanes();
        let triangles: usize = clusters.iter().map(|cluster| cluster.triangles.len()).sum();
        let vertices: usize = clusters
            .iter()
            .map(|cluster| cluster.lanes.len() / lanes)
            .sum();
        let counts_match =
            triangles == group.triangles as usize && vertices <= group.vertices as usize;
        require(counts_match, "a page's size differs from its group's")?;
        let has_valid_links = |cluster: &Cluster| {
            cluster.part < self.parts
                && cluster
                    .source
                    .is_none_or(|finer| finer > id && finer.index() < self.groups.len())
        };
        require(
            clusters.iter().all(has_valid_links),
            "a cluster names a part or a group that does not exist",
        )?;
        Ok(clusters)
    }

    /// Every group's id, in order.
    pub fn group_ids(&self) -> impl Iterator<Item = GroupId> + use<> {
        (0..self.groups.len() as u32).map(GroupId)
    }

    /// Returns the groups that contain the simplification of `id`. They must be resident before
    /// `id` is.
    pub fn parents(&self, id: GroupId) -> &[GroupId] {
        let group = &self.groups[id.index()];
        &self.parent_table[group.first_parent as usize..][..group.parent_count as usize]
    }

    /// Returns the number of clusters in all LODs.
    pub fn clusters(&self) -> u64 {
        self.groups
            .iter()
            .map(|group| u64::from(group.clusters))
            .sum()
    }

    /// Returns the number of nodes on the longest path from the top of the hierarchy to a leaf.
    pub fn hierarchy_depth(&self) -> u32 {
        hierarchy::depth(&self.hierarchy)
    }

    /// Returns the number of LODs.
    pub fn levels(&self) -> u32 {
        self.groups
            .iter()
            .map(|group| group.level.saturating_add(1))
            .max()
            .unwrap_or(0)
    }
}
