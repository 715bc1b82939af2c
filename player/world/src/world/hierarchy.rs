//! Finds and moves nodes, and propagates their transforms and visibility to their descendants.

use std::collections::BTreeSet;
use std::ops::Range;

use cookhouse_formats::animation::Rig;
use cookhouse_formats::scene::{Motion, Node, Transform};
use glam::DAffine3;

use super::World;
use crate::name_index::NameIndex;
use crate::node::NodeId;

impl World {
    /// Every node. A parent comes before its children. The nodes that a despawned instance has left
    /// vacant are hidden, and have neither a name nor a component.
    pub fn nodes(&self) -> impl Iterator<Item = (NodeId, &Node)> {
        (0..).map(NodeId).zip(&self.scene.nodes)
    }

    /// The node with this index in the scene's list, if there is one.
    pub fn node_at(&self, index: u32) -> Option<NodeId> {
        ((index as usize) < self.scene.nodes.len()).then_some(NodeId(index))
    }

    /// The first node whose name is exactly `path`. Failing that, `path` is followed down the
    /// hierarchy as a list of names, such as `hall/table/Top`. The nodes of a spawned instance are
    /// found through the instance's name, as in `torch.7/flame`.
    pub fn find(&self, path: &str) -> Option<NodeId> {
        if let Some(found) = self.name_index().find(self.main_nodes(), path) {
            return Some(NodeId(found));
        }
        let Some((name, inner_path)) = path.split_once('/') else {
            return Some(self.spawned_named(path)?.root());
        };
        let spawned = self.spawned_named(name)?;
        let nodes = &spawned.pack().manifest().scene.nodes;
        let index = spawned.prefab.name_index();
        let found = index.find(nodes, inner_path);
        let found = found.or_else(|| index.below(nodes, 0, inner_path))?;
        Some(NodeId(spawned.root().0 + found))
    }

    /// Follows a path down from a node. Each of its names may match any descendant of the node
    /// before it, and not only a child.
    pub fn find_below(&self, ancestor: NodeId, path: &str) -> Option<NodeId> {
        let Some(spawned) = self.spawned_containing(ancestor) else {
            let nodes = self.main_nodes();
            nodes.get(ancestor.0 as usize)?;
            return self.name_index().below(nodes, ancestor.0, path).map(NodeId);
        };
        let first = spawned.root().0;
        let nodes = &spawned.pack().manifest().scene.nodes;
        let found = spawned
            .prefab
            .name_index()
            .below(nodes, ancestor.0 - first, path)?;
        Some(NodeId(first + found))
    }

    fn main_nodes(&self) -> &[Node] {
        &self.scene.nodes[..self.main_node_count as usize]
    }

    fn name_index(&self) -> &NameIndex {
        self.name_index
            .get_or_init(|| NameIndex::new(self.main_nodes()))
    }

    /// A node's name, transform and components.
    pub fn node(&self, node: NodeId) -> &Node {
        &self.scene.nodes[node.0 as usize]
    }

    pub(super) fn node_mut(&mut self, node: NodeId) -> &mut Node {
        &mut self.scene.nodes[node.0 as usize]
    }

    /// The transform from a node's space to world space.
    pub fn to_world(&self, node: NodeId) -> DAffine3 {
        self.to_world[node.0 as usize]
    }

    /// The transform from the space of a node's parent to world space.
    pub fn parent_to_world(&self, node: NodeId) -> DAffine3 {
        match self.node(node).parent {
            Some(parent) => self.to_world(NodeId(parent)),
            None => DAffine3::IDENTITY,
        }
    }

    /// A node's children, in the order of the scene's list.
    pub fn children_of(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        self.children
            .range((node.0, 0)..=(node.0, u32::MAX))
            .map(|&(_, child)| NodeId(child))
    }

    /// A node and all its descendants. A parent comes before its children.
    pub fn subtree(&self, node: NodeId) -> Vec<NodeId> {
        let mut nodes = vec![node];
        let mut next = 0;
        while let Some(&parent) = nodes.get(next) {
            nodes.extend(self.children_of(parent));
            next += 1;
        }
        nodes
    }

    /// A node, its parent, and so on up to a root.
    pub fn self_and_ancestors(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(node), |&child| self.node(child).parent.map(NodeId))
    }

    pub(super) fn is_in_subtree(&self, node: NodeId, root: NodeId) -> bool {
        self.self_and_ancestors(node)
            .any(|ancestor| ancestor == root)
    }

    /// Moves a node relative to its parent. Its descendants move with it.
    pub fn set_transform(&mut self, node: NodeId, transform: Transform) {
        self.capture_initial_bounds();
        self.record_step_start(node);
        // The new transform must survive the end of any interpolation that is in progress.
        self.interpolation
            .ends
            .retain(|&(interpolated, _)| interpolated != node);
        self.node_mut(node).transform = transform;
        let (scene, first) = self.linked_scene_of(node);
        let rig = Rig::containing(&scene.rigs, node.0 - first);
        let rig_nodes = rig.map(|rig| first + rig.nodes.start..first + rig.nodes.end);
        self.propagate(vec![node], rig_nodes);
    }

    /// Hides everything that is drawn at and below a node, or shows it again. An emitter that is
    /// shown again starts afresh.
    pub fn set_hidden(&mut self, node: NodeId, hidden: bool) {
        let has_changed = if hidden {
            self.hidden_roots.insert(node)
        } else {
            self.hidden_roots.remove(&node)
        };
        if has_changed {
            self.propagate(vec![node], None);
        }
    }

    /// Whether a node or any of its ancestors is hidden.
    pub fn is_hidden(&self, node: NodeId) -> bool {
        self.hidden[node.0 as usize]
    }

    /// Gives the meshes at and below a node an outline, or takes it away.
    pub fn set_outlined(&mut self, node: NodeId, outlined: bool) {
        for descendant in self.subtree(node) {
            if let Some(mesh_use) = &mut self.node_mut(descendant).mesh {
                mesh_use.marks.outlined = outlined;
            }
        }
        self.capture_initial_bounds();
        self.propagate(vec![node], None);
    }

    /// Recomputes the world transforms and visibility of the subtrees at `roots`. If the change
    /// alters a rig's pose, `reposed_rig` is the range of that rig's nodes.
    pub(super) fn propagate(&mut self, roots: Vec<NodeId>, reposed_rig: Option<Range<u32>>) {
        self.revision += 1;
        let reposed_nodes = reposed_rig.unwrap_or_default();
        let mut other_posed_nodes = Vec::new();
        let mut pending = roots;
        while let Some(node) = pending.pop() {
            self.update_from_parent(node);
            if let Some(instance) = self.instance_at(node) {
                self.mark_moved(instance);
                self.cached_bounds.take();
                // A mesh that has moved without its rig's pose changing needs a new `MeshPose` only
                // if it already has one.
                if !reposed_nodes.contains(&node.0) && self.mesh_pose(instance).is_some() {
                    other_posed_nodes.push(node);
                }
            }
            if let Some(body) = self.node(node).body
                && body.motion == Motion::Static
            {
                self.moved_static_bodies.insert(node);
            }
            pending.extend(self.children_of(node));
        }

        for node in reposed_nodes.map(NodeId).chain(other_posed_nodes) {
            self.update_mesh_pose(node);
        }
    }

    fn update_from_parent(&mut self, node: NodeId) {
        let index = node.0 as usize;
        self.to_world[index] = self.parent_to_world(node) * self.node(node).transform.affine();
        let parent_is_hidden = self
            .node(node)
            .parent
            .is_some_and(|parent| self.is_hidden(NodeId(parent)));
        let is_hidden = parent_is_hidden || self.hidden_roots.contains(&node);
        let was_hidden = std::mem::replace(&mut self.hidden[index], is_hidden);
        if was_hidden != is_hidden
            && let Some(&system) = self.particles_of_node.get(&node)
        {
            self.particles[system].restart_at(self.time);
        }
    }

    /// Records that an instance has moved in the current revision.
    pub(super) fn mark_moved(&mut self, instance: u32) {
        let moved_at = &mut self.moved_at[instance as usize];
        let previous_revision = std::mem::replace(moved_at, self.revision);
        self.moves.remove(&(previous_revision, instance));
        self.moves.insert((self.revision, instance));
    }

    /// The indices of the [`Self::instances`] that have moved after `revision`, each once.
    pub fn moved_since(&self, revision: u64) -> impl Iterator<Item = u32> {
        self.moves
            .range((revision + 1, 0)..)
            .map(|&(_, instance)| instance)
    }

    /// The nodes with a static body that may have moved since the last call, for the physics.
    pub fn take_moved_static_bodies(&mut self) -> BTreeSet<NodeId> {
        std::mem::take(&mut self.moved_static_bodies)
    }
}
