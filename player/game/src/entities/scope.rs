//! The names that a script in a placed scene uses.
//!
//! Each placed scene and each spawned instance has a table in which its nodes have the names that they would have if the
//! scene were played alone. A name is looked up there, then in each enclosing scene, and last in
//! the whole game.

use std::collections::HashMap;
use std::sync::Arc;

use cookhouse_world::{NodeId, ScenePart, Spawned, World};

use super::EntityNames;

/// A name that starts with this is looked up only in the whole game.
const ABSOLUTE: char = '/';

/// The whole game's names, and the world whose nodes they name.
#[derive(Clone, Copy)]
pub(crate) struct GameNames<'a> {
    pub(crate) names: &'a EntityNames,
    pub(crate) world: &'a World,
}

/// One placed scene or spawned instance, or the whole game.
pub(crate) struct Scope {
    /// The prefix that placing the scene has given to the names of its nodes, such as `hall/`. It
    /// is empty for the whole game.
    pub(crate) prefix: String,
    /// The node that places the scene. It is `None` for the whole game, and if neither that node
    /// nor any entry of the scene's file has a name.
    root: Option<NodeId>,
    /// This is `None` for the whole game, whose names change as instances come and go.
    names: Option<EntityNames>,
    enclosing: Option<Arc<Scope>>,
    /// The instance that the scope is, or lies in.
    pub(crate) spawned: Option<Arc<Spawned>>,
}

impl Scope {
    pub(crate) fn whole_game() -> Arc<Self> {
        Arc::new(Self {
            prefix: String::new(),
            root: None,
            names: None,
            enclosing: None,
            spawned: None,
        })
    }

    /// This scope and those around it. The last is the whole game.
    fn outwards(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |scope| scope.enclosing.as_deref())
    }

    /// The `root` of this scope, or else of the innermost enclosing scope that has one. The scene
    /// is in the game only while that node is.
    pub(crate) fn nearest_root(&self) -> Option<NodeId> {
        self.outwards().find_map(|scope| scope.root)
    }

    /// The tables of names, from the innermost scope outwards.
    fn tables<'a>(&'a self, game: GameNames<'a>) -> impl Iterator<Item = &'a EntityNames> {
        self.outwards()
            .map(move |scope| scope.names.as_ref().unwrap_or(game.names))
    }

    /// The node that a name or a path refers to. The scope's prefix refers to its root.
    pub(crate) fn find(&self, name: &str, game: GameNames) -> Option<NodeId> {
        if name == self.prefix {
            return self.root;
        }
        self.tables(game)
            .find_map(|names| names.follow(name, game.world))
            .or_else(|| game.names.follow(name.strip_prefix(ABSOLUTE)?, game.world))
    }

    /// The name that a node has in the innermost scope that contains it. If that name means another
    /// node here, the result is the node's absolute name.
    pub(crate) fn name_of(&self, node: NodeId, game: GameNames) -> String {
        match self.tables(game).find_map(|names| names.try_of(node)) {
            Some(name) if self.find(name, game) == Some(node) => name.into(),
            _ => format!("{ABSOLUTE}{}", game.names.of(node)),
        }
    }

    /// Converts an entity's name in the whole game to its name here.
    pub(crate) fn localise(&self, name: &mut String, game: GameNames) {
        if let Some(node) = game.names.get(name) {
            *name = self.name_of(node, game);
        }
    }

    /// Returns the full name of a pool of spares, a constraint or a sound. It puts each scope's
    /// prefix before `name`, from the innermost scope outwards, until `is_known` accepts the
    /// result. Otherwise it returns `name` without any leading slash.
    pub(crate) fn qualify(&self, name: &str, is_known: impl Fn(&str) -> bool) -> String {
        for scope in self.outwards() {
            let full_name = format!("{}{name}", scope.prefix);
            if is_known(&full_name) {
                return full_name;
            }
        }
        name.strip_prefix(ABSOLUTE).unwrap_or(name).into()
    }

    /// The entities' names, from the innermost scope outwards.
    pub(crate) fn names<'a>(&'a self, game: GameNames<'a>) -> impl Iterator<Item = &'a str> {
        self.tables(game).flat_map(EntityNames::all)
    }
}

/// Makes each scope of one part of the world once, when it is first asked for. The prefixes that it is
/// asked for are those of the part's pack, and so lack a spawned instance's scope.
pub(crate) struct Scopes<'w> {
    game: GameNames<'w>,
    /// For each prefix, the node that places that scene. It is found as the parent of the first
    /// node whose name has the prefix. A parent within the scene would have the prefix too, and
    /// would come earlier, so that first node's parent must be the placing node.
    roots: HashMap<&'w str, Option<NodeId>>,
    made: HashMap<String, Arc<Scope>>,
}

/// A name up to and including its last slash.
fn prefix_of(name: &str) -> &str {
    name.rfind('/').map_or("", |slash| &name[..=slash])
}

impl<'w> Scopes<'w> {
    /// `spawned` is the instance that `part` is, unless it is the main scene.
    pub(crate) fn new(
        part: &ScenePart,
        spawned: Option<&Arc<Spawned>>,
        game: GameNames<'w>,
    ) -> Self {
        let world = game.world;
        let mut roots = HashMap::new();
        for id in part.nodes() {
            let prefix = prefix_of(&world.node(id).name);
            if !prefix.is_empty() {
                let parent = world.self_and_ancestors(id).nth(1);
                roots.entry(prefix).or_insert(parent);
            }
        }
        let mut outermost = Scope::whole_game();
        if let Some(spawned) = spawned {
            outermost = Arc::new(Scope {
                prefix: spawned.scope().into(),
                root: Some(spawned.root()),
                names: Some(EntityNames::of_part(part, world)),
                enclosing: Some(outermost),
                spawned: Some(spawned.clone()),
            });
        }
        Self {
            game,
            roots,
            made: HashMap::from([(String::new(), outermost)]),
        }
    }

    pub(crate) fn get(&mut self, prefix: &str) -> Arc<Scope> {
        if let Some(scope) = self.made.get(prefix) {
            return scope.clone();
        }
        let placement_name = prefix.strip_suffix('/').unwrap_or_default();
        let enclosing = self.get(prefix_of(placement_name));
        let outermost = &self.made[""];
        let part_names = outermost.names.as_ref().unwrap_or(self.game.names);
        let root = match self.roots.get(prefix) {
            Some(&root) => root,
            None => part_names.get(placement_name),
        };
        let scope = Arc::new(Scope {
            prefix: format!("{}{prefix}", outermost.prefix),
            root,
            names: Some(self.names_below(root, prefix)),
            enclosing: Some(enclosing),
            spawned: outermost.spawned.clone(),
        });
        self.made.insert(prefix.into(), scope.clone());
        scope
    }

    fn names_below(&self, root: Option<NodeId>, prefix: &str) -> EntityNames {
        let world = self.game.world;
        let mut nodes = Vec::new();
        for child in root.into_iter().flat_map(|root| world.children_of(root)) {
            // The enclosing scene may attach its own nodes to the root too. Their names lack the
            // prefix, and they are left out.
            let name = &world.node(child).name;
            if name.is_empty() || name.starts_with(prefix) {
                nodes.extend(world.subtree(child));
            }
        }
        nodes.sort_unstable();
        EntityNames::of_nodes(nodes.into_iter().map(|node| {
            let name = world.node(node).name.as_str();
            (node, name.strip_prefix(prefix).unwrap_or(name))
        }))
    }
}
