//! The tables that describe meshes to the shaders. See `geometry/tables.wgsl`.

use cookhouse_formats::mesh::{self as format, HierarchyNode, LEAF_CLUSTERS};
use cookhouse_formats::pack::Artefact;
use cookhouse_stream::center_and_reach;
use cookhouse_stream::layout::{ABSENT, VertexLayout};
use glam::Vec3;

use crate::{Gpu, RenderError};

shared_struct! {
    struct Mesh in SELECT as mesh_matches_its_shader {
        origin: Vec3,
        step: f32,
        top: u32,
        first_group: u32,
        first_part: u32,
        vertex_words: u32,
        attribute_offsets: [u8; 4],
        _end: [u32; 3],
    }
}

shared_struct! {
    struct Group in SELECT as group_matches_its_shader {
        center: Vec3,
        radius: f32,
        error: f32,
        level: u32,
        _end: [u32; 2],
    }
}

shared_struct! {
    struct Node in SELECT as node_matches_its_shader {
        center: Vec3,
        radius: f32,
        box_center: Vec3,
        error: f32,
        box_reach: Vec3,
        part_mask: u32,
        first: u32,
        members: u32,
        first_cluster: u32,
        _end: u32,
    }
}

impl Node {
    fn new(node: &HierarchyNode, first: u32, members: u32, first_cluster: u32) -> Self {
        let (HierarchyNode { center, radius, error, part_mask, .. }, _end) = (*node, 0);
        let ((box_center, box_reach), members) = (center_and_reach(node.bounds), u32::MAX >> (u32::BITS - members));
        Self { center, radius, box_center, error, box_reach, part_mask, first, members, first_cluster, _end }
    }
}

pub(super) struct MeshTables {
    pub(super) meshes: wgpu::Buffer,
    pub(super) groups: wgpu::Buffer,
    pub(super) nodes: wgpu::Buffer,
    pub(super) first_groups: Vec<u32>,
    /// The rounds that take any mesh from its top to its leaves.
    pub(super) depth: u32,
}

impl MeshTables {
    pub(super) fn new(gpu: &Gpu, cooked: &[(format::Mesh, Artefact)]) -> Result<Self, RenderError> {
        let (mut meshes, mut groups, mut nodes, mut parts) = (Vec::new(), Vec::new(), Vec::new(), 0);
        for (mesh, _) in cooked {
            let (layout, top, first_group) = (VertexLayout::of(&mesh.format), nodes.len() as u32, groups.len() as u32);
            meshes.push(Mesh {
                origin: mesh.format.origin,
                step: mesh.format.step,
                top,
                first_group,
                first_part: parts,
                vertex_words: layout.words,
                attribute_offsets: layout.offsets,
                _end: [0; 3],
            });
            parts += mesh.parts;
            let group = |&format::Group { center, radius, error, level, .. }| Group {
                center,
                radius,
                error,
                level,
                _end: [0; 2],
            };
            groups.extend(mesh.groups.iter().map(group));
            nodes.extend(mesh.hierarchy.first().map(|first| Node::new(first, top + 1, 1, ABSENT)));
            nodes.extend(mesh.hierarchy.iter().map(|node| match node.children {
                0 => {
                    let clusters = (mesh.groups[node.first as usize].clusters - node.first_cluster).min(LEAF_CLUSTERS);
                    Node::new(node, first_group + node.first, clusters, node.first_cluster)
                }
                children => Node::new(node, top + 1 + node.first, children, ABSENT),
            }));
        }
        Ok(Self {
            first_groups: meshes.iter().map(|mesh| mesh.first_group).collect(),
            depth: cooked.iter().map(|(mesh, _)| mesh.hierarchy_depth()).max().unwrap_or(0),
            meshes: gpu.table("meshes", &meshes)?,
            groups: gpu.table("cluster groups", &groups)?,
            nodes: gpu.table("hierarchy nodes", &nodes)?,
        })
    }
}
