//! The names that a game's tables may refer to.

use crate::scene::{Motion, Node, find_node};
use crate::text::unknown_name;

/// The names that a game's tables may use.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub struct Names<'a> {
    pub nodes: &'a [Node],
    pub sounds: &'a [&'a str],
    pub fonts: &'a [&'a str],
    /// Says why an element cannot control the player setting with this key.
    pub check_setting: fn(&str) -> Result<(), String>,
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
        let names = self.nodes.iter().map(|node| node.name.as_str());
        find_node(self.nodes, name).ok_or_else(|| unknown_name("entry", name, names))
    }
}

fn check_listed(kind: &str, name: &str, known: &[&str]) -> Result<(), String> {
    if known.contains(&name) {
        Ok(())
    } else {
        Err(unknown_name(kind, name, known.iter().copied()))
    }
}
