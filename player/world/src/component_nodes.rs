//! Lists the nodes by their components, so that a frame need not scan them all.

use std::collections::BTreeSet;

use cookhouse_formats::scene::Node;

use crate::node::NodeId;

/// The nodes that have each kind of component.
#[derive(Default)]
pub(crate) struct ComponentNodes {
    pub(crate) lights: BTreeSet<NodeId>,
    pub(crate) cameras: BTreeSet<NodeId>,
    pub(crate) occluders: BTreeSet<NodeId>,
    pub(crate) interiors: BTreeSet<NodeId>,
    pub(crate) paths: BTreeSet<NodeId>,
    pub(crate) fogs: BTreeSet<NodeId>,
}

impl ComponentNodes {
    /// The sets that a node belongs in.
    pub(crate) fn sets_of(&mut self, node: &Node) -> Vec<&mut BTreeSet<NodeId>> {
        let mut sets = Vec::new();
        if node.light.is_some() {
            sets.push(&mut self.lights);
        }
        if node.camera.is_some() {
            sets.push(&mut self.cameras);
        }
        if node.occluder.is_some() {
            sets.push(&mut self.occluders);
        }
        if node.interior.is_some() {
            sets.push(&mut self.interiors);
        }
        if node.flight.is_some() {
            sets.push(&mut self.paths);
        }
        if node.fog.is_some() {
            sets.push(&mut self.fogs);
        }
        sets
    }
}
