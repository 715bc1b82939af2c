//! The handle of a node in the scene graph.

/// Identifies a node by its index in the scene's list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(pub(crate) u32);

impl NodeId {
    /// The node's index in the scene's list.
    pub fn index(self) -> u32 {
        self.0
    }
}
