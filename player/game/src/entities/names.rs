//! The unique names by which scripts and saved games refer to nodes.

use std::collections::HashMap;

use cookhouse_formats::text::unknown_name;
use cookhouse_world::{NodeId, World};

/// An error for an unknown name looks for the nearest among this many names.
const MAX_SUGGESTIONS: usize = 2000;

/// A name for every node. The second node with the same name is called `NAME#2`, and so on. Unnamed
/// nodes count from `#1`.
pub(crate) struct EntityNames {
    keys: Vec<String>,
    nodes: HashMap<String, NodeId>,
}

impl EntityNames {
    pub(crate) fn new(world: &World) -> Self {
        let mut counts = HashMap::<&str, u32>::new();
        let mut names = Self {
            keys: Vec::new(),
            nodes: HashMap::new(),
        };
        for (id, node) in world.nodes() {
            let count = counts.entry(&node.name).or_default();
            let key = loop {
                *count += 1;
                let candidate = if *count == 1 && !node.name.is_empty() {
                    node.name.clone()
                } else {
                    format!("{}#{count}", node.name)
                };
                if !names.nodes.contains_key(&candidate) {
                    break candidate;
                }
            };
            names.nodes.insert(key.clone(), id);
            names.keys.push(key);
        }
        names
    }

    pub(crate) fn of(&self, node: NodeId) -> &str {
        &self.keys[node.index() as usize]
    }

    pub(crate) fn get(&self, name: &str) -> Option<NodeId> {
        self.nodes.get(name).copied()
    }

    pub(crate) fn find(&self, name: &str) -> Result<NodeId, String> {
        self.get(name).ok_or_else(|| {
            unknown_name(
                "entity",
                name,
                self.suggestions().iter().map(String::as_str),
            )
        })
    }

    /// The names that an error message may suggest.
    pub(crate) fn suggestions(&self) -> &[String] {
        &self.keys[..self.keys.len().min(MAX_SUGGESTIONS)]
    }
}
