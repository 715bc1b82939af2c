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
    pub(crate) fn sets_of(&mut self, node: &Node) -> impl Iterator<Item = &mut BTreeSet<NodeId>> {
        let sets = [
            node.light.is_some().then_some(&mut self.lights),
            node.camera.is_some().then_some(&mut self.cameras),
            node.occluder.is_some().then_some(&mut self.occluders),
            node.interior.is_some().then_some(&mut self.interiors),
            node.flight.is_some().then_some(&mut self.paths),
            node.fog.is_some().then_some(&mut self.fogs),
        ];
        sets.into_iter().flatten()
    }
}
