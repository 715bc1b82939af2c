//! The tables that describe meshes to the shaders. See `geometry/tables.wgsl`.

use cookhouse_formats::limits;
use cookhouse_formats::mesh::{self as format, LEAF_CLUSTERS};
use cookhouse_formats::pack::Artefact;
use cookhouse_stream::layout::{ABSENT, VertexLayout};
use cookhouse_stream::{DeformableLevel, DeformablePages, center_and_half_extents};
use glam::Vec3;

use crate::device::gpu::Gpu;
use crate::error::RenderError;

shared_struct! {
    struct Mesh in select as mesh_matches_its_shader {
        origin: Vec3,
        quantization_step: f32,
        root_node: u32,
        first_group: u32,
        first_part: u32,
        vertex_words: u32,
        attribute_offsets: [u8; 4],
        has_float_positions: u32,
        _end: [u32; 2],
    }
}

shared_struct! {
    struct ClusterGroup in select as cluster_group_matches_its_shader {
        center: Vec3,
        radius: f32,
        error: f32,
        level: u32,
        _end: [u32; 2],
    }
}

shared_struct! {
    struct HierarchyNode in select as hierarchy_node_matches_its_shader {
        center: Vec3,
        radius: f32,
        box_center: Vec3,
        error: f32,
        box_half_size: Vec3,
        part_mask: u32,
        first: u32,
        member_mask: u32,
        first_cluster: u32,
        _end: u32,
    }
}

const _: () = assert!(
    limits::HIERARCHY_NODES.fits::<HierarchyNode>() && limits::HIERARCHY_NODES.fits::<Mesh>()
);

impl HierarchyNode {
    fn new(
        node: &format::HierarchyNode,
        first: u32,
        member_count: u32,
        first_cluster: u32,
    ) -> Self {
        let format::HierarchyNode {
            center,
            radius,
            error,
            part_mask,
            ..
        } = *node;

        let (box_center, box_reach) = center_and_half_extents(node.bounds);
        let members = u32::MAX >> (u32::BITS - member_count);
        Self {
            center,
            radius,
            box_center,
            error,
            box_half_size: box_reach,
            part_mask,
            first,
            member_mask: members,
            first_cluster,
            _end: 0,
        }
    }
}

impl Mesh {
    fn new(
        format: &format::VertexFormat,
        root_index: u32,
        first_group: u32,
        first_part: u32,
    ) -> Self {
        let VertexLayout {
            words: vertex_words,
            offsets: attribute_offsets,
        } = VertexLayout::of(format);
        Self {
            origin: format.origin,
            quantization_step: format.step,
            root_node: root_index,
            first_group,
            first_part,
            vertex_words,
            attribute_offsets,
            has_float_positions: format.wide.into(),
            _end: [0; 2],
        }
    }
}

/// The most children that a node has in the hierarchy of a deformable mesh's LOD.
const MAX_CHILDREN: usize = 16;

/// Appends a tree over one LOD of a deformable mesh, with the root node last. All of the LOD's
/// clusters form the one group `group`, which counts as a root. The nodes have no bounds, and serve
/// only to spread the clusters over threads. Returns the number of tree levels below the root.
fn append_level_hierarchy(
    level: &DeformableLevel,
    group: u32,
    nodes: &mut Vec<HierarchyNode>,
) -> u32 {
    let unbounded_node = |first, members: usize, first_cluster, part_mask| {
        let members = u32::MAX
            .checked_shr(u32::BITS - members as u32)
            .unwrap_or(0);
        HierarchyNode {
            error: f32::MAX,
            part_mask,
            first,
            member_mask: members,
            first_cluster,
            ..HierarchyNode::default()
        }
    };
    let leaves = level
        .parts
        .chunks(LEAF_CLUSTERS as usize)
        .zip((0..).step_by(LEAF_CLUSTERS as usize));
    // Submesh indices wrap around in the 32-bit mask, so the mask is conservative.
    let mask = |parts: &[u32]| parts.iter().fold(0, |mask, part| mask | 1 << (part % 32));
    let mut tier_nodes: Vec<_> = leaves
        .map(|(parts, first)| unbounded_node(group, parts.len(), first, mask(parts)))
        .collect();
    tier_nodes.resize(tier_nodes.len().max(1), unbounded_node(group, 0, 0, 0));
    // Tree levels are added until the root has exactly one child, as in a cooked mesh's hierarchy.
    let mut depth = 0;
    let mut children = usize::MAX;
    while children > 1 {
        let firsts = (nodes.len() as u32..).step_by(MAX_CHILDREN);
        nodes.extend(&tier_nodes);
        depth += 1;
        children = tier_nodes.len();
        let mask = |siblings: &[HierarchyNode]| {
            siblings
                .iter()
                .fold(0, |mask, child| mask | child.part_mask)
        };
        tier_nodes = tier_nodes
            .chunks(MAX_CHILDREN)
            .zip(firsts)
            .map(|(siblings, first)| unbounded_node(first, siblings.len(), ABSENT, mask(siblings)))
            .collect();
    }
    nodes.extend(tier_nodes);
    depth
}

/// Appends a cooked mesh's hierarchy, under a new root node whose only child is the cooked root.
fn append_cooked_hierarchy(mesh: &format::Mesh, first_group: u32, nodes: &mut Vec<HierarchyNode>) {
    let Some(cooked_root) = mesh.hierarchy.first() else {
        return;
    };
    let first_node = nodes.len() as u32 + 1;
    nodes.push(HierarchyNode::new(cooked_root, first_node, 1, ABSENT));
    for node in &mesh.hierarchy {
        if node.children == 0 {
            let group = &mesh.groups[node.first as usize];
            let clusters = (group.clusters - node.first_cluster).min(LEAF_CLUSTERS);
            nodes.push(HierarchyNode::new(
                node,
                first_group + node.first,
                clusters,
                node.first_cluster,
            ));
        } else {
            nodes.push(HierarchyNode::new(
                node,
                first_node + node.first,
                node.children,
                ABSENT,
            ));
        }
    }
}

pub(super) struct MeshTables {
    pub(super) meshes: wgpu::Buffer,
    pub(super) groups: wgpu::Buffer,
    pub(super) nodes: wgpu::Buffer,
    pub(super) first_groups: Vec<u32>,
    /// The number of traversal rounds that reach the leaves of every mesh.
    pub(super) depth: u32,
}

impl MeshTables {
    /// Each LOD of a deformable mesh is a separate row, after the rows of the cooked meshes.
    pub(super) fn new(
        gpu: &Gpu,
        cooked: &[(format::Mesh, Artefact)],
        deformable_meshes: &[DeformablePages],
    ) -> Result<Self, RenderError> {
        let mut meshes = Vec::new();
        let mut groups = Vec::new();
        let mut nodes = Vec::new();
        let mut parts = 0;
        for (mesh, _) in cooked {
            let root_index = nodes.len() as u32;
            let first_group = groups.len() as u32;
            meshes.push(Mesh::new(&mesh.format, root_index, first_group, parts));
            parts += mesh.parts;
            for group in &mesh.groups {
                groups.push(ClusterGroup {
                    center: group.center,
                    radius: group.radius,
                    error: group.error,
                    level: group.level,
                    _end: [0; 2],
                });
            }
            append_cooked_hierarchy(mesh, first_group, &mut nodes);
        }
        let mut depth = cooked
            .iter()
            .map(|(mesh, _)| mesh.hierarchy_depth())
            .max()
            .unwrap_or(0);
        for mesh in deformable_meshes {
            for (level_index, level) in (0..).zip(&mesh.levels) {
                let group = groups.len() as u32;
                depth = depth.max(append_level_hierarchy(level, group, &mut nodes));
                let root_index = nodes.len() as u32 - 1;
                meshes.push(Mesh::new(&mesh.format, root_index, group, parts));
                groups.push(ClusterGroup {
                    error: f32::MAX,
                    level: level_index,
                    ..ClusterGroup::default()
                });
                parts += mesh.parts;
            }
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
