//! The unique names by which scripts and saved games refer to nodes.

use std::collections::{BTreeMap, HashMap};

use cookhouse_world::{NodeId, ScenePart, Spawned, World};

/// A longer name is not tried as a path, since that takes quadratic time.
const MAX_PATH_BYTES: usize = 1024;

/// A name for every node. The second node with the same name is called `NAME#2`, and so on. Unnamed
/// nodes count from `#1`. A spawned instance names its nodes in that way by itself, and puts its scope
/// before each name.
pub(crate) struct EntityNames {
    keys: BTreeMap<NodeId, String>,
    nodes: HashMap<String, NodeId>,
}

impl EntityNames {
    /// Names the main scene's nodes, or an instance's nodes other than its root, without its scope.
    pub(crate) fn of_part(part: &ScenePart, world: &World) -> Self {
        let nodes = part.nodes().skip(part.spawned.is_some().into());
        Self::of_nodes(nodes.map(|node| (node, world.node(node).name.as_str())))
    }

    pub(crate) fn add_spawned(&mut self, spawned: &Spawned, world: &World) {
        self.insert(spawned.root(), spawned.name().into());
        for (node, name) in Self::of_part(&spawned.part(), world).keys {
            self.insert(node, format!("{}{name}", spawned.scope()));
        }
    }

    pub(crate) fn remove_spawned(&mut self, spawned: &Spawned) {
        for (_, name) in self.keys.extract_if(spawned.part().node_ids(), |_, _| true) {
            self.nodes.remove(&name);
        }
        if self.nodes.capacity() > 4 * self.nodes.len() {
            self.nodes.shrink_to(2 * self.nodes.len());
        }
    }

    fn insert(&mut self, node: NodeId, name: String) {
        self.nodes.insert(name.clone(), node);
        self.keys.insert(node, name);
    }

    /// Names only these nodes, which must be in ascending order.
    pub(super) fn of_nodes<'a>(nodes: impl Iterator<Item = (NodeId, &'a str)>) -> Self {
        let mut counts = HashMap::<&str, u32>::new();
        let mut names = Self {
            keys: BTreeMap::new(),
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
            names.insert(id, key);
        }
        names
    }

    pub(crate) fn of(&self, node: NodeId) -> &str {
        self.try_of(node).expect("the game names every node")
    }

    pub(super) fn try_of(&self, node: NodeId) -> Option<&str> {
        self.keys.get(&node).map(String::as_str)
    }

    pub(crate) fn contains(&self, node: NodeId) -> bool {
        self.keys.contains_key(&node)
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
        self.keys.values().map(String::as_str)
    }
}
