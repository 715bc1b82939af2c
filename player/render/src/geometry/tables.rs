//! The tables that describe meshes to the shaders. See `geometry/tables.wgsl`.

use cookhouse_formats::limits;
use cookhouse_formats::mesh::{self as format, HierarchyNode, LEAF_CLUSTERS};
use cookhouse_formats::pack::Artefact;
use cookhouse_stream::layout::{ABSENT, VertexLayout};
use cookhouse_stream::{WholeLevel, WholeMesh, center_and_reach};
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
        wide: u32,
        _end: [u32; 2],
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

const _: () =
    assert!(limits::HIERARCHY_NODES.fits::<Node>() && limits::HIERARCHY_NODES.fits::<Mesh>());

impl Node {
    fn new(node: &HierarchyNode, first: u32, members: u32, first_cluster: u32) -> Self {
        let HierarchyNode {
            center,
            radius,
            error,
            part_mask,
            ..
        } = *node;
        let _end = 0;
        let (box_center, box_reach) = center_and_reach(node.bounds);
        let members = u32::MAX >> (u32::BITS - members);
        Self {
            center,
            radius,
            box_center,
            error,
            box_reach,
            part_mask,
            first,
            members,
            first_cluster,
            _end,
        }
    }
}

impl Mesh {
    fn new(format: &format::VertexFormat, top: u32, first_group: u32, first_part: u32) -> Self {
        let VertexLayout {
            words: vertex_words,
            offsets: attribute_offsets,
        } = VertexLayout::of(format);
        Self {
            origin: format.origin,
            step: format.step,
            top,
            first_group,
            first_part,
            vertex_words,
            attribute_offsets,
            wide: format.wide.into(),
            _end: [0; 2],
        }
    }
}

/// The most children of a node over a whole level.
const FAN: usize = 16;

/// Adds the nodes over a level of a mesh that deforms, which is the root group `group`, with the top last. They have
/// no boxes, and serve only to share its clusters out among threads. Returns how many ranks lie below the top.
fn whole_hierarchy(level: &WholeLevel, group: u32, nodes: &mut Vec<Node>) -> u32 {
    let node = |first, members: usize, first_cluster, part_mask| {
        let members = u32::MAX
            .checked_shr(u32::BITS - members as u32)
            .unwrap_or(0);
        Node {
            error: f32::MAX,
            part_mask,
            first,
            members,
            first_cluster,
            ..Node::default()
        }
    };
    let leaves = level
        .parts
        .chunks(LEAF_CLUSTERS as usize)
        .zip((0..).step_by(LEAF_CLUSTERS as usize));
    let mask = |parts: &[u32]| parts.iter().fold(0, |mask, part| mask | 1 << (part % 32));
    let mut rank: Vec<_> = leaves
        .map(|(parts, first)| node(group, parts.len(), first, mask(parts)))
        .collect();
    rank.resize(rank.len().max(1), node(group, 0, 0, 0));
    // The top has one child.
    let mut depth = 0;
    let mut children = usize::MAX;
    while children > 1 {
        let firsts = (nodes.len() as u32..).step_by(FAN);
        nodes.extend(&rank);
        depth = depth + 1;
        children = rank.len();
        let mask = |own: &[Node]| own.iter().fold(0, |mask, child| mask | child.part_mask);
        rank = rank
            .chunks(FAN)
            .zip(firsts)
            .map(|(own, first)| node(first, own.len(), ABSENT, mask(own)))
            .collect();
    }
    nodes.extend(rank);
    depth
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
    /// Each level of the `whole` meshes follows the cooked ones as a mesh of its own.
    pub(super) fn new(
        gpu: &Gpu,
        cooked: &[(format::Mesh, Artefact)],
        whole: &[WholeMesh],
    ) -> Result<Self, RenderError> {
        let mut meshes = Vec::new();
        let mut groups = Vec::new();
        let mut nodes = Vec::new();
        let mut parts = 0;
        for (mesh, _) in cooked {
            let top = nodes.len() as u32;
            let first_group = groups.len() as u32;
            meshes.push(Mesh::new(&mesh.format, top, first_group, parts));
            parts += mesh.parts;
            let group = |&format::Group {
                             center,
                             radius,
                             error,
                             level,
                             ..
                         }| Group {
                center,
                radius,
                error,
                level,
                _end: [0; 2],
            };
            groups.extend(mesh.groups.iter().map(group));
            nodes.extend(
                mesh.hierarchy
                    .first()
                    .map(|first| Node::new(first, top + 1, 1, ABSENT)),
            );
            nodes.extend(mesh.hierarchy.iter().map(|node| match node.children {
                0 => {
                    let clusters = (mesh.groups[node.first as usize].clusters - node.first_cluster)
                        .min(LEAF_CLUSTERS);
                    Node::new(node, first_group + node.first, clusters, node.first_cluster)
                }
                children => Node::new(node, top + 1 + node.first, children, ABSENT),
            }));
        }
        let mut depth = cooked
            .iter()
            .map(|(mesh, _)| mesh.hierarchy_depth())
            .max()
            .unwrap_or(0);
        for (mesh, (level, own)) in whole
            .iter()
            .flat_map(|mesh| (0..).zip(&mesh.levels).map(move |level| (mesh, level)))
        {
            depth = depth.max(whole_hierarchy(own, groups.len() as u32, &mut nodes));
            meshes.push(Mesh::new(
                &mesh.format,
                nodes.len() as u32 - 1,
                groups.len() as u32,
                parts,
            ));
            groups.push(Group {
                error: f32::MAX,
                level,
                ..Group::default()
            });
            parts += mesh.parts;
        }
        Ok(Self {
            first_groups: meshes.iter().map(|mesh| mesh.first_group).collect(),
            depth,
            meshes: gpu.table("meshes", &meshes)?,
            groups: gpu.table("cluster groups", &groups)?,
            nodes: gpu.table("hierarchy nodes", &nodes)?,
        })
    }
}
