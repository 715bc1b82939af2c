//! The names that a game's tables may refer to.

use std::cell::OnceCell;
use std::collections::HashMap;

use crate::scene::{Motion, Node, find_node};
use crate::text::unknown_name;

/// The names that a game's tables may use.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub struct Names<'a> {
    pub nodes: &'a NodeNames<'a>,
    pub sounds: &'a [&'a str],
    pub fonts: &'a [&'a str],
    /// Says why an element cannot control the player setting with this key.
    pub check_setting: fn(&str) -> Result<(), String>,
}

/// Finds nodes by name. Its index is built when the first name is looked up.
pub struct NodeNames<'a> {
    pub(super) list: &'a [Node],
    first_named: OnceCell<HashMap<String, usize>>,
}

impl<'a> NodeNames<'a> {
    /// Wraps a scene's nodes.
    pub fn new(list: &'a [Node]) -> Self {
        Self {
            list,
            first_named: OnceCell::new(),
        }
    }

    /// The index of the first node with this name, or else of the node at this path.
    pub fn find(&self, name: &str) -> Option<usize> {
        let first_named = self.first_named.get_or_init(|| {
            let nodes = self.list.iter().enumerate().rev();
            let named = nodes.filter(|(_, node)| !node.name.is_empty());
            named
                .map(|(index, node)| (node.name.clone(), index))
                .collect()
        });
        first_named
            .get(name)
            .copied()
            .or_else(|| find_node(self.list, name))
    }
}

/// How the body at a node moves, if it has one.
pub type Motions<'a> = &'a dyn Fn(usize) -> Option<Motion>;

impl Names<'_> {
    pub(super) fn check_sound(&self, name: &str) -> Result<(), String> {
        check_listed("sound", name, self.sounds)
    }

    pub(super) fn check_font(&self, name: &str) -> Result<(), String> {
        check_listed("font", name, self.fonts)
    }

    /// Returns the index of the first node with this name or this path.
    pub(super) fn node(&self, name: &str) -> Result<usize, String> {
        let names = self.nodes.list.iter().map(|node| node.name.as_str());
        self.nodes
            .find(name)
            .ok_or_else(|| unknown_name("entry", name, names))
    }
}

fn check_listed(kind: &str, name: &str, known: &[&str]) -> Result<(), String> {
    if known.contains(&name) {
        Ok(())
    } else {
        Err(unknown_name(kind, name, known.iter().copied()))
    }
}
