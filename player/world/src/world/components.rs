//! Keeps the world's indices of nodes up to date as nodes come and go.

use std::ops::Range;

use super::World;
use crate::node::NodeId;
use crate::particles::ParticleSystem;

impl World {
    /// Indexes nodes that are new in the scene's list, and starts their paths and their emitters.
    /// Their transforms to world space and their instances must have been set.
    pub(super) fn add_components(&mut self, nodes: Range<u32>) {
        for index in nodes.clone() {
            let node = &self.scene.nodes[index as usize];
            for set in self.components.sets_of(node) {
                set.insert(NodeId(index));
            }
            if let Some(parent) = node.parent {
                self.children.insert((parent, index));
            }
        }
        // An emitter may ride on a path, so the paths are applied before the emitters are placed.
        self.update_path_nodes_in(nodes.clone());
        for index in nodes {
            if let Some(emitter) = &self.scene.nodes[index as usize].emitter {
                let origin = self.to_world[index as usize].translation;
                let mut system = ParticleSystem::new(NodeId(index), emitter, origin);
                system.serial = self.spawns.revision;
                system.start_at(self.time);
                self.particles_of_node
                    .insert(system.node, self.particles.len());
                self.particles.push(system);
            }
        }
    }

    /// Forgets everything about nodes that are about to leave the scene's list, but their instances.
    pub(super) fn remove_components(&mut self, nodes: Range<u32>) {
        for index in nodes.clone() {
            let id = NodeId(index);
            let node = &self.scene.nodes[index as usize];
            for set in self.components.sets_of(node) {
                set.remove(&id);
            }
            if let Some(parent) = node.parent {
                self.children.remove(&(parent, index));
            }
            if let Some(system) = self.particles_of_node.remove(&id) {
                self.particles.swap_remove(system);
                if let Some(moved) = self.particles.get(system) {
                    self.particles_of_node.insert(moved.node, system);
                }
            }
            self.hidden_roots.remove(&id);
            self.moved_static_bodies.remove(&id);
            if let Some(starts) = &mut self.interpolation.starts {
                starts.remove(&id);
            }
        }
        let ends = &mut self.interpolation.ends;
        ends.retain(|(node, _)| !nodes.contains(&node.0));
        self.animation.remove_rigs(nodes);
    }
}
