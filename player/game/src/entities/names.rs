//! The unique names by which scripts and saved games refer to nodes.

use std::collections::HashMap;

use cookhouse_world::{NodeId, World};

/// A longer name is not tried as a path, since that takes quadratic time.
const MAX_PATH_BYTES: usize = 1024;

/// A name for every node. The second node with the same name is called `NAME#2`, and so on. Unnamed
/// nodes count from `#1`.
pub(crate) struct EntityNames {
    /// Sorted by node.
    keys: Vec<(NodeId, String)>,
    nodes: HashMap<String, NodeId>,
}

impl EntityNames {
    pub(crate) fn new(world: &World) -> Self {
        Self::of_nodes(world.nodes().map(|(id, node)| (id, node.name.as_str())))
    }

    /// Names only these nodes, which must be in ascending order.
    pub(super) fn of_nodes<'a>(nodes: impl Iterator<Item = (NodeId, &'a str)>) -> Self {
        let mut counts = HashMap::<&str, u32>::new();
        let mut names = Self {
            keys: Vec::new(),
            nodes: HashMap::new(),
        };
        for (id, name) in nodes {
            let count = counts.entry(name).or_default();
            let key = loop {
                *count += 1;
                let candidate = if *count == 1 && !name.is_empty() {
                    name.to_owned()
                } else {
                    format!("{name}#{count}")
                };
                if !names.nodes.contains_key(&candidate) {
                    break candidate;
                }
            };
            names.nodes.insert(key.clone(), id);
            names.keys.push((id, key));
        }
        names
    }

    pub(crate) fn of(&self, node: NodeId) -> &str {
        self.try_of(node).expect("the game names every node")
    }

    pub(super) fn try_of(&self, node: NodeId) -> Option<&str> {
        let index = self.keys.binary_search_by_key(&node, |&(id, _)| id).ok()?;
        Some(&self.keys[index].1)
    }

    pub(crate) fn get(&self, name: &str) -> Option<NodeId> {
        self.nodes.get(name).copied()
    }

    /// The node with this name, or else the node that it leads to as a path, such as `house#2/Door`.
    pub(crate) fn follow(&self, path: &str, world: &World) -> Option<NodeId> {
        let named = self.get(path);
        if named.is_some() || path.len() > MAX_PATH_BYTES {
            return named;
        }
        path.rmatch_indices('/')
            .find_map(|(slash, _)| world.find_below(self.get(&path[..slash])?, &path[slash + 1..]))
    }

    pub(super) fn all(&self) -> impl Iterator<Item = &str> {
        self.keys.iter().map(|(_, key)| key.as_str())
    }
}
